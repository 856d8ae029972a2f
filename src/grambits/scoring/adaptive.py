"""The adaptive choice code: an add-one model for each nonterminal and each narrowed class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import fsum

from grambits.codes.events import AddOne, Pick, Picks, picks_bits
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.parser import Parser
from grambits.engines.problem import Derivation, Problem, Tokens
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.settings import Settings

ROUNDS = 10
"""How often the corpus is parsed again, at most."""

_NOISE_BITS = 1e-9
"""A smaller fall in the total may be rounding, which must not decide between derivations."""


class ChoiceModels:
    """Numbers the models of a grammar's choices. Classes with the same members share one."""

    def __init__(self, code: ChoiceCode) -> None:
        self.code = code
        nonterminals = code.problem.nonterminals
        shared: dict[Sequence[int], int] = {}
        classes = [shared.setdefault(ids, nonterminals + len(shared)) for ids in code.members]
        self.of_symbol = [*range(nonterminals), *classes]
        self.sizes = [*map(len, code.grammar.alternatives), *map(len, shared)]
        self._picks = [[(model, key) for key in range(n)] for model, n in enumerate(self.sizes)]

    def picks(self, derivation: Derivation, tokens: Tokens) -> list[Pick]:
        """The model and key of each choice that a derivation makes."""
        table, models, steps = self._picks, self.of_symbol, self.code.steps(derivation, tokens)
        return [table[models[symbol]][key] for symbol, _, _, key, _ in steps if key is not None]

    def problem(self, counts: Counter[Pick]) -> Problem:
        """The grammar with the costs that the models give after `counts`."""
        price = AddOne(self.sizes, counts).bits
        bits = [list(map(price, picks)) for picks in self._picks]
        problem = self.code.problem
        costs = list(problem.costs)
        for head, indices in enumerate(self.code.grammar.alternatives):
            for index, cost in zip(indices, bits[head], strict=True):
                costs[index] = cost
        classes = zip(self.code.members, self.of_symbol[problem.nonterminals :], strict=True)
        terminals = [dict(zip(members, bits[model], strict=True)) for members, model in classes]
        return replace(problem, costs=costs, terminals=terminals)


@dataclass(frozen=True, eq=False, repr=False)
class Adapted:
    """A derivation for each of a sample's distinct sentences, and what they cost adaptively.

    A sentence that is not covered has None. The models have seen `before` at the start.
    """

    models: ChoiceModels
    tokenised: TokenisedCorpus
    derivations: Sequence[Derivation | None]
    before: Counter[Pick]

    @cached_property
    def picks(self) -> list[list[Pick]]:
        pairs = zip(self.derivations, self.tokenised.distinct, strict=True)
        return [[] if rules is None else self.models.picks(rules, ids) for rules, ids in pairs]

    @cached_property
    def counts(self) -> Counter[Pick]:
        """What the models have seen at the end."""
        counts = self.before.copy()
        counts.update(self._corpus_picks())
        return counts

    @cached_property
    def bits(self) -> float:
        sizes = self.models.sizes
        return picks_bits(sizes, self.counts) - picks_bits(sizes, self.before)

    @cached_property
    def sentence_bits(self) -> list[float]:
        """In corpus order. Another order would share out the same total differently."""
        send = AddOne(self.models.sizes, self.before).send
        return [fsum(map(send, self.picks[index])) for index in self.tokenised.distinct_index]

    def event(self, *, adaptive: bool) -> Picks:
        return Picks(self.models.sizes, self._corpus_picks(), adaptive)

    def _corpus_picks(self) -> Iterator[Pick]:
        return chain.from_iterable(map(self.picks.__getitem__, self.tokenised.distinct_index))


def adapt(
    code: ChoiceCode,
    tokenised: TokenisedCorpus,
    settings: Settings,
    trained: Adapted | None = None,
    rounds: int = ROUNDS,
) -> Adapted:
    """Start from the cheapest derivations, and parse again under their counts while that pays.

    `code` is the uniform one. For held-out text the counts start from those of `trained`, which
    must have the same grammar and lexicon. With no `rounds` the derivations are the first ones.
    """
    models = ChoiceModels(code)
    before = trained.counts if trained else Counter()

    def parsed(parser: Parser) -> Adapted:
        derivations = parser.best_derivations(tokenised.distinct)
        return Adapted(models, tokenised, derivations, before)

    def parser_after(counts: Counter[Pick]) -> Parser:
        return Parser(models.problem(counts), settings.engine, settings.jobs, settings.scheduler)

    best = parsed(parser_after(before) if before else code.parser(settings))
    for _ in range(rounds):
        again = parsed(parser_after(best.counts))
        if again.derivations == best.derivations or again.bits > best.bits - _NOISE_BITS:
            break
        best = again
    return best
