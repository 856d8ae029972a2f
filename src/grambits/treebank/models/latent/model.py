"""Latent grammars as a model that parses and gives probabilities."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from grambits.base.parallel import parallel_map
from grambits.base.tokens import Unit
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.file import GrammarFile
from grambits.formats.model_file import no_plain_rules
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.markovise import Labels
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
"""By default, a constituent is pruned if its posterior under the skeleton is below this."""


@dataclass(frozen=True, repr=False, eq=False)
class Latent(CoarseToFine):
    """The probability of a tree or sentence is the mean of those under all the grammars."""

    objectives: ClassVar[Mapping[str, str]] = {
        "brackets": "most expected correct brackets",
        "rules": "max-rule product",
    }
    products: Sequence[Trained]
    options: Mapping[str, Any]
    path: str = ""
    measure_stages: Callable[[], Sequence[Stage]] = tuple
    """It is slow, so it runs only if `stages` is asked for."""
    kind: str = "latent"
    labels: Labels = field(default_factory=dict)
    unit: Unit = "words"
    warnings: Sequence[Notice] = ()

    @property
    def grammar(self) -> Grammar:  # type: ignore[override]
        raise no_plain_rules(Place(self.path))

    def search(self, job: Job, prune: float) -> LatentSearch:
        return LatentSearch(self._ready, self.root, job, prune)

    @property
    def default_prune(self) -> float:
        return PRUNE

    def approximations(self, objective: str | None, prune: float) -> Sequence[str]:
        reasons = [f"pruned coarse to fine at {prune:g}", SEEN_FIRST]
        return reasons if objective else [*reasons, RESCORED]

    def fallback(self, job: Job) -> list[BestTree]:
        return without_states(self.products[0]).fallback(job)

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        products = self._ready

        def mean_bits(tree: Tree) -> float:
            return bits_of_mean([bits for product in products for bits in product.tree_bits(tree)])

        return parallel_map(mean_bits, trees, settings, "Scoring")

    def rules_text(self) -> str:
        return to_text(self.products)

    @cached_property
    def stages(self) -> Sequence[Stage]:
        return self.measure_stages()

    @cached_property
    def words(self) -> Collection[str]:
        return frozenset(word for word, _ in self.products[0].skeleton.entries)

    @property
    def root(self) -> str:
        return self.products[0].skeleton.symbols[ROOT].label

    @property
    def size(self) -> int:
        """The number of rules with a count above 0, in all the grammars together."""
        return sum(
            int(np.count_nonzero(annotation.rules.values) + np.count_nonzero(annotation.words))
            for trained in self.products
            for annotation in trained.annotations
        )

    def knows(self, word: str) -> bool:
        return True

    def has_label(self, label: str) -> bool:
        return label in self.products[0].skeleton.labels

    @cached_property
    def _ready(self) -> list[Product]:
        """The stored products, prepared for parsing."""
        return [Product(trained, self.unseen) for trained in self.products]


def read_latent(
    file: GrammarFile, header: Header, tokens: Unit | None, format: str | None, start: str | None
) -> Latent:
    refused = {"tokens": None if tokens == "words" else tokens, "format": format, "start": start}
    for name, value in refused.items():
        if value is not None:
            cause = f"--{name} does not apply to a latent model"
            raise GrambitsError(cause, "leave it out", Place(file.path))
    return Latent(from_text(file), header.options, file.path)
