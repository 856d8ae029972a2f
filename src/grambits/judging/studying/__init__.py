"""A whole benchmark: the grammars that several tools inferred for several subjects."""
