"""Which tags a word can have, and at what cost."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from heapq import heapify, heappop, heappush
from math import inf, log2

from grambits.base.algebra.graphs import components
from grambits.grammar.classes import TokenClass, Unknown
from grambits.grammar.rules import Nonterminal, Symbol
from grambits.grammar.shapes import word_shape
from grambits.scoring.choices import rule_bits
from grambits.treebank.models.base import Model
from grambits.treebank.models.unseen import ShapeShares

Terminal = str | TokenClass

LAST_RESORT_BITS = 32.0
"""Under a given tag, what a word pays beyond its best reading where the model gives it nothing."""


class Tagger:
    """The rules by which a nonterminal is one word, directly or by backing off.

    All the ways from a tag to a word are summed, since they give the same tree. An unknown word
    pays nothing for being one of many. Any other class is narrowed to `words`, as in a score. With
    `new_tags` a known word may also stand for its UNKNOWN.
    """

    def __init__(self, model: Model, words: Collection[str], new_tags: bool) -> None:
        self.model, grammar = model, model.grammar
        self.bits = rule_bits(grammar, "weights")
        self.new_tags, self.shares = new_tags, ShapeShares(model.unseen, model.words)
        self.rank = _pools(model)
        self.phrase_rules: list[int] = []
        """The indices of the grammar's other rules."""
        self.parents: dict[Symbol, list[tuple[Nonterminal, float]]] = defaultdict(list)
        self.tags: dict[str | None, dict[Nonterminal, None]] = defaultdict(dict)
        """The nonterminals that can be one word, by label."""
        for index, (head, body, *_) in enumerate(grammar.rules):
            is_word = len(body) == 1 and (not isinstance(body[0], int) or body[0] in self.rank)
            is_tag = is_word and (model.shown[head] is not None or head in self.rank)
            if is_tag and grammar.scanner is None:  # A scanner needs every rule as it is written.
                self.parents[body[0]].append((head, 2.0 ** -self.bits[index]))
                self.tags[model.shown[head]][head] = None
            else:
                self.phrase_rules.append(index)
        self.unknown = {kind.shape: kind for kind in grammar.classes if isinstance(kind, Unknown)}
        self.classes: dict[str, list[tuple[Terminal, float]]] = defaultdict(list)
        for kind in grammar.classes:
            members = [] if isinstance(kind, Unknown) else [word for word in words if word in kind]
            for word in members:
                self.classes[word].append((kind, 1 / len(members)))
        self._readings: dict[tuple[tuple[Terminal, float], ...], dict[Nonterminal, float]] = {}

    def terminals(self, word: str) -> list[tuple[Terminal, float]]:
        """The terminals that match a word, each with the word's share of it."""
        is_known = word in self.model.words
        own: list[tuple[Terminal, float]] = [(word, 1.0)] if is_known else []
        shape, share = self.unknown.get(word_shape(word)), self.shares.of(word)
        if shape and share and (self.new_tags or not is_known):
            own.append((shape, share))
        return [*own, *self.classes.get(word, ())]

    def costs(self, word: str) -> dict[Nonterminal, float]:
        """-log₂ P(word | tag) for each nonterminal that can be this word."""
        return self._costs(self.terminals(word))

    def costs_under(self, tag: str, word: str) -> dict[Nonterminal, float]:
        """The costs of the nonterminals labelled `tag`, relative to the least.

        A tag that is given is never refused: where it lacks the word, the word's shape decides.
        """
        parts, costs = self.tags.get(tag, {}), self.costs(word)
        if costs.keys().isdisjoint(parts) and (shape := self.unknown.get(word_shape(word))):
            costs = self._costs([(shape, 1.0)])
        least = min([costs[part] for part in parts if part in costs], default=0.0)
        return {part: min(costs.get(part, inf) - least, LAST_RESORT_BITS) for part in parts}

    def _costs(self, terminals: Iterable[tuple[Terminal, float]]) -> dict[Nonterminal, float]:
        if (key := tuple(terminals)) not in self._readings:
            self._readings[key] = self._summed(key)
        return self._readings[key]

    def _summed(self, terminals: Iterable[tuple[Terminal, float]]) -> dict[Nonterminal, float]:
        sums: dict[Nonterminal, float] = defaultdict(float)
        for terminal, share in terminals:
            for head, probability in self.parents.get(terminal, ()):
                sums[head] += probability * share
        heapify(pools := [(self.rank[head], head) for head in sums if head in self.rank])
        while pools:
            _, pool = heappop(pools)
            for head, probability in self.parents.get(pool, ()):
                if head in self.rank and head not in sums:
                    heappush(pools, (self.rank[head], head))
                sums[head] += probability * sums[pool]
        return {head: max(0.0, -log2(total)) for head, total in sums.items() if total}


def _pools(model: Model) -> dict[Nonterminal, int]:
    """The hidden nonterminals that are always one word, each ranked after those that it uses."""
    grammar = model.grammar
    uses: list[list[Nonterminal]] = [[] for _ in grammar.names]
    single = [label is None for label in model.shown]
    for head, body, *_ in grammar.rules:
        single[head] = single[head] and len(body) == 1
        if single[head] and isinstance(body[0], int):
            uses[head].append(body[0])
    rank: dict[Nonterminal, int] = {}
    for first, *_ in components(uses):
        if single[first] and all(used in rank for used in uses[first]):
            rank[first] = len(rank)
    return rank
