"""Find a derivation for each sentence of a corpus, such that all of them together cost few bits.

At fixed costs, each sentence takes its cheapest derivation. Under the adaptive code a choice gets
cheaper the more often it is made, so the best derivation of an ambiguous sentence depends on all
the others. `CorpusAnalyses.adapted` searches for a good set, as Viterbi training does.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import fsum
from typing import NamedTuple

from grambits.base.codes.events import picks_bits
from grambits.base.codes.tallies import Tallies
from grambits.base.progress import track
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.problem import Analysis, Problem, Tokens
from grambits.engines.protocol import Parser
from grambits.engines.uses import Uses, count_uses, joined
from grambits.inputs import located
from grambits.scoring.choices import ChoiceCode, Costs
from grambits.scoring.coding import NOISE_BITS, Coding
from grambits.scoring.pricing import ADAPTIVE, UNIFORM
from grambits.scoring.ties import surcharges

ROUNDS = 10
"""The search parses the ambiguous sentences again at most this many times."""

SENTENCES_PER_BATCH = 20_000
"""A parser's input and output take about 1 kB a sentence, so a large corpus goes in batches."""


class Parsed(NamedTuple):
    """A distinct sentence of the corpus, with its analysis and the number of times it occurs."""

    tokens: Tokens
    analysis: Analysis
    repeats: int


class _CompactAnalyses:
    """A list of analyses that is stored as flat arrays, without an object for each sentence."""

    def __init__(self, analyses: Iterable[Analysis]) -> None:
        self.rules, self.terminals = array("i"), array("i")
        self.rule_starts, self.terminal_starts = array("q", [0]), array("q", [0])
        self.reached, self.has_rivals = array("i"), bytearray()
        for analysis in analyses:
            self.rules += array("i", analysis.rules)
            self.terminals += array("i", analysis.terminals)
            self.rule_starts.append(len(self.rules))
            self.terminal_starts.append(len(self.terminals))
            self.reached.append(analysis.reached)
            self.has_rivals.append(analysis.has_rivals)

    def __iter__(self) -> Iterator[Analysis]:
        for i, reached in enumerate(self.reached):
            rules = self.rules[self.rule_starts[i] : self.rule_starts[i + 1]]
            terminals = self.terminals[self.terminal_starts[i] : self.terminal_starts[i + 1]]
            yield Analysis(rules, terminals, reached, bool(self.has_rivals[i]))


@dataclass(frozen=True, eq=False, repr=False)
class CorpusAnalyses:
    """One derivation of each distinct sentence that the grammar derives."""

    code: ChoiceCode
    tokenised: TokenisedCorpus
    engine: str
    failures: dict[int, int]
    """The token at which each underived sentence fails, by its position in the corpus."""
    before: Tallies
    """The counts that the adaptive models start from. Held-out text has those of the training."""
    first_analyses: list[_CompactAnalyses]
    """The analysis of each distinct sentence that the first parse found, batch by batch."""
    unambiguous_counts: Tallies
    """The choices of the sentences with only one derivation. No change of costs affects them."""
    ambiguous: dict[int, Parsed]
    """The current analysis of each ambiguous sentence, by its index among the distinct ones."""

    def analyses(self) -> list[Analysis]:
        """Return the current analysis of each distinct sentence."""
        analyses = list(chain.from_iterable(self.first_analyses))
        for index, parsed in self.ambiguous.items():
            analyses[index] = parsed.analysis
        return analyses

    def uses(self) -> Uses:
        """Return how often the whole corpus uses each rule and token."""
        parsed = map(Parsed, self.tokenised.distinct, self.analyses(), self.tokenised.repeats)
        return _uses(self.code.problem, parsed)

    @cached_property
    def ambiguous_uses(self) -> Uses:
        return _uses(self.code.problem, self.ambiguous.values())

    def counts_with(self, ambiguous_uses: Uses) -> Tallies:
        """Return the counts at the end of the corpus if the ambiguous sentences have these uses."""
        return self.before.plus(self.unambiguous_counts).plus(self.code.counts(ambiguous_uses))

    @cached_property
    def counts(self) -> Tallies:
        """The counts of the adaptive models at the end of the corpus."""
        return self.counts_with(self.ambiguous_uses)

    def adaptive_bits(self, counts: Tallies) -> float:
        """Return the bits of the choices that take the models from `before` to `counts`."""
        return counts.add_one_bits(self.code.sizes) - self.before.add_one_bits(self.code.sizes)

    def expected_uses(
        self, parser: Parser, *, one_bracketing: bool = False
    ) -> tuple[list[float], Uses]:
        """Return the result of `Parser.expected_uses` for the ambiguous sentences."""
        sentences = [parsed.tokens for parsed in self.ambiguous.values()]
        repeats = [parsed.repeats for parsed in self.ambiguous.values()]
        with located(self.tokenised):
            return parser.expected_uses(sentences, repeats, one_bracketing)

    def adapted(self, parser: Parser) -> CorpusAnalyses:
        """Return derivations that the adaptive code sends cheaply, whatever the order of rules.

        The search starts from the expected counts over all derivations. It parses again at the
        costs that the counts give, for as long as the total falls.
        """
        if not self.ambiguous:
            return self
        first_costs = self._first_costs()
        _, uses = self.expected_uses(parser.with_costs(*first_costs), one_bracketing=True)
        extra_bits = surcharges(self.code, first_costs.rules, uses.rules)

        def parsed_after(counts: Tallies) -> CorpusAnalyses:
            rules, terminals = self.code.costs_after(counts)
            rules = [cost + extra for cost, extra in zip(rules, extra_bits, strict=True)]
            return self._parsed_again(parser.with_costs(rules, terminals))

        best = parsed_after(self.counts_with(uses))
        for _ in range(ROUNDS):
            again = parsed_after(best.counts)
            if self.adaptive_bits(again.counts) > self.adaptive_bits(best.counts) - NOISE_BITS:
                break
            best = again
        return best

    def _first_costs(self) -> Costs:
        """Return the costs at the start of the corpus, at which all derivations can be summed."""
        costs, grammar = self.code.costs_after(self.before), self.code.grammar
        if len(costs.rules) == len(grammar.rules):
            return costs
        # With a free stop the sum can diverge, so the stop gets half of the start symbol's weight.
        heads = zip(self.code.problem.heads, costs.rules, strict=True)
        rules = [cost + 1 if head == grammar.start else cost for head, cost in heads]
        return costs._replace(rules=rules)

    def _parsed_again(self, parser: Parser) -> CorpusAnalyses:
        with located(self.tokenised):
            analyses = parser.analyses([parsed.tokens for parsed in self.ambiguous.values()])
        ambiguous = {
            index: Parsed(old.tokens, analysis, old.repeats)
            for (index, old), analysis in zip(self.ambiguous.items(), analyses, strict=True)
        }
        return replace(self, ambiguous=ambiguous, engine=parser.engine)

    def uniform(self) -> Coding:
        """Return the cost of these derivations if all alternatives are equally likely."""
        problem = self.code.problem
        bits = picks_bits(self.code.sizes, self.counts, adaptive=False)

        def by_sentence() -> list[float]:
            distinct_bits = self.fixed_bits(Costs(problem.costs, problem.terminals))
            return [distinct_bits[index] for index in self.tokenised.distinct_index]

        return Coding(self.tokenised, UNIFORM, self.engine, self.failures, bits, by_sentence)

    def adaptive(self) -> Coding:
        """Return the cost of these derivations under the adaptive code."""
        bits, by_sentence = self.adaptive_bits(self.counts), self._running_bits
        return Coding(
            self.tokenised, ADAPTIVE, self.engine, self.failures, bits, by_sentence, self.counts
        )

    def fixed_bits(self, costs: Costs) -> list[float]:
        """Return the bits of each distinct sentence's derivation at these costs."""
        first, bits = self.code.problem.nonterminals, []
        for found, tokens in zip(self.analyses(), self.tokenised.distinct, strict=True):
            matches = zip(found.terminals, tokens, strict=False)
            matched = [costs.terminals[terminal - first][token] for terminal, token in matches]
            bits.append(fsum(chain(map(costs.rules.__getitem__, found.rules), matched)))
        return bits

    def in_corpus_order(self) -> tuple[list[Analysis], Sequence[Tokens]]:
        """Return the analysis of every sentence, repeats included, and the tokens that it matches.

        A sentence that is not derived matches no tokens.
        """
        analyses, order = self.analyses(), self.tokenised.distinct_index
        matched = [self.tokenised.distinct[i] if analyses[i].rules else () for i in order]
        return [analyses[i] for i in order], matched

    def _running_bits(self) -> list[float]:
        """Return the adaptive bits of each sentence, given all the sentences before it.

        Another order of the sentences would share out the same total differently.
        """
        from grambits.base.codes.running import running_bits, sums

        code = self.code
        analyses, tokens = self.in_corpus_order()
        # The order within a sentence does not change its bits, so rules can go before tokens.
        rules = [found.rules for found in analyses]
        bits = running_bits(code.sizes, self.before, *code.picks_of_rules(joined(rules)))
        totals = sums(bits, list(map(len, rules)))
        if any(len(members) > 1 for members in code.class_members):
            terminals = joined(found.terminals for found in analyses)
            picks = code.picks_of_tokens(terminals, joined(tokens))
            totals += sums(running_bits(code.sizes, self.before, *picks), list(map(len, tokens)))
        by_sentence: list[float] = totals.tolist()
        return by_sentence


def cheapest_derivations(
    code: ChoiceCode, tokenised: TokenisedCorpus, parser: Parser, before: Tallies
) -> CorpusAnalyses:
    """Return the cheapest derivation of each sentence.

    The costs are those of adaptive models that have seen `before` or, if that is empty, those that
    the parser has.
    """
    if before:
        parser = parser.with_costs(*code.costs_after(before))
    stored, counts = [], Tallies()
    ambiguous: dict[int, Parsed] = {}
    failed: dict[int, int] = {}
    for first, sentences in batches(tokenised):
        with located(tokenised):
            analyses = parser.analyses(sentences)
        stored.append(_CompactAnalyses(analyses))
        repeats = tokenised.repeats[first : first + len(sentences)]
        unambiguous = []
        for index, parsed in enumerate(map(Parsed, sentences, analyses, repeats), first):
            if not parsed.analysis.rules:
                failed[index] = parsed.analysis.reached
            elif parsed.analysis.has_rivals:
                ambiguous[index] = parsed
            else:
                unambiguous.append(parsed)
        counts = counts.plus(code.counts(_uses(code.problem, unambiguous)))
    failures = by_corpus_position(tokenised, failed)
    return CorpusAnalyses(
        code, tokenised, parser.engine, failures, before, stored, counts, ambiguous
    )


def batches(tokenised: TokenisedCorpus) -> Iterator[tuple[int, Sequence[Tokens]]]:
    """Yield the distinct sentences as token ids, in batches, each with the index of its first."""
    sentences = tokenised.distinct_sentences
    if len(sentences) <= SENTENCES_PER_BATCH:
        yield 0, tokenised.distinct  # These are cached, for the next grammar on the same corpus.
        return
    firsts = range(0, len(sentences), SENTENCES_PER_BATCH)
    for first in track(firsts, len(firsts), "Parsing"):
        yield first, tokenised.as_ids(sentences[first : first + SENTENCES_PER_BATCH])


def by_corpus_position(tokenised: TokenisedCorpus, values: dict[int, int]) -> dict[int, int]:
    """Turn a mapping from distinct sentences into one from all their positions in the corpus."""
    positions = enumerate(tokenised.distinct_index)
    return {position: values[index] for position, index in positions if index in values}


def _uses(problem: Problem, sentences: Iterable[Parsed]) -> Uses:
    derived = [parsed for parsed in sentences if parsed.analysis.rules]
    return count_uses(
        problem,
        [parsed.analysis for parsed in derived],
        [parsed.tokens for parsed in derived],
        [parsed.repeats for parsed in derived],
    )
