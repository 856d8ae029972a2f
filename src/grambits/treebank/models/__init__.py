"""The models that are estimated from a treebank, and their files."""
