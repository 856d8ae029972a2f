"""A corpus as derivations, and the search for those that an adaptive code sends cheaply."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from math import fsum

from grambits.codes.events import Pick
from grambits.codes.tallies import Tallies
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.parser import Parser
from grambits.inputs import located
from grambits.scoring.choices import ChoiceCode

ROUNDS = 10
"""How often the corpus is parsed again, at most."""

_NOISE_BITS = 1e-9
"""A smaller fall in the total may be rounding, which must not decide between derivations."""


class Derived:
    """The cheapest derivation of each distinct sentence, or None.

    The adaptive models start from the counts `before`, which held-out text has from training.
    """

    def __init__(
        self, code: ChoiceCode, tokenised: TokenisedCorpus, parser: Parser, before: Counter[Pick]
    ) -> None:
        self.code, self.tokenised, self.parser, self.before = code, tokenised, parser, before
        with located(tokenised):
            self.derivations = parser.best_derivations(tokenised.distinct)

    @cached_property
    def picks(self) -> list[list[Pick]]:
        pairs = zip(self.derivations, self.tokenised.distinct, strict=True)
        return [[] if rules is None else self.code.picks(rules, ids) for rules, ids in pairs]

    def corpus_picks(self) -> Iterator[Pick]:
        return chain.from_iterable(map(self.picks.__getitem__, self.tokenised.distinct_index))

    @cached_property
    def counts(self) -> Counter[Pick]:
        """What the models have seen at the end."""
        return self.before + Counter(self.corpus_picks())

    @cached_property
    def rule_uses(self) -> Counter[int]:
        repeated = (self.derivations[index] or () for index in self.tokenised.distinct_index)
        return Counter(chain.from_iterable(repeated))

    @cached_property
    def escaped(self) -> list[int]:
        """The positions in the corpus of the sentences without a derivation."""
        indices = enumerate(self.tokenised.distinct_index)
        return [position for position, index in indices if self.derivations[index] is None]

    @cached_property
    def adaptive_bits(self) -> float:
        before, after = Tallies.of(self.before), Tallies.of(self.counts)
        return after.add_one_bits(self.code.sizes) - before.add_one_bits(self.code.sizes)

    def sentence_bits(self) -> list[float]:
        """In corpus order. Another order would share out the same total differently."""
        send = self.code.pricing.sender(self.code.sizes, self.before)
        return [fsum(map(send, self.picks[index])) for index in self.tokenised.distinct_index]

    def adapted(self) -> Derived:
        """Parse again at the prices that the counts give, for as long as the total falls."""
        best = self
        for _ in range(ROUNDS):
            parser = self.parser.with_costs(*self.code.costs_after(best.counts))
            again = Derived(self.code, self.tokenised, parser, self.before)
            if again.derivations == best.derivations:
                break
            if again.adaptive_bits > best.adaptive_bits - _NOISE_BITS:
                break
            best = again
        return best
