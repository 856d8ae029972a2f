"""Say where a grammar's bits go."""
