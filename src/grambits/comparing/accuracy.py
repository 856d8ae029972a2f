"""Precision and recall against the truth, and the shortest sentences that show a difference."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from grambits.comparing.contenders import Contender
from grambits.comparing.intervals import Estimate, f1, share
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.derivations.sampling import Sampler
from grambits.grammar.rules import Grammar
from grambits.scoring.settings import Settings

FEW_CHOICES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24)
"""Sentences that are finished after so many choices are short, and so good counterexamples."""

Judge = Callable[[Sequence[Sentence]], list[bool]]


class Draws(NamedTuple):
    """`fair` sentences are counted. `short` ones are only searched for counterexamples."""

    fair: Sequence[Sentence] = ()
    short: Sequence[Sentence] = ()


@dataclass(frozen=True)
class Accuracy:
    """None stands for what was not measured, or not found."""

    recall: Estimate | None = None
    precision: Estimate | None = None
    wrongly_accepted: Sentence | None = None
    wrongly_rejected: Sentence | None = None

    @property
    def f1(self) -> Estimate | None:
        return f1(self.precision, self.recall) if self.precision and self.recall else None


def draw(grammar: Grammar, train: TokenisedCorpus, samples: int, seed: int) -> Draws:
    sampler = Sampler(grammar, train.lexicon, whole_classes=True)
    share_of_each = -(-samples // len(FEW_CHOICES))
    short = (sampler.sentences(share_of_each, seed, choices) for choices in FEW_CHOICES)
    return Draws(sampler.sentences(samples, seed), list(dict.fromkeys(chain(*short))))


def recall_of(
    contender: Contender, train: TokenisedCorpus, valid: Draws, settings: Settings
) -> tuple[Estimate | None, list[Sentence]]:
    """The share of the fair valid sentences that are derived, and all that are not."""
    sentences = [*valid.fair, *valid.short]
    derived = contender.derives(train, sentences, settings) if sentences else []
    missed = [sentence for sentence, found in zip(sentences, derived, strict=True) if not found]
    return share(derived[: len(valid.fair)]) if valid.fair else None, missed


def precisions(
    all_draws: Sequence[Draws], judge: Judge
) -> list[tuple[Estimate | None, Sentence | None]]:
    """For each grammar's draws, the share that is valid and the shortest that is not."""
    asked = list(dict.fromkeys(sentence for draws in all_draws for sentence in chain(*draws)))
    is_valid = dict(zip(asked, judge(asked), strict=True))
    return [
        (
            share([is_valid[sentence] for sentence in draws.fair]) if draws.fair else None,
            shortest(sentence for sentence in chain(*draws) if not is_valid[sentence]),
        )
        for draws in all_draws
    ]


def shortest(sentences: Iterable[Sentence]) -> Sentence | None:
    """Of equally long ones the first in code-point order, which is usually the easiest to read."""
    return min(sentences, key=lambda sentence: (len(sentence), sentence), default=None)
