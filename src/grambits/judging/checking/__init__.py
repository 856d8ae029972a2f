"""Find what is wrong or odd in a grammar."""
