"""A stochastic tree-substitution grammar as a model that parses and prices."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from grambits.base.progress import track
from grambits.base.tokens import Unit
from grambits.errors import GrambitsError, Place
from grambits.formats.file import GrammarFile
from grambits.formats.loading import parse_grammar
from grambits.formats.stsg import parse_stsg, to_stsg
from grambits.grammar.fragments import NOTHING, Nodes, Stsg
from grambits.grammar.reduction import Reduction, reduce
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.tree import Tree
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import SEEN_FIRST, BestTree, Job
from grambits.treebank.models.coarse_to_fine import RESCORED, CoarseToFine, Search, candidates_for
from grambits.treebank.models.dop.words import DopVocabulary
from grambits.treebank.models.header import Header

if TYPE_CHECKING:
    from grambits.treebank.models.dop.tables import DopTables

PRUNE = 1e-3
"""What the PCFG finds less likely than this is never shown to the fragments."""
SMALL_RULES = 1000
"""A model of no more rules needs no pruning."""
SAMPLES = 200
"""The derivations that are drawn in search of the most probable tree."""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Dop(CoarseToFine):
    """A forest has no empty nodes. If the fragments have, the chart engine runs all of them."""

    titles: ClassVar[Mapping[str, str]] = {
        "brackets": "most expected correct brackets",
        "parse": "most probable parse",
        "derivation": "most probable derivation",
        "shortest": "shortest derivation",
    }
    stsg: Stsg

    @cached_property
    def grammar(self) -> Grammar:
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

    def last_resort(self, job: Job) -> list[BestTree]:
        rescued = replace(self.tables.backbone[0], options=self.options).last_resort(job)
        if not self._has_empty_nodes:
            return rescued
        pairs = zip(self.tables.reduced().best_trees(job), rescued, strict=True)
        return [BestTree(tree, is_whole=True) if tree else other for tree, other in pairs]

    def shortcuts(self, objective: str | None, prune: float) -> Sequence[str]:
        in_a_forest = not self._has_empty_nodes or objective not in (None, "derivation")
        shortcuts = {
            f"pruned by the PCFG's posteriors at {prune:g}": in_a_forest and prune,
            f"the best tree of {SAMPLES} sampled derivations": objective == "parse",
            "the best derivation of Goodman's reduction": (
                objective == "derivation" and self.stsg.sharing
            ),
            RESCORED: objective is None,
            SEEN_FIRST: any(self.unseen),
            "unary cycles cut short": in_a_forest and self.tables.pcfg.unary_chains[1],
            "empty nodes only where nothing else parses": in_a_forest and self._has_empty_nodes,
        }
        return [name for name, applies in shortcuts.items() if applies]

    def sentence_bits(self, job: Job) -> list[float]:
        if self.caveat:
            return super().sentence_bits(job)
        reduced = replace(self.all_tables.reduced(), options={"new_tags": self.unseen.new_tags})
        return reduced.sentence_bits(job)

    @property
    def caveat(self) -> str:
        return super().caveat if self.default_prune and not self._has_empty_nodes else ""

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        """Equation 2 of Prescher and others: the sum over each tree's derivations."""
        steps = track(trees, len(trees), "Pricing")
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
        """The fragments or, where they are not listed, the rules of Goodman's reduction."""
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
        nodes = Nodes()
        nodes[:], nodes.numbers = self.stsg.nodes, dict(self.stsg.nodes.numbers)
        return reduce(self.stsg, nodes)

    @cached_property
    def tables(self) -> DopTables:
        from grambits.treebank.models.dop.tables import DopTables

        return DopTables(self.reduction, self.labels, self.unseen)

    @cached_property
    def all_tables(self) -> DopTables:
        """With the unseen productions."""
        from grambits.treebank.models.dop.tables import DopTables

        if not self.unseen.new_productions:
            return self.tables
        return DopTables(self.reduction, self.labels, self.unseen, complete=True)


def read_dop(
    file: GrammarFile, header: Header | None, tokens: Unit | None, start: str | None
) -> Dop:
    if tokens not in (None, "words"):
        raise GrambitsError("the leaves of trees are words", "drop --tokens", Place(file.path))
    stsg, _, _, warnings = parse_stsg(file, start)
    kind, options, labels = header[:3] if header else (stsg.sharing or "stsg", {}, {})
    return Dop(kind, options, labels, stsg=stsg, path=file.path, warnings=warnings)
