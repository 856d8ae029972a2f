r"""Join a derivation into a text in which Lark finds the same tokens, and all lookarounds hold.

The derived text is split into pieces, each a token or one match of an ignored pattern. They are
joined from right to left. A piece that would run into the text after it gets white space. If that
does not help and the piece is ignored text, it is left out:

    if  x  #no  =  1        is spelled as        if x#no\n=1
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from grambits.base.algebra.equations import cheapest
from grambits.base.algebra.graphs import reachable
from grambits.base.names import Names
from grambits.engines.scanning.lookarounds import matchers
from grambits.engines.scanning.token_spelling import DrawWords
from grambits.grammar.properties import ignored_patterns, ignored_text, nonterminals_in, terms, uses
from grambits.grammar.regular.context import Matcher, contexts
from grambits.grammar.regular.patterns import python_pattern
from grambits.grammar.rules import Grammar, Rule, Symbol

_TOKEN, _CLOSE = "<token>", "</>"


@dataclass
class _Piece:
    """A token, or ignored text. The latter has a `pattern` if it must be that pattern's match.

    `spans` are the parts of `text` that a pattern with lookarounds has to match.
    """

    is_ignored: bool = False
    pattern: re.Pattern[str] | None = None
    text: str = ""
    spans: list[tuple[Matcher, int, int]] = field(default_factory=list)
    needs_separator: bool = False


class PatternSpeller:
    """Spells the derivations of `grammar`, which has extra words that serve as markers.

    They say where each piece begins, and enclose each pattern that looks past its own text.
    """

    def __init__(self, grammar: Grammar) -> None:
        patterns, skip = matchers(grammar), ignored_text(grammar)
        states = reachable(uses(grammar), patterns)
        regexes = ignored_patterns(grammar)
        self.matchers = {f"<{number}>": matcher for number, matcher in patterns.items()}
        self.tokens = list(map(python_pattern, grammar.token_patterns))
        self.separators = [] if skip is None else _white_space(grammar, skip)
        self.ignored: dict[str, re.Pattern[str] | None] = {}

        def marked(symbol: Symbol, head: int | None = None) -> tuple[Symbol, ...]:
            if symbol in patterns and head not in states:
                return (f"<{symbol}>", symbol, _CLOSE)
            return (symbol, _TOKEN) if symbol == skip and head != skip else (symbol,)

        rules = []
        for index, rule in enumerate(grammar.rules):
            body = [part for symbol in rule.body for part in marked(symbol, rule.head)]
            if rule.head == skip and body:
                body.insert(0, marker := f"<ignored {index}>")
                self.ignored[marker] = python_pattern(regexes[index]) if index in regexes else None
            rules.append(rule._replace(body=tuple(body)))
        start = Rule(len(grammar.names), marked(grammar.start))
        self.grammar = replace(
            grammar,
            names=(*grammar.names, Names(*grammar.names).fresh("start")),
            rules=(*rules, start),
            start=start.head,
            helpers=grammar.helpers | {start.head},
            scanner=None,
            token_patterns=(),
        )

    def text(self, words: Sequence[str], draw: DrawWords | None = None) -> str | None:
        """Return the text, or None if none is found. No token is drawn again.

        If a pattern fails, there is one more try, with white space on both sides of its token.
        """
        pieces = self._pieces(words)
        text, faults = self._joined(pieces)
        if faults:
            for index in faults:
                if pieces[index].is_ignored:
                    pieces[index] = _Piece(is_ignored=True)
                    continue
                pieces[index].needs_separator = True
                if index:
                    pieces[index - 1].needs_separator = True
            text, faults = self._joined(pieces)
        return None if faults else text

    def _pieces(self, words: Sequence[str]) -> list[_Piece]:
        pieces = [_Piece()]
        for word in words:
            piece = pieces[-1]
            if word == _TOKEN:
                pieces.append(_Piece())
            elif word in self.ignored:
                pieces.append(_Piece(is_ignored=True, pattern=self.ignored[word]))
            elif word in self.matchers:
                matcher, start = self.matchers[word], len(piece.text)
            elif word == _CLOSE:
                piece.spans.append((matcher, start, len(piece.text)))
            else:
                piece.text += word
        return [piece for piece in pieces if piece.text]

    def _joined(self, pieces: list[_Piece]) -> tuple[str, list[int]]:
        """Return the text, and the indices of the pieces whose patterns do not hold in it."""
        text, parts = "", []
        for piece in reversed(pieces):
            parts.append(self._spelled(piece, text))
            text = parts[-1] + text
        parts.reverse()
        tests = {test for piece in pieces for matcher, *_ in piece.spans for test in matcher.tests}
        around = contexts(tests, text)

        def holds(piece: _Piece, start: int) -> bool:
            if piece.pattern and _end(piece.pattern, text, start) != start + len(piece.text):
                return False
            return all(
                matcher.matches(text, range(start + first, start + last), around)
                for matcher, first, last in piece.spans
            )

        starts = list(accumulate(map(len, parts), initial=0))
        kept = (index for index, part in enumerate(parts) if part)
        return text, [index for index in kept if not holds(pieces[index], starts[index])]

    def _spelled(self, piece: _Piece, rest: str) -> str:
        """Return the piece with any separator that it needs before `rest`, or nothing."""
        text = piece.text
        gaps = ["", *(gap for gap in self.separators if self._is_ignored(gap, rest))]
        if piece.needs_separator and rest:
            gaps = gaps[1:] or gaps
        if piece.pattern:
            ending = (gap for gap in gaps if _end(piece.pattern, text + gap + rest) == len(text))
            return next((text + gap for gap in ending), "")
        if piece.is_ignored:
            return text + gaps[0]
        whole = text + rest
        longer = [token for token in self.tokens if _end(token, whole) > len(text)]

        def overruns(gap: str) -> int:
            return sum(_end(token, text + gap + rest) > len(text) for token in longer)

        # Some token may match further whatever follows, so take the gap that stops the most.
        return text + min(gaps, key=overruns)

    def _is_ignored(self, gap: str, rest: str) -> bool:
        """Return whether white space before `rest` is skipped, and no part of `rest` with it."""
        patterns = filter(None, self.ignored.values())
        return all(_end(pattern, gap + rest) <= len(gap) for pattern in patterns)


def _end(pattern: re.Pattern[str], text: str, start: int = 0) -> int:
    """Return where the match at `start` ends, or -1 if there is none."""
    match = pattern.match(text, start)
    return match.end() if match else -1


def _white_space(grammar: Grammar, skip: int) -> list[str]:
    """Return the shortest run of each kind of white space that `skip` derives."""
    found = []
    for space in " \n\t":
        lengths = [sum(_length(symbol, space) for symbol in rule.body) for rule in grammar.rules]
        least = cheapest(len(grammar.names), terms(grammar, lengths))
        runs = [
            lengths[index] + sum(least[part] for part in nonterminals_in(grammar.rules[index]))
            for index in grammar.alternatives[skip]
        ]
        if finite := [run for run in runs if 0 < run < math.inf]:
            found.append(space * int(min(finite)))
    return found


def _length(symbol: Symbol, space: str) -> float:
    """Return what a symbol adds to a run of `space`, apart from what it derives."""
    if isinstance(symbol, int):
        return 0
    is_space = space == symbol if isinstance(symbol, str) else space in symbol
    return 1 if is_space else math.inf
