"""Count how a treebank's words, n-grams and rules grow with it, and how often new ones appear."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, islice, pairwise, repeat
from typing import Any, NamedTuple

from grambits.base.names import Numbering
from grambits.base.tokens import Unit
from grambits.errors import GrambitsError
from grambits.grammar.trees.markovise import require_order
from grambits.treebank.data import DataLike, are_trees, as_data, sentences_of
from grambits.treebank.models.dop.fragment_counts import fragment_counts
from grambits.treebank.models.ngram import ngrams
from grambits.treebank.models.relative_frequency import productions


class Point(NamedTuple):
    """The counts of one kind of event, such as rules, in the first so many `sentences`.

    `seen_once` is the share of the distinct events that occur once. `predicted_unseen` is Good's
    estimate n₁/N of the share of new events, and `observed_unseen` their true share up to the next
    point. A share is from 0 to 1, or None if it is not known.
    """

    sentences: int
    tokens: int
    distinct: int | None
    occurrences: int | None = None
    seen_once: float | None = None
    predicted_unseen: float | None = None
    observed_unseen: float | None = None


class Series(NamedTuple):
    """The growth of one kind of event.

    `frequencies` is its rank-frequency curve, as (rank, count) for the last rank of each count.
    """

    points: Sequence[Point]
    frequencies: Sequence[tuple[int, int]] = ()


@dataclass(frozen=True)
class Growth:
    series: dict[str, Series] = field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            name: {"points": [point._asdict() for point in points], "rank_frequency": [*curve]}
            for name, (points, curve) in self.series.items()
        }


def growth(
    data: DataLike,
    *,
    steps: int = 10,
    order: int = 3,
    tokens: Unit = "words",
    seed: int | None = None,
) -> Growth:
    """Count the events at `steps` evenly spaced sizes. `seed` shuffles the sentences first."""
    require_order("order", order, 1)
    data = as_data(data)
    if steps < 1 or not len(data):
        raise GrambitsError("there is nothing to count", "give at least one sentence and one step")
    indices = list(range(len(data)))
    if seed is not None:
        random.Random(seed).shuffle(indices)
    given = sentences_of(data, tokens)
    sentences = [given[index] for index in indices]
    steps = min(steps, len(data))
    sizes = [len(data) * step // steps for step in range(1, steps + 1)]
    lengths = [0, *accumulate(map(len, sentences))]
    series = {"words": _series(iter(sentences), sizes, lengths)}
    for n in range(2, order + 1):
        series[f"{n}-grams"] = _series(map(ngrams, sentences, repeat(n)), sizes, lengths)
    if are_trees(data):
        trees = [data[index] for index in indices]
        series["rules"] = _series(map(productions, trees, repeat(Numbering())), sizes, lengths)
        pairs = zip(sizes, fragment_counts(trees, sizes), strict=True)
        series["fragments"] = Series([Point(size, lengths[size], *count) for size, count in pairs])
    return Growth(series)


def _series(
    events: Iterator[Iterable[Hashable]], sizes: Sequence[int], lengths: Sequence[int]
) -> Series:
    """Count `events`, which has those of each sentence. The first n have `lengths[n]` tokens."""
    counts: Counter[Hashable] = Counter()
    points: list[Point] = []
    once = total = 0
    for start, stop in pairwise([0, *sizes]):
        block = Counter(chain.from_iterable(islice(events, stop - start)))
        unseen = [count for event, count in block.items() if event not in counts]
        if points:
            points[-1] = points[-1]._replace(observed_unseen=_share(sum(unseen), block.total()))
        once += unseen.count(1) - sum(counts.get(event) == 1 for event in block)
        total += block.total()
        counts.update(block)
        shares = _share(once, len(counts)), _share(once, total)
        points.append(Point(stop, lengths[stop], len(counts), total, *shares))
    spectrum = sorted(Counter(counts.values()).items(), reverse=True)
    ranks = accumulate(number for _, number in spectrum)
    return Series(points, [(rank, count) for rank, (count, _) in zip(ranks, spectrum, strict=True)])


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
