"""The score: the bits of a grammar, plus the bits that make it generate a corpus."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Unpack

from grambits.codes.events import Pick
from grambits.codes.tallies import Tallies
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.problem import Outcome
from grambits.grammar.classes import TokenClass
from grambits.grammar.rules import Grammar, Rule
from grambits.inputs import CorpusLike, GrammarLike, located, paired
from grambits.program.message import clause_counts, grammar_bits
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.derived import Derived
from grambits.scoring.framing import escape_bits, header_bits, spelled_symbols
from grambits.scoring.pricing import PRICINGS, UNIFORM, Pricing, resolve
from grambits.scoring.result import Score, SentenceScore
from grambits.scoring.settings import SettingOptions, Settings
from grambits.scoring.statistics import Bits, Statistics


def score(grammar: GrammarLike, corpus: CorpusLike, **settings: Unpack[SettingOptions]) -> Score:
    """The length in bits of a message from which `corpus` can be rebuilt (Smith et al. 1994)."""
    return measure(*paired(grammar, corpus), Settings(**settings))


def measure(grammar: Grammar, tokenised: TokenisedCorpus, settings: Settings) -> Score:
    return Scorer(tokenised, settings).score(grammar)


class Scorer:
    """Scores grammars on one corpus: by parsing it or, after an edit, from statistics alone."""

    def __init__(self, tokenised: TokenisedCorpus, settings: Settings) -> None:
        self.tokenised, self.settings = tokenised, settings
        self._members = cache(lambda token_class: frozenset(tokenised.lexicon.members(token_class)))

    def code(self, grammar: Grammar) -> ChoiceCode:
        choices = resolve(self.settings.choices, grammar)
        return ChoiceCode(grammar, self.tokenised.lexicon, choices, self.settings.free_stop)

    def score(self, grammar: Grammar) -> Score:
        code = self.code(grammar)
        return self.summary(grammar, code.pricing, *self.outcomes(code))

    def derive(self, code: ChoiceCode, before: Counter[Pick] | None = None) -> Derived:
        """The derivations that the message sends."""
        parser = code.parser(self.settings)
        if before:
            parser = parser.with_costs(*code.costs_after(before))
        derived = Derived(code, self.tokenised, parser, before or Counter())
        return derived.adapted() if code.pricing.adaptive else derived

    def outcomes(
        self, code: ChoiceCode, training: Scorer | None = None
    ) -> tuple[list[Outcome], str]:
        """The bits of each sentence's choices, or infinity, and the engine that found them.

        Adaptive models first see the corpus of `training`, which has the same lexicon.
        """
        tokenised = self.tokenised
        if not code.pricing.adaptive:
            parser = code.parser(self.settings)
            with located(tokenised):
                found = parser.parse(tokenised.distinct, summed=self.settings.ambiguity == "sum")
            # Rounding can take a certain sentence a hair below no bits at all.
            found = [Outcome(max(0.0, cost), reached) for cost, reached in found]
            return [found[index] for index in tokenised.distinct_index], parser.engine
        derived = self.derive(code, training.derive(code).counts if training else None)
        outcomes = list(map(Outcome, derived.sentence_bits(), map(len, tokenised.sentences)))
        if derived.escaped:
            failed = [tokenised.distinct[tokenised.distinct_index[i]] for i in derived.escaped]
            for index, outcome in zip(derived.escaped, derived.parser.parse(failed), strict=True):
                outcomes[index] = outcome
        return outcomes, derived.parser.engine

    def summary(
        self, grammar: Grammar, pricing: Pricing, outcomes: Sequence[Outcome], engine: str
    ) -> Score:
        """The score of a grammar whose choices cost `outcomes`."""
        tokenised = self.tokenised
        sentences = [SentenceScore(bits, True) for bits, _ in outcomes]
        escaped = [index for index, (bits, _) in enumerate(outcomes) if bits == math.inf]
        which_bits, spelled_bits = escape_bits(tokenised, escaped, pricing)
        for index, bits in zip(escaped, spelled_bits, strict=True):
            sentences[index] = SentenceScore(bits, False, outcomes[index].reached)
        parameters = sum(len(indices) - 1 for indices in grammar.alternatives if indices)
        return Score(
            grammar_bits=grammar_bits(grammar, tokenised.lexicon),
            weight_bits=pricing.weight_bits(parameters, tokenised.tokens),
            disambiguation_bits=math.fsum(bits for bits, covered, _ in sentences if covered),
            escape_bits=math.fsum([which_bits, *spelled_bits]),
            header_bits=header_bits(tokenised),
            choices=pricing.name,
            engine=engine,
            per_sentence=sentences,
            grammar=grammar,
            tokenised=tokenised,
            settings=self.settings,
        )

    def statistics(self, grammar: Grammar) -> Statistics:
        """Of the grammar and of the derivations that its message sends."""
        derived = self.derive(code := self.code(grammar))
        uses: Counter[Rule] = Counter()
        for index, rule in enumerate(grammar.rules):
            uses[rule] += derived.rule_uses[index]
        chosen = Statistics(members=code.member_tallies(derived.counts))
        return (
            self.of_rules(grammar.rules)
            + self.of_uses(uses)
            + chosen
            + self.of_escapes(derived.escaped)
        )

    def of_rules(self, rules: Sequence[Rule]) -> Statistics:
        """What these rules add to a grammar, whether they are used or not."""
        alternatives = Tallies.of(Counter([(rule.head, rule) for rule in rules]))
        return Statistics(clause_counts(rules, self.tokenised.lexicon), alternatives)

    def of_uses(self, uses: Mapping[Rule, int]) -> Statistics:
        """What so many uses of each rule add to the derivations."""
        return Statistics(uses=Tallies.of({(rule.head, rule): n for rule, n in uses.items()}))

    def of_matches(self, matches: Mapping[tuple[TokenClass, int], int]) -> Statistics:
        """What it adds that classes match tokens, given by their ids, so many times."""
        counts: Counter[tuple[frozenset[int], int]] = Counter()
        for (token_class, token), count in matches.items():
            if len(members := self._members(token_class)) > 1:
                counts[members, token] += count
        return Statistics(members=Tallies.of(counts))

    def of_escapes(self, positions: Iterable[int]) -> Statistics:
        """What it adds to spell out the sentences at these positions in the corpus."""
        symbols = spelled_symbols(self.tokenised, positions)
        return Statistics(spelled=Tallies.of({(0, s): n for s, n in Counter(symbols).items()}))

    def bits(self, statistics: Statistics) -> Bits:
        """Under `auto` the rules' weights are not used."""
        return statistics.bits(self.tokenised, PRICINGS.get(self.settings.choices, UNIFORM))
