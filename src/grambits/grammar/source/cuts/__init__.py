"""Make plain rules of a DCG whose cuts, conditions and negations only look at the input."""
