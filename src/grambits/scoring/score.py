"""The score: the bits of a grammar, plus the bits that make it generate a corpus."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Unpack

from grambits.codes.events import total_bits
from grambits.codes.tallies import Tallies
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.protocol import Parser
from grambits.grammar.classes import TokenClass
from grambits.grammar.rules import Grammar, Rule
from grambits.inputs import CorpusLike, GrammarLike, located, paired
from grambits.program.message import clause_counts, grammar_bits
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.coding import Coding, shortest
from grambits.scoring.derived import Derived, cheapest_derivations
from grambits.scoring.framing import header_events, spelled_symbols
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
from grambits.scoring.statistics import Bits, Statistics
from grambits.scoring.variational import summed


def score(grammar: GrammarLike, corpus: CorpusLike, **settings: Unpack[SettingOptions]) -> Score:
    """The length in bits of a message from which `corpus` can be rebuilt (Smith et al. 1994)."""
    return measure(*paired(grammar, corpus), Settings(**settings))


def measure(grammar: Grammar, tokenised: TokenisedCorpus, settings: Settings) -> Score:
    return Scorer(tokenised, settings, may_be_empty=is_said_to_be_empty(grammar)).score(grammar)


def is_said_to_be_empty(grammar: Grammar) -> bool:
    """`S -> S` is how an empty language is read. Any other is taken for a mistake."""
    bodies = [grammar.rules[index].body for index in grammar.alternatives[grammar.start]]
    return bodies == [(grammar.start,)]


class Scorer:
    """Scores grammars on one corpus: by parsing it or, after an edit, from statistics alone.

    `tokenised` gets the alphabet. If a language `may_be_empty`, such a one escapes every sentence.
    """

    def __init__(
        self, tokenised: TokenisedCorpus, settings: Settings, *, may_be_empty: bool = True
    ) -> None:
        self.tokenised = tokenised = tokenised.with_alphabet(settings.alphabet)
        self.settings, self.may_be_empty = settings, may_be_empty
        self._members = cache(lambda token_class: frozenset(tokenised.lexicon.members(token_class)))

    def code(self, grammar: Grammar) -> ChoiceCode:
        choices = resolve(self.settings.choices, grammar)
        return ChoiceCode(grammar, self.tokenised.lexicon, choices, self.settings.free_stop)

    def parser(self, code: ChoiceCode) -> Parser:
        return code.parser(self.settings, may_be_empty=self.may_be_empty)

    def score(self, grammar: Grammar) -> Score:
        code = self.code(grammar)
        return self.summary(grammar, self.codings(code, self.parser(code), Tallies()))

    def codings(self, code: ChoiceCode, parser: Parser, before: Tallies) -> list[Coding]:
        """The corpus at each pricing that the settings allow. Adaptive models start at `before`."""
        pricings, is_summed = candidates(self.settings.choices, code.grammar), self.settings.summed
        if ADAPTIVE not in pricings:
            return [self._parsed(parser, pricings[0])]
        first = cheapest_derivations(code, self.tokenised, parser, before)
        codings = []
        if UNIFORM in pricings:
            needs_sums = is_summed and first.ambiguous
            codings.append(self._parsed(parser, UNIFORM) if needs_sums else first.uniform())
        best = first.adapted(parser)
        return [*codings, summed(best, parser) if is_summed else best.adaptive()]

    def _parsed(self, parser: Parser, pricing: Pricing) -> Coding:
        """At fixed prices the engine gives the bits, and no derivation is needed."""
        with located(self.tokenised):
            outcomes = parser.parse(self.tokenised.distinct, summed=self.settings.summed)
        in_order = [outcomes[index] for index in self.tokenised.distinct_index]
        return Coding.of(self.tokenised, pricing, parser.engine, in_order)

    def summary(self, grammar: Grammar, codings: Sequence[Coding]) -> Score:
        """The score of the shortest coding. Where there were two, the header says which."""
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

    def derive(self, code: ChoiceCode) -> tuple[Derived, Pricing]:
        """The derivations that the message sends under the ambiguity `best`, and their pricing."""
        parser, pricings = self.parser(code), candidates(self.settings.choices, code.grammar)
        first = cheapest_derivations(code, self.tokenised, parser, Tallies())
        if ADAPTIVE not in pricings:
            return first, pricings[0]
        best = first.adapted(parser)
        if UNIFORM in pricings and shortest([first.uniform(), best.adaptive()]).pricing is UNIFORM:
            return first, UNIFORM
        return best, ADAPTIVE

    def statistics(self, grammar: Grammar) -> Statistics:
        """Of the grammar, and of the derivations that its message sends."""
        code = self.code(grammar)
        derived, _ = self.derive(code)
        applied, matched = derived.uses()
        uses: dict[Rule, float] = defaultdict(int)
        for rule, times in zip(grammar.rules, applied, strict=False):  # The free stop is left over.
            uses[rule] += times
        matches = {
            (token_class, token): times
            for (terminal, token), times in matched.items()
            if isinstance(token_class := code.terminals[terminal - len(grammar.names)], TokenClass)
        }
        statistics = self.of_rules(grammar.rules) + self.of_escapes(derived.failures)
        return statistics + self.of_uses(uses) + self.of_matches(matches)

    def of_rules(self, rules: Sequence[Rule]) -> Statistics:
        """What these rules add to a grammar, whether they are used or not."""
        alternatives = Tallies.of(Counter([(rule.head, rule) for rule in rules]))
        return Statistics(clause_counts(rules, self.tokenised.lexicon), alternatives)

    def of_uses(self, uses: Mapping[Rule, float]) -> Statistics:
        """What so many uses of each rule add to the derivations."""
        return Statistics(uses=Tallies.of({(rule.head, rule): n for rule, n in uses.items()}))

    def of_matches(self, matches: Mapping[tuple[TokenClass, int], float]) -> Statistics:
        """What it adds that classes match tokens, given by their ids, so many times."""
        counts: dict[tuple[frozenset[int], int], float] = defaultdict(int)
        for (token_class, token), count in matches.items():
            if len(members := self._members(token_class)) > 1:
                counts[members, token] += count
        return Statistics(members=Tallies.of(counts))

    def of_escapes(self, positions: Iterable[int]) -> Statistics:
        """What it adds to spell out the sentences at these positions in the corpus."""
        symbols = spelled_symbols(self.tokenised, positions)
        return Statistics(spelled=Tallies.of({(0, s): n for s, n in Counter(symbols).items()}))

    def bits(self, statistics: Statistics) -> Bits:
        """Under `auto`, the shorter of the uniform and the adaptive message. Weights are unused."""
        found = [statistics.bits(self.tokenised, p) for p in candidates(self.settings.choices)]
        return min(found, key=lambda bits: bits.total_bits)
