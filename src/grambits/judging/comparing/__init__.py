"""Rank grammars on a corpus, and say how sure the ranking is."""
