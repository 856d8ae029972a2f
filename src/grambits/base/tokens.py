"""Split text into tokens: words, lower-cased words and punctuation, or characters."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, get_args

Unit = Literal["words", "text", "chars"]
UNITS: tuple[Unit, ...] = get_args(Unit)

_SPACE = re.compile(r"\s")


def tokenise(text: str, unit: Unit) -> tuple[str, ...]:
    if unit == "chars":
        return tuple(text)
    words = normalise(text, unit).split()
    if unit == "words":
        return tuple(map(sys.intern, words))  # One copy of each word, however large the corpus.
    return tuple(part for word in words for part in _split_at_word_boundaries(word))


def has_space(text: str) -> bool:
    return _SPACE.search(text) is not None


def joined(tokens: Iterable[str], unit: Unit) -> str:
    return ("" if unit == "chars" else " ").join(tokens)


def normalise(text: str, unit: Unit) -> str:
    """Return the text in the form in which tokens of this unit are compared."""
    if unit == "chars":
        return text
    return unicodedata.normalize("NFC", text.lower() if unit == "text" else text)


def normalised(text: str) -> str:
    """Return the text with LF for each line end, accents composed (NFC), and no byte-order mark."""
    plain = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    return unicodedata.normalize("NFC", plain)


@lru_cache(maxsize=2**16)
def _split_at_word_boundaries(word: str) -> tuple[str, ...]:
    if word.isascii() and word.isalnum():
        return (word,)  # Most words: the general rules are a hundred times slower.
    from uniseg.wordbreak import words

    return tuple(words(word))
