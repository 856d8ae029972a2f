r"""The named tokens of a grammar that is being written. Equal patterns share a name.

tokens.name("NUMBER", "[0-9]+")         gives       NUMBER
tokens.keyword("let", r"let\b")                     LET
tokens.keyword("name", r"name\b")                   KEYWORD_NAME
"""

from __future__ import annotations

import re

from grambits.base.names import Names
from grambits.learning.lexing.lexer import COMMENT, NAME, NEWLINE, NUMBER, SPACE, STRING, TEXT
from grambits.learning.lexing.markup import TAG

RESERVED = (NAME, NUMBER, STRING, NEWLINE, SPACE, COMMENT, TEXT, TAG)


class NamedTokens:
    def __init__(self) -> None:
        self.by_regex: dict[str, str] = {}
        self.keywords: set[str] = set()
        self._names = Names()

    def name(self, preferred: str, regex: str) -> str:
        if regex not in self.by_regex:
            self.by_regex[regex] = self._names.fresh(preferred)
        return self.by_regex[regex]

    def keyword(self, word: str, regex: str) -> str:
        preferred = re.sub("[^A-Z0-9]+", "_", word.upper()).strip("_")
        if not preferred[:1].isalpha() or preferred in RESERVED:
            preferred = f"KEYWORD_{preferred}".rstrip("_")
        name = self.name(preferred, regex)
        self.keywords.add(name)
        return name
