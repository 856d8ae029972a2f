"""Turn plain rules into EBNF that a person would like to read."""
