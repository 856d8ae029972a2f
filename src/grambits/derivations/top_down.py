"""Expand symbols from the top down, choosing by weight. Sentences and trees are drawn so."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from grambits import limits
from grambits.errors import GrambitsError

Leaf = TypeVar("Leaf")


class TopDown(Generic[Leaf]):
    """An integer in a body is a symbol to expand. Anything else is a leaf.

    A symbol in `choices` becomes one of its bodies, drawn by weight. Any other symbol becomes
    `fixed[symbol]`, and so does every symbol once a draw has used up its free choices.
    """

    def __init__(
        self,
        fixed: Sequence[Sequence[int | Leaf]],
        choices: Mapping[int, Sequence[tuple[Sequence[int | Leaf], float]]],
        too_long: GrambitsError,
    ) -> None:
        # Bodies are kept backwards, as they go on the stack.
        self.fixed, self.too_long = [body[::-1] for body in fixed], too_long
        self.choices = {
            symbol: ([body[::-1] for body, _ in own], [*accumulate(weight for _, weight in own)])
            for symbol, own in choices.items()
        }

    def leaves(
        self, start: int, generator: random.Random, free_choices: float = math.inf
    ) -> Iterator[Leaf]:
        """The leaves of one random derivation, from left to right."""
        stack: list[int | Leaf] = [start]
        room = limits.GENERATED_TOKENS
        for _ in range(limits.GENERATED_STEPS):
            if not stack:
                return
            symbol = stack.pop()
            if not isinstance(symbol, int):
                if not room:
                    break
                room -= 1
                yield symbol
            elif free_choices and symbol in self.choices:
                free_choices -= 1
                bodies, sums = self.choices[symbol]
                # Only random() is promised to give the same numbers in every Python.
                point = generator.random() * sums[-1]
                stack += bodies[bisect_right(sums, point, 0, len(sums) - 1)]
            else:
                stack += self.fixed[symbol]
        raise self.too_long
