"""Read ANTLR 4 grammars."""
