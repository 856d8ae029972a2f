"""Grammars as Prolog programs, and the size of any such program."""
