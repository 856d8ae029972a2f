"""A finer problem: its derivations are some of a plain problem's, at the same costs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from grambits.algebra.graphs import reachable
from grambits.engines.problem import Problem, Tokens, build_problem


class Terminal(NamedTuple):
    """Matches `tokens`, at their costs in the plain problem's terminal, or else for nothing."""

    tokens: tuple[int, ...]
    plain: int | None = None


class FineRule(NamedTuple):
    """A copy of the rule numbered `plain`, or else a free one that derivations do not show."""

    head: int
    body: Sequence[int | Terminal]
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
    """The finer problem for the tokens that an annotator has seen, and the way back from it."""

    def __init__(self, annotator: Annotator, plain: Problem) -> None:
        start, rules = annotator.rules()
        self.plain_tokens = annotator.plain_tokens.copy()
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

    def matches(self, terminal: Terminal, plain: Problem) -> Mapping[int, float]:
        if terminal.plain is None:
            return dict.fromkeys(terminal.tokens, 0.0)
        costs = plain.terminals[terminal.plain - plain.nonterminals]
        pairs = ((token, self.plain_tokens[token]) for token in terminal.tokens)
        return {token: costs[own] for token, own in pairs if own is not None}


def _reached(start: int, rules: list[FineRule]) -> dict[int, int]:
    """New numbers for the nonterminals that can be reached."""
    uses = [(head, part) for head, body, _ in rules for part in body if isinstance(part, int)]
    graph: list[list[int]] = [[] for _ in range(1 + max(start, *map(max, uses), 0))]
    for head, part in uses:
        graph[head].append(part)
    return {old: new for new, old in enumerate(sorted(reachable(graph, [start])))}
