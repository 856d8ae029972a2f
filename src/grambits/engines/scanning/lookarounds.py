r"""Check lookarounds, and where Lark's ignored text ends, against the surrounding text.

The plain rules of `/if\b/` derive `if` anywhere. So each character is annotated with its
*contexts*: the lookarounds that hold just before it and just after it. The pattern's rules are then
intersected with an automaton that reads those annotations. The new copy of `state -> 'f'` takes
only an `f` that has a word boundary after it. In the same way, the copied rules of an ignored
comment can stop only after the last character of its line.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from grambits import limits
from grambits.engines.problem import Problem, Tokens
from grambits.engines.scanning.refinement import Annotated, Annotator, RefinedRule, RefinedTerminal
from grambits.grammar.properties import ignored_patterns
from grambits.grammar.regular.context import Context, FirstMatcher, Matcher, contexts, matcher_of
from grambits.grammar.regular.determinise import Threads, too_large
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Lookarounds


class _Character(NamedTuple):
    token: int
    before: Context
    after: Context


def matchers(grammar: Grammar) -> dict[int, Matcher]:
    """Return the matcher of each nonterminal whose pattern looks past its own text."""
    if not isinstance(scanner := grammar.scanner, Lookarounds):
        return {}
    regexes = {scanner.names[number]: regex for number, regex in scanner.patterns}
    return {n: matcher_of(regexes[name]) for n, name in enumerate(grammar.names) if name in regexes}


class ContextAnnotator(Annotator):
    def __init__(self, grammar: Grammar, problem: Problem, words: Sequence[str]) -> None:
        super().__init__()
        self.alternatives, self.problem, self.words = grammar.alternatives, problem, words
        self.matchers = matchers(grammar)
        self.ignored = {
            index: FirstMatcher(regex) for index, regex in ignored_patterns(grammar).items()
        }
        every_matcher = [*self.matchers.values(), *self.ignored.values()]
        self.tests = {test for matcher in every_matcher for test in matcher.tests}
        self.characters: list[_Character] = []
        self._members: dict[int, tuple[int, ...]] = {}

    def annotate(self, sentence: Tokens) -> Annotated:
        """Return the sentence with the contexts of each character.

        The text is read backwards, since where a match ends depends on what follows it.
        """
        text = "".join([self.words[token][:1] or " " for token in sentence])
        lookarounds = reversed(contexts(self.tests, text))
        after = next(lookarounds)
        tokens = []
        for token, holding in zip(reversed(sentence), lookarounds, strict=True):
            number = self.numbers.get((token, holding, after))
            if number is None:
                number = self._add_character(token, holding, after)
            tokens.append(number)
            after = self.characters[number].before
        tokens.reverse()
        return Annotated(array("I", tokens), [(0, 0), (len(tokens), len(tokens))])

    def _add_character(self, token: int, holding: Context, after: Context) -> int:
        viable = (matcher.viable(self.words[token], after) for matcher in self.ignored.values())
        self.characters.append(_Character(token, holding.union(*viable), after))
        self._members.clear()
        return self.token((token, holding, after), token)

    def rules(self) -> tuple[int, list[RefinedRule]]:
        problem = self.problem
        fresh = count(problem.nonterminals)

        @cache
        def refined(symbol: int) -> int | RefinedTerminal:
            if symbol < problem.nonterminals:
                return symbol
            return RefinedTerminal(self._matched_by(symbol), symbol)

        rules = []
        for index, (head, body) in enumerate(zip(problem.heads, problem.bodies, strict=True)):
            if index in self.ignored:
                *ignored, more = body  # The rule is `skip -> ignored text, skip`.
                copy = next(fresh)
                rules.append(RefinedRule(head, [copy, more], index))
                rules += self._matched_rules(copy, tuple(ignored), self.ignored[index], fresh)
            elif head not in self.matchers or index not in self.alternatives[head]:
                rules.append(RefinedRule(head, list(map(refined, body)), index))
        for first, matcher in self.matchers.items():
            rules += self._matched_rules(first, (first,), matcher, fresh)
        return problem.start, rules

    def _matched_by(self, terminal: int) -> tuple[int, ...]:
        """Return the annotated characters that a plain terminal matches."""
        if terminal not in self._members:
            members = self.problem.terminals[terminal - self.problem.nonterminals]
            numbered = enumerate(self.plain_tokens)
            self._members[terminal] = tuple(n for n, token in numbered if token in members)
        return self._members[terminal]

    def _matched_rules(
        self, first: int, symbols: tuple[int, ...], matcher: Matcher, fresh: Iterator[int]
    ) -> list[RefinedRule]:
        """Return rules by which `first` derives those texts of `symbols` that `matcher` accepts.

        Each new nonterminal stands for a pair: the plain symbols that are still to be derived, and
        the matcher's threads at that point. Before the first character there are no threads yet,
        since they depend on its context.
        """
        rules: list[RefinedRule] = []
        states: list[tuple[tuple[int, ...], Threads]] = [(symbols, ())]
        heads = {states[0]: first}
        start, step = cache(matcher.start), cache(matcher.step)

        def head_of(symbols: tuple[int, ...], threads: Threads) -> int:
            if (symbols, threads) not in heads:
                heads[symbols, threads] = next(fresh)
                states.append((symbols, threads))
            return heads[symbols, threads]

        def bodies(
            symbols: tuple[int, ...], threads: Threads
        ) -> Iterator[list[int | RefinedTerminal]]:
            if not symbols:
                if matcher.accepts(threads):
                    yield []
                return
            if symbols[0] < self.problem.nonterminals:
                yield [head_of(symbols, threads)]
                return
            terminal, rest = symbols[0], symbols[1:]
            moves: dict[Threads, list[int]] = {}
            for number in self._matched_by(terminal):
                token, before, after = self.characters[number]
                moved = step(threads or start(before), self.words[token], after)
                if rest and moved:
                    moves.setdefault(moved, []).append(number)
                elif matcher.accepts(moved):
                    moves.setdefault((), []).append(number)
            for moved, numbers in moves.items():
                read = RefinedTerminal(tuple(numbers), terminal)
                yield [read, head_of(rest, moved)] if rest else [read]

        for state in states:
            symbols, threads = state
            for index, expanded in self._expansions(symbols):
                rules += [
                    RefinedRule(heads[state], body, index) for body in bodies(expanded, threads)
                ]
            if len(states) > limits.PATTERN_STATES:
                raise too_large()
        return rules

    def _expansions(self, symbols: tuple[int, ...]) -> list[tuple[int | None, tuple[int, ...]]]:
        """Return each rule of the first symbol, with what applying it makes of `symbols`.

        If they do not begin with a nonterminal, they are returned as they are, with no rule.
        """
        if not symbols or symbols[0] >= self.problem.nonterminals:
            return [(None, symbols)]
        indices = self.alternatives[symbols[0]]
        return [(index, (*self.problem.bodies[index], *symbols[1:])) for index in indices]
