"""Draw a random derivation from the top down, by weight. This serves sentences and trees alike."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, repeat
from types import FunctionType
from typing import Any, Generic, TypeVar

from grambits import limits
from grambits.errors import GrambitsError

Leaf = TypeVar("Leaf")


class TopDown(Generic[Leaf]):
    """Rules to draw from. An integer in a body is a symbol to expand, and anything else is a leaf.

    A leaf that is a function is called with a random number from 0 to 1, and replaced by the
    result.

    A symbol in `choices` becomes one of its bodies, drawn by weight. Any other symbol becomes
    `fixed[symbol]`, and so does every symbol once a draw has used up its free choices. A draw that
    passes the limits on steps or tokens raises `too_long`.
    """

    def __init__(
        self,
        fixed: Sequence[Sequence[int | Leaf]],
        choices: Mapping[int, Sequence[tuple[Sequence[int | Leaf], float]]],
        too_long: GrambitsError,
    ) -> None:
        # Bodies are kept backwards, as they go on the stack.
        self.fixed, self.too_long = [body[::-1] for body in fixed], too_long
        self.choices = {}
        for symbol, rules in choices.items():
            running_sums = list(accumulate(weight for _, weight in rules))
            self.choices[symbol] = [body[::-1] for body, _ in rules], running_sums

    def leaves(
        self, start: int, generator: random.Random, free_choices: float = math.inf
    ) -> list[Any]:
        """Return the leaves of one random derivation, from left to right."""
        # Only random() is promised to give the same numbers in every Python.
        chance, choices, fixed = generator.random, self.choices, self.fixed
        stack: list[Any] = [start]
        leaves: list[Any] = []
        for _ in repeat(None, limits.GENERATED_STEPS):
            if not stack:
                return leaves
            symbol = stack.pop()
            if type(symbol) is not int:
                if len(leaves) == limits.GENERATED_TOKENS:
                    break
                leaves.append(symbol(chance()) if type(symbol) is FunctionType else symbol)
            elif free_choices and symbol in choices:
                free_choices -= 1
                bodies, sums = choices[symbol]
                stack += bodies[bisect_right(sums, chance() * sums[-1], 0, len(sums) - 1)]
            else:
                stack += fixed[symbol]
        raise self.too_long
