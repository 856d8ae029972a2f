"""The reader of Prolog's definite clause grammars."""
