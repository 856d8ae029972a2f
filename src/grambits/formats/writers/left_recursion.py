"""Remove left recursion for the tools that parse from the top down.

This is the left-corner transform (Moore 2000), of only the nonterminals that need it:

    E -> E '+' T | T        becomes        E -> T E_rest      E_rest -> '+' T E_rest | ε
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, partial

from grambits import limits
from grambits.base.algebra.graphs import components, is_cycle, reachable
from grambits.errors import GrambitsError, Place
from grambits.formats.writers.rewriting import Body, Rewriting, left_corners
from grambits.grammar.rules import Grammar, Nonterminal, Symbol


def without_left_recursion(grammar: Grammar) -> Grammar:
    transform = _LeftCorners(grammar)
    return transform.grammar(grammar.start) if transform.cycles else grammar


class _LeftCorners(Rewriting):
    """The transform of one grammar. `cycles` maps each left-recursive nonterminal to its cycle.

    A nullable first symbol can hide left recursion. So a rule is split by which of its symbols is
    the first to derive a token, and that symbol is replaced by a copy that cannot be empty.
    """

    def __init__(self, grammar: Grammar) -> None:
        super().__init__(grammar)
        self.symbols_left = limits.LEFT_CORNER_SYMBOLS + sum(1 + len(r.body) for r in grammar.rules)
        corners: list[set[int]] = [set() for _ in grammar.names]
        for head, body, *_ in grammar.rules:
            firsts = (body[position] for position in left_corners(body, self.nullable))
            corners[head].update(first for first in firsts if isinstance(first, int))
        cycles = [members for members in components(corners) if is_cycle(corners, members)]
        self.cycles = {member: members for members in cycles for member in members}
        # For a rule B -> C tail, where B and C are in one cycle, `tails[C][B]` has the tail.
        # `exits[B]` has the other bodies of B.
        self.tails: list[dict[Nonterminal, list[Body]]] = [{} for _ in grammar.names]
        self.exits: list[list[Body]] = [[] for _ in grammar.names]
        for head, members in self.cycles.items():
            for body in self.suffixes(self.old_bodies(head)):
                if isinstance(body[0], int) and self.cycles.get(body[0]) is members:
                    self.tails[body[0]].setdefault(head, []).append(body[1:])
                else:
                    self.exits[head].append(body)
        # `units[C]` has each B with a nullable tail: a C is then already a whole B.
        self.units = [
            [head for head, tails in by_head.items() if any(map(self.nullable.issuperset, tails))]
            for by_head in self.tails
        ]
        self.rest, self.completions = cache(self._rest), cache(self._completions)

    def count(self, body: Body) -> None:
        self.spend(1 + len(body))

    def spend(self, symbols: int) -> None:
        self.symbols_left -= symbols
        if self.symbols_left < 0:
            cause = (
                "this format allows no left recursion, and the left-corner transform that removes "
                f"it would add more than {limits.LEFT_CORNER_SYMBOLS:,} symbols"
            )
            remedy = "export a part of the grammar with --start, or use --to lark"
            raise GrambitsError(cause, remedy, Place(self.old.path))

    def suffixes(self, bodies: Iterable[Body]) -> Iterator[Body]:
        """Yield each body, and what is left of it as its first nullable symbols are dropped."""
        for body in bodies:
            for position in left_corners(body, self.nullable):
                if position:
                    self.spend(len(body) - position)
                yield body[position:]

    def bodies(self, head: Nonterminal) -> list[Body]:
        if head not in self.cycles:
            return self.old_bodies(head)
        return [(self.nonempty(head),), ()] if head in self.nullable else self.nonempty_bodies(head)

    def nonempty(self, symbol: Symbol) -> Symbol:
        """Return a symbol that derives all that `symbol` does, except for the empty text."""
        if not isinstance(symbol, int) or symbol not in self.nullable:
            return symbol
        name = f"{self.names[symbol]}_nonempty"
        return self.new(("nonempty", symbol), name, partial(self.nonempty_bodies, symbol))

    def nonempty_bodies(self, head: Nonterminal) -> list[Body]:
        if head not in self.cycles:
            return self.with_nonempty_first(self.suffixes(self.old_bodies(head)))
        return [
            (*body, self.rest(head, corner))
            for corner in self.cycles[head]
            for body in self.completions(None, corner)
        ]

    def _rest(self, goal: Nonterminal, corner: Nonterminal) -> Nonterminal:
        """Return the nonterminal for what is left of a `goal` after its left corner."""

        def bodies() -> Iterator[Body]:
            found = sorted(reachable(self.units, [corner]))
            for lower in found:
                for upper in self.tails[lower]:
                    for body in self.completions(lower, upper):
                        yield (*body, self.rest(goal, upper))
            if goal in found:
                yield ()

        ending = "rest" if goal == corner else f"after_{self.names[corner]}"
        return self.new((goal, corner), f"{self.names[goal]}_{ending}", bodies)

    def _completions(self, corner: Nonterminal | None, head: Nonterminal) -> list[Body]:
        """Return the bodies that finish a `head` after `corner`, or else that leave its cycle."""
        bodies = self.exits[head] if corner is None else [*self.suffixes(self.tails[corner][head])]
        if len(bodies) > 1 and len(self.cycles[head]) > 1:  # Every goal of the cycle shares them.
            name = f"{self.names[head]}_part"
            return [(self.new(("part", *bodies), name, partial(self.with_nonempty_first, bodies)),)]
        return self.with_nonempty_first(bodies)

    def with_nonempty_first(self, bodies: Iterable[Body]) -> list[Body]:
        return [(self.nonempty(first), *rest) for first, *rest in bodies]
