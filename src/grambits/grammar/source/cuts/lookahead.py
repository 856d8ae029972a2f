"""Turn negative lookaheads into plain rules that have the same derivations.

Most of them have no effect: `digits` stops before the first other character, and if no digit can
follow it anyway, the lookahead is dropped. Otherwise the grammar is intersected with an automaton
whose state says what the next tokens must not be. A nonterminal gets a copy for the states in which
it starts and ends:

    s -> digits any     with greedy digits is     s -> digits %[^0-9]
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from grambits import limits
from grambits.base.tokens import Unit
from grambits.errors import GrambitsError, Notice, at
from grambits.grammar.source.cuts.first_match import keep_first_matches
from grambits.grammar.source.cuts.guarded import Absent, GuardedBody, GuardedRules, GuardedSymbol
from grambits.grammar.source.cuts.token_sets import TokenSets
from grambits.grammar.source.expressions import Expression, Group, Production, Source


class _Thread(NamedTuple):
    """A guard that is partly matched. It matches if `rest` does, and no thread of `unless` does.

    `rest` is empty, or begins with a set of tokens.
    """

    rest: GuardedBody
    unless: frozenset[_Thread]

    @property
    def takes(self) -> int:
        """The mask of the tokens that can come next in this thread."""
        return self.rest[0] if self.rest and isinstance(self.rest[0], int) else 0


_State = frozenset[_Thread]
"""A state of the automaton: the threads that must not match the tokens that come next."""

_FREE: _State = frozenset()
_MATCHED = _Thread((), _FREE)
_LONGEST_THREAD = 100
_TOO_GREEDY = "check whether a cut or a greedy nonterminal leaves it any text"


class _Copy(NamedTuple):
    """What `name` derives from the state `before`, ending in one of the states `after`."""

    name: str
    before: _State
    after: frozenset[_State]


_Step = tuple[int | _Copy | None, _State]
"""What stands for one symbol of a rule, if anything, and the state after it."""


def without_guards(source: Source, unit: Unit, unordered: Collection[str]) -> Source:
    """Return plain rules for rules that use `NOT`, `ONCE` and `DETERMINISTIC`.

    The alternatives of the `unordered` nonterminals may not be in Prolog's order.
    """
    guarded = GuardedRules(source, unit)
    keep_first_matches(guarded, unordered)
    return _Product(guarded, TokenSets(guarded)).source(source)


def _can_end(state: _State) -> bool:
    """Return whether the text may end in `state`, because no thread has matched."""
    return not any(not rest and _can_end(unless) for rest, unless in state)


class _Guards:
    """The automaton. Its states and moves are worked out as they are needed."""

    def __init__(self, guarded: GuardedRules) -> None:
        self.guarded, self.steps_left = guarded, limits.FEATURE_STEPS
        self.moves = cache(self._moves)

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise self.too_far()

    def too_far(self) -> GrambitsError:
        cause = "a cut, condition or negation looks ahead at a recursive part of the grammar"
        return GrambitsError(cause, "let the next few tokens decide between the rules")

    def threads(self, rest: GuardedBody, unless: _State, depth: int = 0) -> _State:
        """Return the ways to go on with `rest`, each expanded as far as its next token."""
        waiting, seen, found = [_Thread(rest, unless)], set(), set()
        while waiting:
            rest, unless = thread = waiting.pop()
            if thread in seen or _MATCHED in unless:
                continue
            seen.add(thread)
            self.spend(len(rest) + 1)
            if not rest or isinstance(rest[0], int):
                found.add(thread)
            elif len(rest) + depth > _LONGEST_THREAD:
                raise self.too_far()
            elif isinstance(rest[0], Absent):
                inner = self.threads((rest[0].guard,), _FREE, depth + 1)
                waiting.append(_Thread(rest[1:], unless | inner))
            else:
                waiting += [
                    _Thread(body + rest[1:], unless) for body in self.guarded.bodies(rest[0])
                ]
        return frozenset(found)

    def _moves(self, state: _State) -> list[tuple[int, _State]]:
        """Return the sets of tokens that `state` tells apart, each with the state that follows."""
        masks = [self.guarded.alphabet.everything]
        threads = list(state)
        for thread in threads:
            threads += thread.unless
            tokens = thread.takes
            masks = [part for mask in masks for part in (mask & tokens, mask & ~tokens) if part]
        return [(mask, self._after(state, mask)) for mask in sorted(masks)]

    def _after(self, state: _State, mask: int) -> _State:
        after = _FREE
        for thread in state:
            if not thread.rest or thread.takes & mask:
                after |= self.threads(thread.rest[1:], self._after(thread.unless, mask))
        return after


class _Product:
    """The intersection of the rules with the automaton (the construction of Bar-Hillel)."""

    def __init__(self, guarded: GuardedRules, sets: TokenSets) -> None:
        self.guarded, self.guards, self.after = guarded, _Guards(guarded), cache(sets.after)
        self.ends: dict[tuple[str, _State], dict[_State, None]] = {
            (name, _FREE): {} for name in guarded.rules
        }
        """The states in which a nonterminal can end, for each in which it can start."""
        self.names: dict[_Copy, str] = {}
        self.copies: list[_Copy] = []
        while self.add_ends():
            pass

    def add_ends(self) -> bool:
        """Go through all rules once to extend `ends`, and return whether it has grown."""
        size = len(self.ends) + sum(map(len, self.ends.values()))
        for name, before in reversed([*self.ends]):
            for body, place in self.guarded.rules[name]:
                states = {before: None}
                with at(place):
                    for position in range(len(body)):
                        states = {
                            after: None
                            for state in states
                            for _, after in self.steps(name, body, position, state)
                        }
                self.ends[name, before].update(states)
        return size < len(self.ends) + sum(map(len, self.ends.values()))

    def steps(self, head: str, body: GuardedBody, position: int, state: _State) -> Iterator[_Step]:
        """Yield each step over one symbol, without the threads that no next token can continue."""
        self.guards.spend(len(state))
        following = self.after(head, body, position)
        reached: defaultdict[_State, list[int | _State]] = defaultdict(list)
        for way, after in self.ways(body[position], state):
            if _MATCHED not in after:
                reached[_relevant(after, following)].append(way)
        symbol = body[position]
        for after, ways in reached.items():
            if isinstance(symbol, str):
                ends = frozenset(way for way in ways if not isinstance(way, int))
                yield _Copy(symbol, state, ends), after
            else:
                yield sum(way for way in ways if isinstance(way, int)) or None, after

    def ways(self, symbol: GuardedSymbol, state: _State) -> list[tuple[int | _State, _State]]:
        """Return each state after `symbol`, with the tokens or the end state that lead to it."""
        if isinstance(symbol, Absent):
            return [(0, state | self.guards.threads((symbol.guard,), _FREE))]
        if isinstance(symbol, int):
            moves = self.guards.moves(state)
            return [(mask & symbol, after) for mask, after in moves if mask & symbol]
        # An undefined name of the user's is kept, so that it gets the usual warning.
        if symbol not in self.guarded.rules:
            return [] if symbol in self.guarded.helpers else [(_FREE, _FREE)]
        return [(after, after) for after in self.ends.setdefault((symbol, state), {})]

    def source(self, original: Source) -> Source:
        """Return the plain rules, with a warning for each original rule that never applies."""
        guarded = self.guarded
        for name in guarded.rules:
            whole = _Copy(name, _FREE, frozenset(filter(_can_end, self.ends[name, _FREE])))
            self.names[whole] = name
            self.copies.append(whole)
        productions = []
        for copy in self.copies:
            for body, place in guarded.rules[copy.name]:
                with at(place):
                    productions += [
                        Production(self.names[copy], items, place)
                        for items in self.bodies(copy, body)
                    ]
        start = original.start or ""
        # A copy may have replaced its original. Rules that were never used are still paid for.
        used = replace(original, library=set(guarded.rules)).counted_names(start, [])
        unused = guarded.rules.keys() - used - guarded.helpers - original.library
        source = replace(original, productions=productions, library={*self.names.values()} - unused)
        applied = {(rule.head, rule.place) for rule in productions}
        for head, place in dict.fromkeys((rule.head, rule.place) for rule in original.productions):
            if (head, place) not in applied and head not in guarded.helpers:
                cause = f"this rule of {head} never applies"
                source.warnings.append(Notice(cause, _TOO_GREEDY, place, "unproductive"))
        if not any(production.head == start for production in productions):
            cause = f"no rule of the start symbol {start} ever applies"
            raise GrambitsError(cause, _TOO_GREEDY, original.definitions()[start][0].place)
        return source

    def bodies(self, copy: _Copy, body: GuardedBody) -> Iterator[list[Expression]]:
        """Yield a plain body for each path of states through `body` that fits `copy`."""
        paths: list[tuple[list[int | _Copy | None], _State]] = [([], copy.before)]
        for position in range(len(body)):
            paths = [
                ([*path, way], after)
                for path, state in paths
                for way, after in self.steps(copy.name, body, position, state)
            ]
            self.guards.spend(len(paths) - 1)
        for path, state in paths:
            if state in copy.after:
                yield [item for way in path if way is not None for item in self.items(way)]

    def items(self, way: int | _Copy) -> list[Expression]:
        """Return what stands for one symbol. A guard with one rule needs no name."""
        if isinstance(way, int):
            return [self.guarded.alphabet.expression(way)]
        bodies = self.guarded.bodies(way.name)
        if not bodies:
            return [way.name]
        if way.name in self.guarded.helpers and len(bodies) == 1:
            return [Group([*self.bodies(way, bodies[0])])]
        if way not in self.names:
            self.names[way] = self.guarded.names.fresh(way.name)
            self.copies.append(way)
        return [self.names[way]]


def _relevant(state: _State, following: int) -> _State:
    return frozenset(thread for thread in state if not thread.rest or thread.takes & following)
