"""Restrict a parsing problem to the derivations that a scanner allows.

The engines know nothing of scanners. So an `Annotator` adds to each sentence what the scanner finds
in it, such as where tokens begin. It also rewrites the rules, so that they match only sentences
whose annotations fit. The original problem is called *plain*, and the rewritten one *refined*.

Each derivation of the refined problem stands for one of the plain problem, and has the same cost.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from grambits.base.algebra.graphs import reachable
from grambits.engines.problem import Problem, Tokens, build_problem


class RefinedTerminal(NamedTuple):
    """A terminal that matches any of the refined `tokens`.

    A match costs what it does in the `plain` terminal. If there is none, it is free.
    """

    tokens: tuple[int, ...]
    plain: int | None = None


class RefinedRule(NamedTuple):
    """A copy of the rule numbered `plain`. If there is none, it is free and is never shown."""

    head: int
    body: Sequence[int | RefinedTerminal]
    plain: int | None = None


class Annotated(NamedTuple):
    """A sentence in refined tokens.

    Each of `anchors` pairs an index of `tokens` with a position in the plain sentence. Up to the
    next anchor, each token that stands for a plain one moves that position on by one.
    """

    tokens: array[int]
    anchors: Sequence[tuple[int, int]]


class Annotator(ABC):
    """Annotates sentences, and writes the refined rules for the tokens that it has made so far.

    Refined tokens are numbered as they are met. `plain_tokens` has the plain token that each stands
    for, or None for one that is only an annotation.
    """

    def __init__(self) -> None:
        self.plain_tokens: list[int | None] = []
        self.numbers: dict[Hashable, int] = {}

    def token(self, key: Hashable, plain: int | None = None) -> int:
        """Return the number of the refined token for `key`, and add the token if it is new."""
        if key not in self.numbers:
            self.numbers[key] = len(self.plain_tokens)
            self.plain_tokens.append(plain)
        return self.numbers[key]

    @abstractmethod
    def annotate(self, sentence: Tokens) -> Annotated: ...

    @abstractmethod
    def rules(self) -> tuple[int, list[RefinedRule]]:
        """Return the start symbol and the rules. The nonterminals' numbers may have gaps."""


class Refinement:
    """The refined problem for the tokens that an annotator has made, and the maps back from it.

    With `one_bracketing`, a row of operators is derived with only one of its bracketings.
    """

    def __init__(self, annotator: Annotator, plain: Problem, one_bracketing: bool) -> None:
        start, rules = annotator.rules()
        self.plain_tokens = annotator.plain_tokens.copy()
        rules = _truncated(rules)
        self.operators: set[int | None] = set()
        """The plain rules whose other bracketings are left out."""
        if one_bracketing:
            self.operators = {rule.plain for rule in _operators(rules)}
            rules = _left_associated(rules, start)
        numbers = _reachable_numbers(start, rules)
        rules = [rule for rule in rules if rule.head in numbers]
        self.plain_rules = [rule.plain for rule in rules]
        numbered = (
            (numbers[head], [numbers[s] if isinstance(s, int) else s for s in body], cost)
            for (head, body, _), cost in zip(rules, self.costs(plain), strict=True)
        )
        self.problem, self.terminals = build_problem(
            len(numbers),
            numbers[start],
            numbered,
            lambda terminal: self.matches(terminal, plain),
            len(self.plain_tokens),
        )
        self.plain_symbols: list[int | None] = [None] * len(numbers)
        self.plain_symbols += [terminal.plain for terminal in self.terminals]

    def costs(self, plain: Problem) -> list[float]:
        """Return the cost of each refined rule."""
        return [0.0 if rule is None else plain.costs[rule] for rule in self.plain_rules]

    def matches(self, terminal: RefinedTerminal, plain: Problem) -> Mapping[int, float]:
        """Return the cost of each refined token that `terminal` matches."""
        if terminal.plain is None:
            return dict.fromkeys(terminal.tokens, 0.0)
        costs = plain.terminals[terminal.plain - plain.nonterminals]
        pairs = ((token, self.plain_tokens[token]) for token in terminal.tokens)
        return {token: costs[original] for token, original in pairs if original is not None}

    def plain_position(self, sentence: Annotated, index: int) -> int:
        """Return the position in the plain sentence of the refined token at `index`."""
        after = bisect_right(sentence.anchors, index, key=lambda anchor: anchor[0])
        start, position = sentence.anchors[after - 1]
        passed = sentence.tokens[start:index]
        return position + sum(self.plain_tokens[token] is not None for token in passed)


def _truncated(rules: list[RefinedRule]) -> list[RefinedRule]:
    """End each rule at its first symbol that cannot even begin in the sentences.

    Such a symbol is, say, a keyword that they never use. A large grammar shrinks to a fraction. The
    rules are not dropped altogether, since that would change the position at which a sentence
    fails.
    """
    never = RefinedTerminal(())
    rules_left = Counter(rule.head for rule in rules)
    begun_by: dict[int | RefinedTerminal, list[int]] = {}
    for head, body, _ in rules:
        if body:
            begun_by.setdefault(body[0], []).append(head)
    found = [symbol for symbol in begun_by if _matches_nothing(symbol)]
    for symbol in found:
        for head in begun_by.get(symbol, ()):
            rules_left[head] -= 1
            if not rules_left[head]:
                found.append(head)
    absent = set(found)
    kept: dict[RefinedRule, None] = {}
    for head, body, plain in rules:
        for position, symbol in enumerate(body):
            if symbol in absent or _matches_nothing(symbol):
                kept[RefinedRule(head, (*body[:position], never))] = None
                break
        else:
            kept[RefinedRule(head, tuple(body), plain)] = None
    return list(kept)


def _matches_nothing(symbol: int | RefinedTerminal) -> bool:
    return isinstance(symbol, RefinedTerminal) and not symbol.tokens


def _operators(rules: list[RefinedRule]) -> list[RefinedRule]:
    """Return the right-recursive rules of the left-recursive nonterminals."""
    long = [rule for rule in rules if len(rule.body) > 1]
    left_recursive = {head for head, body, _ in long if body[0] == head}
    return [rule for rule in long if rule.body[-1] == rule.head and rule.head in left_recursive]


def _left_associated(rules: list[RefinedRule], start: int) -> list[RefinedRule]:
    """Return rules that keep one bracketing of operators, which parses `a+b+c+…` in linear time.

        e -> e + e | - e | x        becomes        e -> e + f | f    f -> - f | x

    No cost is lost. Wherever a left-recursive rule expands the last `e` of another rule, the tree
    can be rotated to put it on top, and the rotated tree applies the same rules.
    """
    heads = {rule.head for rule in _operators(rules)}
    symbols = (part for rule in rules for part in (rule.head, *rule.body) if isinstance(part, int))
    operands = dict(zip(sorted(heads), count(1 + max(start, *symbols)), strict=False))
    rewritten = [RefinedRule(head, [operand]) for head, operand in operands.items()]
    for head, body, plain in rules:
        if head in operands:
            is_left_recursive = len(body) > 1 and body[0] == head
            if len(body) > 1 and body[-1] == head:
                body = (*body[:-1], operands[head])
            if not is_left_recursive:
                head = operands[head]
        rewritten.append(RefinedRule(head, body, plain))
    return rewritten


def _reachable_numbers(start: int, rules: list[RefinedRule]) -> dict[int, int]:
    """Return consecutive new numbers for the nonterminals that `start` reaches."""
    uses = [(head, part) for head, body, _ in rules for part in body if isinstance(part, int)]
    graph: list[list[int]] = [[] for _ in range(1 + max(start, *map(max, uses), 0))]
    for head, part in uses:
        graph[head].append(part)
    return {old: new for new, old in enumerate(sorted(reachable(graph, [start])))}
