"""Join a derivation's tokens into a text in which ANTLR's lexer finds just those tokens again.

A random derivation knows nothing of the lexer. It may give an ID the text `if`, which is then read
as a keyword, or put `let` and `x` side by side, which is then read as one ID. So there are two
passes:

    1. From left to right, as the modes change, each token is checked alone, and drawn again if the
       lexer takes it for something else.
    2. From right to left, ignored text is put after each token that would run into the next.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from grambits.engines.problem import TooHardToScan
from grambits.engines.scanning.lexer import AntlrLexer, Scan, ScannedToken, Stack
from grambits.engines.scanning.marked import marked_grammar
from grambits.grammar.properties import productive
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import EOF, Marker, Scanner

DrawWords = Callable[[int, int], Sequence[str]]
"""Given a nonterminal and the most free choices, it returns the words of a random derivation."""

TOKEN_DRAWS, TOKEN_CHOICES = 30, 30
"""How often a misread token is drawn again, and the most free choices in each such draw."""

LONGEST_IGNORED, TOKEN_STEPS = 20, 10_000
"""Nested comments can take a lexer exponential time. So longer ignored text is left out, and a
token counts as not found once it has taken this many steps more than the lexer has nodes."""


class _Token(NamedTuple):
    """A token with its text. The lexer has the stacks of modes `before` and `after` it."""

    marker: Marker
    text: str
    before: Stack
    after: Stack

    @property
    def is_ignored(self) -> bool:
        return any(token_type.ignored for token_type in self.marker)


class TokenSpeller:
    """Spells the derivations of `grammar`, which has a marker before each token."""

    def __init__(self, grammar: Grammar, scanner: Scanner) -> None:
        self.grammar, self.markers = marked_grammar(grammar, scanner)
        self.lexer = AntlrLexer(scanner.network, TOKEN_STEPS + len(scanner.network.nodes))
        usable = productive(grammar)
        self.numbers = {name: n for n, name in enumerate(grammar.names) if n in usable}
        self.ignored = [m for m in self.markers.values() if any(kind.ignored for kind in m)]

    def text(self, words: Sequence[str], draw: DrawWords | None = None) -> str | None:
        """Return the text, or None if none is found. With `draw`, tokens may be drawn again."""
        tokens: list[_Token] = []
        modes, has_ended = self.lexer.first_modes, False
        for marker, text in self._drawn_tokens(words):
            if marker == {EOF}:
                has_ended = True
            elif marker in self.ignored:
                if not has_ended and self._is_harmless(marker, text, modes):
                    tokens.append(_Token(marker, text, modes, modes))
            elif not has_ended and (found := self._checked_alone(marker, text, modes, draw)):
                tokens += found
                modes = found[-1].after
            else:
                return None
        rest = ""
        for token in reversed(tokens):
            if (longer := self._prepended(token, rest, draw)) is None:
                return None
            rest = longer
        return rest

    def _drawn_tokens(self, words: Sequence[str]) -> Iterator[tuple[Marker, str]]:
        starts = [index for index, word in enumerate(words) if word in self.markers]
        for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
            yield self.markers[words[start]], "".join(words[start + 1 : end])

    def _first_tokens(self, text: str, modes: Stack) -> list[ScannedToken]:
        try:
            return Scan(self.lexer, text).tokens(0, [modes])
        except TooHardToScan:
            return []

    def _token(self, marker: Marker, text: str, modes: Stack, rest: str = "") -> _Token | None:
        """Return the token, if the lexer can find just that at the start of `text + rest`."""
        for found in self._first_tokens(text + rest, modes):
            if found.type in marker and found.end == len(text):
                return _Token(marker, text, modes, found.modes)
        return None

    def _is_harmless(self, marker: Marker, text: str, modes: Stack) -> bool:
        """Return whether this text is ignored whatever predicates say, and changes no mode."""
        if len(text) > LONGEST_IGNORED:
            return False
        found = self._first_tokens(text, modes)
        return bool(found) and all(
            kind in marker and end == len(text) and after is modes for kind, end, after in found
        )

    def _texts(self, marker: Marker, first: str, draw: DrawWords | None) -> Iterator[str]:
        """Yield `first`, and then random texts of the same type. A literal has no others."""
        yield first
        named = [self.numbers[name] for name, _ in sorted(marker) if name in self.numbers]
        if draw and named:
            for attempt in range(TOKEN_DRAWS):
                yield "".join(draw(named[attempt % len(named)], TOKEN_CHOICES))

    def _separators(self, modes: Stack, draw: DrawWords | None) -> Iterator[_Token]:
        """Yield ignored tokens that the lexer finds in these modes, white space first."""
        spaces = ((marker, space) for space in (" ", "\n", "\t", "\r\n") for marker in self.ignored)
        others = (
            (marker, text) for marker in self.ignored for text in self._texts(marker, "", draw)
        )
        for marker, text in chain(spaces, others):
            if token := self._token(marker, text, modes):
                yield token

    def _checked_alone(
        self, marker: Marker, first: str, modes: Stack, draw: DrawWords | None
    ) -> list[_Token]:
        """Return the token with a text that the lexer reads rightly, or an empty list.

        An ignored token comes before it if that is needed to switch to its mode.
        """
        texts = []
        for text in self._texts(marker, first, draw):
            if token := self._token(marker, text, modes):
                return [token]
            texts.append(text)
        if len(self.lexer.entries) > 1:
            switches = {switch.after: switch for switch in self._separators(modes, draw)}
            for switch, text in product(switches.values(), dict.fromkeys(texts)):
                if token := self._token(marker, text, switch.after):
                    return [switch, token]
        return []

    def _prepended(self, token: _Token, rest: str, draw: DrawWords | None) -> str | None:
        """Return the token, any separator that it needs, and `rest`. Return None if none works."""

        def is_found(wanted: _Token, text: str, after: str) -> bool:
            found = self._token(wanted.marker, text, wanted.before, after)
            # At the end of the text the lexer stops, and makes no more empty tokens.
            return found is not None and found.after is wanted.after and bool(text or after)

        if is_found(token, token.text, rest):
            return token.text + rest
        if token.is_ignored and token.before is token.after:
            return rest
        for gap in self._separators(token.after, draw):
            keeps_modes = gap.after is gap.before and is_found(gap, gap.text, rest)
            if keeps_modes and is_found(token, token.text, gap.text + rest):
                return token.text + gap.text + rest
        texts = self._texts(token.marker, token.text, draw)
        return next((text + rest for text in texts if is_found(token, text, rest)), None)
