"""Make a grammar derive more, by adding the smallest rules that do it.

For one parse, every nonterminal may derive any sequence of symbols, at a price for each symbol.
Each such sequence in the cheapest derivation becomes a rule. With `E -> n | ( E )`, the sentence
`(n) % (n)` adds

    E -> E % E

A terminal in a sequence costs as much as a nonterminal, so `n % n` adds only `E -> n % n`.

A goal, which is what must be derived, is written as a rule, and its body may hold nonterminals. So
a long and rare rule can be taken out of the grammar and given as a goal. It is then replaced by
just what the other rules lack to derive its body.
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

NEW_RULE_BITS, NEW_SYMBOL_BITS = 8.0, 7.0
"""What the parse pays for a new rule, and for each symbol in it."""

LONGEST_SHORT_GOAL = 60
"""In a longer goal, a new rule may begin only near where the parse fails. That keeps it quick."""

WINDOW = 12
"""In a long goal, a new rule may begin up to this many tokens before the parse fails."""

STAND_IN, GOAL, MARKED = 0x4001, 0x8001, 0x10000
"""Offsets that turn a symbol into a special token. STAND_IN is for a nonterminal in a goal's body,
GOAL is for the goal's head, and MARKED is for a terminal at which a new rule may begin."""


def patched(
    counts: RuleCounts, goals: RuleCounts, matches: Matches, brackets: Brackets
) -> RuleCounts:
    """Return the grammar with more uses and rules, so that each goal's head derives its body.

    The goals are taken a few at a time, the shortest first, since new rules can serve later ones.
    """
    waiting, batch_size = sorted(goals, key=len), 1.0
    while waiting:
        is_short = len(waiting[0]) <= LONGEST_SHORT_GOAL
        batch = waiting[: math.ceil(batch_size)]
        if is_short:  # Short and long goals need different parsers.
            batch = [goal for goal in batch if len(goal) <= LONGEST_SHORT_GOAL]
        waiting, batch_size = waiting[len(batch) :], batch_size * 1.5
        parser = _RepairParser(counts, batch, matches, brackets, is_short)
        added = []
        for goal in batch:
            rules = parser.rules_for(goal) or {goal: 1}
            added += [(rule, uses * goals[goal]) for rule, uses in rules.items()]
        counts = summed([*counts.items(), *added])
    return counts


def shifted(symbol: str, shift: int) -> str:
    """Return the `STAND_IN`, `GOAL` or `MARKED` token of a symbol."""
    return chr(ord(symbol) + shift)


class _RepairParser:
    """A parser for the grammar together with rules that derive any sequence of symbols.

    For each nonterminal A, each terminal t, and each pair of brackets, those rules are:

        ROOT     -> GOAL(A) A
        A        -> STAND_IN(A) | sequence
        sequence -> element | element sequence
        element  -> A | t | group
        group    -> opener sequence? closer

    For long goals, `A -> A? opening sequence?` replaces `A -> sequence`. An opening is an element
    that begins with a MARKED token.
    """

    def __init__(
        self,
        counts: RuleCounts,
        goals: Sequence[RuleString],
        matches: Matches,
        brackets: Brackets,
        is_short: bool,
    ) -> None:
        self.is_short = is_short
        names = unused_nonterminals([*counts, *goals])
        sequence, element, opening = next(names), next(names), next(names)
        groups = {opener: next(names) for opener in brackets}
        closers = set(brackets.values())
        symbols = dict.fromkeys("".join([*counts, *goals]))
        heads = [symbol for symbol in symbols if is_nonterminal(symbol) and symbol != ROOT]
        present = [s for s in dict.fromkeys("".join(goals)) if not is_nonterminal(s)]
        unpaired = [s for s in present if s not in brackets and s not in closers]
        outermost = [groups[opener] for opener in brackets if opener not in closers]
        costs = {element + symbol: NEW_SYMBOL_BITS for symbol in [*heads, *unpaired, *outermost]}
        costs |= {sequence + element: 0.0, sequence + element + sequence: 0.0}
        for opener, closer in brackets.items():
            for inside in ("", sequence):
                body = inside + groups.get(closer, closer)
                costs[groups[opener] + opener + body] = NEW_SYMBOL_BITS
                if opener not in closers:
                    costs[opening + shifted(opener, MARKED) + body] = 2 * NEW_SYMBOL_BITS
        costs |= {opening + shifted(symbol, MARKED): NEW_SYMBOL_BITS for symbol in unpaired}
        for head in heads:
            costs |= {ROOT + shifted(head, GOAL) + head: 0.0, head + shifted(head, STAND_IN): 0.0}
            if is_short:
                bodies = [sequence]
            else:
                bodies = [opening, opening + sequence, head + opening, head + opening + sequence]
            costs |= {
                head + body: NEW_RULE_BITS + NEW_SYMBOL_BITS * body.count(head) for body in bodies
            }
        helpers = {sequence, element, opening, *groups.values()}
        self.helpers = [rule for rule in costs if rule[0] in helpers]
        self.originals = {ord(shifted(s, MARKED)): s for s in present}
        self.originals |= {ord(shifted(head, STAND_IN)): head for head in heads}
        # A terminal also matches the marked copies of its tokens. A special token matches itself.
        all_matches = {s: {s: 0.0} for s in "".join(costs) if not is_nonterminal(s)}
        for terminal, tokens in matches.items():
            marked = {shifted(token, MARKED): bits for token, bits in tokens.items()}
            all_matches[terminal] = {**tokens, **marked}
        rules = {rule: uses for rule, uses in counts.items() if rule[0] != ROOT}
        self.parser = TokenParser(rules, all_matches, costs)

    def rules_for(self, goal: RuleString) -> RuleCounts | None:
        """Return the uses of the old and new rules that derive the goal, or None if none do."""
        tokens = [shifted(s, STAND_IN) if is_nonterminal(s) else s for s in goal]
        tokens[0] = shifted(goal[0], GOAL)
        while True:
            ((tree, reached),) = self.parser.analyses(["".join(tokens)])
            if tree:
                break
            before = list(tokens)
            for index in range(max(reached - WINDOW, 1), min(reached + 2, len(tokens))):
                symbol = goal[index]
                tokens[index] = symbol if is_nonterminal(symbol) else shifted(symbol, MARKED)
            if self.is_short or tokens == before:
                return None
        used = flattened([tree], self.helpers).items()
        return summed((rule.translate(self.originals), n) for rule, n in used if rule[0] != ROOT)
