"""Draw treebanks from a known grammar, and measure how near each estimator comes to it.

Bias and loss are those of Prescher and others, section 3.2. As in their section 4, the parameters
that are compared are the probabilities of trees. We watch the likeliest trees one by one, and all
the others as one.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import dist, fsum
from typing import Any, NamedTuple

from grambits import limits
from grambits.base.progress import track
from grambits.errors import GrambitsError, Place
from grambits.grammar.fragments import NOTHING, Subtree, stsg_of
from grambits.grammar.properties import require_a_sentence
from grambits.grammar.trees.markovise import restore
from grambits.grammar.trees.outline import CLOSE, Open
from grambits.grammar.trees.tree import Tree
from grambits.scoring.derivations.top_down import TopDown
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import Model
from grambits.treebank.models.dop.model import Dop
from grambits.treebank.models.registry import ModelLike, as_model, estimate
from grambits.treebank.models.smoothing import Smoothing

MODELS = ("pcfg", "markov-pcfg", "dop1", "dop-equal", "dop-star", "double-dop")
"""The kinds of model that give probabilities to trees, and can do without smoothing."""
DEFAULT_MODELS = tuple(kind for kind in MODELS if kind != "markov-pcfg")
DEFAULT_SIZES = (10, 100, 1000)
DEFAULT_TRIALS = 20
WATCHED_TREES = 20
_DRAWS_TO_FIND_LIKELY_TREES = 2000


class ExperimentRow(NamedTuple):
    """The result of one estimator on treebanks of `n` trees. Each figure is a mean over the trials.

    `estimates` are the probabilities of the watched trees. `bias` is their distance from the true
    ones, and `loss` the squared distance of a single trial's. `size` counts the model's rules.
    """

    model: str
    n: int
    bias: float
    loss: float
    size: float
    estimates: Sequence[float]


@dataclass(frozen=True)
class Experiment:
    """`trees` are the watched ones, likeliest first, with their true probabilities."""

    trees: Sequence[tuple[Tree, float]] = field(repr=False)
    rows: Sequence[ExperimentRow] = field(repr=False)
    trials: int
    seed: int

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            "trials": self.trials,
            "seed": self.seed,
            "trees": [{"tree": str(tree), "probability": truth} for tree, truth in self.trees],
            "rows": [row._asdict() for row in self.rows],
        }


def experiment(
    source: ModelLike,
    *,
    models: Sequence[str] = DEFAULT_MODELS,
    sizes: Sequence[int] = DEFAULT_SIZES,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    smoothing: Smoothing = "none",
) -> Experiment:
    """Estimate each kind of model from treebanks that are drawn from `source`.

    In each trial one treebank grows through `sizes`, and every model sees the same trees.
    """
    if unknown := [kind for kind in models if kind not in MODELS]:
        raise GrambitsError(
            f"{unknown[0]} is no model that can be tried", f"use {', '.join(MODELS)}"
        )
    if not models or min(sizes, default=0) < 1 or trials < 1:
        raise GrambitsError("there is nothing to try", "give a model, and sizes and trials above 0")
    if max(sizes) * trials > limits.DRAWN_TREES:
        raise GrambitsError(f"that is over {limits.DRAWN_TREES:,} trees", "lower sizes or trials")
    # Only the listed rules are drawn, so there are no unseen events.
    source = as_model(source).with_options({})
    sampler, chance = TreeSampler(source), random.Random(seed)
    seen = [*dict.fromkeys(sampler.draw(chance) for _ in range(_DRAWS_TO_FIND_LIKELY_TREES))]
    pairs = zip(seen, _probabilities(source, seen), strict=False)
    watched = sorted(pairs, key=lambda pair: (-round(pair[1], 12), str(pair[0])))[:WATCHED_TREES]
    trees = [tree for tree, _ in watched]
    truth = _probabilities(source, trees)

    results: dict[tuple[str, int], list[tuple[list[float], int]]] = {
        (kind, size): [] for kind in models for size in sorted(sizes)
    }
    for _ in track(range(trials), trials, "Trying"):
        treebank = [sampler.draw(chance) for _ in range(max(sizes))]
        for (kind, size), found in results.items():
            model = estimate(treebank[:size], kind, smoothing=smoothing)
            found.append((_probabilities(model, trees), model.size))
    rows = []
    for (kind, size), found in results.items():
        estimates, rules = zip(*found, strict=True)
        means = [fsum(column) / trials for column in zip(*estimates, strict=True)]
        loss = fsum(dist(one, truth) ** 2 for one in estimates) / trials
        rows.append(
            ExperimentRow(kind, size, dist(means, truth), loss, sum(rules) / trials, means[:-1])
        )
    return Experiment(watched, rows, trials, seed)


def _probabilities(model: Model, trees: Sequence[Tree]) -> list[float]:
    """Return the probability of each tree, and last that of all other trees together."""
    probabilities = [2.0**-bits for bits in model.tree_bits(trees, Settings())]
    return [*probabilities, max(0.0, 1 - fsum(probabilities))]


class TreeSampler:
    """Draws trees by the grammar's weights. It never cuts one short, since that would be a bias."""

    def __init__(self, source: Model) -> None:
        grammar = source.grammar
        require_a_sentence(grammar)
        self.labels, self.place = source.labels, Place(grammar.path)
        if grammar.scanner:
            cause = f"trees cannot be drawn under {grammar.scanner.title}"
            raise GrambitsError(cause, "export the grammar with --to cfg first", self.place)
        if grammar.classes or (isinstance(source, Dop) and source.stsg.sharing):
            raise GrambitsError(
                "trees are drawn only from listed rules or fragments, without classes of words",
                "estimate with --smoothing none, and all fragments with --max-depth",
                self.place,
            )
        stsg = stsg_of(grammar)
        nodes, self.start = stsg.nodes, stsg.nodes.number((stsg.start,))
        choices: dict[int, list[tuple[list[int], float]]] = defaultdict(list)
        for root, weight in stsg.fragments.items():
            if weight:
                choices[nodes.number((nodes.label(root),))].append(([root], weight))
        too_large = GrambitsError(
            f"a tree grew beyond {limits.GENERATED_TOKENS:,} brackets and words",
            "give more weight to the rules that stop",
            self.place,
        )
        self.top_down: TopDown[Any] = TopDown([*map(_pieces, nodes)], choices, too_large)

    def draw(self, chance: random.Random) -> Tree:
        outline = list(self.top_down.leaves(self.start, chance))
        if sites := [piece[0] for piece in outline if isinstance(piece, tuple)]:
            cause = f"a derivation reached {sites[0]}, which has no rule"
            raise GrambitsError(cause, "give it one", self.place)
        return restore(Tree.of(outline), self.labels)


def _pieces(node: Subtree) -> list[Any]:
    """Return what a node expands to: its children in brackets, or itself for a word or a site."""
    if not isinstance(node, tuple) or len(node) == 1:
        return [node]
    return [Open(node[0]), *[child for child in node[1:] if child != NOTHING], CLOSE]
