"""Order the entries of a comparison, and decide whether the first grammar may be called best.

Coming first is not enough. It must also beat both baselines, and neither F1, precision nor saved
bits may speak against it.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grambits.errors import GrambitsError
from grambits.judging.comparing.contest import Criterion
from grambits.judging.comparing.entry import Entry
from grambits.judging.comparing.intervals import TIE_BITS, Lead, paired_bootstrap
from grambits.scoring.derivations.sampling import Sampler

CLEAR_F1_GAP = 0.25
"""F1 contradicts the ranking only if it differs by this much."""

CLEAR_SAVING_GAP = 0.05
"""One grammar saves clearly more than another only if the other falls short by this share."""

LISTING_SAMPLES = 50
"""If this many samples of a grammar are all in the corpus, it is taken to derive nothing else."""


class Challenger(NamedTuple):
    """A grammar that encodes the sentences in `saves` fewer bits than the first row does.

    It is behind only because the grammar itself costs more. If it did as well on new text, it would
    lead on a corpus of `sentences` sentences.
    """

    grammar: str
    saves: float
    sentences: int


@dataclass(frozen=True)
class Standings:
    """The entries in order. `ranking` has the best first, and includes the two baselines.

    `is_by_weights` says that the grammars are compared as language models.
    """

    ranking: Sequence[Entry]
    ranked_by: Criterion
    is_by_weights: bool
    seed: int

    @classmethod
    def of(
        cls, entries: Iterable[Entry], ranked_by: Criterion, is_by_weights: bool, seed: int
    ) -> Standings:
        def order(entry: Entry) -> tuple[float, float]:
            return round(entry.deciding_bits, 6), round(entry.total_bits, 6)

        return cls(sorted(entries, key=order), ranked_by, is_by_weights, seed)

    @property
    def is_by_test(self) -> bool:
        return self.ranked_by != "total_bits"

    @cached_property
    def grammars(self) -> list[Entry]:
        return [entry for entry in self.ranking if not entry.is_baseline]

    @cached_property
    def baselines(self) -> list[Entry]:
        return [entry for entry in self.ranking if entry.is_baseline]

    def unbeaten_by(self, entry: Entry) -> list[Entry]:
        """Return the baselines that need no more bits than `entry`."""
        bar = entry.deciding_bits + TIE_BITS
        return [baseline for baseline in self.baselines if baseline.deciding_bits < bar]

    @cached_property
    def leaders(self) -> list[Entry]:
        """The grammars that share first place, if they beat both baselines."""
        first = self.grammars[0]
        if self.unbeaten_by(first):
            return []
        bar = first.deciding_bits + TIE_BITS
        return [entry for entry in self.grammars if entry.deciding_bits < bar]

    @property
    def winner(self) -> Entry | None:
        """The first grammar, if it beats both baselines and no other measure speaks against it."""
        first = self.grammars[0]
        is_passed_by_f1 = self.f1_disagreement is not None and self.f1_disagreement[0] is first
        is_loose = first.accuracy.is_mostly_invalid or first.accuracy.hides_loose_rules
        if is_passed_by_f1 or is_loose or self.tighter or self.first_rules_nothing_out:
            return None
        return first if self.leaders else None

    @cached_property
    def f1_disagreement(self) -> tuple[Entry, Entry] | None:
        """The first grammar whose F1 is clearly below a later grammar's, and that later one."""
        found = None
        best: Entry | None = None  # Of the grammars after `entry`, this one has the highest F1.
        for entry in reversed(self.grammars):
            if (f1 := entry.accuracy.f1) is None:
                continue
            top = best.accuracy.f1 if best else None
            if best and top and top.value - f1.value >= CLEAR_F1_GAP and top.low > f1.high:
                # The report already says that the rank of a grammar behind a baseline means little.
                if entry is self.grammars[0] or not self.unbeaten_by(entry):
                    found = entry, best
            elif (not top or f1.value >= top.value) and not entry.accuracy.hides_loose_rules:
                best = entry
        return found

    @cached_property
    def tighter(self) -> Entry | None:
        """A grammar that saves clearly more bits than the one with the smallest total, if any.

        It must beat both baselines without having memorised the corpus.
        """
        first = self.grammars[0]
        if self.is_by_test or self.is_by_weights or not self.leaders or not first.saving:
            return None
        rivals = [entry for entry in self.grammars if not self.unbeaten_by(entry)]
        for rival in sorted(rivals, key=lambda entry: -(entry.saved_bits or 0)):
            if not rival.saving or not _saves_clearly_less(first, rival):
                return None
            if not _lists_its_corpus(rival):
                pairs = zip(rival.saving.sentence_bits, first.saving.sentence_bits, strict=True)
                gains = [theirs - ours for theirs, ours in pairs]
                bits = rival.saving.bits - first.saving.bits
                lead = paired_bootstrap((rival.name, first.name), bits, gains, self.seed)
                return rival if lead.low > 0 else None
        return None

    @property
    def first_rules_nothing_out(self) -> bool:
        """Whether the first grammar allows every token everywhere, and so describes no syntax."""
        saving = self.grammars[0].saving
        if self.is_by_weights or not saving:
            return False
        return all(saving.covered) and saving.bits < TIE_BITS

    @cached_property
    def leads(self) -> list[Lead]:
        """The lead of the first row over the second, and of the first grammar over the next."""
        leads = [self._lead(*self.ranking[:2])]
        has_baseline_on_top = any(entry.is_baseline for entry in self.ranking[:2])
        if has_baseline_on_top and len(self.grammars) > 1:
            leads.append(self._lead(*self.grammars[:2]))
        return leads

    def _lead(self, winner: Entry, rival: Entry) -> Lead:
        pairs = zip(_sentence_bits(winner), _sentence_bits(rival), strict=True)
        gains = [theirs - ours for ours, theirs in pairs]
        lead = rival.deciding_bits - winner.deciding_bits
        return paired_bootstrap((winner.name, rival.name), lead, gains, self.seed)

    @cached_property
    def challengers(self) -> list[Challenger]:
        """The grammars that would lead on a larger corpus, with the soonest to do so first.

        With a test set there are none, since it already shows how each does on new text.
        """
        first, found = self.ranking[0], []
        if self.is_by_test:
            return []
        for rival in self.grammars:
            saves = _data_bits(first) - _data_bits(rival)
            if saves <= TIE_BITS or _lists_its_corpus(rival):
                continue
            if not (self.is_by_weights or first.is_baseline) and _saves_clearly_less(rival, first):
                continue  # It would lead by predicting the text, and would not be called best.
            # Assume that the grammars' own bits stay fixed, and `saves` grows with the corpus.
            behind = max(0, rival.total_bits - first.total_bits)
            sentences = math.floor(rival.score.sentences * (1 + behind / saves)) + 1
            found.append(Challenger(rival.name, saves, sentences))
        return sorted(found, key=lambda challenger: challenger.sentences)

    @cached_property
    def labels(self) -> dict[str, str]:
        """A short label for each name: it lacks the folder that all the grammars share."""
        paths = [entry.score.grammar.path for entry in self.grammars]
        shared = os.path.commonprefix(paths)  # noqa: RUF071 (the spelling must stay as given)
        folder = shared[: shared.rfind(os.sep) + 1]
        return {entry.name: entry.name.removeprefix(folder) for entry in self.ranking}


def _saves_clearly_less(entry: Entry, other: Entry) -> bool:
    if entry.saved_bits is None or other.saved_bits is None or other.saved_bits < TIE_BITS:
        return False
    return entry.saved_bits < (1 - CLEAR_SAVING_GAP) * other.saved_bits


def _lists_its_corpus(entry: Entry) -> bool:
    """Return whether a grammar has memorised the corpus, so that it would have to grow with it.

    Such a grammar encodes each of n sentences in about log₂ n bits, whatever else it derives. Or
    its sentences share some rules and cost a little more, but then it derives nothing else.
    """
    score = entry.score
    sentences = enumerate(score.tokenised.sentences)
    covered = [sentence for index, sentence in sentences if index not in score.failures]
    distinct = set(covered)
    if not distinct:
        return False
    # Where most sentences are repeats, the true grammar is that cheap too.
    is_varied = len(distinct) > len(covered) / 2
    if is_varied and score.disambiguation_bits <= len(covered) * (math.log2(len(distinct)) + 1):
        return True
    try:
        sampler = Sampler(score.grammar, score.tokenised.lexicon)
        return distinct.issuperset(sampler.distinct(LISTING_SAMPLES, 0))
    except GrambitsError:
        return False


def _sentence_bits(entry: Entry) -> Sequence[float]:
    if entry.held_out:
        return entry.held_out.sentence_bits
    return [sentence.bits for sentence in entry.score.per_sentence]


def _data_bits(entry: Entry) -> float:
    return entry.score.disambiguation_bits + entry.score.escape_bits
