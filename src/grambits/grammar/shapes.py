"""The shape of a word, which stands in for the word where a model does not know it.

    walking: lower-ing        Paris: capital-s        1984: number        B52: digits

Stored models name these shapes, so a change to them needs a new model version.
"""

from __future__ import annotations

from functools import lru_cache

_ENDINGS = {
    "lower": (
        *("ing", "ed", "ly", "ion", "ity", "ment", "ness", "er", "est", "al", "ble", "ive", "ic"),
        *("ous", "s", "y", "e"),
    ),
    "capital": ("ing", "ed", "s"),
}
_SHORTEST_STEM = 2

SHAPES = (
    *("number", "digits", "symbol", "hyphen", "capital-hyphen", "upper", "caseless", *_ENDINGS),
    *(f"{case}-{ending}" for case, endings in _ENDINGS.items() for ending in endings),
)


@lru_cache(maxsize=2**16)
def word_shape(word: str) -> str:
    """Return one of SHAPES. The endings are English, so in other languages most words have none."""
    has_letter = any(map(str.isalpha, word))
    if any(map(str.isdigit, word)):
        return "digits" if has_letter else "number"
    if not has_letter:
        return "symbol"
    if "-" in word:
        return "capital-hyphen" if word[0].isupper() else "hyphen"
    if word.lower() == word.upper():
        return "caseless"
    if word.isupper():
        return "upper"
    case = "capital" if word[0].isupper() else "lower"
    for ending in _ENDINGS[case]:
        if word.endswith(ending, _SHORTEST_STEM):
            return f"{case}-{ending}"
    return case
