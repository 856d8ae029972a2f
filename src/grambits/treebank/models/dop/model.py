"""A stochastic tree-substitution grammar as a model that parses and prices."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.file import GrammarFile
from grambits.formats.loading import parse_grammar
from grambits.formats.stsg import parse_stsg, to_stsg
from grambits.grammar.classes import Unknown
from grambits.grammar.fragments import NOTHING, Nodes, Stsg
from grambits.grammar.reduction import Reduction, reduce
from grambits.grammar.rules import Grammar
from grambits.grammar.shapes import word_shape
from grambits.progress import track
from grambits.scoring.settings import Settings
from grambits.tokens import Unit
from grambits.treebank.models.base import (
    RESCORED,
    SEEN_FIRST,
    Header,
    Model,
    Rescued,
    Tags,
    candidates_for,
    require_compiled,
    require_threshold,
)
from grambits.treebank.models.unseen import ShapeShares
from grambits.trees.tree import Tree

if TYPE_CHECKING:
    from grambits.treebank.models.dop.parsing import Search
    from grambits.treebank.models.dop.tables import Tables

Objective = Literal["brackets", "parse", "derivation", "shortest"]
OBJECTIVES: tuple[Objective, ...] = get_args(Objective)

PRUNE = 1e-3
"""What the PCFG finds less likely than this is never shown to the fragments."""
SMALL_RULES = 1000
"""A model of no more rules needs no pruning."""
SAMPLES = 200
"""The derivations that are drawn in search of the most probable tree."""

_TITLES = {
    "brackets": "most expected correct brackets",
    "parse": "most probable parse",
    "derivation": "most probable derivation",
    "shortest": "shortest derivation",
    "ranking": "most probable trees",
}


def _as_grammar(model: Dop) -> Grammar:
    return parse_grammar(model.text(), format="stsg", tokens=model.unit, path=model.path)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Dop(Model):
    """`grammar` is built on demand: only a score needs it. NumPy is imported on use."""

    grammar: Grammar = field(init=False, default=cached_property(_as_grammar))  # type: ignore[assignment]
    stsg: Stsg
    path: str = ""
    unit: Unit = "words"
    warnings: Sequence[Notice] = ()

    def best_trees(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Tags] | None,
        settings: Settings,
        *,
        objective: Objective | None = None,
        prune: float | None = None,
    ) -> list[Tree | None]:
        objective = objective or self._default_objective
        if objective not in OBJECTIVES:
            cause = f"a model of fragments has no objective {objective}"
            raise GrambitsError(cause, f"use one of {', '.join(OBJECTIVES)}")
        if self._needs_the_chart(objective):
            return self.tables.reduced().best_trees(sentences, tags, settings)
        require_compiled(settings)
        return self._search(sentences, tags, settings, self._threshold(prune)).trees(objective)

    def candidates(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Tags] | None,
        settings: Settings,
        k: int,
        *,
        prune: float | None = None,
    ) -> list[list[Tree]]:
        if self._needs_the_chart("ranking"):
            return self.tables.reduced().candidates(sentences, tags, settings, candidates_for(k))
        require_compiled(settings)
        return self._search(sentences, tags, settings, self._threshold(prune)).likely_trees(k)

    def last_resort(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Rescued | None]:
        backbone = replace(self.tables.backbone[0], options=self.options)
        rescued = backbone.last_resort(sentences, tags, settings)
        if not self._has_empty_nodes:
            return rescued
        trees = self.tables.reduced().best_trees(sentences, tags, settings)
        pairs = zip(trees, rescued, strict=True)
        return [Rescued(tree, is_whole=True) if tree else other for tree, other in pairs]

    def method(self, **options: Any) -> str:
        objective = options.get("objective") or self._default_objective
        if options.get("k"):
            objective = "ranking"
        in_a_forest = not self._needs_the_chart(objective)
        prune = self._threshold(options.get("prune"))
        shortcuts = {
            f"pruned by the PCFG's posteriors at {prune:g}": in_a_forest and prune,
            f"the best tree of {SAMPLES} sampled derivations": objective == "parse",
            "the best derivation of Goodman's reduction": (
                objective == "derivation" and self.stsg.sharing
            ),
            RESCORED: objective == "ranking",
            SEEN_FIRST: any(self.unseen),
            "unary cycles cut short": in_a_forest and self.tables.pcfg.unary_chains[1],
            "empty nodes only where nothing else parses": in_a_forest and self._has_empty_nodes,
        }
        taken = "; ".join(name for name, applies in shortcuts.items() if applies)
        return f"{_TITLES[objective]}, {f'approximate: {taken}' if taken else 'exact'}"

    def sentence_bits(self, sentences: Sequence[Sentence], settings: Settings) -> list[float]:
        if not self.caveat:
            reduced = replace(self.all_tables.reduced(), options={"new_tags": self.unseen.new_tags})
            return reduced.sentence_bits(sentences, settings)
        sums = self._search(sentences, None, settings, PRUNE**2).total_bits()
        for index, words in enumerate(sentences):
            sums[index] -= sum(math.log2(self._shares.of(w)) for w in words if w not in self.words)
        return self.bounded_below(sums, sentences, settings)

    @property
    def caveat(self) -> str:
        pruned = "unlikely constituents are pruned, so each probability is a lower bound"
        return pruned if self._threshold(None) and not self._has_empty_nodes else ""

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        """Equation 2 of Prescher and others: the sum over each tree's derivations."""
        steps = track(trees, len(trees), "Pricing")
        derivations = (self.all_tables.derivations(tree, self._terminals) for tree in steps)
        return [max(0.0, found.forest.total_bits()) if found else math.inf for found in derivations]

    def rules_text(self) -> str:
        return to_stsg(self.stsg)

    @cached_property
    def words(self) -> Collection[str]:
        return frozenset([node for node in self.stsg.nodes if isinstance(node, str) and node])

    @property
    def root(self) -> str:
        return self.labels.get(self.stsg.start) or self.stsg.start

    @property
    def size(self) -> int:
        """The fragments or, where they are not listed, the rules of Goodman's reduction."""
        return len(self.reduction.bits if self.stsg.sharing else self.stsg.fragments)

    def knows(self, word: str) -> bool:
        return self.terminal(word) is not None

    def has_label(self, label: str) -> bool:
        return label in self.tables.pcfg.shown

    def terminal(self, word: str) -> int | None:
        """The symbol of a word, or else of its UNKNOWN."""
        numbers = self.stsg.nodes.numbers
        return numbers.get(word) or numbers.get(Unknown(word_shape(word)))

    def _terminals(self, word: str) -> dict[int, float]:
        """The symbols of a word and of its UNKNOWN, each with the bits of the word's share."""
        shares = {word: 1.0, Unknown(word_shape(word)): self._shares.of(word)}
        numbers = self.stsg.nodes.numbers
        return {numbers[leaf]: -math.log2(s) for leaf, s in shares.items() if s and leaf in numbers}

    @cached_property
    def _has_empty_nodes(self) -> bool:
        return any(left == NOTHING for _, left, _ in self.reduction.usage)

    @property
    def _default_objective(self) -> Objective:
        return "derivation" if self._has_empty_nodes else "brackets"

    def _needs_the_chart(self, objective: str) -> bool:
        """A forest has no empty nodes. The chart engine has, but it only ranks derivations."""
        return self._has_empty_nodes and objective in ("derivation", "ranking")

    @cached_property
    def _shares(self) -> ShapeShares:
        return ShapeShares(self.unseen, self.words)

    @cached_property
    def reduction(self) -> Reduction:
        nodes = Nodes()
        nodes[:], nodes.numbers = self.stsg.nodes, dict(self.stsg.nodes.numbers)
        return reduce(self.stsg, nodes)

    @cached_property
    def tables(self) -> Tables:
        from grambits.treebank.models.dop.tables import Tables

        return Tables(self.reduction, self.labels, self.unseen)

    @cached_property
    def all_tables(self) -> Tables:
        """With the unseen productions."""
        from grambits.treebank.models.dop.tables import Tables

        if not self.unseen.new_productions:
            return self.tables
        return Tables(self.reduction, self.labels, self.unseen, complete=True)

    def _search(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Tags] | None,
        settings: Settings,
        prune: float,
    ) -> Search:
        from grambits.treebank.models.dop.parsing import Search

        return Search(self.tables, self.terminal, sentences, tags, settings, prune, SAMPLES)

    def _threshold(self, prune: float | None) -> float:
        if prune is None:
            return PRUNE if self.size > SMALL_RULES else 0.0
        require_threshold(prune)
        return prune


def read_dop(
    file: GrammarFile, header: Header | None, tokens: Unit | None, start: str | None
) -> Dop:
    if tokens not in (None, "words"):
        raise GrambitsError("the leaves of trees are words", "drop --tokens", Place(file.path))
    stsg, _, _, warnings = parse_stsg(file, start)
    kind, options, labels = header[:3] if header else (stsg.sharing or "stsg", {}, {})
    return Dop(kind, options, labels, stsg=stsg, path=file.path, warnings=warnings)
