"""Rewrite an ANTLR grammar so that its terminals are token types, and not characters."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from grambits.engines.possible.readings import NO_TOKEN
from grambits.engines.problem import Problem, build_problem
from grambits.engines.scanning.marked import fitted, most_ends
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import EOF, Marker, Scanner, TokenType


class TokenRules(NamedTuple):
    """A `problem` whose tokens are the numbers that `types` gives to the token types.

    A derivation matches `EOF` at most `most_ends` times.
    """

    problem: Problem
    types: dict[TokenType, int]
    most_ends: int


def token_rules(
    grammar: Grammar,
    scanner: Scanner,
    problem: Problem,
    terminals: Sequence[Hashable],
    *,
    over_lexicon: bool = True,
) -> TokenRules:
    """Return the marked rules with their markers as terminals, and without the tokens' text.

    `problem` has the plain rules, whose terminals stand for `terminals`. A marked rule is forbidden
    if its plain rule is, or if one of its tokens derives no text. With `over_lexicon`, only texts
    count whose characters are all tokens of `problem`.
    """
    marked = fitted(grammar, scanner)
    heads = {rule.head for rule, _ in marked}
    members = dict(zip(terminals, problem.terminals, strict=False))
    matched = problem.without_unmatched() if over_lexicon else problem

    def derives_text(text: Hashable) -> bool:
        if isinstance(text, int):
            return text < problem.nonterminals and text not in matched.unproductive
        return not over_lexicon or bool(members[text])

    rules: list[tuple[int, list[int | Marker], float]] = []
    types = {EOF: NO_TOKEN + 1}
    for rule, index in marked:
        body: list[int | Marker] = []
        cost = problem.costs[index]
        for part in rule.body:
            if isinstance(part, frozenset):
                body.append(part)
                for token_type in sorted(part):
                    types.setdefault(token_type, len(types) + 1)
            elif isinstance(part, int) and part in heads:
                body.append(part)
            elif not derives_text(part):
                cost = math.inf
        rules.append((rule.head, body, cost))

    def matches(marker: Marker) -> dict[int, float]:
        return {types[token_type]: 0.0 for token_type in marker}

    nonterminals = 1 + max(heads | {problem.start})
    over_types, _ = build_problem(nonterminals, problem.start, rules, matches, len(types) + 1)
    return TokenRules(over_types, types, most_ends(grammar.start, marked))
