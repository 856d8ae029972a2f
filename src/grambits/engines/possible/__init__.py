"""Find the tokens that are possible at every position of a sentence, in one compiled pass."""
