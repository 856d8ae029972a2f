"""Sample sentences from a grammar, test which sentences it derives, and hold its accuracy.

Precision is the share of a grammar's samples that are valid. Recall is the share of valid sentences
that it derives. A counterexample is a sentence on which the grammar is wrong.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Integral
from typing import NamedTuple

from grambits import limits
from grambits.base.tokens import Unit
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.engines.protocol import Parser
from grambits.errors import NOWHERE, GrambitsError, require_type
from grambits.grammar.properties import productive
from grambits.grammar.rules import Grammar
from grambits.grammar.spaced_words import split_unless_in
from grambits.grammar.transforms import without_zero_weights
from grambits.inputs import located
from grambits.judging.comparing.intervals import Estimate, f1, share
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.derivations.sampling import FREE_CHOICES, Sampler
from grambits.scoring.settings import Settings

SAMPLES = 1000
FEWEST_SCRAMBLES = 4
"""A grammar can derive this many invalid scrambled texts by chance, so only more are reported."""

FEW_CHOICES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24)
"""To find short counterexamples, the sampler ends its sentences after this many choices."""


class Draws(NamedTuple):
    """Distinct samples of a grammar.

    Precision and recall are measured on the `counted` ones. The `short` ones would bias those
    shares, so they are only searched for counterexamples.
    """

    counted: Sequence[Sentence] = ()
    short: Sequence[Sentence] = ()


@dataclass(frozen=True)
class Sampling:
    """How sentences are drawn from a grammar.

    A character class may give any of its members, and not only those in the corpus.
    """

    samples: int = SAMPLES
    seed: int = 0
    max_depth: int | None = None
    seeks_counterexamples: bool = True

    def __post_init__(self) -> None:
        require_type("samples", self.samples, Integral, "a whole number")
        require_type("seed", self.seed, int, "an int")
        require_type("max_depth", self.max_depth, Integral | None, "a whole number")
        if self.samples < 1:
            raise GrambitsError(
                f"the number of samples cannot be {self.samples}", "ask for one or more"
            )
        if not 0 <= (self.max_depth or 0) <= limits.SAMPLE_DEPTH:
            remedy = f"use 0 to {limits.SAMPLE_DEPTH}"
            raise GrambitsError(f"the depth cannot be {self.max_depth}", remedy)

    @property
    def description(self) -> str:
        """Describe the sampler, since only precisions from the same sampler can be compared."""
        method = f"top-down, finishing after {FREE_CHOICES} choices"
        if self.max_depth is not None:
            method = f"Arvada's, with depth {self.max_depth}"
        return f"{method}, up to {self.samples} distinct samples"

    def draws(self, grammar: Grammar, lexicon: Lexicon) -> Draws:
        sampler = self._sampler(grammar, lexicon)
        short: list[Sentence] = []
        if self.seeks_counterexamples:
            short_sampler = sampler
            if self.max_depth is not None:  # Arvada's sampler cannot finish a sentence early.
                short_sampler = Sampler(grammar, lexicon, whole_classes=True)
            count = self.samples // len(FEW_CHOICES) + 1
            for choices in FEW_CHOICES:
                short += short_sampler.sentences(count, self.seed, choices)
        return Draws(sampler.distinct(self.samples, self.seed), list(dict.fromkeys(short)))

    def corpus(self, grammar: Grammar, lexicon: Lexicon) -> list[Sentence]:
        """Return independent samples, repeats included. Their seed is not that of `draws`."""
        return self._sampler(grammar, lexicon).sentences(self.samples, self.seed + 1)

    def _sampler(self, grammar: Grammar, lexicon: Lexicon) -> Sampler:
        if self.max_depth is not None and grammar.origin and not grammar.as_written:
            # One-character alternatives are usually read as one class, but Arvada sees many rules.
            grammar = grammar.origin.read(grammar.unit, as_written=True)
        grammar = split_unless_in(grammar, lexicon.ids)
        return Sampler(grammar, lexicon, whole_classes=True, max_depth=self.max_depth)


@dataclass(frozen=True)
class Accuracy:
    """A grammar's precision and recall, each with the number of distinct sentences behind it.

    A field is None if it was not measured, or if no counterexample was found. `scrambles` counts
    the random sequences of the corpus's tokens that the judge found invalid.
    """

    is_judged: bool = False
    recall: Estimate | None = None
    recall_samples: int = 0
    precision: Estimate | None = None
    precision_samples: int = 0
    negatives: int = 0
    negatives_derived: int = 0
    scrambles: int = 0
    scrambles_derived: int = 0
    wrongly_accepted: Sentence | None = None
    wrongly_rejected: Sentence | None = None

    @property
    def f1(self) -> Estimate | None:
        if self.precision and self.recall:
            return f1(self.precision, self.recall)
        if self.is_judged and self.recall and self.recall.value == 0:
            return Estimate(0.0, 0.0, 0.0)  # This holds whatever the precision would be.
        return None

    @property
    def is_mostly_invalid(self) -> bool:
        """Whether clearly fewer than half of the grammar's samples are valid."""
        return self.precision is not None and self.precision.high < 0.5

    @property
    def hides_loose_rules(self) -> bool:
        """Whether the grammar derives most invalid scrambled texts, though its precision is good.

        Samples follow the grammar's own weights and shape. So they can miss a rule that accepts any
        string, if it has a tiny weight or lies at the end of a long chain of rules.
        """
        derives_most = self.scrambles_derived > max(self.scrambles / 2, FEWEST_SCRAMBLES)
        return derives_most and self.precision is not None and self.precision.value >= 0.5

    def with_recall(self, is_derived: Mapping[Sentence, bool]) -> Accuracy:
        """Return a copy with the recall, given which of some valid sentences are derived."""
        recall = share(list(is_derived.values()))
        return replace(self, recall=recall, recall_samples=len(is_derived))

    def with_precision(self, draws: Draws, is_valid: Mapping[Sentence, bool]) -> Accuracy:
        """Return a copy with the precision, given which of the grammar's samples are valid."""
        if not draws.counted:
            return self
        invalid = [sentence for sentence in chain(*draws) if not is_valid[sentence]]
        if self.wrongly_accepted is not None:
            invalid.append(self.wrongly_accepted)
        return replace(
            self,
            precision=share([is_valid[sentence] for sentence in draws.counted]),
            precision_samples=len(draws.counted),
            wrongly_accepted=shortest(invalid),
        )


def questions(sentences: Iterable[Sentence], unit: Unit) -> TokenisedCorpus:
    """Return the distinct sentences as a corpus that `derives` can take."""
    distinct = list(dict.fromkeys(sentences))
    lexicon = Lexicon(chain.from_iterable(distinct))
    return TokenisedCorpus(distinct, [NOWHERE] * len(distinct), unit, lexicon)


def derives(grammar: Grammar, asked: TokenisedCorpus, settings: Settings) -> dict[Sentence, bool]:
    """Return for each sentence whether the grammar derives it.

    Rules of weight 0 are left out, unless the settings ignore the weights.
    """
    if not asked.sentences:
        return {}
    return derived_by(recogniser(grammar, asked.lexicon, settings), asked)


def recogniser(grammar: Grammar, lexicon: Lexicon, settings: Settings) -> Parser:
    """Return the parser that `derives` uses, for sentences over this lexicon."""
    by_weights = grammar.weighted and settings.choices in ("auto", "weights")
    usable = without_zero_weights(grammar) if by_weights else grammar
    usable = split_unless_in(usable, lexicon.ids)
    code = ChoiceCode(usable, lexicon, "uniform", settings.free_stop)
    return code.parser(settings, may_be_empty=True)


def derived_by(parser: Parser, asked: TokenisedCorpus) -> dict[Sentence, bool]:
    with located(asked):
        outcomes = parser.parse(asked.distinct)
    pairs = zip(dict.fromkeys(asked.sentences), outcomes, strict=True)
    return {sentence: outcome.cost < math.inf for sentence, outcome in pairs}


def is_empty(grammar: Grammar) -> bool:
    """Return whether the grammar derives no sentence at all."""
    return grammar.start not in productive(grammar)


def shortest(sentences: Iterable[Sentence]) -> Sentence | None:
    """Return the shortest sentence. Among equals, code-point order usually picks a readable one."""
    return min(sentences, key=lambda sentence: (len(sentence), sentence), default=None)
