"""The probabilities that a model gives to trees or sentences, and its perplexity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum, inf
from typing import Any, NamedTuple

from grambits.base.collector import collector_paused
from grambits.engines.problem import blaming
from grambits.errors import Place
from grambits.formats.stsg import EMPTY
from grambits.grammar.trees.tree import ROOTS, Tree, under
from grambits.scoring.settings import EngineName, Settings
from grambits.treebank.data import DataLike, are_trees, as_data, places_of, sentences_of
from grambits.treebank.models.base import Job
from grambits.treebank.models.registry import ModelLike, as_model
from grambits.treebank.splitting import as_known

_LARGEST_EXPONENT = 1023


class ItemProbability(NamedTuple):
    """The probability of one tree or sentence. `bits` is infinite if that is 0."""

    bits: float
    tokens: int
    place: Place

    @property
    def probability(self) -> float:
        """It is also 0 beyond about 1,074 bits, where a float underflows."""
        return float(2.0**-self.bits)


@dataclass(frozen=True)
class Likelihood:
    """The result of `probability`. `of` says whether the items are "trees" or "sentences".

    Perplexity is per token, and the end of each sentence counts as a token.
    """

    of: str
    items: Sequence[ItemProbability] = field(repr=False)
    unknown_words: int

    @property
    def covered(self) -> Sequence[ItemProbability]:
        return [item for item in self.items if item.bits < inf]

    @property
    def bits(self) -> float:
        return fsum(item.bits for item in self.items)

    @property
    def perplexity(self) -> float:
        return _perplexity(self.items)

    @property
    def covered_perplexity(self) -> float:
        """The perplexity without items of probability 0. It flatters a model that covers less."""
        return _perplexity(self.covered)

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints. Infinity is null."""
        return {
            self.of: [{"probability": i.probability, "bits": _finite(i.bits)} for i in self.items],
            "covered": len(self.covered),
            "tokens": sum(item.tokens for item in self.items),
            "unknown_words": self.unknown_words,
            "bits": _finite(self.bits),
            "perplexity": _finite(self.perplexity),
            "covered_perplexity": _finite(self.covered_perplexity),
        }


@collector_paused()
def probability(
    model: ModelLike,
    data: DataLike,
    *,
    of_sentences: bool = False,
    engine: EngineName = "auto",
    jobs: int | None = None,
) -> Likelihood:
    """Return the probability of each tree or, summed over its trees, of each sentence.

    A word that the model does not know counts as the UNKNOWN of its shape.
    """
    model, settings = as_model(model), Settings(engine=engine, jobs=jobs)
    data = as_data(data, model.cleaning)
    if are_trees(data) and model.kind in ("stsg", "stag") and EMPTY not in model.words:
        # An empty node may be written as in the grammar: (E ε).
        data = [Tree.of((p for p in tree.outline() if p != EMPTY), tree.place) for tree in data]
    given = sentences_of(data, model.unit)
    model = model.for_sentences(given)
    sentences = [as_known(model, words) for words in given]
    places = places_of(data)
    with blaming(places.__getitem__):
        if are_trees(data) and not of_sentences and model.unit != "chars":
            trees = [_rooted(tree, model.root) for tree in map(Tree.with_words, data, sentences)]
            of, bits = "trees", model.tree_bits(trees, settings)
        else:
            of, bits = "sentences", model.sentence_bits(Job(sentences, settings))
    items = [*map(ItemProbability, bits, map(len, sentences), places)]
    known = model.words
    unknown = sum(word not in known for words in sentences for word in words)
    return Likelihood(of, items, unknown)


def _rooted(tree: Tree, root: str) -> Tree:
    """Return the tree with a wrapper such as TOP added or removed, to match the model's root."""
    if root in ROOTS:
        return under(root, tree)
    match tree.children:
        case (Tree() as only,) if tree.label in ROOTS:
            return only
    return tree


def _perplexity(items: Sequence[ItemProbability]) -> float:
    events = sum(item.tokens + 1 for item in items)
    mean = fsum(item.bits for item in items) / events if events else inf
    return float(2.0**mean) if mean <= _LARGEST_EXPONENT else inf


def _finite(number: float) -> float | None:
    return number if number < inf else None
