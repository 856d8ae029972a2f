"""Make plain rules of a DCG whose cuts, conditions and negations only look at the input.

`guarded` holds the rules. `first_match` rewrites each commitment to a first match as negative
lookaheads, and `lookahead` then turns those into plain rules.
"""
