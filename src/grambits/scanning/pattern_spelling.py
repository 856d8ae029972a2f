"""Spell a derivation so that the lookarounds of its patterns hold."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from grambits.algebra.equations import cheapest
from grambits.algebra.graphs import reachable
from grambits.grammar.properties import nonterminals_in, terms
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.grammar.scanner import Lookarounds
from grambits.names import Names
from grambits.regular.context import contexts
from grambits.scanning.lookarounds import matchers
from grambits.scanning.speller import Draw, Speller


class PatternSpeller(Speller):
    """Each use of a pattern that looks outside itself is put between marks, and then matched.

    Another mark stands wherever text may be ignored. A pattern that fails gets white space there.
    """

    _CLOSE, _GAP = "</>", "< >"

    def __init__(self, grammar: Grammar, scanner: Lookarounds) -> None:
        patterns = matchers(grammar)
        self.matchers = {f"<{number}>": matcher for number, matcher in patterns.items()}
        graph: list[list[int]] = [[] for _ in grammar.names]
        for rule in grammar.rules:
            graph[rule.head] += nonterminals_in(rule)
        states = reachable(graph, patterns)
        skip = grammar.names.index(scanner.skip) if scanner.skip in grammar.names else None
        self.separator = "" if skip is None else _white_space(grammar, skip)

        def marked(symbol: Symbol, head: int | None = None) -> tuple[Symbol, ...]:
            if symbol in patterns and head not in states:
                return (f"<{symbol}>", symbol, self._CLOSE)
            return (self._GAP, symbol) if symbol == skip and head != skip else (symbol,)

        rules = [
            rule._replace(body=tuple(part for own in rule.body for part in marked(own, rule.head)))
            for rule in grammar.rules
        ]
        start = Rule(len(grammar.names), marked(grammar.start))
        self.grammar = replace(
            grammar,
            names=(*grammar.names, Names(*grammar.names).fresh("start")),
            rules=(*rules, start),
            start=start.head,
            helpers=grammar.helpers | {start.head},
            scanner=None,
        )

    def text(self, words: Sequence[str], draw: Draw | None = None) -> str | None:
        text, faults = self._matched(words, set())
        if faults and self.separator:
            text, faults = self._matched(words, faults - {0, len(text)})
        return None if faults else text

    def _matched(self, words: Sequence[str], separated: set[int]) -> tuple[str, set[int]]:
        """The text, and where the patterns that fail begin and end. Separators are not counted."""
        characters: list[str] = []
        position, spans = 0, []
        for word in words:
            if word in self.matchers:
                matcher, start, first = self.matchers[word], position, len(characters)
            elif word == self._CLOSE:
                spans.append((matcher, range(first, len(characters)), {start, position}))
            elif word != self._GAP:
                characters.append(word)
                position += 1
            elif position in separated:
                characters += self.separator
        text = "".join(characters)
        around = contexts({test for matcher, _, _ in spans for test in matcher.tests}, text)
        failed = (ends for matcher, span, ends in spans if not matcher.matches(text, span, around))
        return text, set().union(*failed)


def _white_space(grammar: Grammar, skip: int) -> str:
    """The shortest run of one kind of white space that `skip` derives, or else nothing."""
    for space in " \n\t":
        lengths = [sum(_length(symbol, space) for symbol in rule.body) for rule in grammar.rules]
        least = cheapest(len(grammar.names), terms(grammar, lengths))
        runs = [
            lengths[index] + sum(least[part] for part in nonterminals_in(grammar.rules[index]))
            for index in grammar.alternatives[skip]
        ]
        if finite := [run for run in runs if 0 < run < math.inf]:
            return space * int(min(finite))
    return ""


def _length(symbol: Symbol, space: str) -> float:
    """What a symbol adds to a run of `space`, apart from what it derives."""
    if isinstance(symbol, int):
        return 0
    return 1 if (space == symbol if isinstance(symbol, str) else space in symbol) else math.inf
