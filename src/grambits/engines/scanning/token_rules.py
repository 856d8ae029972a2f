"""The rules of a grammar with a scanner, over its token types in place of characters."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from grambits.engines.possible.readings import NO_TOKEN
from grambits.engines.problem import Problem, build_problem
from grambits.engines.scanning.marked import fitted
from grambits.engines.scanning.tokens import most_ends
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import EOF, Mark, Scanner, TokenType


class TokenRules(NamedTuple):
    """`problem` is over the `types`. A derivation matches `EOF` at most `most_ends` times."""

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
    """Return the marked rules with only their marks, and without the text of their tokens.

    `problem` has the plain rules over these `terminals`. A marked rule is dropped if the problem
    forbids its plain rule, or if one of its tokens has no text. With `over_lexicon`, that text must
    be made of the problem's tokens.
    """
    marked = fitted(grammar, scanner)
    heads = {rule.head for rule, _ in marked}
    plain_symbols = {own: symbol for symbol, own in enumerate(terminals, problem.nonterminals)}
    matched = problem.without_unmatched() if over_lexicon else problem

    def is_derived(text: Hashable) -> bool:
        if isinstance(text, int):
            return text < problem.nonterminals and text not in matched.unproductive
        return not over_lexicon or bool(
            problem.terminals[plain_symbols[text] - problem.nonterminals]
        )

    rules: list[tuple[int, list[int | Mark], float]] = []
    types = {EOF: NO_TOKEN + 1}
    for rule, index in marked:
        body: list[int | Mark] = []
        cost = problem.costs[index]
        for part in rule.body:
            if isinstance(part, frozenset):
                body.append(part)
                for token_type in sorted(part):
                    types.setdefault(token_type, len(types) + 1)
            elif isinstance(part, int) and part in heads:
                body.append(part)
            elif not is_derived(part):
                cost = math.inf
        rules.append((rule.head, body, cost))

    def matches(mark: Mark) -> dict[int, float]:
        return {types[token_type]: 0.0 for token_type in mark}

    nonterminals = 1 + max(heads | {problem.start})
    over_types, _ = build_problem(nonterminals, problem.start, rules, matches, len(types) + 1)
    return TokenRules(over_types, types, most_ends(grammar.start, [rule for rule, _ in marked]))
