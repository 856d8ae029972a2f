"""Data-Oriented Parsing: grammars whose rules are fragments of a treebank's trees."""
