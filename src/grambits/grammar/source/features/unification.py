"""Unify values, and count the work against a limit.

The limit is needed because a few rules can build a value of exponential size.
"""

from __future__ import annotations

from typing import Any

from grambits import limits
from grambits.errors import GrambitsError
from grambits.grammar.source.features.rules import Bindings, Unbound, Value, variables_in

_PARTS_PER_STEP = 5
"""Visiting this many parts of a value takes about as long as one step, which tries one answer."""


class Unifier:
    def __init__(self) -> None:
        self._parts_left = limits.FEATURE_STEPS * _PARTS_PER_STEP

    def spend(self, steps: int) -> None:
        self._visit(steps * _PARTS_PER_STEP)

    def resolved(self, value: Value, bindings: Bindings) -> Any:
        """Return `value` with each bound variable replaced, at any depth."""
        value = _bound(value, bindings)
        if isinstance(value, tuple):
            self._visit(len(value))
            return tuple([self.resolved(part, bindings) for part in value])
        return value

    def unified(self, first: Value, second: Value, bindings: Bindings) -> Bindings | None:
        """Return `bindings` extended so that the two values are equal, or None if none are."""
        bindings, pairs = dict(bindings), [(first, second)]
        while pairs:
            left, right = pairs.pop()
            left, right = _bound(left, bindings), _bound(right, bindings)
            if isinstance(right, Unbound):
                left, right = right, left
            if left is right:
                continue
            if isinstance(left, Unbound):
                is_compound = isinstance(right, tuple)
                if is_compound and left in variables_in(self.resolved(right, bindings)):
                    raise GrambitsError("an argument would contain itself", "use two variables")
                bindings[left] = right
            elif isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
                self._visit(len(left))
                pairs += zip(left, right, strict=True)
            elif left != right:
                return None
        return bindings

    def _visit(self, parts: int) -> None:
        self._parts_left -= parts
        if self._parts_left < 0:
            cause = f"expanding the arguments takes more than {limits.FEATURE_STEPS:,} steps"
            raise GrambitsError(cause, "give a rule fewer arguments that vary on their own")


def _bound(value: Value, bindings: Bindings) -> Value:
    while isinstance(value, Unbound) and value in bindings:
        value = bindings[value]
    return value
