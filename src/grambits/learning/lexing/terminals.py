"""The terminals of a corpus: the symbols over which rules are sought.

Each sign and each recurring word is a terminal of its own. All strings are one terminal, and so
are all numbers, and all names. The terminal for names matches the recurring words too, at a price,
and so the search decides which of them are keywords.

    SELECT a FROM t1 WHERE b <= 20      could be      select NAME from NAME where NAME <= NUMBER
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grambits.learning.lexing.guessing import (
    DECLARATION,
    END_TAG,
    NAME,
    NEWLINE,
    STRING,
    TAG,
    is_markup,
)
from grambits.learning.lexing.keywords import names_among
from grambits.learning.lexing.lexer import END, SIGN, Lexer, Token
from grambits.learning.lexing.tags import OPEN_TAG, TAG_END, with_paired_tags
from grambits.learning.search.brackets import Brackets, find_brackets, nests
from grambits.learning.search.rules import terminal

OPERATORS = (
    "<= >= == != <> ~= =~ !~ := :: -> => <- && || ++ -- += -= *= /= ** // .. ... << >> "
    "/> <? ?> <! === !== ::="
)
BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("[[", "]]"), ("{{", "}}"))

NAME_BITS = 3.0
"""The price of any name. It is fixed, since which name stands somewhere is content, not syntax."""

MOST_KEYWORDS = 400
FEWEST_NAMES = 5
"""With fewer words that occur only once, the language is taken to have no names."""

REPEAT_TOKENS = 24
"""A token is repeated content if it stands in a run of so many that occurred before."""

WORD = "WORD"
"""The kind of every token of a corpus of words."""

LONG_STRING, FUNCTION = "LONG_STRING", "FUNCTION"
"""The terminals for strings in triple quotes, and for names that touch a `(`."""

Key = tuple[str, str]
"""A kind of token, and its text if only that text belongs to the terminal."""


class Sample(NamedTuple):
    tokens: Sequence[Token]
    """The last is the `END`."""
    sentence: str
    """The terminal of each other token."""


class Terminals:
    """Without a lexer, the texts are words with spaces between them."""

    def __init__(self, texts: Sequence[Sequence[str]], lexer: Lexer | None) -> None:
        self.lexer = lexer
        self._is_guessed = lexer is not None and lexer.is_guessed
        lexed = [self._lexed(text) for text in texts]
        self._operators = _operators(lexed)
        lexed = [self._joined(tokens) for tokens in lexed]
        self._name_kind = NAME if lexer else WORD
        self._keywords = self._recurring_words(lexed)
        self._has_functions = False
        self.symbols: dict[Key, str] = {}
        self.samples = [self._sample(tokens) for tokens in lexed]
        if name := self.symbols.get((self._name_kind, "")):
            sentences = [sample.sentence for sample in self.samples]
            keys = self.keys
            names = names_among(name, self.matches(), sentences, list(repeated(lexed)))
            self._keywords -= {keys[symbol][1] for symbol in names}
            self.symbols, self._has_functions = {}, self._is_guessed
            self.samples = [self._sample(tokens) for tokens in lexed]

    def sample(self, text: Sequence[str]) -> Sample:
        return self._sample(self._joined(self._lexed(text)))

    @property
    def keys(self) -> dict[str, Key]:
        return {symbol: key for key, symbol in self.symbols.items()}

    def matches(self) -> dict[str, dict[str, float]]:
        """Return, for each terminal, the terminals whose tokens it matches, and their bits."""
        matches = {symbol: {symbol: 0.0} for symbol in self.symbols.values()}
        if name := self.symbols.get((self._name_kind, "")):
            words = [
                symbol for (kind, _), symbol in self.symbols.items() if kind == self._name_kind
            ]
            matches[name] = dict.fromkeys(words, NAME_BITS)
        return matches

    def delimiters(self) -> list[str]:
        keys = [(NEWLINE, ""), *((SIGN, sign) for sign in ";},")]
        return [self.symbols[key] for key in keys if key in self.symbols]

    def brackets(self, sentences: Sequence[str]) -> Brackets:
        """Return the usual brackets that nest in these sentences, and any others that do."""
        usual: list[tuple[Key, Key]] = [
            ((SIGN, opener), (SIGN, closer)) for opener, closer in BRACKETS
        ]
        tags = [((OPEN_TAG, ""), (TAG_END, "")), ((TAG_END, ""), (END_TAG, ""))]
        known: dict[str, str] = {}
        for pairs in [*([pair] for pair in usual), tags, [((TAG, ""), (SIGN, "/>"))]]:
            if all(key in self.symbols for pair in pairs for key in pair):
                added = {self.symbols[opener]: self.symbols[closer] for opener, closer in pairs}
                if nests(sentences, known | added):
                    known |= added
        literals = [symbol for (_, text), symbol in self.symbols.items() if text]
        return find_brackets(sentences, known, literals)

    def _lexed(self, text: Sequence[str]) -> list[Token]:
        if self.lexer is None:
            return [*(Token(WORD, word, "") for word in text), Token(END, "", "")]
        tokens = self.lexer.tokens("".join(text))
        return with_paired_tags(tokens) if is_markup(self.lexer) else _trimmed(tokens)

    def _joined(self, tokens: list[Token]) -> list[Token]:
        """Return the tokens with each run of signs cut into the longest operators."""
        joined = []
        for run in _runs(tokens):
            if len(run) == 1:
                joined += run
                continue
            gap = run[0].gap
            for operator in self._operators.findall("".join(token.text for token in run)):
                joined.append(Token(SIGN, operator, gap))
                gap = ""
        return joined

    def _word(self, token: Token) -> str:
        return token.text if self.lexer is None or len(token.text) == 1 else token.text.lower()

    def _recurring_words(self, lexed: Sequence[Sequence[Token]]) -> set[str]:
        """Return the words that get a terminal of their own."""
        uses: Counter[str] = Counter()
        for tokens, repeats in zip(lexed, repeated(lexed), strict=True):
            for token, is_repeated in zip(tokens, repeats, strict=True):
                if token.kind == self._name_kind:
                    uses[self._word(token)] += 1 - is_repeated
        rare = {word for word, times in uses.items() if times < 2}
        letters = {word for word in uses if len(word) == 1}
        names = rare | letters if len(letters) > 2 * FEWEST_NAMES else rare
        if self.lexer is None or len(names) < FEWEST_NAMES:
            names = set()
        recurring = [word for word, _ in uses.most_common() if word not in names]
        return set(recurring[:MOST_KEYWORDS])

    def _sample(self, tokens: Sequence[Token]) -> Sample:
        keys = (self._key(token, following) for token, following in pairwise(tokens))
        symbols = [self.symbols.setdefault(key, terminal(len(self.symbols))) for key in keys]
        return Sample(tokens, "".join(symbols))

    def _key(self, token: Token, following: Token) -> Key:
        if token.kind == SIGN:
            return SIGN, token.text
        if token.kind == self._name_kind and self._word(token) in self._keywords:
            return token.kind, self._word(token)
        if self._has_functions and token.kind == NAME and following == (SIGN, "(", ""):
            return FUNCTION, ""
        if self._is_guessed and token.kind.startswith(STRING):
            return LONG_STRING if token.text.startswith(('"""', "'''")) else STRING, ""
        if self._is_guessed and token.kind == DECLARATION:
            return DECLARATION, token.text[:2]
        return token.kind, ""


def repeated(lexed: Iterable[Sequence[Token]]) -> Iterator[bytes]:
    """Yield, for each text and each of its tokens, 1 if the token is in repeated content."""
    seen: set[int] = set()
    for tokens in lexed:
        texts, marks = [token.text for token in tokens], bytearray(len(tokens))
        if any(token.kind not in (SIGN, WORD, END) for token in tokens):
            for start in range(len(tokens) - REPEAT_TOKENS + 1):
                run = hash(tuple(texts[start : start + REPEAT_TOKENS]))
                if run in seen:
                    marks[start : start + REPEAT_TOKENS] = b"\1" * REPEAT_TOKENS
                seen.add(run)
        yield bytes(marks)


def _trimmed(tokens: list[Token]) -> list[Token]:
    """Return the tokens without a line end at either end, where one may always stand.

    The spaces before such a line end stay in a gap, since they show that the layout is free.
    """
    if tokens[0].kind == NEWLINE:
        line_end, first, *rest = tokens
        spaces = line_end.gap if line_end.gap.isspace() else ""
        tokens = [first._replace(gap=spaces + first.gap), *rest]
    if len(tokens) > 1 and tokens[-2].kind == NEWLINE:
        *rest, line_end, end = tokens
        tokens = [*rest, end._replace(gap=line_end.gap + end.gap)]
    return tokens


def _runs(tokens: Iterable[Token]) -> list[list[Token]]:
    """Return each run of signs that touch, and each other token on its own."""
    runs: list[list[Token]] = []
    for token in tokens:
        if runs and token.kind == SIGN == runs[-1][-1].kind and not token.gap:
            runs[-1].append(token)
        else:
            runs.append([token])
    return runs


def _operators(lexed: Sequence[Sequence[Token]]) -> re.Pattern[str]:
    """Return a pattern for the usual operators, and those that the texts set between spaces."""
    operators, signs = set(OPERATORS.split()), Counter[str]()
    for tokens in lexed:
        for run, following in pairwise(_runs(tokens)):
            if len(run) > 1:
                signs[text := "".join(token.text for token in run)] += 1
                if run[0].gap and following[0].gap and re.fullmatch(r"[-+*/<>=!&|^%~?:.]+", text):
                    operators.add(text)
    for opener, closer in BRACKETS:
        opened = sum(times * text.count(opener) for text, times in signs.items())
        closed = sum(times * text.count(closer) for text, times in signs.items())
        is_tripled = any(opener + opener[0] in text or closer + closer[0] in text for text in signs)
        if len(opener) > 1 and opened == closed > 0 and not is_tripled:
            operators |= {opener, closer}
    longest_first = sorted(operators, key=lambda operator: (-len(operator), operator))
    return re.compile("|".join([*map(re.escape, longest_first), "."]), re.S)
