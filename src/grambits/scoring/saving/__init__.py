"""Saved bits: pay a grammar only for the tokens that it rules out."""
