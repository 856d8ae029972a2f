"""Ways to cut text into keywords, signs and a few kinds of token, with white space set aside."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from grambits.codes.tallies import Tally
from grambits.learning.ebnf.terms import Literal

Kind = Literal | str
"""A token that stands for itself, or the name of a kind that has many spellings."""

RUNS = {
    "names": r"[^\W\d]\w*|\d+",
    "letters": r"[^\W\d_]+|\d+",
    "mixed": r"\w+",
    "single": r"\w",
}
"""What makes one token: `f8` is one under the first and third, and `8f` under the third."""

DOUBTS: dict[str | None, float] = {"letters": 1.02, "mixed": 1.02, "single": 1.06}
"""The rough price flatters these, since it knows nothing of rules."""

QUOTES = "\"'`"
LONGEST_TEXT = 12_000
MOST_KEYWORDS = 150
KEYWORD_BITS = 9.0
"""A word is a keyword if naming it saves so much over spelling it each time."""

FEW_LOOKALIKES = 5
"""So many repeated words that stand just where other names do are names themselves."""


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

    @cached_property
    def _splitter(self) -> re.Pattern[str]:
        if self.runs is None:
            return re.compile(r"(\S+)")
        tokens = [*map(_string_regex, self.quotes), RUNS[self.runs], r"\S"]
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
        if len(token) > 1 and token[0] in self.quotes:
            return "string" + token[0]
        if token.isdigit() and self.runs != "mixed":
            return "number"
        if token[0].isalnum() or (token[0] == "_" and self.runs != "letters"):
            return "capital" if self.cased and token[0].isupper() else "name"
        return Literal(token) if self.runs or len(token) < 4 else "name"


def _string_regex(quote: str) -> str:
    return rf"{quote}(?:\\.|[^{quote}\\\n])*{quote}"


def lexers(texts: Sequence[str], over_words: bool) -> list[tuple[float, Lexer]]:
    """The lexers that cut these texts differently, each with a rough price, the cheapest first."""
    quotes = "" if over_words else _pairing_quotes(texts)
    texts = [text[:LONGEST_TEXT] for text in texts]
    runs: list[str | None] = [None] if over_words else [*RUNS]
    distinct: dict[object, tuple[float, Lexer]] = {}
    seen = set()
    for run, newlines, cased in product(runs, (False, True), (False, True)):
        plain = Lexer(run, quotes, newlines, cased)
        lexed = [plain.lex(text) for text in texts]
        if (key := _outline(lexed)) in seen:
            continue
        seen.add(key)
        for keywords in _keyword_sets(lexed, over_words):
            lexer = replace(plain, keywords=keywords)
            own = [lexer.lex(text) for text in texts]
            if (key := _outline(own)) not in distinct:
                distinct[key] = _rough_bits(own) * _doubt(lexer), lexer
    return sorted(distinct.values(), key=lambda priced: priced[0])


def _doubt(lexer: Lexer) -> float:
    return DOUBTS.get(lexer.runs, 1) * (1.01 if lexer.cased else 1)


def _outline(lexed: Sequence[Lexed]) -> object:
    """Equal for two lexers that differ only in the names of their kinds."""
    numbers: dict[Kind, int] = {}
    return tuple(numbers.setdefault(kind, len(numbers)) for each in lexed for kind in each.kinds)


def _pairing_quotes(texts: Sequence[str]) -> str:
    """The quotation marks that always close on their line, outside other strings."""
    quotes = ""
    for quote in QUOTES:
        strings = re.compile("|".join(map(_string_regex, quotes + quote)))
        outside = "".join(strings.sub("", text) for text in texts)
        if any(quote in text for text in texts) and not any(
            mark in outside for mark in quotes + quote
        ):
            quotes += quote
    return quotes


def _keyword_sets(lexed: Sequence[Lexed], over_words: bool) -> Iterator[frozenset[str]]:
    """The words that come again beyond chance, and then those with every short or given word."""
    words = Counter(
        text
        for each in lexed
        for kind, text in zip(each.kinds, each.texts, strict=True)
        if kind in ("name", "capital") or (over_words and isinstance(kind, str))
    )
    letter_bits = math.log2(max(26, len(set("".join(words))))) + 1
    savings = {
        word: (times - 1) * (len(word) * letter_bits - math.log2(words.total() / times))
        for word, times in words.items()
        if len(word) > 1
    }
    repeated = sorted(savings, key=savings.__getitem__, reverse=True)[:MOST_KEYWORDS]
    repeated = [word for word in repeated if savings[word] > KEYWORD_BITS]
    alike = _lookalikes(lexed, repeated)
    keywords = frozenset(repeated).difference(alike if len(alike) >= FEW_LOOKALIKES else ())
    if not over_words or min(words.values(), default=0) < 3 or len(words) > MOST_KEYWORDS:
        yield keywords
    if over_words:
        yield frozenset(word for word, _ in words.most_common(MOST_KEYWORDS))
    elif (
        len(
            letters := {
                text for each in lexed for text in each.texts if len(text) == 1 and text.isalnum()
            }
        )
        <= 12
    ):
        yield keywords | letters


def _lookalikes(lexed: Sequence[Lexed], repeated: Sequence[str]) -> list[str]:
    """The repeated words whose neighbours are like those of the words that are not repeated."""
    sides: dict[Kind, tuple[Counter[object], Counter[object]]] = defaultdict(
        lambda: (Counter(), Counter())
    )
    literals = {word: Literal(word) for word in repeated}
    plain_kind = {}
    for each in lexed:
        kinds = ["", *each.kinds, ""]
        for index, text in enumerate(each.texts, 1):
            plain_kind[text] = kinds[index]
        kinds[1:-1] = map(literals.get, each.texts, each.kinds)
        for index in range(1, len(kinds) - 1):
            before, after = sides[kinds[index]]
            before[kinds[index - 1]] += 1
            after[kinds[index + 1]] += 1
    alike: list[str] = []
    for word in repeated:
        rest = sides[plain_kind[word]]
        apart = sum(_novel_bits(side, len(sides)) for side in (*sides[literals[word]], *rest))
        joint = [own + other for own, other in zip(sides[literals[word]], rest, strict=True)]
        if rest[0] and sum(_novel_bits(side, len(sides)) for side in joint) < apart:
            alike.append(word)
    return alike


def _novel_bits(counts: Counter[object], alphabet: int) -> float:
    """A code for few symbols out of many: each is named once, and an add-one model follows."""
    return len(counts) * math.log2(alphabet + 1) + Tally(counts).add_one_bits(len(counts))


def _rough_bits(lexed: Sequence[Lexed]) -> float:
    """Each kind and gap given the kind before it, and each spelling given its kind."""
    following: dict[object, Counter[object]] = defaultdict(Counter)
    gaps: dict[object, Counter[object]] = defaultdict(Counter)
    letters: dict[object, Counter[object]] = defaultdict(Counter)
    literals = set()
    for each in lexed:
        kinds = ["", *each.kinds, ""]
        for before, after, gap in zip(kinds, kinds[1:], each.gaps, strict=False):
            following[before][after] += 1
            gaps[before, after][gap] += 1
        for kind, text in zip(each.kinds, each.texts, strict=True):
            if isinstance(kind, Literal):
                literals.add(text)
            else:
                letters[kind, 0][text[0]] += 1
                letters[kind, 1].update([*text[1:], ""])
    bits = sum(_novel_bits(counts, len(following)) for counts in following.values())
    bits += sum(_novel_bits(counts, 1) for counts in gaps.values())
    bits += sum(_novel_bits(counts, 3) for counts in letters.values())
    return bits + 6 * len("".join(literals))
