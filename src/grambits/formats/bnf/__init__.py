"""The reader of BNF and EBNF, in their many dialects."""
