"""Cut text into keywords, signs and a few kinds of token, with white space set aside."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grambits.learning.ebnf.terms import Literal

Kind = Literal | str
"""A token that stands for itself, or the name of a kind that has many spellings."""

RUNS = {
    "names": r"[^\W\d]\w*|\d+",
    "letters": r"[^\W\d_]+|\d+",
    "mixed": r"\w+",
    "capitals": r"[A-Z][a-z]*|[^\W\dA-Z]+|\d+",
    "numbers": r"\d+|\w",
    "single": r"\w",
}
"""What makes one token of letters and digits. `f8` is one as `names`, and `8f` only as `mixed`."""

LONGEST_SIGN_WORD = 3
"""Over words, a longer one that begins with a sign is a name."""


class Lexed(NamedTuple):
    """`gaps[i]` is the white space before token i, and the last one ends the sentence."""

    kinds: tuple[Kind, ...]
    texts: Sequence[str]
    gaps: Sequence[str]


@dataclass(frozen=True)
class Lexer:
    """With `runs` of None, the tokens are the words between spaces."""

    runs: str | None
    quotes: str = ""
    newlines: bool = False
    """Whether a line end is a token, and no white space."""
    cased: bool = False
    """Whether names that begin with a capital are a kind of their own."""
    keywords: frozenset[str] = frozenset()
    operators: frozenset[str] = frozenset()
    """The texts that begin with a sign, and are one token."""
    comment: str = ""
    """The signs from which the rest of a line is one token."""

    @cached_property
    def _splitter(self) -> re.Pattern[str]:
        if self.runs is None:
            return re.compile(r"(\S+)")
        tokens = [re.escape(self.comment) + r"[^\r\n]*"] if self.comment else []
        tokens += [*map(string_regex, self.quotes), RUNS[self.runs]]
        for operator in sorted(self.operators, key=len, reverse=True):
            tokens.append(re.escape(operator) + (r"\b" if operator[-1].isalnum() else ""))
        tokens.append(r"\S")
        if self.newlines:
            tokens.append(r"\r?\n")
        return re.compile(f"({'|'.join(tokens)})")

    def lex(self, text: str) -> Lexed:
        parts = self._splitter.split(text)
        texts = parts[1::2]
        kinds = {token: self.kind(token) for token in set(texts)}
        return Lexed(tuple(map(kinds.__getitem__, texts)), texts, parts[::2])

    def kind(self, token: str) -> Kind:
        if token in self.keywords:
            return Literal(token)
        if self.comment and token.startswith(self.comment):
            return "comment"
        if len(token) > 1 and token[0] in self.quotes:
            return "string" + token[0]
        if token.isdigit() and self.runs != "mixed":
            return "number"
        if token[0].isalnum() or (token[0] == "_" and self.runs != "letters"):
            return "capital" if self.cased and token[0].isupper() else "name"
        return Literal(token) if self.runs or len(token) <= LONGEST_SIGN_WORD else "name"


def string_regex(quote: str) -> str:
    return rf"{quote}(?:\\.|[^{quote}\\\n])*{quote}"


def is_sign(kind: Kind) -> bool:
    return isinstance(kind, Literal) and re.fullmatch(r"[^\w\s]+", kind.text) is not None
