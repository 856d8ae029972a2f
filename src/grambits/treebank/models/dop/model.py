"""A stochastic tree-substitution grammar as a model that parses and gives probabilities."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from grambits.base.progress import track
from grambits.base.tokens import Unit
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.file import GrammarFile
from grambits.formats.loading import parse_grammar
from grambits.formats.stsg import parse_stsg, to_stsg
from grambits.grammar.fragments import NOTHING, Nodes, Stsg
from grambits.grammar.reduction import Reduction, reduce
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.markovise import Labels
from grambits.grammar.trees.tree import Tree
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import SEEN_FIRST, BestTree, Job
from grambits.treebank.models.coarse_to_fine import RESCORED, CoarseToFine, Search, candidates_for
from grambits.treebank.models.dop.words import DopVocabulary
from grambits.treebank.models.header import Header

if TYPE_CHECKING:
    from grambits.treebank.models.dop.tables import DopTables

PRUNE = 1e-3
"""By default, a constituent is pruned if its posterior under the PCFG is below this."""
SMALL_RULES = 1000
"""A model with at most this many rules needs no pruning."""
SAMPLES = 200
"""This many derivations are drawn in search of the most probable tree."""


@dataclass(frozen=True, repr=False, eq=False)
class Dop(CoarseToFine):
    """It parses coarse to fine, from the PCFG of its productions to its fragments.

    The forests of that search cannot hold nodes that span no words. If the fragments have such
    nodes, the chart engine runs the whole grammar instead, reduced to a PCFG.
    """

    objectives: ClassVar[Mapping[str, str]] = {
        "brackets": "most expected correct brackets",
        "parse": "most probable parse",
        "derivation": "most probable derivation",
        "shortest": "shortest derivation",
    }
    kind: str
    stsg: Stsg
    options: Mapping[str, Any]
    labels: Labels
    unit: Unit = "words"
    path: str = ""
    warnings: Sequence[Notice] = ()

    @cached_property
    def grammar(self) -> Grammar:  # type: ignore[override]
        # The reader names and orders the rules by the file's text. Going through that text makes
        # a model export and sample alike before and after it is saved.
        return parse_grammar(self.text(), format="stsg", tokens=self.unit, path=self.path)

    def search(self, job: Job, prune: float) -> Search:
        from grambits.treebank.models.dop import parsing  # It loads NumPy.

        return parsing.DopSearch(self.tables, self._words, job, prune, SAMPLES)

    @property
    def default_prune(self) -> float:
        return PRUNE if self.size > SMALL_RULES else 0.0

    @property
    def default_objective(self) -> str:
        return "derivation" if self._has_empty_nodes else "brackets"

    def best_trees(self, job: Job) -> list[Tree | None]:
        if self._has_empty_nodes and job.objective in (None, "derivation"):
            return self.tables.reduced().best_trees(job)
        return super().best_trees(job)

    def candidates(self, job: Job, k: int) -> list[list[Tree]]:
        if self._has_empty_nodes:
            return self.tables.reduced().candidates(job, candidates_for(k))
        return super().candidates(job, k)

    def fallback(self, job: Job) -> list[BestTree]:
        pcfg, _ = self.tables.backbone
        answers = pcfg.with_options(self.options).fallback(job)
        if self._has_empty_nodes:
            for index, tree in enumerate(self.tables.reduced().best_trees(job)):
                if tree:
                    answers[index] = BestTree(tree, is_whole=True)
        return answers

    def approximations(self, objective: str | None, prune: float) -> Sequence[str]:
        in_a_forest = not self._has_empty_nodes or objective not in (None, "derivation")
        reasons = []
        if in_a_forest and prune:
            reasons.append(f"pruned by the PCFG's posteriors at {prune:g}")
        if objective == "parse":
            reasons.append(f"the best tree of {SAMPLES} sampled derivations")
        if objective == "derivation" and self.stsg.sharing:
            reasons.append("the best derivation of Goodman's reduction")
        if objective is None:
            reasons.append(RESCORED)
        if any(self.unseen):
            reasons.append(SEEN_FIRST)
        if in_a_forest and self.tables.pcfg.unary_chains[1]:
            reasons.append("unary cycles cut short")
        if in_a_forest and self._has_empty_nodes:
            reasons.append("empty nodes only where nothing else parses")
        return reasons

    def sentence_bits(self, job: Job) -> list[float]:
        if self.caveat:
            return super().sentence_bits(job)
        # The unseen productions are among its rules already, so only new tags are left to add.
        reduced = self.all_tables.reduced().with_options({"new_tags": self.unseen.new_tags})
        return reduced.sentence_bits(job)

    @property
    def caveat(self) -> str:
        return super().caveat if self.default_prune and not self._has_empty_nodes else ""

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        """Sum over each tree's derivations (equation 2 of Prescher and others)."""
        steps = track(trees, len(trees), "Scoring")
        derivations = (self.all_tables.derivations(tree, self._words.terminals) for tree in steps)
        return [max(0.0, found.forest.total_bits()) if found else math.inf for found in derivations]

    def rules_text(self) -> str:
        return to_stsg(self.stsg)

    @property
    def words(self) -> Collection[str]:
        return self._words.known

    @property
    def root(self) -> str:
        return self.labels.get(self.stsg.start) or self.stsg.start

    @property
    def size(self) -> int:
        """The number of fragments or, if they are not listed, of rules in Goodman's reduction."""
        return len(self.reduction.bits if self.stsg.sharing else self.stsg.fragments)

    def knows(self, word: str) -> bool:
        return self._words.terminal(word) is not None

    def has_label(self, label: str) -> bool:
        return label in self.tables.pcfg.shown

    @cached_property
    def _words(self) -> DopVocabulary:
        return DopVocabulary(self.stsg.nodes, self.unseen)

    @cached_property
    def _has_empty_nodes(self) -> bool:
        return any(left == NOTHING for _, left, _ in self.reduction.usage)

    @cached_property
    def reduction(self) -> Reduction:
        nodes = Nodes()  # Reducing adds nodes, so it gets a copy.
        nodes[:], nodes.numbers = self.stsg.nodes, dict(self.stsg.nodes.numbers)
        return reduce(self.stsg, nodes)

    @cached_property
    def tables(self) -> DopTables:
        from grambits.treebank.models.dop.tables import DopTables

        return DopTables(self.reduction, self.labels, self.unseen)

    @cached_property
    def all_tables(self) -> DopTables:
        """The tables that also have the unseen productions."""
        from grambits.treebank.models.dop.tables import DopTables

        if not self.unseen.new_productions:
            return self.tables
        return DopTables(self.reduction, self.labels, self.unseen, with_unseen=True)


def read_dop(
    file: GrammarFile, header: Header | None, tokens: Unit | None, start: str | None
) -> Dop:
    if tokens not in (None, "words"):
        raise GrambitsError("the leaves of trees are words", "drop --tokens", Place(file.path))
    stsg, _, _, warnings = parse_stsg(file, start)
    kind, options, labels = header[:3] if header else (stsg.sharing or "stsg", {}, {})
    return Dop(kind, stsg, options, labels, path=file.path, warnings=warnings)
