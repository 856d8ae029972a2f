"""PCFGs with latent annotations: each label has hidden states, which are learned from trees.

The *skeleton* is the plain binary grammar of the treebank. An *annotation* splits its symbols into
states, and so gives one latent grammar. A *product* is several annotations of one skeleton, trained
from different random starts. A model has up to two products, one for trees that were binarised to
the left and one for the right.
"""
