"""Helpers that the other packages share. None of them knows about grammars."""
