"""What a comparison ranks: grammars, and the paper's two extremes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.engines.problem import Outcome
from grambits.errors import NOWHERE
from grambits.grammar.rules import Grammar, Rule
from grambits.scoring.framing import escape_bits, spelled_symbols
from grambits.scoring.pricing import PRICINGS, UNIFORM, Pricing
from grambits.scoring.result import Score
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Settings


class HeldOut(NamedTuple):
    """Test sentences, sent to a receiver who has the grammar and the training corpus."""

    bits: float
    covered: Sequence[bool]
    tokens: int


class Contender:
    """A way to send a corpus."""

    name: str
    is_baseline = False

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        raise NotImplementedError

    def _choice_bits(self, test: Scorer, training: Scorer) -> list[float]:
        """The cost of each test sentence's choices, or infinity. The corpora share a lexicon."""
        raise NotImplementedError

    def held_out(self, trained: Score, test: TokenisedCorpus) -> HeldOut:
        test = test.with_words(trained.tokenised.lexicon.words)
        train = trained.tokenised.with_words(test.lexicon.words)
        choices = self._choice_bits(Scorer(test, trained.settings), Scorer(train, trained.settings))
        covered = [bits < math.inf for bits in choices]
        seen = spelled_symbols(train, _escaped([s.covered for s in trained.per_sentence]))
        which, spelled = escape_bits(test, _escaped(covered), PRICINGS[trained.choices], seen)
        if isinstance(self, NoGrammar):
            which = 0.0
        bits = math.fsum([*filter(math.isfinite, choices), which, *spelled])
        return HeldOut(bits, covered, test.tokens)

    def derives(
        self, train: TokenisedCorpus, sentences: Sequence[Sentence], settings: Settings
    ) -> list[bool]:
        """The lexicon grows by the sentences' tokens, so classes count whole."""
        lexicon = Lexicon(chain(train.lexicon.words, *sentences))
        test = TokenisedCorpus(sentences, [NOWHERE] * len(sentences), train.unit, lexicon)
        if _pricing(settings).adaptive:  # The same sentences are derived, in one pass.
            settings = replace(settings, choices="uniform")
        settings = replace(settings, ambiguity="best")
        costs = self._choice_bits(Scorer(test, settings), Scorer(train, settings))
        return [bits < math.inf for bits in costs]


@dataclass(frozen=True)
class Given(Contender):
    """One of the user's grammars."""

    name: str
    grammar: Grammar

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        return Scorer(tokenised, settings).score(self.grammar)

    def _choice_bits(self, test: Scorer, training: Scorer) -> list[float]:
        outcomes, _ = test.outcomes(test.code(self.grammar), training)
        return [outcome.cost for outcome in outcomes]


@dataclass(frozen=True)
class _Baseline(Contender):
    as_written: bool = False
    no_scanner: bool = False
    """Only so that the signature is that of the grammars beside it."""
    is_baseline = True

    def _score(self, scorer: Scorer, listed: Sequence[Sentence], bits: list[float]) -> Score:
        rules = tuple(Rule(0, sentence) for sentence in dict.fromkeys(listed))
        names, unit = ("S",) if rules else (), scorer.tokenised.unit
        grammar = Grammar(
            names, rules, 0, unit, as_written=self.as_written, no_scanner=self.no_scanner
        )
        outcomes = [Outcome(cost, 0) for cost in bits]
        return scorer.summary(grammar, _pricing(scorer.settings), outcomes, "none")


class Listing(_Baseline):
    """One rule for each distinct sentence. A sentence is one choice, so nothing is parsed."""

    name = "[listing]"

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        bits = _pick_sentences(tokenised.sentences, tokenised.sentences, settings)
        return self._score(Scorer(tokenised, settings), tokenised.sentences, bits)

    def _choice_bits(self, test: Scorer, training: Scorer) -> list[float]:
        listed = training.tokenised.sentences
        sent = [*listed, *test.tokenised.sentences]
        return _pick_sentences(listed, sent, test.settings)[len(listed) :]


class NoGrammar(_Baseline):
    """Every sentence is spelled out, and nothing needs to say so."""

    name = "[no grammar]"

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        score = self._score(Scorer(tokenised, settings), (), [math.inf] * len(tokenised.sentences))
        spelled_bits = math.fsum(sentence.bits for sentence in score.per_sentence)
        return replace(score, grammar_bits=0.0, escape_bits=spelled_bits)

    def _choice_bits(self, test: Scorer, training: Scorer) -> list[float]:
        return [math.inf] * len(test.tokenised.sentences)


def _pricing(settings: Settings) -> Pricing:
    """Of a baseline, which has no weights."""
    pricing = PRICINGS.get(settings.choices, UNIFORM)
    return pricing if pricing.adaptive else UNIFORM


def _pick_sentences(
    listed: Sequence[Sentence], sent: Sequence[Sentence], settings: Settings
) -> list[float]:
    keys = {sentence: key for key, sentence in enumerate(dict.fromkeys(listed))}
    send = _pricing(settings).sender([len(keys)], {})

    def bits(sentence: Sentence) -> float:
        if settings.free_stop and not sentence:
            return 0.0
        return send((0, keys[sentence])) if sentence in keys else math.inf

    return list(map(bits, sent))


def _escaped(covered: Sequence[bool]) -> list[int]:
    return [index for index, is_covered in enumerate(covered) if not is_covered]
