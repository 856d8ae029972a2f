"""Saved bits: a measure that credits a grammar only for the tokens that it rules out."""
