"""Cut a text into tokens by regular expressions. The longest match wins, and then the first.

With NAME, NUMBER and ignored white space, `x1 <= 20` gives

    Token("NAME", "x1", gap=""), Token(SIGN, "<", gap=" "), Token(SIGN, "=", gap=""), ...

A character that no rule matches is a sign. `tokens` joins signs into operators.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from sys import intern
from typing import NamedTuple

# The kinds of token. Every token of a corpus of words is a `WORD`.
SIGN, END, WORD = "", "end of text", "WORD"
NAME, NUMBER, STRING, TEXT = "NAME", "NUMBER", "STRING", "TEXT"
URL, IRI, DOCUMENT = "URL", "IRI", "DOCUMENT"
NEWLINE, SPACE, COMMENT = "NEWLINE", "SPACE", "COMMENT"
INDENT, DEDENT = "indent", "dedent"
"""A line end before a deeper line, and the empty token that ends the deeper lines."""

Key = tuple[str, str]
"""What identifies a terminal: a kind of token, and a text if only that text belongs to it."""


def is_name(kind: str) -> bool:
    """Return whether keywords are sought among tokens of this kind, such as AT_NAME."""
    return kind.endswith(NAME)


class TokenRule(NamedTuple):
    name: str
    regex: str
    ignored: bool = False


class Token(NamedTuple):
    """`kind` is the name of its rule, and `gap` the ignored text before it."""

    kind: str
    text: str
    gap: str


@dataclass(frozen=True)
class Lexer:
    rules: Sequence[TokenRule]
    description: str = ""
    """In a line, what was guessed. It is empty for a user's lexer, whose patterns are kept."""
    keeps_indentation: bool = False
    """Whether lines are the only structure, so that the spaces before one matter."""

    @property
    def is_guessed(self) -> bool:
        return bool(self.description)

    @cached_property
    def regexes(self) -> dict[str, str]:
        return {rule.name: rule.regex for rule in self.rules}

    @cached_property
    def _matchers(self) -> list[tuple[TokenRule, re.Pattern[str]]]:
        return [(rule, re.compile(rule.regex)) for rule in self.rules]

    def tokens(self, text: str) -> list[Token]:
        """Return the tokens, and last an empty one of the kind `END`, which has the final gap."""
        tokens, position, gap_start = [], 0, 0
        while position < len(text):
            best, end = None, position
            for rule, pattern in self._matchers:
                if (match := pattern.match(text, position)) and match.end() > end:
                    best, end = rule, match.end()
            end = max(end, position + 1)
            if not (best and best.ignored):
                piece, gap = intern(text[position:end]), intern(text[gap_start:position])
                tokens.append(Token(best.name if best else SIGN, piece, gap))
                gap_start = end
            position = end
        return [*tokens, Token(END, "", text[gap_start:])]
