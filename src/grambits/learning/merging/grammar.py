"""Write the categories as rules, and generalise each only as far as new samples will need.

A category can be written as a list of the shapes that were seen, or as its automaton, which also
derives new ones. To choose, each sample is left out in turn. The category gets the automaton if
that derives several left-out samples which the list would miss. A shape that the other samples do
not explain is always listed in full, so that one odd phrase does not loosen the whole rule:

    value -> NUMBER ("+" NUMBER)*  |  "~" NAME "!" "!"
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from grambits.learning.lexing.roles import Roles
from grambits.learning.merging.automata import CategoryAutomaton
from grambits.learning.merging.categories import Categories, Category
from grambits.learning.merging.elimination import FINAL, INITIAL, StateEdges, as_rules
from grambits.learning.merging.phrases import HOLE, Cutter, Delimiter, Level, Part, PhrasePiece
from grambits.learning.rules import ROOT, RuleCounts, RuleString, listing, unused_nonterminals

LIST_LENGTHS = 3
"""Shapes that repeat the same pieces in so many ways are a list."""

FEWEST_GAINED = 2
"""An automaton must gain so many samples over a list of the shapes."""


def merged_grammar(sentences: Sequence[str], roles: Roles) -> RuleCounts:
    """Return a grammar that derives the sentences. Each rule counts as used once."""
    if not sentences:
        return listing([""])
    cutter = Cutter(roles)
    return dict.fromkeys(_Writer(Categories(sentences, cutter), cutter).rules(), 1)


class _Writer:
    def __init__(self, categories: Categories, cutter: Cutter) -> None:
        self._root = categories.root
        self._automata = {
            category: CategoryAutomaton(category, cutter) for category in categories.kept
        }
        self._names = unused_nonterminals([])
        self._heads: dict[Category, str] = {}
        self._unwritten: list[Category] = []

    def rules(self) -> list[RuleString]:
        rules = [ROOT + self._head(self._root)]
        while self._unwritten:
            rules += self._rules_of(self._unwritten.pop())
        return rules

    def _head(self, category: Category) -> str:
        if category not in self._heads:
            self._heads[category] = next(self._names)
            self._unwritten.append(category)
        return self._heads[category]

    def _rules_of(self, category: Category) -> list[RuleString]:
        head, shapes = self._heads[category], category.shapes
        explained = [s for s, seen in shapes.items() if self._is_explained(category, s, min(seen))]
        gained = {min(shapes[shape]) for shape in explained if len(shapes[shape]) == 1}
        is_never_cut = all(map(_is_one_part, category.pieces.values()))
        lengths = Counter(frozenset(pieces) for pieces in category.pieces.values())
        is_list = max(lengths.values()) >= LIST_LENGTHS
        if len(gained) < FEWEST_GAINED and not is_never_cut and not is_list:
            explained = []
        elif category.level == Level.STATEMENTS or is_never_cut:
            explained = list(shapes)  # One odd statement is no reason to list a whole file.
        listed = shapes.keys() - explained
        rules = [head + self._in_full(category, shape) for shape in shapes if shape in listed]
        return rules + as_rules(head, self._edges(category, explained), self._names)

    def _is_explained(self, category: Category, shape: str, sample: int) -> bool:
        """Return whether the category would derive the shape if the sample were left out."""
        if category.shapes[shape].keys() != {sample}:
            return True
        parts = (piece for piece in category.pieces[shape] if isinstance(piece, Part))
        return self._automata[category].is_shown_by_others(shape, sample) and all(
            self._is_explained(category.children[part.context], part.shape, sample)
            for part in parts
        )

    def _edges(self, category: Category, shapes: Sequence[str]) -> StateEdges:
        """Return the transitions that the shapes take through the category's automaton."""
        edges: dict[tuple[Hashable, Hashable], dict[str, None]] = defaultdict(dict)
        for shape in shapes:
            states = [INITIAL, *self._automata[category].states(shape), FINAL]
            bodies = ["", *(self._body(category, piece) for piece in category.pieces[shape]), ""]
            for source, body, target in zip(states, bodies, states[1:], strict=False):
                edges[source, target][body] = None
        return {pair: list(bodies) for pair, bodies in edges.items()}

    def _body(self, category: Category, piece: PhrasePiece) -> str:
        """Return the symbols for a piece, with a nonterminal for each phrase in it."""
        if isinstance(piece, Part):
            return self._head(category.children[piece.context])
        body = piece.shape
        for context in piece.contexts:
            body = body.replace(HOLE, self._head(category.children[context]), 1)
        return body

    def _in_full(self, category: Category, shape: str) -> str:
        """Return the symbols of a shape, with nonterminals only for what brackets enclose."""
        return "".join(
            self._body(category, piece)
            if isinstance(piece, Delimiter)
            else self._in_full(category.children[piece.context], piece.shape)
            for piece in category.pieces[shape]
        )


def _is_one_part(pieces: Sequence[PhrasePiece]) -> bool:
    return len(pieces) == 1 and isinstance(pieces[0], Part)
