"""The questions that every parser answers, whatever kind of grammar it runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol

from grambits.engines.problem import Analysis, Count, Derivation, Outcome, Tokens
from grambits.engines.uses import Uses


class Parser(Protocol):
    """A parser for one `Problem`. `grambits.engines.factory.parser_for` makes the right one."""

    @property
    def engine(self) -> str:
        """Return the engine that was asked for or, after parsing, the one that was used."""

    def with_costs(
        self, costs: Sequence[float], terminals: Sequence[Mapping[int, float]] | None = None
    ) -> Parser:
        """Return a parser for the same rules at other costs, and perhaps other terminal costs."""

    def parse(self, sentences: Sequence[Tokens], summed: bool = False) -> list[Outcome]:
        """Return the cost of each sentence's cheapest derivation, or of all of them together."""

    def best_derivations(self, sentences: Sequence[Tokens]) -> list[Derivation | None]:
        """Return each sentence's cheapest derivation, or None if it has none."""

    def analyses(self, sentences: Sequence[Tokens]) -> list[Analysis]:
        """Return the same derivations as `best_derivations`, with what `count_uses` needs."""

    def counts(self, sentences: Sequence[Tokens]) -> list[Count]:
        """Return each sentence's number of derivations."""

    def cheapest(self, sentences: Sequence[Tokens], most: int) -> list[list[Derivation]]:
        """Return up to `most` derivations of each sentence, cheapest first."""

    def expected_uses(
        self, sentences: Sequence[Tokens], repeats: Sequence[float], one_bracketing: bool = False
    ) -> tuple[list[float], Uses]:
        """Return each sentence's summed cost, and what all the derivations use on average.

        With `one_bracketing`, a parser may keep only one of the ways to bracket a row of operators.
        They all apply the same rules, and one alone is found in linear time.
        """
