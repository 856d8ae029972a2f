"""The input of every engine, and the types of its answers and errors."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from grambits import limits
from grambits.base.algebra.equations import Monomial, cheapest
from grambits.errors import GrambitsError, Place

Terminal = TypeVar("Terminal", bound=Hashable)

Tokens = Sequence[int]

Derivation = Sequence[int]
"""The indices of the rules that a leftmost derivation applies, in order."""

Count = tuple[int | None, int]
"""A sentence's number of derivations (None if infinite), and how many tokens could be consumed."""


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """Rules with costs in bits. A cost is -log₂ of a probability, so an infinite cost forbids.

    Symbols below `nonterminals` are nonterminals. Symbol `nonterminals + i` is a terminal that
    matches the tokens of `terminals[i]`, each at its cost. Tokens are numbered below `tokens`.
    """

    nonterminals: int
    start: int
    heads: Sequence[int]
    bodies: Sequence[Sequence[int]]
    costs: Sequence[float]
    terminals: Sequence[Mapping[int, float]]
    tokens: int

    @cached_property
    def unproductive(self) -> set[int]:
        """Return the nonterminals that have no derivation of finite cost.

        Every terminal is assumed to match some token. `without_unmatched` makes that so.
        """
        terms = [
            Monomial(head, [symbol for symbol in body if symbol < self.nonterminals], 0)
            for head, body, cost in zip(self.heads, self.bodies, self.costs, strict=True)
            if cost < math.inf
        ]
        costs = cheapest(self.nonterminals, terms)
        return {symbol for symbol, cost in enumerate(costs) if cost == math.inf}

    def matched_tokens(self) -> list[list[int]]:
        """Return for each terminal the tokens that it matches at a finite cost."""
        return [
            [token for token, cost in costs.items() if cost < math.inf] for costs in self.terminals
        ]

    def without_unmatched(self) -> Problem:
        """Return a copy that forbids each rule in which some terminal matches no token."""
        terminals = enumerate(self.matched_tokens(), self.nonterminals)
        unmatched = {symbol for symbol, tokens in terminals if not tokens}
        rules = zip(self.bodies, self.costs, strict=True)
        costs = [cost if unmatched.isdisjoint(body) else math.inf for body, cost in rules]
        return replace(self, costs=costs)

    def walk(self, derivation: Derivation) -> Iterator[tuple[int, int | None]]:
        """Yield each symbol of a derivation, parents first, with its rule. A terminal has None."""
        rules, agenda = iter(derivation), [self.start]
        while agenda:
            symbol = agenda.pop()
            if symbol < self.nonterminals:
                rule = next(rules)
                agenda += self.bodies[rule][::-1]
                yield symbol, rule
            else:
                yield symbol, None


def build_problem(
    nonterminals: int,
    start: int,
    rules: Iterable[tuple[int, Iterable[int | Terminal], float]],
    matches: Callable[[Terminal], Mapping[int, float]],
    tokens: int,
) -> tuple[Problem, list[Terminal]]:
    """Return the problem of some rules (head, body, cost), and its terminals in their order.

    Whatever in a body is not an integer is a terminal. `matches` gives its tokens and their costs.
    """
    numbers: dict[Terminal, int] = {}
    heads, bodies, costs = [], [], []
    for head, body, cost in rules:
        numbered = []
        for symbol in body:
            if not isinstance(symbol, int):
                symbol = numbers.setdefault(symbol, nonterminals + len(numbers))
            numbered.append(symbol)
        heads.append(head)
        bodies.append(numbered)
        costs.append(cost)
    terminals = [matches(terminal) for terminal in numbers]
    return Problem(nonterminals, start, heads, bodies, costs, terminals, tokens), list(numbers)


class Outcome(NamedTuple):
    """A sentence's cost, infinite if it is not derived, and how many tokens could be consumed."""

    cost: float
    reached: int


class Analysis(NamedTuple):
    """A sentence's cheapest derivation, and the terminal that matched each of its tokens.

    Both are empty if the sentence is not derived. `reached` is how many tokens could be consumed.
    If `has_rivals` is false, the sentence has no other derivation, so other costs would give the
    same one.
    """

    rules: Derivation
    terminals: Sequence[int]
    reached: int
    has_rivals: bool


def too_many_steps() -> GrambitsError:
    return GrambitsError(
        f"a derivation applies more than {limits.DERIVATION_STEPS:,} rules",
        "split the sentence, or nest fewer empty rules",
    )


class TooHardToScan(GrambitsError):
    """The lexer would exceed a `limit` on one text."""

    def __init__(self, limit: str) -> None:
        super().__init__(f"a text would take over {limit}", "use --no-scanner")
        self.limit = limit


class ChartTooLarge(GrambitsError):
    """A sentence needs too much memory or work. `indexing` sets `index` to say which one."""

    index = 0

    def __init__(self, sentence: Tokens, limit: str = f"{limits.CHART_BYTES >> 20} MiB") -> None:
        super().__init__(
            f"with this grammar, a sentence of {len(sentence):,} tokens would take over {limit}",
            "split the sentence, or make the grammar less ambiguous",
        )
        self.sentence, self.limit = sentence, limit


@contextmanager
def indexing(sentences: Sequence[Tokens]) -> Iterator[None]:
    """Give a `ChartTooLarge` its index in `sentences`. The engine may have had only a part."""
    try:
        yield
    except ChartTooLarge as error:
        error.index = sentences.index(error.sentence)
        raise


@contextmanager
def blaming(place_of: Callable[[int], Place]) -> Iterator[None]:
    """Turn a `ChartTooLarge` into an error that names the file and line of its sentence."""
    try:
        yield
    except ChartTooLarge as error:
        raise GrambitsError(error.cause, error.remedy, place_of(error.index)) from None
