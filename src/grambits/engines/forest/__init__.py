"""Packed parse forests, and the sums and choices that are made over them."""
