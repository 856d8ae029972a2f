"""Models that are too fine for a chart: tree fragments, and latent annotations.

A PCFG under the model finds the likely productions of a sentence, and the model rescores only
those. Each kind gives a `Search`, and the rest is the same for both.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import ClassVar, Protocol, TypeVar

from grambits.base.parallel import each
from grambits.errors import GrambitsError
from grambits.grammar.trees.tree import Tree
from grambits.treebank.models.base import Job, Model

T = TypeVar("T")

PRUNE_FOR_SUMS = 1e-6


class Search(Protocol):
    """Answers for the sentences of one job, by their index."""

    def best_tree(self, index: int, objective: str) -> Tree | None: ...

    def likely_trees(self, index: int, most: int) -> list[Tree]: ...

    def total_bits(self, index: int) -> float: ...


class CoarseToFine(Model):
    titles: ClassVar[Mapping[str, str]]
    """The objectives by which a tree can be chosen, each with its description."""

    @abstractmethod
    def search(self, job: Job, prune: float) -> Search:
        """Return a search that skips what the PCFG finds less likely than `prune`."""

    @abstractmethod
    def shortcuts(self, objective: str | None, prune: float) -> Sequence[str]:
        """Return why a search is not exact. Without an `objective` it ranks trees."""

    @property
    @abstractmethod
    def default_prune(self) -> float: ...

    @property
    def default_objective(self) -> str:
        return "brackets"

    def best_trees(self, job: Job) -> list[Tree | None]:
        objective = self._objective(job.objective)
        search = self._compiled_search(job)
        return _each_sentence(lambda index: search.best_tree(index, objective), job)

    def candidates(self, job: Job, k: int) -> list[list[Tree]]:
        search = self._compiled_search(job)
        return _each_sentence(lambda index: search.likely_trees(index, candidates_for(k)), job)

    def sentence_bits(self, job: Job) -> list[float]:
        """Where the sum over seen events is empty, one tree with unseen ones is a better bound."""
        bits = _each_sentence(self.search(job, PRUNE_FOR_SUMS).total_bits, job)
        missing = [index for index, own in enumerate(bits) if own == inf]
        if missing and any(self.unseen):
            for index, answer in self.rescued(job, missing, priced=True).items():
                bits[index] = answer.ranking[0][1] if answer.ranking else inf
        return bits

    @property
    def caveat(self) -> str:
        return "unlikely constituents are pruned, so each probability is a lower bound"

    def method(
        self, *, k: int | None = None, objective: str | None = None, prune: float | None = None
    ) -> str:
        objective = None if k else self._objective(objective)
        title = self.titles[objective] if objective else "most probable trees"
        taken = "; ".join(self.shortcuts(objective, self._threshold(prune)))
        return f"{title}, approximate: {taken}" if taken else f"{title}, exact"

    def _objective(self, wanted: str | None) -> str:
        if wanted and wanted not in self.titles:
            cause = f"a model of the kind {self.kind} has no objective {wanted}"
            raise GrambitsError(cause, f"use one of {', '.join(self.titles)}")
        return wanted or self.default_objective

    def _threshold(self, prune: float | None) -> float:
        if prune is not None and not 0 <= prune < 1:
            raise GrambitsError(f"--prune cannot be {prune}", "give a probability below 1")
        return self.default_prune if prune is None else prune

    def _compiled_search(self, job: Job) -> Search:
        if job.settings.engine == "prolog":
            raise GrambitsError("this model is parsed on the compiled engine", "drop --engine")
        return self.search(job, self._threshold(job.prune))


RESCORED = "the best of 2k + 20 candidates"


def candidates_for(k: int) -> int:
    """Return how many trees are likely to hold the `k` best, if a rough measure chooses them."""
    return 2 * k + 20


def _each_sentence(answer: Callable[[int], T], job: Job) -> list[T]:
    """Return the answer for each index, from all cores. A refusal names its sentence."""

    def naming(index: int) -> T:
        try:
            return answer(index)
        except GrambitsError as error:
            opening = " ".join(job.sentences[index][:8])
            cause = f"at the sentence that begins {opening!r}, {error.cause}"
            raise GrambitsError(cause, error.remedy) from None

    return each(naming, range(len(job.sentences)), job.settings, "Parsing")
