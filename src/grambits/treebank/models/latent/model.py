"""Products of latent grammars as a model that parses and prices."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from grambits.base.parallel import each
from grambits.errors import GrambitsError, Place
from grambits.formats.file import GrammarFile
from grambits.formats.model_file import no_plain_rules
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.tree import Tree
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import SEEN_FIRST, BestTree, Job, Stage
from grambits.treebank.models.coarse_to_fine import RESCORED, CoarseToFine
from grambits.treebank.models.header import Header
from grambits.treebank.models.latent.listing import without_states
from grambits.treebank.models.latent.parsing import LatentSearch, bits_of_mean
from grambits.treebank.models.latent.product import Product, Trained
from grambits.treebank.models.latent.skeleton import ROOT
from grambits.treebank.models.latent.storage import from_text, to_text

PRUNE = 3e-4
"""What the skeleton finds less likely than this is never shown to the grammars."""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Latent(CoarseToFine):
    """A probability is the mean over the grammars."""

    titles: ClassVar[Mapping[str, str]] = {
        "brackets": "most expected correct brackets",
        "rules": "max-rule product",
    }
    products: Sequence[Trained]
    measure: Callable[[], Sequence[Stage]] = tuple

    @property
    def grammar(self) -> Grammar:
        raise no_plain_rules(Place(self.path))

    def search(self, job: Job, prune: float) -> LatentSearch:
        return LatentSearch(self._ready, self.root, job, prune)

    @property
    def default_prune(self) -> float:
        return PRUNE

    def shortcuts(self, objective: str | None, prune: float) -> Sequence[str]:
        shortcuts = [f"pruned coarse to fine at {prune:g}", SEEN_FIRST]
        return shortcuts if objective else [*shortcuts, RESCORED]

    def last_resort(self, job: Job) -> list[BestTree]:
        return without_states(self.products[0]).last_resort(job)

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        products = self._ready

        def bits(tree: Tree) -> float:
            return bits_of_mean([own for product in products for own in product.tree_bits(tree)])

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


def read_latent(file: GrammarFile, header: Header, **reading: Any) -> Latent:
    for name, value in reading.items():
        if value is not None and (name, value) != ("tokens", "words"):
            cause = f"--{name} does not apply to a latent model"
            raise GrambitsError(cause, "leave it out", Place(file.path))
    return Latent(header.kind, header.options, products=from_text(file), path=file.path)
