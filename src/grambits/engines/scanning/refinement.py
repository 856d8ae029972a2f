"""A finer problem: its derivations are some of a plain problem's, at the same costs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from grambits.base.algebra.graphs import reachable
from grambits.engines.problem import Problem, Tokens, build_problem


class RefinedTerminal(NamedTuple):
    """Matches `tokens`, at their costs in the plain problem's terminal, or else for nothing."""

    tokens: tuple[int, ...]
    plain: int | None = None


class FineRule(NamedTuple):
    """A copy of the rule numbered `plain`, or else a free one that derivations do not show."""

    head: int
    body: Sequence[int | RefinedTerminal]
    plain: int | None = None


class Annotated(NamedTuple):
    """A sentence in the finer tokens. `positions` has the place of each in the plain sentence."""

    tokens: Tokens
    positions: Sequence[int]


class Annotator(ABC):
    """Turns sentences into finer ones, and makes the rules for all that it has seen so far.

    The finer tokens are numbered as they are met. `plain_tokens` has what each stands for.
    """

    def __init__(self) -> None:
        self.plain_tokens: list[int | None] = []
        self.numbers: dict[Hashable, int] = {}

    def token(self, key: Hashable, plain: int | None = None) -> int:
        if key not in self.numbers:
            self.numbers[key] = len(self.plain_tokens)
            self.plain_tokens.append(plain)
        return self.numbers[key]

    @abstractmethod
    def annotate(self, sentence: Tokens) -> Annotated: ...

    @abstractmethod
    def rules(self) -> tuple[int, list[FineRule]]:
        """The start symbol and the rules. Nonterminals may have any numbers."""


class Refinement:
    """The finer problem for the tokens that an annotator has seen, and the way back from it.

    With `cheapest_only`, derivations may be left out if one that applies the same rules stays.
    """

    def __init__(self, annotator: Annotator, plain: Problem, cheapest_only: bool = False) -> None:
        start, rules = annotator.rules()
        self.plain_tokens = annotator.plain_tokens.copy()
        rules = _cut_short(rules)
        self.operators: set[int | None] = set()
        """The plain rules whose other bracketings are left out."""
        if cheapest_only:
            self.operators = {rule.plain for rule in _operators(rules)}
            rules = _left_associated(rules, start)
        numbers = _reached(start, rules)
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
        return [0.0 if rule is None else plain.costs[rule] for rule in self.plain_rules]

    def matches(self, terminal: RefinedTerminal, plain: Problem) -> Mapping[int, float]:
        if terminal.plain is None:
            return dict.fromkeys(terminal.tokens, 0.0)
        costs = plain.terminals[terminal.plain - plain.nonterminals]
        pairs = ((token, self.plain_tokens[token]) for token in terminal.tokens)
        return {token: costs[own] for token, own in pairs if own is not None}


def _cut_short(rules: list[FineRule]) -> list[FineRule]:
    """End each rule at its first symbol that the sentences cannot begin, such as an absent keyword.

    A large grammar shrinks to a fraction. Dropping those rules would move where a sentence fails.
    """
    never = RefinedTerminal(())
    left = Counter(rule.head for rule in rules)
    begun_by: dict[int | RefinedTerminal, list[int]] = {}
    for head, body, _ in rules:
        if body:
            begun_by.setdefault(body[0], []).append(head)
    found: list[int | RefinedTerminal] = [
        t for t in begun_by if isinstance(t, RefinedTerminal) and not t.tokens
    ]
    for symbol in found:
        for head in begun_by.get(symbol, ()):
            left[head] -= 1
            if not left[head]:
                found.append(head)
    absent = set(found)
    kept: dict[FineRule, None] = {}
    for head, body, plain in rules:
        for position, symbol in enumerate(body):
            if symbol in absent or (isinstance(symbol, RefinedTerminal) and not symbol.tokens):
                kept[FineRule(head, (*body[:position], never))] = None
                break
        else:
            kept[FineRule(head, tuple(body), plain)] = None
    return list(kept)


def _operators(rules: list[FineRule]) -> list[FineRule]:
    """The right-recursive rules of the left-recursive nonterminals."""
    long = [rule for rule in rules if len(rule.body) > 1]
    left_recursive = {head for head, body, _ in long if body[0] == head}
    return [rule for rule in long if rule.body[-1] == rule.head and rule.head in left_recursive]


def _left_associated(rules: list[FineRule], start: int) -> list[FineRule]:
    """Keep one bracketing of operators, since all cost the same. It makes `a+b+c+…` linear.

    e -> e + e | - e | x        becomes        e -> e + f | f    f -> - f | x

    Where e ends one of its own rules, a left-recursive rule below can always be turned above it.
    """
    heads = {rule.head for rule in _operators(rules)}
    symbols = (part for rule in rules for part in (rule.head, *rule.body) if isinstance(part, int))
    operands = dict(zip(sorted(heads), count(1 + max(start, *symbols)), strict=False))
    turned = [FineRule(head, [operand]) for head, operand in operands.items()]
    for head, body, plain in rules:
        if head in operands:
            is_left_recursive = len(body) > 1 and body[0] == head
            if len(body) > 1 and body[-1] == head:
                body = (*body[:-1], operands[head])
            if not is_left_recursive:
                head = operands[head]
        turned.append(FineRule(head, body, plain))
    return turned


def _reached(start: int, rules: list[FineRule]) -> dict[int, int]:
    """New numbers for the nonterminals that can be reached."""
    uses = [(head, part) for head, body, _ in rules for part in body if isinstance(part, int)]
    graph: list[list[int]] = [[] for _ in range(1 + max(start, *map(max, uses), 0))]
    for head, part in uses:
        graph[head].append(part)
    return {old: new for new, old in enumerate(sorted(reachable(graph, [start])))}
