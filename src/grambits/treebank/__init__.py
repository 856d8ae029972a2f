"""Grammars that are read off a corpus: estimate them, parse with them and evaluate them."""

from grambits.corpus.reading import parse_trees, read_trees
from grambits.grammar.trees.tree import Tree
from grambits.treebank.evaluation import Evaluation, evaluate
from grambits.treebank.experiments import Experiment, experiment
from grambits.treebank.growth_curves import Growth, growth
from grambits.treebank.likelihood import Likelihood, probability
from grambits.treebank.models.base import Model
from grambits.treebank.models.reestimation import Fit, inside_outside
from grambits.treebank.models.registry import estimate, load_model
from grambits.treebank.parsing import Parse, parse

__all__ = [
    "Evaluation",
    "Experiment",
    "Fit",
    "Growth",
    "Likelihood",
    "Model",
    "Parse",
    "Tree",
    "estimate",
    "evaluate",
    "experiment",
    "growth",
    "inside_outside",
    "load_model",
    "parse",
    "parse_trees",
    "probability",
    "read_trees",
]
