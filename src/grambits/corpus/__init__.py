"""Sentences, their tokens and their lexicon."""
