"""Turn texts into sentences of terminals, which is all that the learners see of them.

    let total = 12;        becomes        let NAME = NUMBER ;

Each keyword and each sign is a terminal of its own. All other tokens of a kind share one.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from grambits.learning.brackets import Brackets, find_brackets, nests
from grambits.learning.lexing.keywords import (
    caseless_words,
    find_keywords,
    is_case_ignored,
    paired_words,
)
from grambits.learning.lexing.lexer import (
    DEDENT,
    END,
    INDENT,
    NEWLINE,
    NUMBER,
    SIGN,
    STRING,
    WORD,
    Key,
    Lexer,
    Token,
    is_name,
)
from grambits.learning.lexing.markup import DECLARATION, MARKUP_LEXER, TAG_PAIRS, with_paired_tags
from grambits.learning.lexing.tokens import (
    BRACKETS,
    find_operators,
    with_indentation,
    with_operators,
    without_line_breaks,
    without_outer_line_ends,
)
from grambits.learning.rules import terminal
from grambits.learning.thresholds import first_that_fit

KEYWORD_AS_NAME_BITS = 30.0
"""A keyword may stand for a name, but a parse lets it only where nothing else fits."""

KEYWORD_TOKENS = 200_000
"""Keywords are sought in about so many tokens."""

LONG_STRING, BACKQUOTED_STRING = "LONG_STRING", "BACKQUOTED_STRING"
"""These seldom mean what other strings do, so each is a terminal of its own."""


class Sample(NamedTuple):
    tokens: Sequence[Token]
    """The last is the `END`."""
    sentence: str
    """The terminal of each other token."""


class Terminals:
    """Without a lexer, the texts are sequences of words, and each word is a terminal."""

    def __init__(self, texts: Sequence[Sequence[str]], lexer: Lexer | None) -> None:
        self.lexer = lexer
        self.keys: dict[str, Key] = {}
        self._by_shape: dict[tuple[Key, str], str] = {}
        lexed = [self._lexed(text) for text in texts]
        self._operators = find_operators(lexed)
        lexed = [self._finished(tokens) for tokens in lexed]
        some = first_that_fit(lexed, KEYWORD_TOKENS)
        self._caseless = caseless_words(some)
        self.ignores_case = is_case_ignored(some, self._caseless)
        self.keywords = find_keywords([list(map(self.literal_key, tokens)) for tokens in some])
        self.are_tested = False
        """Whether an oracle has found the keywords, and will tell which shapes go where."""
        self.samples = [self._sample(tokens) for tokens in lexed]

    def prepare_for_oracle(self, keywords: set[Key]) -> None:
        """Add keywords, and give each shape of token its own terminal, as `a.b`, `5s` or `'x'`."""
        self.keywords |= keywords
        self.are_tested, self.keys, self._by_shape = True, {}, {}
        self.samples = [self._sample(sample.tokens) for sample in self.samples]

    def sample(self, text: Sequence[str]) -> Sample:
        return self._sample(self._finished(self._lexed(text)))

    @property
    def symbols(self) -> dict[Key, str]:
        """The terminal of each key. Of several shapes, it is that of the plainest."""
        return {key: symbol for (key, shape), symbol in self._by_shape.items() if not shape}

    def matches(self) -> dict[str, dict[str, float]]:
        """Return, for each terminal, the terminals whose tokens it matches, and their bits."""
        matches, symbols = {symbol: {symbol: 0.0} for symbol in self.keys}, self.symbols
        for (kind, text), symbol in symbols.items():
            if text and is_name(kind) and (name := symbols.get((kind, ""))):
                matches[name][symbol] = KEYWORD_AS_NAME_BITS
        return matches

    def brackets(self, sentences: Sequence[str]) -> Brackets:
        """Return the usual brackets that nest in these sentences, and any others that do."""
        symbols = self.symbols
        usual = [[((SIGN, opener), (SIGN, closer))] for opener, closer in BRACKETS]
        usual += [[pair] for pair in paired_words(symbols)]
        indents = [symbol for (kind, _), symbol in symbols.items() if kind == INDENT]
        known = dict.fromkeys(indents, symbols.get((DEDENT, ""), ""))
        for pairs in [*TAG_PAIRS, *usual]:
            if all(key in symbols for pair in pairs for key in pair):
                added = {symbols[opener]: symbols[closer] for opener, closer in pairs}
                if nests(sentences, known, added):
                    known |= added
        fixed = [symbol for (kind, text), symbol in symbols.items() if text and kind != NEWLINE]
        return find_brackets(sentences, known, fixed)

    def _lexed(self, text: Sequence[str]) -> list[Token]:
        if self.lexer is None:
            return [*(Token(WORD, word, "") for word in text), Token(END, "", "")]
        tokens = self.lexer.tokens("".join(text))
        if self.lexer == MARKUP_LEXER:
            return with_paired_tags(tokens)
        return without_outer_line_ends(tokens)

    def _finished(self, tokens: list[Token]) -> list[Token]:
        tokens = with_operators(tokens, self._operators)
        if self.lexer is None or NEWLINE not in self.lexer.regexes:
            return tokens
        if self.lexer.keeps_indentation:
            return with_indentation(tokens)
        return without_line_breaks(tokens)

    def _sample(self, tokens: Sequence[Token]) -> Sample:
        return Sample(tokens, "".join(map(self._terminal, tokens[:-1])))

    def _terminal(self, token: Token) -> str:
        key = self._key(token)
        shaped = key, _shape(token) if self.are_tested and not key[1] else ""
        if shaped not in self._by_shape:
            self._by_shape[shaped] = symbol = terminal(len(self.keys))
            self.keys[symbol] = key
        return self._by_shape[shaped]

    def _key(self, token: Token) -> Key:
        key = self.literal_key(token)
        return (token.kind, "") if is_name(token.kind) and key not in self.keywords else key

    def literal_key(self, token: Token) -> Key:
        """Return the key that the token would have if every word were a keyword."""
        kind, text, _ = token
        if kind in (SIGN, WORD):
            return kind, text
        if is_name(kind):
            is_caseless = self.ignores_case or text.lower() in self._caseless
            return kind, text.lower() if is_caseless else text
        if kind in (NEWLINE, INDENT):
            return kind, text.rpartition("\n")[2]
        is_guessed = self.lexer is not None and self.lexer.is_guessed
        if is_guessed and kind.startswith(STRING):
            if text.endswith("`"):
                return BACKQUOTED_STRING, ""
            return LONG_STRING if text.endswith(('"""', "'''")) else STRING, ""
        return kind, text[:2] if is_guessed and kind == DECLARATION else ""


def _shape(token: Token) -> str:
    """Return what may decide where a token is valid. For a plain name or an integer, it is ""."""
    if is_name(token.kind):
        return "".join(sorted(set(re.sub(r"\w", "", token.text[1:]))))
    if token.kind == NUMBER and not token.text.isdigit():
        has_letters = any(map(str.isalpha, token.text))
        return "with letters" if has_letters else re.sub(r"\d+", "0", token.text)
    return token.kind if token.kind.startswith(STRING) else ""
