"""Make plain rules of a grammar whose nonterminals have arguments: a DCG or a feature grammar."""
