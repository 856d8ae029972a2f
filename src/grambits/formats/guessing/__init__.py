"""Find the grammar in a text, and tell its format."""
