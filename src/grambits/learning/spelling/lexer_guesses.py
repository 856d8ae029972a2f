"""Guess lexers for a corpus. The search runs under the likeliest few, and the score picks one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

from grambits.learning.search.brackets import nesting_pairs
from grambits.learning.spelling.keywords import MOST_KEYWORDS, keyword_sets
from grambits.learning.spelling.lexing import RUNS, Kind, Lexed, Lexer, is_sign, string_regex
from grambits.learning.spelling.rough_price import rough_bits

MOST_LEXERS, MARGIN = 4, 0.06
"""So many lexers are kept, if their rough price is within so much of the best."""

GUESSED_CHARACTERS = 12_000
"""They are guessed from about so much text."""

HANDICAPS: dict[str | None, float] = {
    "mixed": 1.03,
    "letters": 1.04,
    "capitals": 1.04,
    "numbers": 1.10,
    "single": 1.12,
}
CASE_HANDICAP = 1.01

QUOTES = "\"'`"
MOST_SIGN_ROWS = 12
"""So many of the commonest rows of signs are tried as an operator, and to open a comment."""

COMMENT_GAIN_BITS = 20.0


def lexers(texts: Sequence[str], over_words: bool) -> list[Lexer]:
    """The likeliest first."""
    first, room = [], GUESSED_CHARACTERS
    for text in texts:
        if room > 0:
            first.append(text[:GUESSED_CHARACTERS])
            room -= len(text)
    priced: dict[object, tuple[float, Lexer]] = {}
    for lexer in _candidates(first, over_words):
        lexed = list(map(lexer.lex, first))
        if (key := _outline(lexed)) not in priced:
            priced[key] = rough_bits(lexed) * handicap(lexer), lexer
    best = sorted(priced.values(), key=lambda each: each[0])[:MOST_LEXERS]
    return [lexer for bits, lexer in best if bits <= best[0][0] * (1 + MARGIN)]


def handicap(lexer: Lexer) -> float:
    """A less usual lexer must be cheaper by this factor. A finer one often is so by chance."""
    return HANDICAPS.get(lexer.runs, 1) * (CASE_HANDICAP if lexer.cased else 1)


def _candidates(texts: Sequence[str], over_words: bool) -> Iterator[Lexer]:
    base = (
        Lexer(None)
        if over_words
        else _with_word_brackets(_with_operators(_with_comment(texts), texts), texts)
    )
    runs: list[str | None] = [None] if over_words else [*RUNS]
    seen = set()
    for run, newlines, cased in product(runs, (False, True), (False, True)):
        plain = replace(base, runs=run, newlines=newlines, cased=cased, keywords=frozenset())
        lexed = list(map(plain.lex, texts))
        if (key := _outline(lexed)) not in seen:
            seen.add(key)
            yield from (replace(plain, keywords=words) for words in keyword_sets(lexed, over_words))


def _outline(lexed: Sequence[Lexed]) -> object:
    """Equal for two lexers that differ only in the names of their kinds."""
    numbers: dict[Kind, int] = {}
    return tuple(numbers.setdefault(kind, len(numbers)) for each in lexed for kind in each.kinds)


def _with_keywords(lexer: Lexer, texts: Sequence[str]) -> Lexer:
    return replace(lexer, keywords=next(keyword_sets(list(map(lexer.lex, texts)), False)))


def _bits(lexer: Lexer, texts: Sequence[str]) -> float:
    return rough_bits(list(map(lexer.lex, texts)))


def _with_comment(texts: Sequence[str]) -> Lexer:
    """The usual lexer, with the signs after which the rest of a line is cheaper as plain text."""
    usual = _with_keywords(Lexer("names", _pairing_quotes(texts), newlines=True), texts)
    openers = Counter(re.findall(r"(?m)(?<!\S)([^\w\s]{1,3}) ?\w+ \w+", "\n".join(texts)))
    best, bar = usual, _bits(usual, texts) - COMMENT_GAIN_BITS
    for opener, _ in openers.most_common(MOST_SIGN_ROWS):
        rest = [re.sub(re.escape(opener) + ".*", "", text) for text in texts]
        lexer = replace(usual, quotes=_pairing_quotes(rest), comment=opener)
        if opener[0] not in usual.quotes and (bits := _bits(lexer, texts)) < bar:
            best, bar = lexer, bits
    return best


def _with_operators(lexer: Lexer, texts: Sequence[str]) -> Lexer:
    """A row of signs is one token if it often stands between spaces, or if that is cheaper."""
    rows, spaced = _sign_rows(list(map(lexer.lex, texts)))
    lexer = replace(lexer, operators=frozenset(r for r in rows if 4 * spaced[r] > rows[r] > 1))
    bar = _bits(lexer, texts)
    for row, _ in rows.most_common(MOST_SIGN_ROWS):
        joined = replace(lexer, operators=lexer.operators | {row})
        if (bits := _bits(joined, texts)) < bar:
            lexer, bar = joined, bits
    return lexer


def _with_word_brackets(lexer: Lexer, texts: Sequence[str]) -> Lexer:
    """Where a word opens after some signs and closes after others, each form is one token.

    Such as `[b` and `[/b`. They then count as brackets, which no move parts.
    """
    for sign in dict.fromkeys(re.findall(r"([^\w\s])[^\w\s][^\W\d]", "\n".join(texts))):
        form = re.compile(rf"({re.escape(sign)}[^\w\s{re.escape(sign)}]?)([^\W\d]\w*)")
        found = [form.findall(text) for text in texts]
        numbers = {each: chr(n) for n, each in enumerate(dict.fromkeys(chain(*found)))}
        forms = dict(zip(numbers.values(), numbers, strict=True))
        pairs = nesting_pairs(["".join(map(numbers.__getitem__, own)) for own in found])
        twins = [pair for pair in pairs if forms[pair[0]][1] == forms[pair[1]][1]]
        if twins and 4 * len(twins) >= len(forms) and len(forms) <= MOST_KEYWORDS:
            return replace(lexer, operators=lexer.operators.union(map("".join, numbers)))
    return lexer


def _sign_rows(lexed: Sequence[Lexed]) -> tuple[Counter[str], Counter[str]]:
    """The rows of signs that have no bracket and that no space ever parts, and how often each
    stands between spaces.
    """
    signs = ["".join(t for t in each.texts if len(t) == 1 and not t.isalnum()) for each in lexed]
    brackets = set("()[]{}<>" if ("<", ">") in nesting_pairs(signs) else "()[]{}")
    outline = "\n".join(
        "".join(
            gap + (text if is_sign(kind) and text not in brackets else "a")
            for kind, text, gap in zip(*each, strict=False)
        )
        for each in lexed
    )
    rows = Counter(re.findall(r"(?<![^a\s])[^a\s]{2,3}(?![^a\s])", outline))
    parted = set(map("".join, re.findall(r"(?=([^a\s]) +([^a\s]))", outline)))
    whole = Counter({row: n for row, n in rows.items() if parted.isdisjoint([row[:2], row[-2:]])})
    return whole, Counter(outline.split())


def _pairing_quotes(texts: Sequence[str]) -> str:
    """The quotation marks that always close on their line, outside other strings.

    A text that was cut short may end in an open one.
    """
    quotes = ""
    for quote in QUOTES:
        strings = re.compile("|".join(map(string_regex, quotes + quote)))
        is_used = any(quote in text for text in texts)
        strays = [sum(map(strings.sub("", text).count, quotes + quote)) for text in texts]
        allowed = [len(text) == GUESSED_CHARACTERS for text in texts]
        if is_used and all(map(int.__le__, strays, allowed)):
            quotes += quote
    return quotes
