"""Coarse-to-fine parsing, for models too large for a chart: tree fragments and latent annotations.

A plain PCFG that approximates the model finds the likely productions of a sentence, and the model
rescores only those. Each kind of model supplies a `Search`. This file has what they share.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import ClassVar, Protocol, TypeVar

from grambits.base.parallel import parallel_map
from grambits.errors import GrambitsError
from grambits.grammar.trees.tree import Tree
from grambits.treebank.models.base import Job, Model

T = TypeVar("T")

PRUNE_FOR_SUMS = 1e-6
"""The pruning threshold for the probability of a sentence, which is a sum over all its trees."""

RESCORED = "the best of 2k + 20 candidates"
"""How `method` describes a ranking. It must agree with `candidates_for`."""


class Search(Protocol):
    """Parses the sentences of one job, each of which is named by its index."""

    def best_tree(self, index: int, objective: str) -> Tree | None: ...

    def likely_trees(self, index: int, most: int) -> list[Tree]: ...

    def total_bits(self, index: int) -> float: ...


class CoarseToFine(Model):
    objectives: ClassVar[Mapping[str, str]]
    """The criteria by which a tree can be chosen, each with its description."""

    @abstractmethod
    def search(self, job: Job, prune: float) -> Search:
        """Return a search that skips all whose posterior under the PCFG is below `prune`."""

    @abstractmethod
    def approximations(self, objective: str | None, prune: float) -> Sequence[str]:
        """Return the reasons why a search is not exact. No `objective` means a ranking."""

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
        bits = _each_sentence(self.search(job, PRUNE_FOR_SUMS).total_bits, job)
        underived = [index for index, total in enumerate(bits) if total == inf]
        if underived and any(self.unseen):
            # The search sums over seen events. One tree with unseen ones is a better bound than 0.
            for index, answer in self.fallback_for(job, underived, with_bits=True).items():
                bits[index] = answer.ranking[0][1] if answer.ranking else inf
        return bits

    @property
    def caveat(self) -> str:
        return "unlikely constituents are pruned, so each probability is a lower bound"

    def method(
        self, *, k: int | None = None, objective: str | None = None, prune: float | None = None
    ) -> str:
        objective = None if k else self._objective(objective)
        title = self.objectives[objective] if objective else "most probable trees"
        reasons = "; ".join(self.approximations(objective, self._threshold(prune)))
        return f"{title}, approximate: {reasons}" if reasons else f"{title}, exact"

    def _objective(self, wanted: str | None) -> str:
        if wanted and wanted not in self.objectives:
            cause = f"a model of the kind {self.kind} has no objective {wanted}"
            raise GrambitsError(cause, f"use one of {', '.join(self.objectives)}")
        return wanted or self.default_objective

    def _threshold(self, prune: float | None) -> float:
        if prune is not None and not 0 <= prune < 1:
            raise GrambitsError(f"--prune cannot be {prune}", "give a probability below 1")
        return self.default_prune if prune is None else prune

    def _compiled_search(self, job: Job) -> Search:
        if job.settings.engine == "prolog":
            raise GrambitsError("this model is parsed on the compiled engine", "drop --engine")
        return self.search(job, self._threshold(job.prune))


def candidates_for(k: int) -> int:
    """Return how many trees to pick by a rough score, so that they likely hold the `k` best."""
    return 2 * k + 20


def _each_sentence(answer: Callable[[int], T], job: Job) -> list[T]:
    """Return the answer for each index, using all cores. An error says which sentence it was."""

    def answer_or_explain(index: int) -> T:
        try:
            return answer(index)
        except GrambitsError as error:
            opening = " ".join(job.sentences[index][:8])
            cause = f"at the sentence that begins {opening!r}, {error.cause}"
            raise GrambitsError(cause, error.remedy) from None

    return parallel_map(answer_or_explain, range(len(job.sentences)), job.settings, "Parsing")
