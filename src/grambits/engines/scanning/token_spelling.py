"""Spell a derivation's tokens so that ANTLR's lexer finds just those again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from grambits.engines.problem import TooHardToScan
from grambits.engines.scanning.lexer import AntlrLexer, Scan, ScannedToken, Stack
from grambits.engines.scanning.marked import marked_grammar
from grambits.engines.scanning.speller import DrawWords, Speller
from grambits.grammar.properties import productive
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import EOF, Mark, Scanner

TOKEN_DRAWS, TOKEN_CHOICES = 30, 30
"""A token that the lexer reads otherwise is drawn again so often, with so many free choices."""

LONGEST_IGNORED, TOKEN_STEPS = 20, 10_000
"""Nested comments can take a lexer exponential time. So longer ignored text is left out, and a
token counts as not found once it has taken so many steps more than the lexer has nodes."""


class _Token(NamedTuple):
    """The lexer stands in the modes `before` and `after` it."""

    mark: Mark
    text: str
    before: Stack
    after: Stack

    @property
    def is_ignored(self) -> bool:
        return any(own.ignored for own in self.mark)


class TokenSpeller(Speller):
    """First each token is made right by itself, from left to right as the modes change. Then, from
    right to left, each is kept from running into the text after it.
    """

    def __init__(self, grammar: Grammar, scanner: Scanner) -> None:
        self.grammar, self.marks = marked_grammar(grammar, scanner)
        self.lexer = AntlrLexer(scanner.network, TOKEN_STEPS + len(scanner.network.nodes))
        usable = productive(grammar)
        self.numbers = {name: n for n, name in enumerate(grammar.names) if n in usable}
        self.ignored = [mark for mark in self.marks.values() if any(own.ignored for own in mark)]

    def text(self, words: Sequence[str], draw: DrawWords | None = None) -> str | None:
        tokens: list[_Token] = []
        modes, has_ended = self.lexer.first_modes, False
        for mark, text in self._drawn_tokens(words):
            if mark == {EOF}:
                has_ended = True
            elif mark in self.ignored:
                if not has_ended and self._is_harmless(mark, text, modes):
                    tokens.append(_Token(mark, text, modes, modes))
            elif not has_ended and (found := self._alone(mark, text, modes, draw)):
                tokens += found
                modes = found[-1].after
            else:
                return None
        rest = ""
        for token in reversed(tokens):
            if (longer := self._before(token, rest, draw)) is None:
                return None
            rest = longer
        return rest

    def _drawn_tokens(self, words: Sequence[str]) -> Iterator[tuple[Mark, str]]:
        starts = [index for index, word in enumerate(words) if word in self.marks]
        for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
            yield self.marks[words[start]], "".join(words[start + 1 : end])

    def _first_tokens(self, text: str, modes: Stack) -> list[ScannedToken]:
        try:
            return Scan(self.lexer, text).tokens(0, [modes])
        except TooHardToScan:
            return []

    def _token(self, mark: Mark, text: str, modes: Stack, rest: str = "") -> _Token | None:
        """The token, if the lexer finds just that at the start of `text + rest`."""
        for own, end, after in self._first_tokens(text + rest, modes):
            if own in mark and end == len(text):
                return _Token(mark, text, modes, after)
        return None

    def _is_harmless(self, mark: Mark, text: str, modes: Stack) -> bool:
        """Whether the lexer ignores this text whatever its predicates say, and keeps its modes."""
        if len(text) > LONGEST_IGNORED:
            return False
        found = self._first_tokens(text, modes)
        return bool(found) and all(
            own in mark and end == len(text) and after is modes for own, end, after in found
        )

    def _texts(self, mark: Mark, first: str, draw: DrawWords | None) -> Iterator[str]:
        """`first`, and then other texts of the same type. A literal has no others."""
        yield first
        named = [self.numbers[own.name] for own in sorted(mark) if own.name in self.numbers]
        if draw and named:
            for attempt in range(TOKEN_DRAWS):
                yield "".join(draw(named[attempt % len(named)], TOKEN_CHOICES))

    def _separators(self, modes: Stack, draw: DrawWords | None) -> Iterator[_Token]:
        """Ignored tokens that the lexer finds in these modes, white space first."""
        spaces = ((mark, space) for space in (" ", "\n", "\t", "\r\n") for mark in self.ignored)
        others = ((mark, text) for mark in self.ignored for text in self._texts(mark, "", draw))
        for mark, text in chain(spaces, others):
            if token := self._token(mark, text, modes):
                yield token

    def _alone(self, mark: Mark, first: str, modes: Stack, draw: DrawWords | None) -> list[_Token]:
        """The token, perhaps after an ignored one that leads to its mode."""
        texts = []
        for text in self._texts(mark, first, draw):
            if token := self._token(mark, text, modes):
                return [token]
            texts.append(text)
        if len(self.lexer.entries) > 1:
            ways = {way.after: way for way in self._separators(modes, draw)}
            for way, text in product(ways.values(), dict.fromkeys(texts)):
                if token := self._token(mark, text, way.after):
                    return [way, token]
        return []

    def _before(self, token: _Token, rest: str, draw: DrawWords | None) -> str | None:
        """`rest`, with the token and any separator that it needs before it."""

        def stands(own: _Token, text: str, after: str) -> bool:
            found = self._token(own.mark, text, own.before, after)
            # At the end of the text the lexer stops, and makes no more empty tokens.
            return found is not None and found.after is own.after and bool(text or after)

        if stands(token, token.text, rest):
            return token.text + rest
        if token.is_ignored and token.before is token.after:
            return rest
        for gap in self._separators(token.after, draw):
            keeps_modes = gap.after is gap.before and stands(gap, gap.text, rest)
            if keeps_modes and stands(token, token.text, gap.text + rest):
                return token.text + gap.text + rest
        texts = self._texts(token.mark, token.text, draw)
        return next((text + rest for text in texts if stands(token, text, rest)), None)
