"""Say where a grammar's bits go, and where two grammars differ."""
