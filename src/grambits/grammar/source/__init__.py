"""Grammars as their authors wrote them, and their expansion to plain rules."""
