"""Rewrite a guard that can match texts of several lengths, so that it matches only Prolog's first.

Prolog tries alternatives in order, so a later one is taken only where no earlier one can be
finished. With `string -> | any string`, which tries the shortest text first:

    guard -> string "*/"      becomes      guard -> "*/" | NOT("*/") any guard

This is how a regular expression becomes a parsing expression grammar (Medeiros, Mascarenhas and
Ierusalimschy 2014), and it ends only if what follows each alternative is one of finitely many.
"""

from __future__ import annotations

from collections.abc import Collection

from grambits.errors import GrambitsError, Place
from grambits.grammar.source.cuts.guarded import ONCE, Absent, GuardedBody, GuardedRules
from grambits.grammar.source.cuts.token_sets import TokenSets

_MOST_CHOICES = 200


def keep_first_matches(guarded: GuardedRules, unordered: Collection[str]) -> None:
    """Rewrite each guard after `ONCE` that can match several lengths, in place.

    The alternatives of the `unordered` nonterminals may not be in Prolog's order, so a guard that
    depends on their order is refused.
    """
    sets = TokenSets(guarded, guards_end_anywhere=True)
    rewritten = {}
    for operator, head, body, position, place in guarded.commitments:
        guard = str(body[position])
        if operator is ONCE and sets.extending[guard] and guard not in rewritten:
            rewritten[guard] = _Rewriter(guarded, sets, unordered, place).rules(guard, ())
        elif operator is not ONCE and sets.extending[guard] & sets.after(head, body, position):
            cause = "an element of the sequence can end in several places"
            raise GrambitsError(cause, "write the sequence out as rules", place)
    guarded.rules.update(rewritten)


class _Rewriter:
    def __init__(
        self, guarded: GuardedRules, sets: TokenSets, unordered: Collection[str], place: Place
    ) -> None:
        self.guarded, self.sets, self.unordered, self.place = guarded, sets, unordered, place
        self.choices: dict[GuardedBody, str] = {}

    def rules(self, name: str, rest: GuardedBody) -> list[tuple[GuardedBody, Place]]:
        """Return rules for the first way to match `name` and then `rest`."""
        if name in self.unordered or len(self.choices) > _MOST_CHOICES:
            cause = "the rule commits to the first of several lengths that its goals can match"
            raise GrambitsError(cause, "drop the cut, or move it to after one token", self.place)
        rules = []
        earlier: list[Absent] = []
        for body in self.guarded.bodies(name):
            rules.append(((*earlier, *self.first(body + rest)), self.place))
            earlier.append(Absent(guard := self.helper()))
            self.guarded.rules[guard] = [(body + rest, self.place)]
        return rules

    def first(self, body: GuardedBody) -> GuardedBody:
        """Return a body that matches only what `body` matches first."""
        for position, symbol in enumerate(body):
            if isinstance(symbol, str) and self.sets.extending_at(symbol):
                choice = body[position:]
                if choice not in self.choices:
                    name = self.choices[choice] = self.helper()
                    self.guarded.rules[name] = self.rules(symbol, choice[1:])
                return (*body[:position], self.choices[choice])
        return body

    def helper(self) -> str:
        self.guarded.helpers.add(name := self.guarded.names.fresh("first_match"))
        return name
