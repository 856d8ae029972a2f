"""Who is ahead, by how much, and whether more text would change that."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grambits.comparing.entry import Entry
from grambits.comparing.intervals import TIE_BITS, Lead, paired_bootstrap


class Challenger(NamedTuple):
    """A grammar that needs `saves` bits fewer for the sentences than the first row.

    It loses only by its size, and would lead at `sentences` if it did as well on new text.
    """

    grammar: str
    saves: float
    sentences: int


@dataclass(frozen=True)
class Standings:
    """`ranking` has the fewest deciding bits first, and includes the two baselines."""

    ranking: Sequence[Entry]
    seed: int

    @classmethod
    def of(cls, entries: Iterable[Entry], seed: int) -> Standings:
        def order(entry: Entry) -> tuple[float, float]:
            return round(entry.deciding_bits, 6), round(entry.total_bits, 6)

        return cls(sorted(entries, key=order), seed)

    @property
    def is_by_test(self) -> bool:
        return self.ranking[0].held_out is not None

    @cached_property
    def grammars(self) -> list[Entry]:
        return [entry for entry in self.ranking if not entry.is_baseline]

    @cached_property
    def baselines(self) -> list[Entry]:
        return [entry for entry in self.ranking if entry.is_baseline]

    def unbeaten_by(self, entry: Entry) -> list[Entry]:
        """The baselines that need no more bits than `entry`."""
        bar = entry.deciding_bits + TIE_BITS
        return [baseline for baseline in self.baselines if baseline.deciding_bits < bar]

    @cached_property
    def winners(self) -> list[Entry]:
        """The grammars that share first place, if they beat both baselines."""
        first = self.grammars[0]
        if self.unbeaten_by(first):
            return []
        return [e for e in self.grammars if e.deciding_bits < first.deciding_bits + TIE_BITS]

    @cached_property
    def leads(self) -> list[Lead]:
        """Of the first row over the second, and of the first grammar over the next."""
        pairs = {
            (order[0].name, order[1].name): order[:2]
            for order in (self.ranking, self.grammars)
            if len(order) > 1
        }
        return [self._lead(*pair) for pair in pairs.values()]

    def _lead(self, winner: Entry, rival: Entry) -> Lead:
        pairs = zip(_sentence_bits(winner), _sentence_bits(rival), strict=True)
        gains = [theirs - ours for ours, theirs in pairs]
        lead = rival.deciding_bits - winner.deciding_bits
        return paired_bootstrap((winner.name, rival.name), lead, gains, self.seed)

    @cached_property
    def challengers(self) -> list[Challenger]:
        """The one that would lead soonest comes first. A test set leaves nothing to guess."""
        first, found = self.ranking[0], []
        if self.is_by_test:
            return []
        for rival in self.grammars:
            saves = _data_bits(first) - _data_bits(rival)
            behind = rival.total_bits - first.total_bits
            if saves > TIE_BITS:
                # The sizes stay as they are, and the saving grows in step with the corpus.
                sentences = math.floor(rival.score.sentences * (1 + max(0, behind) / saves)) + 1
                found.append(Challenger(rival.name, saves, sentences))
        return sorted(found, key=lambda challenger: challenger.sentences)

    @cached_property
    def labels(self) -> dict[str, str]:
        """For people: each name of the ranking without the folder that all the grammars share."""
        paths = [entry.score.grammar.path for entry in self.grammars]
        shared = os.path.commonprefix(paths)  # noqa: RUF071 (the spelling must stay as given)
        folder = shared[: shared.rfind(os.sep) + 1]
        return {entry.name: entry.name.removeprefix(folder) for entry in self.ranking}


def _sentence_bits(entry: Entry) -> Sequence[float]:
    if entry.held_out:
        return entry.held_out.sentence_bits
    return [sentence.bits for sentence in entry.score.per_sentence]


def _data_bits(entry: Entry) -> float:
    return entry.score.disambiguation_bits + entry.score.escape_bits
