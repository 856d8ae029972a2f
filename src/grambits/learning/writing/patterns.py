r"""Regular expressions for names and numbers, as wide as the evidence allows.

    12, 7, 3.25                 (?:0|[1-9][0-9]*)(?:\.[0-9]+)?
    font-size, color, h1        [a-z][a-z0-9]*(?:\-[a-z][a-z0-9]*)*

A letter or a digit brings its whole class, since no sample has them all.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from grambits.grammar.regular.charsets import escaped
from grambits.learning.lexing.guessing import JOINERS
from grambits.learning.thresholds import ENOUGH, MANY, VERY_RARE, share

MOST_LISTED = 12
"""A pattern lists at most so many words, shapes or suffixes."""

CLASSES = ("A-Z", "a-z", "0-9")

_BYTE = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
KNOWN_NUMBERS = (
    rf"{_BYTE}(?:\.{_BYTE}){{3}}",
    "(?:0[1-9]|1[0-2])",
    "(?:[01][0-9]|2[0-3])",
    "(?:0[1-9]|[12][0-9]|3[01])",
    "[0-5][0-9]",
)
"""The patterns of an IPv4 address, a month, an hour, a day and a minute."""

RADIXES = ("0[xX][0-9a-fA-F]+", "0[oO][0-7]+", "0[bB][01]+")
"""The patterns of hexadecimal, octal and binary numbers."""


def is_complete(seen: Counter[str]) -> bool:
    """Return whether new text is unlikely to bring anything but these (Good 1953)."""
    once = sum(times == 1 for times in seen.values())
    return once <= VERY_RARE * seen.total() and seen.total() >= ENOUGH and len(seen) <= MOST_LISTED


def any_of(regexes: Iterable[str]) -> str:
    """Return a pattern for any of these, the longest first, as Python takes the first match."""
    options = sorted(set(regexes), key=lambda regex: (-len(regex), regex))
    if "" in options:
        return _atom(any_of(options[:-1])) + "?" if len(options) > 1 else ""
    if len(options) > 1 and all(re.fullmatch("[a-zA-Z]", option) for option in options):
        return f"[{''.join(options)}]"
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"


def _atom(regex: str) -> str:
    is_atom = re.fullmatch(r"\\?.|\[[^]]*\]|\(\?:[^()]*\)", regex)
    return regex if is_atom else f"(?:{regex})"


def class_of(characters: Iterable[str]) -> str:
    """Return a class with these characters, in which a letter or digit brings its whole range."""
    text = "".join(set(characters))
    ranges = [members for members in CLASSES if re.search(f"[{members}]", text)]
    others = re.sub(r"[A-Za-z0-9]", "", text)
    if re.search(r"[^\W_]", others):
        ranges, others = [r"\w"], re.sub(r"\w", "", others)
    members = "".join(ranges) + re.sub(r"([-\\\]\[^])", r"\\\1", "".join(sorted(others)))
    return f"[{members}]" if ranges or len(others) > 1 else escaped(others)


def _shape(value: str) -> str:
    return "[0-9]+".join(map(escaped, re.split("[0-9]+", value)))


class _AllNames:
    """What all the names of a corpus show, wherever they stand."""

    def __init__(self, values: Collection[str]) -> None:
        self.shapes = Counter(map(_shape, values))
        self.names = [re.sub(r"^\W+", "", value) for value in values]
        text = "".join(self.names)
        self.letters = set(re.findall(r"[^\W\d_]", text))
        self.later_class = class_of(re.findall(r"\w", text + "0" if "_" in text else text))
        self.are_single_letters = len(text) == len(self.names) >= ENOUGH
        self.are_often_hyphenated = share("-" in name for name in self.names) > VERY_RARE


@lru_cache(maxsize=16)
def _all_names(values: tuple[str, ...], only_ascii: bool) -> _AllNames:
    """Each slot asks about the same names, so they are examined once."""
    return _AllNames([value for value in values if value.isascii() or not only_ascii])


def name_pattern(values: Collection[str], all_values: Collection[str]) -> str:
    """Return a pattern with the signs of `values`, and with the letters of all names."""
    corpus = _all_names(tuple(all_values), only_ascii=all(map(str.isascii, values)))
    if all(corpus.shapes[_shape(value)] >= ENOUGH for value in values):
        shapes = set(map(_shape, values))
        if len(shapes) <= MOST_LISTED:
            return any_of(shapes)
    sigils = any_of(escaped(re.sub(r"\w.*", "", value)) for value in values)
    names = [re.sub(r"^\W+", "", value) for value in values]
    first, rest = class_of([*corpus.letters, *(name[0] for name in names)]), corpus.later_class
    if corpus.are_single_letters:
        return sigils + first
    word = f"{rest}+" if first == rest else f"{first}{rest}*"
    # A usual hyphen is a part of any word. Other signs make a path, which only some places allow.
    hyphenated = corpus.names if corpus.are_often_hyphenated else names
    if hyphens := set(re.findall(r"\w(-+)(\w)", " ".join(hyphenated))):
        part = word if all(letter.isalpha() for _, letter in hyphens) else f"{rest}+"
        word += f"(?:{any_of(escaped(signs) for signs, _ in hyphens)}{part})*"
    later = word if re.search(r"[:.$]\d", " ".join(names)) is None else rf"(?:{word}|[0-9]{rest}*)"
    return sigils + _path(names, JOINERS.replace("-", ""), word, later)


def _path(names: Sequence[str], joiners: str, first: str, later: str) -> str:
    """Return a pattern for words with signs between them, such as `a.b:c`."""
    if not joiners:
        return first
    sign = re.escape(joiners[0])
    paths = [re.split(f"{sign}+", name) for name in names]
    head = _path([parts[0] for parts in paths], joiners[1:], first, later)
    if not (tails := [part for parts in paths for part in parts[1:]]):
        return head
    signs = any_of(escaped(signs) for name in names for signs in re.findall(f"{sign}+", name))
    counts = {len(parts) - 1 for parts in paths} | ({0} if len(names) < ENOUGH else set())
    return head + _repeated(signs + _path(tails, joiners[1:], later, later), counts)


def suffix_of(number: str) -> str:
    """Return what follows the digits and points, such as a unit."""
    return re.sub(r"^[0-9]*(?:\.[0-9]+)*", "", number)


def number_pattern(values: Collection[str]) -> str:
    """Return a pattern for an integer, the parts after its points, and its suffix."""
    for radix in RADIXES:
        others = [value for value in values if not re.fullmatch(radix, value)]
        if len(others) < len(values):
            return f"(?:{radix}|{number_pattern(others)})" if others else radix
    seen = Counter(values)
    is_code = len({len(value) for value in seen}) == 1 and len(min(seen)) > 1
    if is_code and len(values) >= MANY and len(seen) <= MOST_LISTED and min(seen.values()) > 2:
        return any_of(map(escaped, seen))
    for index, regex in enumerate(KNOWN_NUMBERS, 1):
        is_varied = len(set(values)) >= ENOUGH or index == len(KNOWN_NUMBERS)
        if (
            is_varied
            and len(values) >= MANY
            and all(re.fullmatch(regex, value) for value in values)
        ):
            return regex
    suffixes = {_shape(suffix_of(value)) for value in values}
    hexadecimal = [v for v in values if re.fullmatch("[0-9]+[a-fA-F]+[0-9][0-9a-fA-F]*", v)]
    if len(suffixes) > MOST_LISTED or len(hexadecimal) > 2:
        return wide_pattern(values)
    digits = [value.removesuffix(suffix_of(value)) for value in values]
    whole = [number for number in digits if not number.startswith(".")]
    forms = [r"\.[0-9]+"] if len(whole) < len(digits) else []
    if whole:
        points = _repeated(r"\.[0-9]+", {number.count(".") for number in whole})
        forms.append(_integer([number.split(".")[0] for number in whole]) + points)
    return any_of(forms) + any_of(suffixes)


def wide_pattern(values: Collection[str]) -> str:
    """Return a pattern with one class for the first character, and one for all the others."""
    rest = "".join(value[1:] for value in values)
    if all(re.fullmatch("[0-9][0-9a-fA-F]*", value) for value in values):
        return "[0-9][0-9A-Fa-f]*"
    return f"{class_of(value[0] for value in values)}{class_of(rest)}*"


def _integer(values: Collection[str]) -> str:
    widths = set(map(len, values))
    has_leading_zeros = any(len(value) > 1 and value[0] == "0" for value in values)
    if len(widths) == 1 and min(widths) > 1 and len(values) >= (2 if has_leading_zeros else MANY):
        return f"[0-9]{{{min(widths)}}}"
    return "[0-9]+" if has_leading_zeros else "(?:0|[1-9][0-9]*)"


def _repeated(regex: str, counts: Collection[int]) -> str:
    least, most = min(counts), max(counts)
    if least == most:
        return regex * most if most < 2 else f"(?:{regex}){{{most}}}"
    return f"(?:{regex})" + ("?" if most == 1 else "+" if least else "*")
