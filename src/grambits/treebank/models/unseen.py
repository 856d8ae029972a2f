"""Probability for productions that were never seen, and for a known word under a new tag.

These are two of the unknown events of Prescher and others, section 6. A model lists only what it
has seen, and numbers in its first line say how much of its probability goes to the rest.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from math import fsum, log2
from typing import Any, NamedTuple, TypeVar

from grambits.grammar.shapes import word_shape

Symbol = TypeVar("Symbol", bound=Hashable)


class Unseen(NamedTuple):
    """A phrase has the chance `new_productions` of drawing its children one by one.

    Or else each of its rules gives up the `discount` of its count for that.
    Of what a tag reserves for a shape, the share `new_tags` goes to the known words of that shape.
    """

    new_productions: float = 0.0
    new_tags: float = 0.0
    discount: float = 0.0

    @staticmethod
    def estimated(phrases: Iterable[float], words: Iterable[tuple[str, str, float]]) -> Unseen:
        """From the counts of the phrase rules, and from triples of a tag, a word and a count.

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
    def stated(options: Mapping[str, Any]) -> Unseen:
        return Unseen(*(options.get(name, 0.0) for name in Unseen._fields))

    def as_options(self) -> dict[str, float]:
        return {name: share for name, share in self._asdict().items() if share}

    @property
    def is_valid(self) -> bool:
        return all(isinstance(share, int | float) and 0 <= share < 1 for share in self)

    def given_up(self, count: float) -> float:
        """The share of a listed phrase rule's probability that goes to unseen productions."""
        return 1 - (1 - self.new_productions) * (1 - self.discount / max(count, 1))


NOTHING_UNSEEN = Unseen()


def unseen_rules(
    given_up: Iterable[tuple[Symbol, Sequence[Symbol], float]],
    reserved: Mapping[Symbol, float],
    is_hidden: Callable[[Symbol], bool],
    child: Symbol,
    more: Symbol,
) -> list[tuple[Symbol, tuple[Symbol, ...], float]]:
    """Rules with bits, by which a phrase has any children. `child` and `more` are new symbols.

        NP -> child | child child | child more    more -> child child | child more
        child -> DT | NN | PP | ...

    `given_up` has the listed phrase rules with the counts that they lose, in any unit, and
    `reserved` the probability that this frees under each head that shows. The children are drawn as
    often as they were lost. So the result is still the relative-frequency grammar of some treebank,
    and loses no probability to endless trees (Chi and Geman 1998).
    """
    children: dict[Symbol, float] = defaultdict(float)
    phrases = 0.0
    for head, body, count in given_up:
        if body and not is_hidden(head):
            phrases += count
        for symbol in body:
            if not is_hidden(symbol):
                children[symbol] += count
    total = fsum(children.values())
    if not (phrases and total and any(reserved.values())):
        return []
    stop = min(1.0, phrases / total)
    rest = {(child, child): stop, (child, more): 1 - stop}
    whole = {(child,): stop} | {body: (1 - stop) * chance for body, chance in rest.items()}
    rules = [
        (head, body, share * chance)
        for head, share in reserved.items()
        for body, chance in whole.items()
    ]
    rules += [(more, body, chance) for body, chance in rest.items()]
    rules += [(child, (symbol,), count / total) for symbol, count in children.items()]
    return [(head, body, -log2(chance)) for head, body, chance in rules if chance > 0]


class ShapeShares:
    """How the words of a shape share its UNKNOWN. All unknown ones together count as one."""

    def __init__(self, unseen: Unseen, known: Collection[str]) -> None:
        self.new_tags, self.known = unseen.new_tags, known
        self.sizes = Counter(map(word_shape, known)) if self.new_tags else Counter()

    def of(self, word: str) -> float:
        if not (size := self.sizes[word_shape(word)]):
            return 0.0 if word in self.known else 1.0
        return self.new_tags / size if word in self.known else 1 - self.new_tags


def _chance(times: float, out_of: float) -> float:
    """At most a half, so that even in a tiny treebank what was seen comes first."""
    return float(f"{min(0.5, (times + 1) / (out_of + 2)):.3g}")
