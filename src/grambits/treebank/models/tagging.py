"""Find the tags that a word can have under a PCFG, and the cost of each.

A tag may reach a word directly, or through *back-off nonterminals*, which are hidden and always
derive one word:

    NN^NP -> "cat" | NN^any        NN^any -> "cat" | "dog" | %unknown("lower")

All the ways from a tag to a word give the same tree, so their probabilities are summed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Container
from functools import cached_property
from heapq import heapify, heappop, heappush
from math import inf, log2

from grambits.base.algebra.graphs import components, reachable
from grambits.grammar.classes import TokenClass, Unknown
from grambits.grammar.rules import Nonterminal, Symbol
from grambits.grammar.shapes import word_shape
from grambits.scoring.choices import rule_bits
from grambits.treebank.models.base import ListedModel
from grambits.treebank.models.unseen import ShapeShares

Terminal = str | TokenClass

FORCED_TAG_BITS = 32.0
"""When the user gives a word's tag, a subtag that cannot derive the word costs this much extra."""


class Tagger:
    """The lexicon of a PCFG: the rules by which a nonterminal derives a is_candidate word.

    An unknown word gets the whole probability of its UNKNOWN. Any other class is shared equally by
    its members among `words`, as in a score. With `new_tags`, a known word also matches the UNKNOWN
    of its shape, and so can get a tag that it never had.
    """

    def __init__(self, model: ListedModel, words: Collection[str], new_tags: bool) -> None:
        self.model, grammar, labels = model, model.grammar, model.tree_labels
        self.bits = rule_bits(grammar, "weights")
        self.new_tags, self.shares = new_tags, ShapeShares(model.unseen, model.words)
        self.back_off_rank = _back_off_ranks(model)
        self.phrase_rules: list[int] = []
        """The indices of the rules that are not part of the lexicon."""
        self.parents: dict[Symbol, list[tuple[Nonterminal, float]]] = defaultdict(list)
        """For the body of each rule of the lexicon, the heads with their probabilities."""
        self.backs_off_to: list[list[Nonterminal]] = [[] for _ in grammar.names]
        self.tags: dict[str | None, dict[Nonterminal, None]] = defaultdict(dict)
        """The nonterminals that can derive a is_candidate word, by their label in a tree."""
        back_offs = self.back_off_rank
        for index, (head, body, *_) in enumerate(grammar.rules):
            is_word = len(body) == 1 and (not isinstance(body[0], int) or body[0] in back_offs)
            is_tag = is_word and (labels[head] is not None or head in back_offs)
            if is_tag and grammar.scanner is None:  # A scanner needs every rule as it is written.
                self.parents[body[0]].append((head, 2.0 ** -self.bits[index]))
                self.tags[labels[head]][head] = None
                if isinstance(body[0], int):
                    self.backs_off_to[head].append(body[0])
            else:
                self.phrase_rules.append(index)
        self.unknown = {kind.shape: kind for kind in grammar.classes if isinstance(kind, Unknown)}
        self.classes: dict[str, list[tuple[Terminal, float]]] = defaultdict(list)
        for kind in grammar.classes:
            members = [] if isinstance(kind, Unknown) else [word for word in words if word in kind]
            for word in members:
                self.classes[word].append((kind, 1 / len(members)))
        self._costs_of: dict[tuple[tuple[Terminal, float], ...], dict[Nonterminal, float]] = {}
        self._possible_below: dict[str | None, set[Nonterminal]] = {}

    def terminals(self, word: str) -> list[tuple[Terminal, float]]:
        """Return the terminals that match a word, each with the word's share of its probability."""
        is_known = word in self.model.words
        terminals: list[tuple[Terminal, float]] = [(word, 1.0)] if is_known else []
        unknown, share = self.unknown.get(word_shape(word)), self.shares.of(word)
        if unknown and share and (self.new_tags or not is_known):
            terminals.append((unknown, share))
        return [*terminals, *self.classes.get(word, ())]

    def costs(self, word: str) -> dict[Nonterminal, float]:
        """Return -log₂ P(word | tag) for each nonterminal that can derive the word."""
        return self._cached_costs(self.terminals(word))

    def costs_in_tree(self, word: str, tag: str | None) -> dict[Nonterminal, float]:
        """Return those of the `costs` that can matter to a word that has this tag in a given tree.

        Under smoothing every word can have every tag, so all the costs would take far longer.
        """
        if tag not in self._possible_below:
            tags = [*self.tags.get(tag, ())] if tag is not None else []
            nonterminals = reachable(self.backs_off_to, [*tags, *self._back_offs_in_phrases])
            self._possible_below[tag] = nonterminals
        return self._summed(self.terminals(word), self._possible_below[tag])

    def costs_if_forced(self, word: str, tag: str) -> dict[Nonterminal, float]:
        """Return the costs of the nonterminals labelled `tag`, relative to the cheapest.

        A tag that the user gives is never refused. If it lacks the word, the word's shape decides.
        """
        subtags, costs = self.tags.get(tag, {}), self.costs(word)
        if costs.keys().isdisjoint(subtags) and (unknown := self.unknown.get(word_shape(word))):
            costs = self._cached_costs([(unknown, 1.0)])
        least = min([costs[subtag] for subtag in subtags if subtag in costs], default=0.0)
        return {subtag: min(costs.get(subtag, inf) - least, FORCED_TAG_BITS) for subtag in subtags}

    @cached_property
    def _back_offs_in_phrases(self) -> set[Nonterminal]:
        """The back-off nonterminals that can have siblings, such as the helper for ('a' | 'b')."""
        rules = self.model.grammar.rules
        used = {symbol for index in self.phrase_rules for symbol in rules[index].body}
        return {symbol for symbol in self.back_off_rank if symbol in used}

    def _cached_costs(self, terminals: list[tuple[Terminal, float]]) -> dict[Nonterminal, float]:
        if (key := tuple(terminals)) not in self._costs_of:
            self._costs_of[key] = self._summed(terminals, range(len(self.backs_off_to)))
        return self._costs_of[key]

    def _summed(
        self, terminals: list[tuple[Terminal, float]], wanted: Container[Nonterminal]
    ) -> dict[Nonterminal, float]:
        """Return the bits with which each `wanted` nonterminal derives any of the terminals."""
        rank = self.back_off_rank
        sums: dict[Nonterminal, float] = defaultdict(float)
        for terminal, share in terminals:
            for head, probability in self.parents.get(terminal, ()):
                if head in wanted:
                    sums[head] += probability * share
        # In order of rank, the sum of a back-off nonterminal is complete before it is passed up.
        agenda = [(rank[head], head) for head in sums if head in rank]
        heapify(agenda)
        while agenda:
            _, back_off = heappop(agenda)
            for head, probability in self.parents.get(back_off, ()):
                if head in wanted:
                    if head in rank and head not in sums:
                        heappush(agenda, (rank[head], head))
                    sums[head] += probability * sums[back_off]
        return {head: max(0.0, -log2(total)) for head, total in sums.items() if total}


def _back_off_ranks(model: ListedModel) -> dict[Nonterminal, int]:
    """Return a number for each back-off nonterminal, higher than those of the ones it uses."""
    grammar = model.grammar
    uses: list[list[Nonterminal]] = [[] for _ in grammar.names]
    is_candidate = [label is None for label in model.tree_labels]
    for head, body, *_ in grammar.rules:
        is_candidate[head] = is_candidate[head] and len(body) == 1
        if is_candidate[head] and isinstance(body[0], int):
            uses[head].append(body[0])
    rank: dict[Nonterminal, int] = {}
    for first, *_ in components(uses):
        if is_candidate[first] and all(used in rank for used in uses[first]):
            rank[first] = len(rank)
    return rank
