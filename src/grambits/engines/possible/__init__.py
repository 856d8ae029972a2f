"""Find the tokens that are possible at every position of a sentence. Begin with earley.py."""
