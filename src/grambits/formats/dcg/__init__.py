"""Read Prolog's definite clause grammars (DCGs), without running any Prolog.

`reader` reads a DCG of plain rules by itself. If there are arguments, braces or cuts, `arguments`
and `conditions` translate the clauses into rules with arguments. `grammar.source.features` then
expands the arguments, and `grammar.source.cuts` the cuts.
"""
