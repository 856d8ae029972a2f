"""Give probability to productions that were never seen, and to a known word under a new tag.

These are two of the unknown events of Prescher and others, section 6. A model lists only what it
has seen. Numbers in the first line of its file say how much probability goes to the rest.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Hashable, Iterable, Mapping, Sequence
from math import fsum, log2
from typing import Any, NamedTuple, TypeVar

from grambits.grammar.fragments import NOTHING
from grambits.grammar.shapes import word_shape

Symbol = TypeVar("Symbol", bound=Hashable)


class Unseen(NamedTuple):
    """How much probability a model gives to unseen events.

    With probability `new_productions`, a phrase uses none of its listed rules, and draws its
    children one by one. A model may instead free that mass by taking `discount` off the count of
    each phrase rule.

    A tag reserves some mass for the unknown words of each shape. The share `new_tags` of that goes
    to the known words of the shape.
    """

    new_productions: float = 0.0
    new_tags: float = 0.0
    discount: float = 0.0

    @staticmethod
    def estimated(phrases: Iterable[float], words: Iterable[tuple[str, str, float]]) -> Unseen:
        """Estimate the shares from the counts of phrase rules, and triples (tag, word, count).

        Leave one observation out, and see how often it is new (Good 1953), with add-one counts.
        """
        counts = list(phrases)
        pairs: dict[tuple[str, str], float] = defaultdict(float)
        totals: dict[str, float] = defaultdict(float)
        for tag, word, count in words:
            pairs[tag, word] += count
            totals[word] += count
        is_known = [totals[word] > 1 for (_, word), count in pairs.items() if count == 1]
        return Unseen(_chance(counts.count(1), sum(counts)), _chance(sum(is_known), len(is_known)))

    @staticmethod
    def from_options(options: Mapping[str, Any]) -> Unseen:
        return Unseen(*(options.get(name, 0.0) for name in Unseen._fields))

    def as_options(self) -> dict[str, float]:
        return {name: share for name, share in self._asdict().items() if share}

    @property
    def is_valid(self) -> bool:
        return all(isinstance(share, int | float) and 0 <= share < 1 for share in self)

    def given_up(self, count: float) -> float:
        """Return the share of its probability that a phrase rule with this count gives up."""
        return 1 - (1 - self.new_productions) * (1 - self.discount / max(count, 1))


UNSEEN_SYMBOLS = 2
"""The number of new nonterminals that `unseen_rules` uses."""


def unseen_rules(
    given_up: Iterable[tuple[int, Sequence[Symbol], float]],
    reserved: Mapping[int, float],
    hidden: Container[int],
    first_new_symbol: int,
) -> list[tuple[int, tuple[Symbol | int, ...], float]]:
    """Return rules (head, body, bits) by which a phrase can have any children.

        NP -> child | child child | child more    more -> child child | child more
        child -> DT | NN | PP | ...

    `child` is numbered `first_new_symbol`, and `more` follows it. `given_up` has the listed phrase
    rules with the counts that they lose, in any unit. `reserved` has the probability that this
    frees for each head that is not hidden.

    A symbol is drawn as often as it occurs in the lost counts. So the result is still the
    relative-frequency grammar of some treebank, and loses no probability to endless trees (Chi and
    Geman 1998).
    """
    child, more = first_new_symbol, first_new_symbol + 1
    children: dict[Symbol, float] = defaultdict(float)
    phrases = 0.0
    for head, body, count in given_up:
        if body and head not in hidden:
            phrases += count
        for symbol in body:
            if symbol not in hidden:
                children[symbol] += count
    total = fsum(children.values())
    if not (phrases and total and any(reserved.values())):
        return []
    stop = min(1.0, phrases / total)  # The probability that a child is the last.
    rest = {(child, child): stop, (child, more): 1 - stop}
    whole = {(child,): stop} | {body: (1 - stop) * chance for body, chance in rest.items()}
    rules: list[tuple[int, tuple[Symbol | int, ...], float]] = [
        (head, body, share * chance)
        for head, share in reserved.items()
        for body, chance in whole.items()
    ]
    rules += [(more, body, chance) for body, chance in rest.items()]
    rules += [(child, (symbol,), count / total) for symbol, count in children.items()]
    return [(head, body, -log2(chance)) for head, body, chance in rules if chance > 0]


def binary_unseen_rules(
    given_up: Iterable[tuple[int, Sequence[int], float]],
    reserved: Mapping[int, float],
    hidden: Container[int],
    first_new_symbol: int,
) -> dict[tuple[int, int, int], float]:
    """Return the bits of `unseen_rules` by (head, left, right). A unary rule ends in NOTHING."""
    return {
        (head, body[0], body[1] if len(body) == 2 else NOTHING): bits
        for head, body, bits in unseen_rules(given_up, reserved, hidden, first_new_symbol)
    }


class ShapeShares:
    """Divides the UNKNOWN of each shape between unknown words and the known words of that shape."""

    def __init__(self, unseen: Unseen, known: Collection[str]) -> None:
        self.new_tags, self.known = unseen.new_tags, known
        self.sizes = Counter(map(word_shape, known)) if self.new_tags else Counter()

    def of(self, word: str) -> float:
        """Return the word's share. All unknown words of a shape count as one word."""
        if not (size := self.sizes[word_shape(word)]):
            return 0.0 if word in self.known else 1.0
        return self.new_tags / size if word in self.known else 1 - self.new_tags


def _chance(times: float, out_of: float) -> float:
    """Return an add-one estimate, rounded for the model's file.

    It is at most a half, so that even in a tiny treebank what was seen is more likely.
    """
    return float(f"{min(0.5, (times + 1) / (out_of + 2)):.3g}")
