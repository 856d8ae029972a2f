"""Syntax trees: walking, reading, writing and Markovising them."""
