"""Write the rules of the states more briefly. No step changes the language.

    A -> x B | y B | z C        B -> x B | y B        C -> x B | y B

becomes

    A -> B | z B                B -> x B | y B
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from grambits.learning.asking.snapshot import Snapshot
from grambits.learning.rules import ROOT, RuleCounts, RuleString, bodies_by_head, tidied


def compacted(rules: Sequence[RuleString]) -> RuleCounts:
    """Return a grammar with the same language, in which each rule counts as used once."""
    while (shorter := _without_repeats(rules)) != rules:
        rules = shorter
    return tidied(dict.fromkeys(_with_inclusions(bodies_by_head(rules)), 1))


def _without_repeats(rules: Sequence[RuleString]) -> list[RuleString]:
    """Merge nonterminals with the same bodies, and drop each body that another one includes."""
    bodies = {head: frozenset(own) for head, own in bodies_by_head(rules).items() if head != ROOT}
    first = {own: head for head, own in reversed(bodies.items())}
    if len(first) < len(bodies):
        renaming = str.maketrans({head: first[own] for head, own in bodies.items()})
        return list(dict.fromkeys(rule.translate(renaming) for rule in rules))

    def is_within(symbol: str, other: str) -> bool:
        has_fewer = symbol in bodies and other in bodies and bodies[symbol] < bodies[other]
        return symbol == other or has_fewer or symbol in bodies.get(other, ())

    def is_redundant(rule: RuleString) -> bool:
        head, body = rule[0], rule[1:]
        rivals = (other for other in bodies.get(head, ()) if len(other) == len(body) > 1)
        return any(other != body and all(map(is_within, body, other)) for other in rivals)

    return Snapshot([rule for rule in rules if not is_redundant(rule)]).rules


def _with_inclusions(bodies: Mapping[str, Sequence[str]]) -> list[RuleString]:
    """Let each nonterminal name the others whose bodies it has all, in place of repeating them."""
    largest_first = sorted(bodies, key=lambda head: -len(bodies[head]))
    rules = []
    for head, own in bodies.items():
        left = set(own)
        for other in largest_first:
            theirs = set(bodies[other])
            if len(theirs & left) > 1 and theirs < set(own):
                rules.append(head + other)
                left -= theirs
        rules += [head + body for body in own if body in left]
    return rules
