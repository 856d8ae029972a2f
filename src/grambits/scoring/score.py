"""The score: the bits of a grammar, plus the bits that make it generate a corpus."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from math import fsum, inf
from typing import Unpack

from grambits.base.codes.events import total_bits
from grambits.base.codes.tallies import Tallies
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.protocol import Parser
from grambits.grammar.rules import Grammar
from grambits.grammar.spaced_words import split_unless_in
from grambits.inputs import CorpusLike, GrammarLike, located, paired
from grambits.prolog.message import grammar_bits
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.coding import Coding, shortest
from grambits.scoring.derived import (
    CorpusAnalyses,
    batches,
    by_corpus_position,
    cheapest_derivations,
)
from grambits.scoring.framing import header_events
from grambits.scoring.pricing import (
    ADAPTIVE,
    UNIFORM,
    Pricing,
    candidates,
    free_parameters,
    resolve,
)
from grambits.scoring.result import Score
from grambits.scoring.settings import SettingOptions, Settings
from grambits.scoring.variational import summed


def score(grammar: GrammarLike, corpus: CorpusLike, **settings: Unpack[SettingOptions]) -> Score:
    """Return the bits of a message from which `corpus` can be rebuilt (Smith et al. 1994)."""
    return measure(*paired(grammar, corpus), Settings(**settings))


def measure(grammar: Grammar, tokenised: TokenisedCorpus, settings: Settings) -> Score:
    """Return the `score` of a grammar and a corpus that are already in the same token unit."""
    return Scorer(tokenised, settings, may_be_empty=is_said_to_be_empty(grammar)).score(grammar)


def is_said_to_be_empty(grammar: Grammar) -> bool:
    """Return whether the start has only `S -> S`, which is how an empty language is written."""
    bodies = [grammar.rules[index].body for index in grammar.alternatives[grammar.start]]
    return bodies == [(grammar.start,)]


class Scorer:
    """Scores any number of grammars on one corpus.

    With `may_be_empty`, a grammar that derives nothing is scored, and every sentence is escaped.
    Otherwise such a grammar is refused.
    """

    def __init__(
        self, tokenised: TokenisedCorpus, settings: Settings, *, may_be_empty: bool = True
    ) -> None:
        self.tokenised = tokenised.with_alphabet(settings.alphabet)
        self.settings, self.may_be_empty = settings, may_be_empty

    def code(self, grammar: Grammar) -> ChoiceCode:
        grammar = split_unless_in(grammar, self.tokenised.lexicon.ids)
        choices = resolve(self.settings.choices, grammar)
        return ChoiceCode(grammar, self.tokenised.lexicon, choices, self.settings.free_stop)

    def parser(self, code: ChoiceCode) -> Parser:
        return code.parser(self.settings, may_be_empty=self.may_be_empty)

    def score(self, grammar: Grammar) -> Score:
        code = self.code(grammar)
        return self.summary(code.grammar, self.codings(code, self.parser(code), Tallies()))

    def codings(self, code: ChoiceCode, parser: Parser, before: Tallies) -> list[Coding]:
        """Return the cost of the corpus under each pricing that the settings allow.

        The adaptive models start from the counts `before`.
        """
        pricings, is_summed = candidates(self.settings.choices, code.grammar), self.settings.summed
        if ADAPTIVE not in pricings:
            return [self._at_fixed_costs(parser, pricings[0])]
        first = cheapest_derivations(code, self.tokenised, parser, before)
        codings = []
        if UNIFORM in pricings:
            if is_summed and first.ambiguous:
                codings.append(self._at_fixed_costs(parser, UNIFORM))
            else:
                codings.append(first.uniform())
        best = first.adapted(parser)
        codings.append(summed(best, parser) if is_summed else best.adaptive())
        return codings

    def _at_fixed_costs(self, parser: Parser, pricing: Pricing) -> Coding:
        """Return the cost of the corpus as the parser reports it, which needs no derivations."""
        tokenised, distinct_bits = self.tokenised, array("d")
        failed: dict[int, int] = {}
        for first, sentences in batches(tokenised):
            with located(tokenised):
                outcomes = parser.parse(sentences, summed=self.settings.summed)
            for index, (cost, reached) in enumerate(outcomes, first):
                if cost == inf:
                    failed[index] = reached
                # Rounding can make the cost of a sentence of probability 1 slightly negative.
                distinct_bits.append(cost if 0 < cost < inf else 0.0)
        bits = [distinct_bits[index] for index in tokenised.distinct_index]
        failures = by_corpus_position(tokenised, failed)
        return Coding(tokenised, pricing, parser.engine, failures, fsum(bits), bits.copy)

    def summary(self, grammar: Grammar, codings: Sequence[Coding]) -> Score:
        """Return the score of the shortest coding.

        If there were two to choose from, the header has one more bit that says which.
        """
        tokenised, coding = self.tokenised, shortest(codings)
        header = header_events(tokenised, adaptive=True if len(codings) > 1 else None)
        return Score(
            grammar_bits=grammar_bits(grammar, tokenised.lexicon),
            weight_bits=coding.pricing.weight_bits(free_parameters(grammar), tokenised.tokens),
            disambiguation_bits=coding.choice_bits,
            escape_bits=coding.escape_bits,
            header_bits=total_bits(header),
            choices=coding.pricing.name,
            engine=coding.engine,
            failures=coding.failures,
            grammar=grammar,
            tokenised=tokenised,
            settings=self.settings,
            sentence_bits=coding.sentence_bits,
        )

    def derive(self, code: ChoiceCode) -> tuple[CorpusAnalyses, Pricing]:
        """Return the derivations that the message sends, one a sentence, and their pricing."""
        parser, pricings = self.parser(code), candidates(self.settings.choices, code.grammar)
        first = cheapest_derivations(code, self.tokenised, parser, Tallies())
        if ADAPTIVE not in pricings:
            return first, pricings[0]
        best = first.adapted(parser)
        if UNIFORM in pricings and shortest([first.uniform(), best.adaptive()]).pricing is UNIFORM:
            return first, UNIFORM
        return best, ADAPTIVE
