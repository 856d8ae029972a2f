"""The contenders of a comparison: the user's grammars, and two baselines.

The baselines are the extremes that a useful grammar must beat. For the corpus `a b`, `a c`:

    [listing]      is the grammar S -> a b | a c, which has memorised the corpus
    [no grammar]   has no rules, and spells each sentence out token by token
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from grambits.base.codes.tallies import Tallies, Tally
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.grammar.rules import Grammar, Rule
from grambits.scoring.coding import Coding, one_model_bits
from grambits.scoring.framing import spelled_symbols, which_bits
from grambits.scoring.pricing import UNIFORM, WEIGHTS, candidates
from grambits.scoring.result import Score
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Settings

if TYPE_CHECKING:
    from grambits.scoring.saving.saved_bits import Saving
    from grambits.scoring.saving.text_model import TextModel


class HeldOut(NamedTuple):
    """The cost of the test set, for a receiver who has the grammar and the training corpus.

    `bits` is the sum of `sentence_bits`, plus the bits that say which sentences are not covered.
    """

    bits: float
    covered: Sequence[bool]
    tokens: int
    sentence_bits: Sequence[float]
    choices: str
    ambiguity: str

    @classmethod
    def of(cls, saving: Saving, model: TextModel) -> HeldOut:
        """Return the bits under the shared bigram model, less those that the grammar saves."""
        pairs = zip(model.sentence_bits, saving.sentence_bits, strict=True)
        bits = [alone - saved for alone, saved in pairs]
        return cls(saving.test_bits, saving.covered, model.tokenised.tokens, bits, "saved", "none")


class Contender:
    """A way to encode a corpus: a grammar or a baseline."""

    name: str
    is_baseline = False

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        raise NotImplementedError

    def _test_coding(self, test: Scorer, training: Scorer) -> Coding:
        """Return the encoding of the test sentences. The two corpora must share a lexicon."""
        raise NotImplementedError

    def _escape_bits(self, coding: Coding) -> float:
        return coding.escape_bits

    def held_out(self, trained: Score, test: TokenisedCorpus) -> HeldOut:
        """Return the cost of `test`, when it is sent after the corpus of the score `trained`."""
        train, test = _with_one_lexicon(trained.tokenised, test)
        settings = trained.settings if trained.grammar.weighted else trained.settings.held_out()
        # The receiver knows the counts of the training corpus as it was sent, which may have been
        # with another setting for ambiguity than the test set's.
        training = Scorer(train, replace(settings, ambiguity=trained.settings.ambiguity))
        coding = self._test_coding(Scorer(test, settings), training)
        spelled = Tally(Counter(spelled_symbols(train, trained.failures)))
        coding = replace(coding, spelled_before=Tallies({0: spelled}))
        return HeldOut(
            bits=coding.choice_bits + self._escape_bits(coding),
            covered=[index not in coding.failures for index in range(len(test.sentences))],
            tokens=test.tokens,
            sentence_bits=coding.sentence_bits(),
            choices=coding.pricing.name,
            ambiguity="sum" if settings.summed else "best",
        )


@dataclass(frozen=True)
class GivenGrammar(Contender):
    """One of the user's grammars."""

    name: str
    grammar: Grammar

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        return Scorer(tokenised, settings).score(self.grammar)

    def _test_coding(self, test: Scorer, training: Scorer) -> Coding:
        code = test.code(self.grammar)
        parser, before = test.parser(code), Tallies()
        [pricing] = candidates(test.settings.choices, self.grammar)
        if pricing.adaptive:
            before = training.codings(code, parser, before)[0].counts
        return test.codings(code, parser, before)[0]


@dataclass(frozen=True)
class _Baseline(Contender):
    """A baseline copies these two fields from the grammars, so that it gets their signature."""

    as_written: bool = False
    no_scanner: bool = False
    is_baseline = True

    def _score(self, scorer: Scorer, listed: Sequence[Sentence]) -> Score:
        rules = tuple(Rule(0, sentence) for sentence in dict.fromkeys(listed))
        names, unit = ("S",) if rules else (), scorer.tokenised.unit
        grammar = Grammar(
            names, rules, 0, unit, as_written=self.as_written, no_scanner=self.no_scanner
        )
        return scorer.summary(grammar, _codings_by_listing(scorer, listed, ()))


class Listing(_Baseline):
    """One rule for each distinct sentence. A sentence is one choice, so nothing is parsed."""

    name = "[listing]"

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        return self._score(Scorer(tokenised, settings), tokenised.sentences)

    def _test_coding(self, test: Scorer, training: Scorer) -> Coding:
        listed = training.tokenised.sentences
        return _codings_by_listing(test, listed, listed)[0]


class NoGrammar(_Baseline):
    """Every sentence is spelled out, so no bits are needed to say which ones are."""

    name = "[no grammar]"

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        score = self._score(Scorer(tokenised, settings), ())
        which = which_bits(tokenised, score.sentences)
        return replace(score, grammar_bits=0.0, escape_bits=score.escape_bits - which)

    def _test_coding(self, test: Scorer, training: Scorer) -> Coding:
        return _codings_by_listing(test, (), ())[0]

    def _escape_bits(self, coding: Coding) -> float:
        return coding.spelling_bits


def _with_one_lexicon(
    train: TokenisedCorpus, test: TokenisedCorpus
) -> tuple[TokenisedCorpus, TokenisedCorpus]:
    """Return both corpora over one lexicon: the training words, and then the test's new words."""
    test = test.with_words(train.lexicon.words)
    if len(test.lexicon) > len(train.lexicon):
        train = train.with_words(test.lexicon.words)
    return train, test


def _codings_by_listing(
    scorer: Scorer, listed: Sequence[Sentence], sent_before: Sequence[Sentence]
) -> list[Coding]:
    """Return the corpus as choices among `listed`, under each code that the settings allow.

    An adaptive code starts with the counts of the sentences in `sent_before`.
    """
    tokenised = scorer.tokenised
    keys = {sentence: key for key, sentence in enumerate(dict.fromkeys(listed))}
    # Under a free stop, the empty sentence needs no choice, and so costs nothing.
    free = [()] if scorer.settings.free_stop and listed else []

    def choices_for(sentence: Sentence) -> list[int]:
        return [keys[sentence]] if sentence in keys and sentence not in free else []

    seen = Tallies({0: Tally(Counter(chain.from_iterable(map(choices_for, sent_before))))})
    picks = list(map(choices_for, tokenised.sentences))
    failures = {
        index: 0
        for index, sentence in enumerate(tokenised.sentences)
        if not picks[index] and sentence not in free
    }
    codings = []
    for pricing in candidates(scorer.settings.choices):
        if pricing.adaptive and any(picks):
            symbols, lengths = list(chain.from_iterable(picks)), list(map(len, picks))
            bits = one_model_bits(len(keys), seen, symbols, lengths)
        else:
            bits = [math.log2(len(keys)) if pick else 0.0 for pick in picks]
        pricing = UNIFORM if pricing is WEIGHTS else pricing
        codings.append(Coding(tokenised, pricing, "none", failures, math.fsum(bits), bits.copy))
    return codings
