"""List the sentences of a tree-adjoining grammar, shortest first.

The phrases of each state (see binary.py) are made one length at a time, and are grouped by their
length and the position of their gap. Joining and wrapping keep the order within a group. So to list
`most` sentences, each group needs only its first `most` phrases, and the i-th phrase of one group
needs to be combined only with the first `most` / i of another.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from grambits import limits
from grambits.engines.adjoining.binary import TagSymbol, TreeRule
from grambits.engines.adjoining.chart import TooManySteps, TreeSet

NO_GAP = -1
_STEPS_PER_PHRASE = 2


class TagYield(NamedTuple):
    """A phrase. `gap` is the number of tokens before its foot, or `NO_GAP`."""

    tokens: tuple[int, ...]
    gap: int


def _joined(left: TagYield, right: TagYield) -> TagYield:
    gap = left.gap if right.gap == NO_GAP else len(left.tokens) + right.gap
    return TagYield(left.tokens + right.tokens, gap)


def _wrapped(outer: TagYield, inner: TagYield) -> TagYield:
    tokens = outer.tokens[: outer.gap] + inner.tokens + outer.tokens[outer.gap :]
    return TagYield(tokens, NO_GAP if inner.gap == NO_GAP else outer.gap + inner.gap)


class _Step(NamedTuple):
    first: TagSymbol
    second: TagSymbol
    result: TagSymbol
    combine: Callable[[TagYield, TagYield], TagYield]


def _factored(rules: Sequence[TreeRule], ids: Mapping[str, int]) -> list[TreeRule]:
    """Return the rules, with those merged that differ only in their first word.

    Each word becomes a tuple of the ids of the tokens that may stand there.
    """
    groups: dict[tuple[Hashable, ...], list[int]] = {}
    for rule in rules:
        outline = [(ids[p],) if isinstance(p, str) else p for p in rule.outline]
        if words := rule.tokens():
            outline[rule.outline.index(words[0])] = None
        groups.setdefault((rule.head, *outline), []).extend(ids[str(word)] for word in words[:1])
    return [
        TreeRule(0, cast("int", head), [tuple(firsts) if p is None else p for p in outline])
        for (head, *outline), firsts in groups.items()
    ]


class Language:
    """Lists sentences. Some sentence must use each tree, or the listing may never end."""

    def __init__(self, trees: TreeSet, ids: Mapping[str, int], most: int) -> None:
        self.binary = binary = trees.binary(_factored(trees.rules, ids))
        self.start, self.most = trees.start, most
        self.steps = [_Step(*pair, result, _joined) for pair, result in binary.joins.items()]
        self.steps += [_Step(*pair, result, _wrapped) for pair, result in binary.wraps.items()]
        self.steps_of: defaultdict[TagSymbol, list[_Step]] = defaultdict(list)
        for step in self.steps:
            for state in {step.first, step.second}:
                self.steps_of[state].append(step)
        # The groups of phrases, by state, length and gap.
        self.found: list[dict[int, dict[int, list[TagYield]]]] = [{} for _ in range(binary.size)]
        self.heap: list[tuple[TagYield, TagSymbol]] = []
        self.room = limits.TAG_STEPS

    def sentences(self) -> Iterator[tuple[int, ...]]:
        """Yield sentences in order. After the first `most`, some may be missing.

        Raise TooManySteps if this takes too long.
        """
        length = longest = 0
        # A phrase has two parts, so if none is up to twice as long as the longest, none is longer.
        while length <= max(1, 2 * longest):
            self.begin(length)
            while self.heap:
                phrase, state = heapq.heappop(self.heap)
                if self.keep(state, phrase):
                    longest = length
                    if state == self.start:
                        yield phrase.tokens
                    self.pass_on(state, phrase)
            length += 1

    def begin(self, length: int) -> None:
        """Offer the phrases of this length that are made of shorter ones, or of none."""
        binary = self.binary
        if length == 0:
            self.offer(binary.empty, TagYield((), NO_GAP))
            for foot in binary.feet.values():
                self.offer(foot, TagYield((), 0))
        elif length == 1:
            for tokens, state in binary.words.items():
                for token in cast("tuple[int, ...]", tokens):
                    self.offer(state, TagYield((token,), NO_GAP))
        self.spend(len(self.steps))
        for first, second, result, combine in self.steps:
            for first_length, by_gap in self.found[first].items():
                for others in self.found[second].get(length - first_length, {}).values():
                    for phrases in by_gap.values():
                        for rank, phrase in enumerate(phrases, 1):
                            for other in others[: self.most // rank]:
                                self.offer(result, combine(phrase, other))

    def keep(self, state: TagSymbol, phrase: TagYield) -> bool:
        """Add a phrase to its group. Return False if the group is full or has it already."""
        group = self.found[state].setdefault(len(phrase.tokens), {}).setdefault(phrase.gap, [])
        if len(group) >= self.most or phrase in group[-1:]:
            return False
        group.append(phrase)
        return True

    def pass_on(self, state: TagSymbol, phrase: TagYield) -> None:
        """Offer the phrases of the same length: by a rule, or with a partner that has no tokens."""
        for rule in self.binary.rules.get(state, ()):
            self.offer(rule.head, phrase)
        for first, second, result, combine in self.steps_of[state]:
            if state == first:
                for [other] in self.found[second].get(0, {}).values():
                    self.offer(result, combine(phrase, other))
            if state == second:
                for [other] in self.found[first].get(0, {}).values():
                    self.offer(result, combine(other, phrase))

    def offer(self, state: TagSymbol, phrase: TagYield) -> None:
        self.spend(_STEPS_PER_PHRASE + len(phrase.tokens) // 100)
        heapq.heappush(self.heap, (phrase, state))

    def spend(self, steps: int) -> None:
        self.room -= steps
        if self.room < 0:
            raise TooManySteps
