"""Make plain rules of a grammar whose nonterminals have arguments: a DCG or a feature grammar.

`dropping` finds the arguments that cannot affect the language. `answers` finds all values of the
others, and `expansion` makes a plain nonterminal for each.
"""
