"""Packed parse forests, for treebank models that have too many rules for a chart."""
