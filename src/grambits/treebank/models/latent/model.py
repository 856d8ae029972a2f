"""Products of latent grammars as a model that parses and prices."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from grambits.corpus.tokenised import Sentence
from grambits.engines.forest.brackets import most_expected_brackets
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.file import GrammarFile
from grambits.formats.model_file import no_plain_rules
from grambits.grammar.rules import Grammar
from grambits.parallel import each
from grambits.scoring.settings import Settings
from grambits.tokens import Unit
from grambits.treebank.models.base import (
    RESCORED,
    SEEN_FIRST,
    Header,
    Model,
    Rescued,
    Stage,
    Tags,
    each_sentence,
    require_compiled,
    require_threshold,
)
from grambits.treebank.models.latent.listing import without_states
from grambits.treebank.models.latent.parsing import Search
from grambits.treebank.models.latent.product import Product, Trained
from grambits.treebank.models.latent.skeleton import ROOT
from grambits.treebank.models.latent.storage import from_text, to_text
from grambits.trees.tree import Tree

PRUNE = 3e-4
"""What the skeleton finds less likely than this is never shown to the grammars."""
PRUNE_FOR_SUMS = 1e-6

_TITLES = {"brackets": "most expected correct brackets", "rules": "max-rule product"}


def _no_grammar(model: Latent) -> Grammar:
    raise no_plain_rules(Place(model.path))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Latent(Model):
    """A probability is the mean over the grammars."""

    grammar: Grammar = field(init=False, default=cached_property(_no_grammar))  # type: ignore[assignment]
    products: Sequence[Trained]
    measure: Callable[[], Sequence[Stage]] = tuple
    path: str = ""
    unit: Unit = "words"
    warnings: Sequence[Notice] = ()

    def best_trees(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Tags] | None,
        settings: Settings,
        *,
        objective: str = "brackets",
        prune: float = PRUNE,
    ) -> list[Tree | None]:
        if objective not in _TITLES:
            cause = f"a latent model has no objective {objective}"
            raise GrambitsError(cause, f"use {' or '.join(_TITLES)}")
        searches = self._searches(sentences, tags, settings, prune)

        def by_rules(index: int) -> Tree | None:
            """Rules can be multiplied only within a product, so the first that has a tree wins."""
            return next(filter(None, (search.max_rule_tree(index) for search in searches)), None)

        def by_brackets(index: int) -> Tree | None:
            views = [nodes for search in searches if (nodes := search.nodes(index)) is not None]
            if not views:
                return None
            mean = (node._replace(times=node.times / len(views)) for node in chain(*views))
            return most_expected_brackets(self.root, sentences[index], mean)

        return each_sentence(by_rules if objective == "rules" else by_brackets, sentences, settings)

    def candidates(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Tags] | None,
        settings: Settings,
        k: int,
        *,
        prune: float = PRUNE,
    ) -> list[list[Tree]]:
        searches = self._searches(sentences, tags, settings, prune)

        def trees(index: int) -> list[Tree]:
            return [*dict.fromkeys(t for search in searches for t in search.likely_trees(index, k))]

        return each_sentence(trees, sentences, settings)

    def last_resort(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Rescued | None]:
        return without_states(self.products[0]).last_resort(sentences, tags, settings)

    def method(self, **options: Any) -> str:
        title = _TITLES[options.get("objective", "brackets")]
        shortcuts = [f"pruned coarse to fine at {options.get('prune', PRUNE):g}", SEEN_FIRST]
        if options.get("k"):
            title, shortcuts = "most probable trees", [*shortcuts, RESCORED]
        return f"{title}, approximate: {'; '.join(shortcuts)}"

    def sentence_bits(self, sentences: Sequence[Sentence], settings: Settings) -> list[float]:
        searches = self._searches(sentences, None, settings, PRUNE_FOR_SUMS)

        def bits(index: int) -> float:
            return _bits_of_mean([own for search in searches for own in search.total_bits(index)])

        return self.bounded_below(each_sentence(bits, sentences, settings), sentences, settings)

    @property
    def caveat(self) -> str:
        return "unlikely constituents are pruned, so each probability is a lower bound"

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        products = self._ready

        def bits(tree: Tree) -> float:
            return _bits_of_mean([own for product in products for own in product.tree_bits(tree)])

        return each(bits, trees, settings, "Pricing")

    def rules_text(self) -> str:
        return to_text(self.products)

    @cached_property
    def stages(self) -> Sequence[Stage]:
        return self.measure()

    @cached_property
    def words(self) -> Collection[str]:
        return frozenset(word for word, _ in self.products[0].skeleton.entries)

    @property
    def root(self) -> str:
        return self.products[0].skeleton.symbols[ROOT].label

    @property
    def size(self) -> int:
        """The counts above 0, in all the grammars."""
        annotations = [own for trained in self.products for own in trained.annotations]
        tables = [table for own in annotations for table in (own.rules.values, own.words)]
        return int(sum(map(np.count_nonzero, tables)))

    def knows(self, word: str) -> bool:
        return True

    def has_label(self, label: str) -> bool:
        return label in self.products[0].skeleton.labels

    @cached_property
    def _ready(self) -> list[Product]:
        return [Product(trained, self.unseen) for trained in self.products]

    def _searches(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Tags] | None,
        settings: Settings,
        prune: float,
    ) -> list[Search]:
        require_compiled(settings)
        require_threshold(prune)
        return [Search(product, sentences, tags, prune) for product in self._ready]


def _bits_of_mean(bits: Sequence[float]) -> float:
    if (least := min(bits)) == math.inf:
        return least
    return max(0.0, least - math.log2(math.fsum(2 ** (least - own) for own in bits) / len(bits)))


def read_latent(file: GrammarFile, header: Header, **reading: Any) -> Latent:
    for name, value in reading.items():
        if value is not None and (name, value) != ("tokens", "words"):
            cause = f"--{name} does not apply to a latent model"
            raise GrambitsError(cause, "leave it out", Place(file.path))
    return Latent(header.kind, header.options, products=from_text(file), path=file.path)
