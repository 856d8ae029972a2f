"""A corpus as derivations, and the search for those that an adaptive code sends cheaply."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import fsum, log2

from grambits.base.codes.events import Pick
from grambits.base.codes.tallies import Tallies
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.problem import Analysis, Tokens
from grambits.engines.protocol import Parser
from grambits.engines.uses import Uses, count_uses, joined
from grambits.inputs import located
from grambits.scoring.choices import ChoiceCode, Costs
from grambits.scoring.coding import NOISE_BITS, Coding
from grambits.scoring.pricing import ADAPTIVE, UNIFORM
from grambits.scoring.ties import surcharges

ROUNDS = 10
"""How often the corpus is parsed again, at most."""


@dataclass(frozen=True, eq=False, repr=False)
class CorpusAnalyses:
    """An analysis of each distinct sentence.

    The adaptive models start from the counts `before`, which held-out text has from training.
    Other costs can change only the sentences that are `ambiguous`. What the others choose is
    counted once, in `settled`.
    """

    code: ChoiceCode
    tokenised: TokenisedCorpus
    before: Tallies
    analyses: Sequence[Analysis]
    engine: str
    ambiguous: Sequence[int]
    settled: Tallies

    def uses(self, indices: Iterable[int] | None = None) -> Uses:
        """Return what these distinct sentences use, or else all of them, counting repeats."""
        indices = range(len(self.analyses)) if indices is None else indices
        derived = [index for index in indices if self.analyses[index].rules]
        sentences, repeats = self.tokenised.distinct, self.tokenised.repeats
        return count_uses(
            self.code.problem,
            [self.analyses[index] for index in derived],
            [sentences[index] for index in derived],
            [repeats[index] for index in derived],
        )

    @cached_property
    def counts(self) -> Tallies:
        """What the models have seen at the end."""
        return self.before.plus(self.settled).plus(self.code.counts(self.uses(self.ambiguous)))

    @cached_property
    def failures(self) -> dict[int, int]:
        """The token at which each missed sentence fails, by its position in the corpus."""
        analyses = enumerate(map(self.analyses.__getitem__, self.tokenised.distinct_index))
        return {position: found.reached for position, found in analyses if not found.rules}

    def adaptive_bits(self, counts: Tallies) -> float:
        """Return the bits of the choices that take the models from `before` to `counts`."""
        return counts.add_one_bits(self.code.sizes) - self.before.add_one_bits(self.code.sizes)

    def adapted(self, parser: Parser) -> CorpusAnalyses:
        """Return derivations that the adaptive code sends cheaply, whatever the order of rules.

        The search starts from the counts that all derivations have on average. It parses again at
        the prices that the counts give, for as long as the total falls.
        """
        if not self.ambiguous:
            return self
        code, first_costs = self.code, self._first_costs()
        repeats = [self.tokenised.repeats[index] for index in self.ambiguous]
        with located(self.tokenised):
            averaging = parser.with_costs(*first_costs)
            _, uses = averaging.expected_uses(
                self.ambiguous_sentences, repeats, one_bracketing=True
            )
        extra_bits = surcharges(code, first_costs.rules, uses.rules)

        def parsed_after(counts: Tallies) -> CorpusAnalyses:
            rules, terminals = code.costs_after(counts)
            rules = [cost + extra for cost, extra in zip(rules, extra_bits, strict=True)]
            return self._parsed_again(parser.with_costs(rules, terminals))

        best = parsed_after(self.before.plus(self.settled).plus(code.counts(uses)))
        for _ in range(ROUNDS):
            again = parsed_after(best.counts)
            if self.adaptive_bits(again.counts) > self.adaptive_bits(best.counts) - NOISE_BITS:
                break
            best = again
        return best

    @cached_property
    def ambiguous_sentences(self) -> list[Tokens]:
        return [self.tokenised.distinct[index] for index in self.ambiguous]

    def _first_costs(self) -> Costs:
        """Return the prices at the start of the corpus, at which all derivations can be summed."""
        costs, grammar = self.code.costs_after(self.before), self.code.grammar
        if len(costs.rules) == len(grammar.rules):
            return costs
        # With a free stop the sum can diverge, so the stop gets half of the start symbol's weight.
        heads = zip(self.code.problem.heads, costs.rules, strict=True)
        rules = [cost + 1 if head == grammar.start else cost for head, cost in heads]
        return costs._replace(rules=rules)

    def _parsed_again(self, parser: Parser) -> CorpusAnalyses:
        analyses = list(self.analyses)
        with located(self.tokenised):
            found = parser.analyses(self.ambiguous_sentences)
        for index, analysis in zip(self.ambiguous, found, strict=True):
            analyses[index] = analysis
        return replace(self, analyses=analyses, engine=parser.engine)

    def uniform(self) -> Coding:
        sizes, problem = self.code.sizes, self.code.problem
        bits = fsum([tally.total * log2(sizes[model]) for model, tally in self.counts.items()])

        def each() -> list[float]:
            own = self.fixed_bits(Costs(problem.costs, problem.terminals))
            return [own[index] for index in self.tokenised.distinct_index]

        return Coding(self.tokenised, UNIFORM, self.engine, self.failures, bits, each)

    def adaptive(self) -> Coding:
        bits, each = self.adaptive_bits(self.counts), self._running_bits
        return Coding(self.tokenised, ADAPTIVE, self.engine, self.failures, bits, each, self.counts)

    def picks(self) -> Iterator[Pick]:
        """Return the choices of the whole corpus, in the order of the message."""
        pairs = zip(self.analyses, self.tokenised.distinct, strict=True)
        picks = [self.code.picks(found.rules, ids) if found.rules else [] for found, ids in pairs]
        return chain.from_iterable(map(picks.__getitem__, self.tokenised.distinct_index))

    def fixed_bits(self, costs: Costs) -> list[float]:
        """Return what each distinct sentence's derivation takes at these costs."""
        first, bits = self.code.problem.nonterminals, []
        for found, tokens in zip(self.analyses, self.tokenised.distinct, strict=True):
            matches = zip(found.terminals, tokens, strict=False)
            matched = [costs.terminals[terminal - first][token] for terminal, token in matches]
            bits.append(fsum(chain(map(costs.rules.__getitem__, found.rules), matched)))
        return bits

    def _running_bits(self) -> list[float]:
        """Each sentence's adaptive bits. Another order would share out the total differently."""
        import numpy as np

        from grambits.base.codes.running import running_bits, sums

        code, problem, order = self.code, self.code.problem, self.tokenised.distinct_index
        analyses = [self.analyses[index] for index in order]
        lengths = [len(found.rules) for found in analyses]
        # The order within a sentence does not change its bits, so rules can go before classes.
        rules = joined(found.rules for found in analyses)
        models, keys = np.array(code.rule_picks, int).reshape(-1, 2).T
        bits = running_bits(code.sizes, self.before, models[rules], keys[rules])
        total = sums(bits, lengths)

        classes = [members for members in code.class_members if len(members) > 1]
        if classes:
            key_of = np.zeros((len(classes) + 1, problem.tokens), np.int32)
            for row, members in enumerate(classes, 1):
                key_of[row, members] = range(len(members))
            rows = {members: row for row, members in enumerate(classes, 1)}
            row_of = np.array([0] * problem.nonterminals + [rows.get(m, 0) for m in code.members])
            terminals = joined(found.terminals for found in analyses)
            tokens = joined(self.tokenised.distinct[i] for i in order if self.analyses[i].rules)
            models, keys = np.array(code.model_of)[terminals], key_of[row_of[terminals], tokens]
            bits = running_bits(code.sizes, self.before, models, keys)
            total += sums(bits, [len(found.terminals) for found in analyses])
        each: list[float] = total.tolist()
        return each


def cheapest_derivations(
    code: ChoiceCode, tokenised: TokenisedCorpus, parser: Parser, before: Tallies
) -> CorpusAnalyses:
    """Return the cheapest derivations at the prices after `before`, or else at the code's own."""
    if before:
        parser = parser.with_costs(*code.costs_after(before))
    with located(tokenised):
        analyses = parser.analyses(tokenised.distinct)
    ambiguous = [index for index, found in enumerate(analyses) if found.has_rivals]
    derived = CorpusAnalyses(code, tokenised, before, analyses, parser.engine, ambiguous, Tallies())
    settled = derived.uses(index for index, found in enumerate(analyses) if not found.has_rivals)
    return replace(derived, settled=code.counts(settled))
