"""Fill the chart of a tree-adjoining grammar from the bottom up (Vijay-Shanker and Joshi 1985).

An item says that a state (see binary.py) derives the tokens from `start` to `end`, except for a gap
where its foot is. Wrapping fills a gap with another item, which involves at most six positions.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

from grambits import limits
from grambits.base.algebra.semirings import BEST
from grambits.engines.adjoining.binary import Binary, TagSymbol, TreeRule, is_token
from grambits.engines.adjoining.forest import NO_RULE, TagEdge, TagForest, forest_below

FootSpan = tuple[int, int] | None
TagItem = tuple[TagSymbol, int, int, FootSpan]

TokenOptions = Sequence[Collection[Hashable]]
"""A sentence as the tokens that may stand at each of its positions."""

_OTHER = object()
"""Stands for any token that the sentence does not have."""


class TooManySteps(Exception):
    pass


class TreeSet:
    """The usable rules of a grammar, except the foot's empty rule, whose number is `foot_rule`."""

    def __init__(
        self, rules: Sequence[TreeRule], nonterminals: int, start: int, foot: int, foot_rule: int
    ) -> None:
        self.rules, self.nonterminals, self.start = rules, nonterminals, start
        self.foot, self.foot_rule = foot, foot_rule
        self.tokens = [rule.tokens() for rule in rules]
        self.known = Counter(token for tokens in self.tokens for token in tokens)
        self.anchored: defaultdict[Hashable, list[int]] = defaultdict(list)
        """The indices of the rules, by their rarest token. Those without one are under None."""
        shapes: dict[object, int] = {}
        self.shapes = []
        for index, (rule, tokens) in enumerate(zip(rules, self.tokens, strict=True)):
            self.anchored[min(tokens, key=self.known.__getitem__, default=None)].append(index)
            shape = (rule.head, *[None if is_token(piece) else piece for piece in rule.outline])
            self.shapes.append(shapes.setdefault(shape, len(shapes)))

    def binary(self, rules: Sequence[TreeRule]) -> Binary:
        return Binary(rules, self.nonterminals, self.foot)

    def forest(self, sentence: TokenOptions) -> TagForest | None:
        """Return all derivations of a sentence, or None if it has none."""
        if any(map(self.known.keys().isdisjoint, sentence)):
            return None
        return self._chart(sentence).forest((self.start, 0, len(sentence), None))

    def rows(self, sentence: TokenOptions, phrase_rule: int, word_rule: int) -> TagForest:
        """Return all ways to cover a sentence with a row of phrases and single words.

        In a derivation, `phrase_rule` comes before each phrase, and `word_rule` stands for each
        single word.
        """
        chart, last = self._chart(sentence), len(sentence)
        phrases = defaultdict(list)
        for number, (state, start, end, gap) in enumerate(chart.items):
            if state < self.nonterminals and start < end and gap is None:
                phrases[start].append((number, end))
        row_from: list[TagItem] = [
            (chart.binary.size, start, last, None) for start in range(last + 1)
        ]
        chart.add(row_from[last], NO_RULE, ())
        for start in reversed(range(last)):
            chart.add(row_from[start], word_rule, (chart.numbers[row_from[start + 1]],))
            for phrase, end in phrases[start]:
                chart.add(row_from[start], phrase_rule, (phrase, chart.numbers[row_from[end]]))
        return forest_below(chart.numbers[row_from[0]], chart.edges)

    def _chart(self, sentence: TokenOptions) -> _Chart:
        """Return the full chart. Only the trees whose words are all in the sentence take part."""
        present = {token for tokens in sentence for token in tokens}
        anchored = sorted(i for token in (None, *present) for i in self.anchored.get(token, ()))
        usable = [self.rules[i] for i in anchored if present.issuperset(self.tokens[i])]
        chart = _Chart(self.binary(usable), self.foot_rule, sentence, len(sentence) + 1)
        chart.deduce()
        return chart

    def reached(self, sentence: Sequence[Hashable]) -> int:
        """Return the length of the longest prefix of `sentence` that begins some sentence.

        An extra position stands for whatever may follow the prefix, and any word leads there from
        any position. The chart then finds the latest position at which a derivation can leave
        `sentence` in that way.
        """
        length = next((n for n, token in enumerate(sentence) if token not in self.known), None)
        prefix = sentence[:length]
        beyond = len(prefix) + 1
        binary = self.binary(self._as_seen_by(set(prefix)))
        chart = _Chart(binary, NO_RULE, [(token,) for token in prefix], beyond + 1)
        for word in binary.words.values():
            chart.add((word, beyond, beyond, None), NO_RULE, ())
            for position in range(beyond):
                chart.add((word, position, beyond, None), position + 1, ())
        chart.deduce()
        ends = [end for end in range(beyond) if (self.start, 0, end, None) in chart.numbers]
        if forest := chart.forest((self.start, 0, beyond, None)):
            # The extra rule p + 1 leaves at position p. Its cost is the tokens that remain.
            lost = forest.inside([0, *range(len(prefix), -1, -1)], BEST)[forest.root]
            ends.append(len(prefix) - int(lost))
        return max(ends, default=0)

    def _as_seen_by(self, present: set[Hashable]) -> list[TreeRule]:
        """Return the rules, all numbered 0. Those that differ only in absent words are merged."""
        distinct = {}
        for rule, shape, tokens in zip(self.rules, self.shapes, self.tokens, strict=True):
            distinct[shape, *[token if token in present else _OTHER for token in tokens]] = rule
        return [
            TreeRule(0, head, [_OTHER if is_token(p) and p not in present else p for p in outline])
            for _, head, outline in distinct.values()
        ]


class _Chart:
    def __init__(
        self, binary: Binary, foot_rule: int, sentence: TokenOptions, positions: int
    ) -> None:
        self.binary, self.foot_rule = binary, foot_rule
        self.items: list[TagItem] = []
        self.numbers: dict[TagItem, int] = {}
        self.edges: list[list[TagEdge]] = []
        self.room = limits.TAG_STEPS
        for position in range(positions):
            self.add((binary.empty, position, position, None), NO_RULE, ())
        for position, tokens in enumerate(sentence):
            for token in tokens:
                if token in binary.words:
                    self.add((binary.words[token], position, position + 1, None), NO_RULE, ())

    def add(self, item: TagItem, rule: int, parts: tuple[int, ...]) -> None:
        self.room -= 1
        if self.room < 0:
            raise TooManySteps
        if (number := self.numbers.get(item)) is None:
            self.numbers[item] = len(self.items)
            self.items.append(item)
            self.edges.append([(rule, parts)])
        else:
            self.edges[number].append((rule, parts))

    def deduce(self) -> None:
        """Combine each item with those before it, so that each pair meets once."""
        binary, add = self.binary, self.add
        rights_of = _grouped((left, right, both) for (left, right), both in binary.joins.items())
        lefts_of = _grouped((right, left, both) for (left, right), both in binary.joins.items())
        sites_of = _grouped((node, site, both) for (site, node), both in binary.wraps.items())
        # The items so far that a later one may combine with: `starting` and `ending` by state and
        # position, `around` by site and gap, and `inside` by site and span.
        starting: _Index = defaultdict(list)
        ending: _Index = defaultdict(list)
        around: defaultdict[object, list[tuple[int, int, int]]] = defaultdict(list)
        inside: _Index = defaultdict(list)
        for number, (state, start, end, gap) in enumerate(self.items):
            for rule in binary.rules.get(state, ()):
                add((rule.head, start, end, gap), rule.number, (number,))

            if state in lefts_of:
                starting[state, start].append((number, end, gap))
            for right, both in rights_of.get(state, ()):
                for other, far, other_gap in starting.get((right, end), ()):
                    add((both, start, far, gap or other_gap), NO_RULE, (number, other))
            for left, both in lefts_of.get(state, ()):
                for other, far, other_gap in ending.get((left, start), ()):
                    add((both, far, end, gap or other_gap), NO_RULE, (other, number))
            if state in rights_of:
                ending[state, end].append((number, start, gap))

            for site, both in sites_of.get(state, ()):
                span = (start, end)
                if (site, span) not in inside and site in binary.feet:
                    add((binary.feet[site], start, end, span), self.foot_rule, ())
                inside[site, span].append((number, both, gap))
                for other, outer_start, outer_end in around.get((site, span), ()):
                    add((both, outer_start, outer_end, gap), NO_RULE, (other, number))
            if state in binary.feet:
                around[state, gap].append((number, start, end))
                for other, both, inner_gap in inside.get((state, gap), ()):
                    add((both, start, end, inner_gap), NO_RULE, (number, other))

    def forest(self, root: TagItem) -> TagForest | None:
        return forest_below(self.numbers[root], self.edges) if root in self.numbers else None


_Index = defaultdict[object, list[tuple[int, int, FootSpan]]]


def _grouped(
    rows: Iterable[tuple[TagSymbol, TagSymbol, TagSymbol]],
) -> dict[TagSymbol, list[tuple[TagSymbol, TagSymbol]]]:
    groups: dict[TagSymbol, list[tuple[TagSymbol, TagSymbol]]] = {}
    for key, partner, result in rows:
        groups.setdefault(key, []).append((partner, result))
    return groups
