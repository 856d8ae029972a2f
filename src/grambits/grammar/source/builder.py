"""Collect the plain rules while a grammar is expanded.

The builder numbers the nonterminals, and gives equal groups and repeats the same helper
nonterminal. It also *folds* enough alternatives of one character into a class:

    'a' | 'b' | 'c' | 'd' | 'e' | word        becomes        [a-e] | word
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from grambits import limits
from grambits.base.names import Names, Numbering
from grambits.errors import NOWHERE, GrambitsError, Notice
from grambits.grammar.classes import ANY, Characters, as_characters, as_symbol
from grambits.grammar.rules import Nonterminal, Rule, Symbol

FOLDED_CHARACTERS = 5
"""The fewest characters that fold into a class."""


@dataclass(frozen=True)
class Spaced:
    """A token that ignored text may follow.

    It becomes a helper `token -> body skip`, but only after folding, which must still see its body.
    """

    body: SpacedBody


SpacedBody = tuple[Symbol | Spaced, ...]


class Builder:
    """Holds the rules so far. New helper rules get the current `place` in the grammar's file."""

    def __init__(self, taken: Iterable[str], *, folding: bool) -> None:
        self.folding = folding
        self.place = NOWHERE
        self.numbers = Numbering()
        self.rules: list[Rule] = []
        self.helper_rules: list[Rule] = []
        self.warnings: list[Notice] = []
        self.helpers: dict[Hashable, Nonterminal] = {}
        self.lookarounds: dict[Nonterminal, str] = {}
        self.skip: Nonterminal | None = None
        self._names = Names(*taken)
        self._symbols = 0

    def fresh(self, kind: str, key: Hashable) -> Nonterminal:
        """Return a new helper nonterminal, and keep it in `helpers` under `key`."""
        self.helpers[key] = self.numbers[self._names.fresh(f"{kind}_{len(self.helpers) + 1}")]
        return self.helpers[key]

    def helper(self, kind: str, bodies: list[SpacedBody]) -> Nonterminal:
        """Return the helper that has these alternatives in any order, and add it if it is new."""
        key = frozenset(bodies)
        if key not in self.helpers:
            self.define(self.fresh(kind, key), bodies)
        return self.helpers[key]

    def define(self, helper: Nonterminal, bodies: Iterable[SpacedBody]) -> None:
        for body in dict.fromkeys(bodies):
            self.spend(len(body) + 1)
            rule = Rule(helper, self.wrapped(body), 1.0, self.place)
            self.helper_rules.append(rule)

    def group(self, bodies: list[SpacedBody]) -> SpacedBody:
        """Return a body that derives any one of `bodies`."""
        bodies = list(dict.fromkeys(bodies))
        if folded := self.folded(bodies):
            bodies = list(dict.fromkeys(folded.get(body, body) for body in bodies))
        return bodies[0] if len(bodies) == 1 else (self.helper("group", bodies),)

    def repeat(self, body: SpacedBody, least: int, most: int | None) -> SpacedBody:
        """Return the body for a repeat. `x{2,4}` is `x x N`, with N → x M | ε and M → x | ε."""
        check_counts(least, most)
        self.spend(len(body) * least)
        if most is None:
            key = ("many", body)
            if key not in self.helpers:
                many = self.fresh("many", key)
                self.define(many, [(*body, many), ()])
            return (*body * least, self.helpers[key])
        rest: SpacedBody = ()
        for _ in range(most - least):
            rest = (self.helper("maybe", [body + rest, ()]),)
        return body * least + rest

    def folded(self, bodies: Iterable[SpacedBody]) -> dict[SpacedBody, SpacedBody]:
        """Return a map from each alternative that folds to the one class that replaces them all."""
        if not self.folding:
            return {}
        symbols = {body: _unspaced(body[0]) for body in bodies if len(body) == 1}
        sets = {body: found for body in symbols if (found := as_characters(symbols[body]))}
        union = Characters.of(span for found in sets.values() for span in found.ranges)
        if union.size < FOLDED_CHARACTERS:
            return {}
        whole: SpacedBody = (ANY if ANY in symbols.values() else as_symbol(union),)
        spaced = any(isinstance(body[0], Spaced) for body in sets)
        return dict.fromkeys(sets, (Spaced(whole),) if spaced else whole)

    def wrapped(self, body: SpacedBody) -> tuple[Symbol, ...]:
        """Return `body` with each `Spaced` token replaced by its helper."""
        if self.skip is None:
            return body  # type: ignore[return-value]  # Nothing is spaced without ignored text.
        return tuple(
            self.helper("token", [(*part.body, self.skip)]) if isinstance(part, Spaced) else part
            for part in body
        )

    def spend(self, symbols: int) -> None:
        """Count new symbols, and refuse a grammar that grows too large."""
        self._symbols += symbols
        if self._symbols > limits.GRAMMAR_SYMBOLS:
            cause = f"the grammar expands to more than {limits.GRAMMAR_SYMBOLS:,} symbols"
            raise GrambitsError(cause, "write long repeats with * or +")

    def merge_duplicates(self) -> None:
        """Merge equal alternatives by adding their weights, and warn of each."""
        merged: dict[Hashable, Rule] = {}
        names = list(self.numbers)
        for rule in self.rules:
            key = (rule.head, rule.body, rule.inner)
            if first := merged.get(key):
                name, line = names[rule.head], first.place.line
                cause = f"a duplicate alternative of {name}, first on line {line}"
                self.warnings.append(Notice(cause, "the two count as one", rule.place, "duplicate"))
            merged[key] = first._replace(weight=first.weight + rule.weight) if first else rule
        self.rules = list(merged.values())


def check_counts(least: int, most: int | None) -> None:
    if max(least, most or 0) > limits.REPEAT_COUNT:
        raise GrambitsError(f"a repeat count is above {limits.REPEAT_COUNT:,}", "use * or +")
    if most is not None and most < least:
        raise GrambitsError(f"a repeat runs from {least} down to {most}", "swap the counts")


def _unspaced(part: Symbol | Spaced) -> Symbol | Spaced:
    return part.body[0] if isinstance(part, Spaced) and len(part.body) == 1 else part
