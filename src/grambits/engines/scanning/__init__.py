"""Parse and sample so that only the derivations that a grammar's scanner allows are found."""
