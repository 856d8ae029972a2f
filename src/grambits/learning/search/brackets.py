"""Pairs of terminals that always nest, such as `(` and `)`, or `then` and `else`.

Such a pair almost surely comes from one rule, so no move parts it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from grambits.learning.search.drafts import Draft, fresh, is_nonterminal, summed

FEWEST_PAIRS = 3
"""Rarer terminals often nest by chance."""

MOST_PARTNERS = 12
"""Where more terminals than this always come together, they are a fixed form and no brackets."""

Pair = tuple[str, str]


def nesting_pairs(sentences: Sequence[str]) -> list[Pair]:
    """Each terminal opens at most one pair and closes at most one, and no two pairs cross.

    Where two would, the commoner one stays, and then the narrower.
    """
    profiles: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for index, sentence in enumerate(sentences):
        for symbol, times in Counter(sentence).items():
            profiles[symbol].append((index, times))
    partners: dict[tuple[tuple[int, int], ...], list[str]] = defaultdict(list)
    for symbol, profile in profiles.items():
        total = sum(times for _, times in profile)
        is_once_in_each = total == len(profile) == len(sentences)  # That shows no nesting.
        if total >= FEWEST_PAIRS and not is_once_in_each:
            partners[tuple(profile)].append(symbol)
    widths = {
        pair: width
        for symbols in partners.values()
        if len(symbols) <= MOST_PARTNERS
        for first, second in permutations(symbols, 2)
        if (width := _width(sentences, [pair := (first, second)])) is not None
    }
    pairs: list[Pair] = []
    uses = Counter("".join(sentences))
    for pair in sorted(widths, key=lambda pair: (-uses[pair[0]], widths[pair])):
        is_free = all(pair[0] != opener and pair[1] != closer for opener, closer in pairs)
        if is_free and _width(sentences, [*pairs, pair]) is not None:
            pairs.append(pair)
    return pairs


def _width(sentences: Sequence[str], pairs: Sequence[Pair]) -> int | None:
    """The number of symbols that the pairs enclose, or None unless they nest."""
    closer_of = dict(pairs)
    closers, width = set(closer_of.values()), 0
    for sentence in sentences:
        awaited: list[str] = []
        for symbol in sentence:
            if symbol in closers and not (awaited and awaited.pop() == symbol):
                return None
            width += len(awaited)
            if symbol in closer_of:
                awaited.append(closer_of[symbol])
        if awaited:
            return None
    return width


class Brackets:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        self.openers = {opener for opener, _ in pairs}
        self.closers = {closer for _, closer in pairs}

    def nesting_in(self, sentences: Sequence[str]) -> Brackets:
        """Without the pairs that these sentences break."""
        pairs: list[Pair] = []
        for pair in self.pairs:
            if _width(sentences, [*pairs, pair]) is not None:
                pairs.append(pair)
        return Brackets(pairs)

    def nests(self, sentence: str) -> Iterator[int]:
        """For each position, a number that is the same wherever the same brackets are open."""
        numbers: dict[tuple[int, str], int] = {}
        open_nests = [0]
        for symbol in sentence:
            yield open_nests[-1]
            if symbol in self.closers and len(open_nests) > 1:
                open_nests.pop()
            if symbol in self.openers:
                open_nests.append(numbers.setdefault((open_nests[-1], symbol), len(numbers) + 1))

    def ends(self, body: str, start: int, longest: int) -> list[int]:
        """The ends of the stretches from `start` that part no pair."""
        ends, depth = [], 0
        for end, symbol in enumerate(body[start : start + longest], start + 1):
            if symbol in self.closers:
                if not depth:
                    break
                depth -= 1
            if symbol in self.openers:
                depth += 1
            if not depth:
                ends.append(end)
        return ends

    def cut(self, draft: Draft, by_neighbour: bool) -> Draft:
        """With what each pair encloses as the alternatives of a new nonterminal.

        There is one for each pair or, `by_neighbour`, for each pair and symbol before it.
        """
        heads: dict[str, str] = defaultdict(fresh(draft).__next__)
        rules = []
        for (head, body), uses in draft.items():
            open_bodies = [""]
            for symbol in body:
                if symbol in self.closers and len(open_bodies) > 1:
                    inner = open_bodies.pop()
                    if len(inner) > 1 or (inner and not is_nonterminal(inner)):
                        inner_head = heads[open_bodies[-1][-2 if by_neighbour else -1 :]]
                        rules.append(((inner_head, inner), uses))
                        inner = inner_head
                    open_bodies[-1] += inner
                open_bodies[-1] += symbol
                if symbol in self.openers:
                    open_bodies.append("")
            rules.append(((head, "".join(open_bodies)), uses))
        return summed(rules)
