"""Compute and show the examples of Prescher, Scha, Sima'an and Zollmann on treebank grammars."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, product
from typing import Any, NamedTuple

from grambits.corpus.reading import parse_trees
from grambits.formats.loading import parse_grammar
from grambits.grammar.trees.tree import Tree
from grambits.report.experiment import experiment_text
from grambits.report.terminal import table
from grambits.report.treebank import count_text
from grambits.scoring.choices import rule_bits
from grambits.scoring.derivations.derive import derive
from grambits.treebank.experiments import Experiment, experiment
from grambits.treebank.likelihood import probability
from grambits.treebank.models.dop.fragment_counts import fragment_counts
from grambits.treebank.models.registry import as_model, estimate

FIGURE_1 = {
    "(S (NP Mary) (VP (V hates) (NP John)))": 3,
    "(S (NP John) (VP (V likes) (NP Mary)))": 7,
}
"""Two trees with the figure's counts, and rules that compete as its own do. The words are ours."""

FIGURE_1_RULES = {
    "S -> NP VP": 1.0,
    "VP -> V NP": 1.0,
    "V -> likes": 0.7,
    "NP -> John": 0.5,
    "V -> hates": 0.3,
    "NP -> Mary": 0.5,
}
"""The rules r1 to r6, with the paper's probabilities, which are shown but never computed with."""

FIGURE_2 = {
    "STSG 1": "(S a) [0.5]\n(S (A a) a) [0.25]\n(S (A) a) [0.25]\n(A a) [1]",
    "STSG 2": "(S a) [0.5]\n(S (A) a) [0.5]\n(A a) [1]",
}
FIGURE_2_TREES = "(S a) (S (A a) a)"

MOST_LEAVES = 8

TWO_TREES = "S -> A A [0.5] | A [0.5]\nA -> 'a' [1]"
"""Johnson's (2002) case of an estimator that is biased and inconsistent."""


class RuleRow(NamedTuple):
    name: str
    rule: str
    frequency: int
    probability: float
    printed: float


class TreeRow(NamedTuple):
    grammar: str
    tree: str
    derivations: int | None
    probability: float


class Size(NamedTuple):
    n: int
    pcfg_rules: int
    dop_fragments: int | None


@dataclass(frozen=True)
class Cases:
    figure_1: Sequence[RuleRow]
    figure_2: Sequence[TreeRow]
    growth: Sequence[Size]
    consistency: Experiment

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            "figure_1": [row._asdict() for row in self.figure_1],
            "figure_2": [row._asdict() for row in self.figure_2],
            "growth": [row._asdict() for row in self.growth],
            "consistency": self.consistency.as_dict(),
        }


def reproduce() -> Cases:
    """Return the paper's two figures, the growth of grammars, and the bias of three estimators."""
    source = as_model(parse_grammar(TWO_TREES))
    consistency = experiment(source, models=("pcfg", "dop1", "dop-star"))
    return Cases(_figure_1(), _figure_2(), _growth(), consistency)


def _figure_1() -> list[RuleRow]:
    trees = parse_trees(" ".join(tree * count for tree, count in FIGURE_1.items()))
    grammar = estimate(trees, "pcfg", smoothing="none").grammar
    found = {}
    for rule, bits in zip(grammar.rules, rule_bits(grammar, "weights"), strict=True):
        body = (grammar.names[part] if isinstance(part, int) else str(part) for part in rule.body)
        found[f"{grammar.names[rule.head]} -> {' '.join(body)}"] = round(rule.weight), 2.0**-bits
    return [
        RuleRow(f"r{number}", rule, *found[rule], printed)
        for number, (rule, printed) in enumerate(FIGURE_1_RULES.items(), 1)
    ]


def _figure_2() -> list[TreeRow]:
    trees, rows = parse_trees(FIGURE_2_TREES), []
    for name, text in FIGURE_2.items():
        grammar = parse_grammar(text)
        # Each sentence has one tree, so the derivations of the one are those of the other.
        derived = derive(grammar, [tree.words() for tree in trees], 0)
        probabilities = probability(as_model(grammar), trees).items
        for tree, sentence, item in zip(trees, derived, probabilities, strict=True):
            rows.append(TreeRow(name, str(tree), sentence.count, item.probability))
    return rows


def _growth() -> list[Size]:
    """Return the sizes of grammars for the paper's corpus: the smallest trees of S -> S S | a."""
    by_leaves = [[Tree("S", ["a"])]]
    while len(by_leaves) < MOST_LEAVES:
        halves = zip(by_leaves, reversed(by_leaves), strict=True)
        by_leaves.append([Tree("S", pair) for half in halves for pair in product(*half)])
    trees, sizes = [*chain(*by_leaves)], [*accumulate(map(len, by_leaves))][1:]
    return [
        Size(n, estimate(trees[:n], "pcfg", smoothing="none").size, distinct)
        for n, (distinct, _) in zip(sizes, fragment_counts(trees, sizes), strict=True)
    ]


def cases_text(cases: Cases) -> str:
    growth = [(n, rules, count_text(fragments)) for n, rules, fragments in cases.growth]
    blocks = [
        "Figure 1: the relative frequencies in a treebank of 3 of one tree and 7 of another.\n"
        "The counts and the rules that compete are the paper's, and the words are ours.",
        table(("", "rule", "frequency", "probability", "paper"), cases.figure_1),
        "Figure 2: two grammars give the same distribution over trees, so an estimator should be\n"
        "judged by the probabilities of trees, and not by those of rules.",
        table(("grammar", "tree", "derivations", "probability"), cases.figure_2),
        "Section 5.2: on the n smallest trees of S -> S S | a, the PCFG stays at two rules\n"
        "while DOP grows without bound.",
        table(("n", "PCFG rules", "DOP fragments"), growth),
        "Section 3.2: bias and consistency. Where (S (A a) (A a)) has the probability p = 1/2 and\n"
        "(S (A a)) the rest, dop1 tends to 2p/(1+p) = 2/3, and the other two tend to p.",
        experiment_text(cases.consistency),
    ]
    return "\n\n".join(blocks)
