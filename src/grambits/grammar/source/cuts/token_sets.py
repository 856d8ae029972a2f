"""Find which tokens can begin, follow or extend what a nonterminal derives.

A token *extends* a nonterminal if it derives both some text and a longer one, which goes on with
that token. A cut after `digit` loses nothing, since no token extends it. A cut after
`number -> digit | digit number` keeps one length out of several, so its order matters.
Each set here may be too large, and is never too small.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import or_

from grambits.grammar.source.cuts.guarded import (
    DETERMINISTIC,
    ONCE,
    Absent,
    GuardedBody,
    GuardedRules,
    GuardedSymbol,
)


class TokenSets:
    """The sets of each nonterminal, as bit masks.

    `first` and `following` are the usual FIRST and FOLLOW sets. `inside` has every token that its
    texts can hold. A guard matches whatever comes after it, so with `guards_end_anywhere` any token
    can follow one.
    """

    def __init__(self, guarded: GuardedRules, guards_end_anywhere: bool = False) -> None:
        self.guarded = guarded
        self.once = {use.body[use.position] for use in guarded.commitments if use.operator is ONCE}
        self.nullable: defaultdict[str, int] = defaultdict(int)
        self.first: defaultdict[str, int] = defaultdict(int)
        self.inside: defaultdict[str, int] = defaultdict(int)
        self.extending: defaultdict[str, int] = defaultdict(int)
        self._solve(self.nullable, lambda bodies: any(map(self.can_vanish, bodies)))
        self._solve(self.first, lambda bodies: _union(map(self.first_of, bodies)))
        self._solve(self.inside, self._inside)
        self._solve(self.extending, self._extending)
        self.following: defaultdict[str, int] = defaultdict(int)
        if guards_end_anywhere:
            around_elements = {
                use.head for use in guarded.commitments if use.operator is DETERMINISTIC
            }
            for guard in guarded.guards - around_elements:
                self.following[guard] = guarded.alphabet.everything
        while self._add_followers():
            pass

    def extending_at(self, symbol: GuardedSymbol) -> int:
        """Return the tokens that extend a use of `symbol`. None extend a guard after `ONCE`."""
        return self.extending[symbol] if isinstance(symbol, str) and symbol not in self.once else 0

    def after(self, head: str, body: GuardedBody, position: int) -> int:
        """Return the tokens that can come next after this position in a rule."""
        rest = body[position + 1 :]
        return self.first_of(rest) | (self.following[head] if self.can_vanish(rest) else 0)

    def can_vanish(self, body: GuardedBody) -> bool:
        return all(
            self.nullable[symbol] if isinstance(symbol, str) else isinstance(symbol, Absent)
            for symbol in body
        )

    def first_of(self, body: GuardedBody) -> int:
        first = 0
        for symbol in body:
            first |= _lookup(self.first, symbol)
            if not self.can_vanish((symbol,)):
                break
        return first

    def _solve(self, sets: dict[str, int], of_bodies: Callable[[list[GuardedBody]], int]) -> None:
        """Grow each nonterminal's set by what `of_bodies` returns, until none of them changes."""
        changed = True
        while changed:
            changed = False
            for name in reversed(self.guarded.rules):
                if new := of_bodies(self.guarded.bodies(name)) & ~sets[name]:
                    sets[name] |= new
                    changed = True

    def _add_followers(self) -> bool:
        changed = False
        for head in self.guarded.rules:
            for body in self.guarded.bodies(head):
                for position, name in enumerate(body):
                    if isinstance(name, str):
                        new = self.after(head, body, position) & ~self.following[name]
                        self.following[name] |= new
                        changed |= bool(new)
        return changed

    def _inside(self, bodies: Sequence[GuardedBody]) -> int:
        return _union([_lookup(self.inside, symbol) for body in bodies for symbol in body])

    def _extending(self, bodies: Sequence[GuardedBody]) -> int:
        """Return the tokens that extend a choice of bodies, grouping them by their first symbol."""
        rests: defaultdict[GuardedSymbol, list[GuardedBody]] = defaultdict(list)
        for body in filter(None, bodies):
            rests[body[0]].append(body[1:])
        groups = {symbol: [(symbol, *rest) for rest in rests[symbol]] for symbol in rests}
        firsts = {symbol: _union(map(self.first_of, groups[symbol])) for symbol in groups}
        extending = _union(firsts.values()) if () in bodies else 0
        for symbol, after in rests.items():
            extending |= self._extending_after(symbol, after)
        for one, other in combinations(groups, 2):
            if Absent(str(one)) == other or Absent(str(other)) == one:
                continue  # They exclude each other.
            if firsts[one] & firsts[other] and isinstance(one, int) and isinstance(other, int):
                extending |= self._extending(rests[one] + rests[other])
            elif firsts[one] & firsts[other]:
                extending |= self._inside(groups[one] + groups[other])
            for short, long in ((one, other), (other, one)):
                if not isinstance(short, int) and any(map(self.can_vanish, groups[short])):
                    extending |= firsts[long]
        return extending

    def _extending_after(self, symbol: GuardedSymbol, rests: Sequence[GuardedBody]) -> int:
        """Return the tokens that extend `symbol` followed by one of `rests`."""
        extending = self.extending_at(symbol)
        if extending & _union(map(self.first_of, rests)):
            return self._inside([(symbol,), *rests])
        return self._extending(rests) | (extending if any(map(self.can_vanish, rests)) else 0)


def _lookup(sets: dict[str, int], symbol: GuardedSymbol) -> int:
    if isinstance(symbol, Absent):
        return 0
    return sets[symbol] if isinstance(symbol, str) else symbol


def _union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)
