"""The reader of ANTLR 4 grammars."""
