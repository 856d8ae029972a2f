"""What a comparison ranks: grammars, and the paper's two extremes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from grambits.codes.events import AddOne
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.errors import NOWHERE
from grambits.grammar.rules import Grammar, Rule
from grambits.inputs import located
from grambits.program.message import grammar_bits
from grambits.scoring.adaptive import adapt
from grambits.scoring.choices import ChoiceCode, resolve
from grambits.scoring.framing import escape_bits, header_bits, spelled_event
from grambits.scoring.result import Score, SentenceScore
from grambits.scoring.score import measure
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

    def _choice_bits(
        self, train: TokenisedCorpus, test: TokenisedCorpus, settings: Settings
    ) -> list[float]:
        """The cost of each test sentence's choices, or infinity. The samples share a lexicon."""
        raise NotImplementedError

    def _which_bits(self, bits: float) -> float:
        return bits

    def held_out(self, trained: Score, test: TokenisedCorpus) -> HeldOut:
        test = test.with_words(trained.tokenised.lexicon.words)
        train = trained.tokenised.with_words(test.lexicon.words)
        choices = self._choice_bits(train, test, trained.settings)
        covered = [bits < math.inf for bits in choices]
        escaped_before = _escaped([sentence.covered for sentence in trained.per_sentence])
        which, spelled = escape_bits(
            test,
            _escaped(covered),
            adaptive=trained.choices == "adaptive",
            seen=spelled_event(train, escaped_before, adaptive=True).symbols,
        )
        bits = math.fsum([*filter(math.isfinite, choices), self._which_bits(which), *spelled])
        return HeldOut(bits, covered, test.tokens)

    def derives(
        self, train: TokenisedCorpus, sentences: Sequence[Sentence], settings: Settings
    ) -> list[bool]:
        """The lexicon grows by the sentences' tokens, so classes count whole."""
        lexicon = Lexicon(chain(train.lexicon.words, *sentences))
        test = TokenisedCorpus(sentences, [NOWHERE] * len(sentences), train.unit, lexicon)
        costs = self._choice_bits(train.with_words(lexicon.words), test, _fixed_code(settings))
        return [bits < math.inf for bits in costs]


@dataclass(frozen=True)
class Given(Contender):
    """One of the user's grammars."""

    name: str
    grammar: Grammar

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        return measure(self.grammar, tokenised, settings)

    def _choice_bits(
        self, train: TokenisedCorpus, test: TokenisedCorpus, settings: Settings
    ) -> list[float]:
        choices = resolve(settings.choices, self.grammar)
        code = ChoiceCode(self.grammar, test.lexicon, choices, settings.free_stop)
        if choices != "adaptive":
            with located(test):
                outcomes = code.parser(settings).parse(test.distinct, settings.ambiguity == "sum")
            return [max(0.0, outcomes[index].cost) for index in test.distinct_index]
        trained = adapt(code, train, settings)
        with located(test):
            adapted = adapt(code, test, settings, trained)
        return [
            math.inf if adapted.derivations[index] is None else bits
            for index, bits in zip(test.distinct_index, adapted.sentence_bits, strict=True)
        ]


@dataclass(frozen=True)
class _Baseline(Contender):
    as_written: bool = False
    """Only so that the signature is that of the grammars beside it."""
    is_baseline = True

    def _grammar(self, tokenised: TokenisedCorpus, sentences: Sequence[Sentence]) -> Grammar:
        rules = tuple(Rule(0, sentence) for sentence in dict.fromkeys(sentences))
        return Grammar(
            ("S",) if rules else (), rules, 0, tokenised.unit, as_written=self.as_written
        )

    def _score(
        self, grammar: Grammar, tokenised: TokenisedCorpus, settings: Settings, bits: list[float]
    ) -> Score:
        listed = bool(grammar.rules)
        return Score(
            grammar_bits=grammar_bits(grammar, tokenised.lexicon) if listed else 0.0,
            weight_bits=0.0,
            disambiguation_bits=math.fsum(bits) if listed else 0.0,
            escape_bits=0.0 if listed else math.fsum(bits),
            header_bits=header_bits(tokenised),
            choices="adaptive" if settings.choices == "adaptive" else "uniform",
            engine="none",
            per_sentence=[SentenceScore(cost, listed, None if listed else 0) for cost in bits],
            grammar=grammar,
            tokenised=tokenised,
            settings=settings,
        )


class Listing(_Baseline):
    """One rule for each distinct sentence. A sentence is one choice, so nothing is parsed."""

    name = "[listing]"

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        bits = _pick_sentences(tokenised.sentences, tokenised.sentences, settings)
        return self._score(self._grammar(tokenised, tokenised.sentences), tokenised, settings, bits)

    def _choice_bits(
        self, train: TokenisedCorpus, test: TokenisedCorpus, settings: Settings
    ) -> list[float]:
        bits = _pick_sentences(train.sentences, [*train.sentences, *test.sentences], settings)
        return bits[len(train.sentences) :]


class NoGrammar(_Baseline):
    """Every sentence is spelled out."""

    name = "[no grammar]"

    def score(self, tokenised: TokenisedCorpus, settings: Settings) -> Score:
        everything = range(len(tokenised.sentences))
        _, bits = escape_bits(tokenised, everything, adaptive=settings.choices == "adaptive")
        return self._score(self._grammar(tokenised, ()), tokenised, settings, bits)

    def _choice_bits(
        self, train: TokenisedCorpus, test: TokenisedCorpus, settings: Settings
    ) -> list[float]:
        return [math.inf] * len(test.sentences)

    def _which_bits(self, bits: float) -> float:
        return 0.0


def _pick_sentences(
    listed: Sequence[Sentence], sent: Sequence[Sentence], settings: Settings
) -> list[float]:
    keys = {sentence: key for key, sentence in enumerate(dict.fromkeys(listed))}
    model, uniform = AddOne([len(keys)], {}), math.log2(len(keys))

    def bits(sentence: Sentence) -> float:
        if settings.free_stop and not sentence:
            return 0.0
        if sentence not in keys:
            return math.inf
        return model.send((0, keys[sentence])) if settings.choices == "adaptive" else uniform

    return list(map(bits, sent))


def _escaped(covered: Sequence[bool]) -> list[int]:
    return [index for index, is_covered in enumerate(covered) if not is_covered]


def _fixed_code(settings: Settings) -> Settings:
    """The cheapest settings that derive the same sentences."""
    choices = "uniform" if settings.choices == "adaptive" else settings.choices
    return replace(settings, choices=choices, ambiguity="best")
