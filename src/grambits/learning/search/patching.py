"""Make a grammar derive more, by adding the smallest rules that do it.

For one parse, every nonterminal may derive any row of symbols, at a price for each symbol. Each row
in the cheapest derivation becomes a rule. With `E -> n | ( E )`, the sentence `(n) % (n)` adds

    E -> E % E

A terminal in a row costs as much as a nonterminal, so `n % n` adds only `E -> n % n`.

What is to be derived is given as a rule, whose body may hold nonterminals. So a long rule that is
seldom used can be taken out, and replaced by what the other rules lack to derive its body.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from grambits.learning.brackets import Brackets
from grambits.learning.parsing import Matches, TokenParser, flattened
from grambits.learning.rules import (
    ROOT,
    RuleCounts,
    RuleString,
    is_nonterminal,
    summed,
    unused_nonterminals,
)

ROW_BITS, PIECE_BITS = 8.0, 7.0
"""What the parse pays for a new rule, and for each symbol in it."""

LONGEST_FREE = 60
"""In a longer body, rows may begin only near a place where the parse fails, to keep it quick."""

WINDOW = 12
"""A row may begin up to so many tokens before the place where the parse fails."""

STAND_IN, GOAL, OPEN = 0x4001, 0x8001, 0x10000
"""These are added to a symbol's code. They give the token that stands in a body for a nonterminal,
the token that asks for a nonterminal, and the copy of a token at which a row may begin."""


def patched(
    counts: RuleCounts, goals: RuleCounts, matches: Matches, brackets: Brackets
) -> RuleCounts:
    """Return the grammar with more uses and rules, so that each goal's head derives its body.

    The goals are taken a few at a time, the shortest first, since new rules can serve later ones.
    """
    waiting, at_once = sorted(goals, key=len), 1.0
    while waiting:
        is_free = len(waiting[0]) <= LONGEST_FREE
        batch = [
            goal for goal in waiting[: math.ceil(at_once)] if is_free == (len(goal) <= LONGEST_FREE)
        ]
        waiting, at_once = waiting[len(batch) :], at_once * 1.5
        scaffold = _Scaffold(counts, batch, matches, brackets, is_free)
        added = []
        for goal in batch:
            rules = scaffold.rules_for(goal) or {goal: 1}
            added += [(rule, uses * goals[goal]) for rule, uses in rules.items()]
        counts = summed([*counts.items(), *added])
    return counts


def _shifted(symbol: str, shift: int) -> str:
    """Return the `STAND_IN`, `GOAL` or `OPEN` token of a symbol."""
    return chr(ord(symbol) + shift)


class _Scaffold:
    """This parses goals with the grammar and with helper rules that derive any row of symbols."""

    def __init__(
        self,
        counts: RuleCounts,
        goals: Sequence[RuleString],
        matches: Matches,
        brackets: Brackets,
        is_free: bool,
    ) -> None:
        self.is_free = is_free
        names = unused_nonterminals([*counts, *goals])
        row, piece, opening = next(names), next(names), next(names)
        groups = {opener: next(names) for opener in brackets}
        closers = set(brackets.values())
        symbols = dict.fromkeys("".join([*counts, *goals]))
        heads = [symbol for symbol in symbols if is_nonterminal(symbol) and symbol != ROOT]
        present = [s for s in dict.fromkeys("".join(goals)) if not is_nonterminal(s)]
        loose = [s for s in present if s not in brackets and s not in closers]
        outermost = [groups[opener] for opener in brackets if opener not in closers]
        costs = {piece + symbol: PIECE_BITS for symbol in [*heads, *loose, *outermost]}
        costs |= {row + piece: 0.0, row + piece + row: 0.0}
        for opener, closer in brackets.items():
            for inside in ("", row):
                body = inside + groups.get(closer, closer)
                costs[groups[opener] + opener + body] = PIECE_BITS
                if opener not in closers:
                    costs[opening + _shifted(opener, OPEN) + body] = 2 * PIECE_BITS
        costs |= {opening + _shifted(symbol, OPEN): PIECE_BITS for symbol in loose}
        for head in heads:
            costs |= {ROOT + _shifted(head, GOAL) + head: 0.0, head + _shifted(head, STAND_IN): 0.0}
            bodies = (
                [row] if is_free else [opening, opening + row, head + opening, head + opening + row]
            )
            costs |= {head + body: ROW_BITS + PIECE_BITS * body.count(head) for body in bodies}
        helpers = {row, piece, opening, *groups.values()}
        self.helpers = [rule for rule in costs if rule[0] in helpers]
        self.originals = {ord(_shifted(s, OPEN)): s for s in present}
        self.originals |= {ord(_shifted(head, STAND_IN)): head for head in heads}
        wider = {
            terminal: {**tokens, **{_shifted(token, OPEN): bits for token, bits in tokens.items()}}
            for terminal, tokens in matches.items()
        }
        own = (s for s in "".join(costs) if not is_nonterminal(s) and s not in matches)
        rules = {rule: uses for rule, uses in counts.items() if rule[0] != ROOT}
        self.parser = TokenParser(rules, wider | {s: {s: 0.0} for s in own}, costs)

    def rules_for(self, goal: RuleString) -> RuleCounts | None:
        """Return the uses of rules, old and new, that derive the goal, if any can be found."""
        tokens = [_shifted(s, STAND_IN) if is_nonterminal(s) else s for s in goal]
        tokens[0] = _shifted(goal[0], GOAL)
        while True:
            ((tree, reached),) = self.parser.analyses(["".join(tokens)])
            if tree:
                break
            before = list(tokens)
            for index in range(max(reached - WINDOW, 1), min(reached + 2, len(tokens))):
                tokens[index] = (
                    goal[index] if is_nonterminal(goal[index]) else _shifted(goal[index], OPEN)
                )
            if self.is_free or tokens == before:
                return None
        used = flattened([tree], self.helpers).items()
        return summed((rule.translate(self.originals), n) for rule, n in used if rule[0] != ROOT)
