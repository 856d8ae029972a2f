r"""Check a pattern's lookarounds against the text around it.

The plain rules of `/if\b/` derive `if` anywhere. Here each character also says which lookarounds
hold before and after it, and the pattern's states are copied for what its matcher has seen. So the
copy of `state -> 'f'` takes only an `f` that has a word boundary after it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, pairwise
from typing import NamedTuple

from grambits import limits
from grambits.engines.problem import Problem, Tokens
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Lookarounds
from grambits.regular.context import Context, Matcher, Threads, contexts, matcher_of
from grambits.regular.determinise import too_large
from grambits.scanning.refinement import Annotated, Annotator, FineRule, Terminal


class _Character(NamedTuple):
    token: int
    before: Context
    after: Context


def matchers(grammar: Grammar) -> dict[int, Matcher]:
    """For each nonterminal that stands for such a pattern."""
    if not isinstance(scanner := grammar.scanner, Lookarounds):
        return {}
    regexes = {scanner.names[number]: regex for number, regex in scanner.patterns}
    return {n: matcher_of(regexes[name]) for n, name in enumerate(grammar.names) if name in regexes}


class ContextAnnotator(Annotator):
    def __init__(self, grammar: Grammar, problem: Problem, words: Sequence[str]) -> None:
        super().__init__()
        self.alternatives, self.problem, self.words = grammar.alternatives, problem, words
        self.matchers = matchers(grammar)
        self.tests = {test for matcher in self.matchers.values() for test in matcher.tests}
        self.characters: list[_Character] = []

    def annotate(self, sentence: Tokens) -> Annotated:
        text = "".join([self.words[token][:1] or " " for token in sentence])
        tokens = []
        for token, around in zip(sentence, pairwise(contexts(self.tests, text)), strict=True):
            character = _Character(token, *around)
            tokens.append(self.token(character, token))
            if tokens[-1] == len(self.characters):
                self.characters.append(character)
        return Annotated(tokens, range(len(tokens) + 1))

    def rules(self) -> tuple[int, list[FineRule]]:
        problem = self.problem

        @cache
        def fine(symbol: int) -> int | Terminal:
            return symbol if symbol < problem.nonterminals else Terminal(self._of(symbol), symbol)

        rules = [
            FineRule(head, list(map(fine, body)), index)
            for index, (head, body) in enumerate(zip(problem.heads, problem.bodies, strict=True))
            if head not in self.matchers or index not in self.alternatives[head]
        ]
        fresh = count(problem.nonterminals)
        for first, matcher in self.matchers.items():
            rules += self._pattern_rules(first, matcher, fresh)
        return problem.start, rules

    def _of(self, terminal: int) -> tuple[int, ...]:
        """The annotated characters that a plain terminal matches."""
        members = self.problem.terminals[terminal - self.problem.nonterminals]
        return tuple(n for n, character in enumerate(self.characters) if character.token in members)

    def _pattern_rules(self, first: int, matcher: Matcher, fresh: Iterator[int]) -> list[FineRule]:
        """The product of the pattern's plain states and its matcher. It begins with no threads."""
        rules: list[FineRule] = []
        states: list[tuple[int, Threads | None]] = [(first, None)]
        heads = {states[0]: first}
        start, step = cache(matcher.start), cache(matcher.step)
        for state, threads in states:
            head = heads[state, threads]
            for index in self.alternatives[state]:
                if not (body := self.problem.bodies[index]):
                    if threads and matcher.accepts(threads):
                        rules.append(FineRule(head, (), index))
                    continue
                terminal, *rest = body
                moves: dict[Threads, list[int]] = {}
                for number in self._of(terminal):
                    token, before, after = self.characters[number]
                    moved = step(threads or start(before), self.words[token], after)
                    if moved if rest else matcher.accepts(moved):
                        moves.setdefault(moved if rest else (), []).append(number)
                for moved, numbers in moves.items():
                    targets = [(target, moved) for target in rest]
                    for target in targets:
                        if target not in heads:
                            heads[target] = next(fresh)
                            states.append(target)
                    read = Terminal(tuple(numbers), terminal)
                    rules.append(FineRule(head, [read, *map(heads.__getitem__, targets)], index))
            if len(states) > limits.PATTERN_STATES:
                raise too_large()
        return rules
