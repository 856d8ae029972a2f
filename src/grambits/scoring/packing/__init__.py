"""The message itself: a file from which the grammar and the corpus come back."""
