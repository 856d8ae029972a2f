"""The parameters of bracket scoring, and the files in which EVALB (Sekine and Collins) has them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import dataclass

from grambits.base.files import LINE_END, AnyPath, read_leniently, refuse_stray_bytes
from grambits.base.progress import warn
from grambits.base.tokens import normalise
from grambits.errors import Notice, Place
from grambits.grammar.trees.penn import EMPTY_ELEMENT
from grambits.grammar.trees.tree import ROOTS, escape

Pairs = frozenset[tuple[str, str]]
"""Pairs of names that count as equal, in both orders. As in EVALB, this is not transitive."""

_NUMERIC_KEYS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED")
_NAME_COUNTS = {
    **dict.fromkeys(("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL"), 1),
    **dict.fromkeys(("EQ_LABEL", "EQ_WORD"), 2),
}
"""The number of labels or words that each of the other parameters takes."""


@dataclass(frozen=True)
class Parameters:
    """What counts when brackets are scored.

    The defaults are those of Collins (1997), and also delete any root that only wraps the tree.

    `as_evalb` treats bad parses as EVALB does: each tree's own tags say which of its words are
    deleted, and a sentence is left out if it has no parse or if the remaining words differ.
    """

    deleted_tags: frozenset[str] = frozenset({",", ":", ".", "``", "''", EMPTY_ELEMENT})
    deleted_phrases: frozenset[str] = frozenset({"", *ROOTS})
    deleted_for_length: frozenset[str] = frozenset()
    quote_tags: frozenset[str] = frozenset()
    equal_labels: Pairs = frozenset({("ADVP", "PRT"), ("PRT", "ADVP")})
    equal_words: Pairs = frozenset()
    labelled: bool = True
    cutoff: int | None = None
    as_evalb: bool = False
    most_errors: int = 10

    def same_label(self, first: str, second: str) -> bool:
        return first == second or (first, second) in self.equal_labels

    def same_word(self, first: str, second: str) -> bool:
        return first == second or (first, second) in self.equal_words


def read_parameters(path: AnyPath, encoding: str | None = None) -> Parameters:
    """Read a file such as COLLINS.prm. A parameter that it does not set has EVALB's default."""
    given: defaultdict[str, list[list[str]]] = defaultdict(list)
    for number, line in enumerate(LINE_END.split(read_leniently(path, encoding)), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            refuse_stray_bytes(line, place := Place(os.fspath(path), number))
            key, *values = normalise(line, "words").split()
            if line[0].isspace():
                warn(Notice("as in EVALB, this line is passed over", "take out its indent", place))
            elif key in _NUMERIC_KEYS:
                given[key].append([_number(key, values, place)])
            elif len(values) == _NAME_COUNTS.get(key):
                given[key].append([*map(escape, values)])
            else:
                warn(Notice("as in EVALB, this line is passed over", _remedy(key), place))

    def labels(key: str) -> frozenset[str]:
        return frozenset(label for [label] in given[key])

    def pairs(key: str) -> Pairs:
        return frozenset(pair for a, b in given[key] for pair in ((a, b), (b, a)))

    def integer(key: str, default: int) -> int:
        return int(given[key][-1][0]) if given[key] else default

    deleted, equal = labels("DELETE_LABEL"), pairs("EQ_LABEL")
    return Parameters(
        deleted_tags=deleted,
        deleted_phrases=deleted | {second for first, second in equal if first in deleted},
        deleted_for_length=labels("DELETE_LABEL_FOR_LENGTH"),
        quote_tags=labels("QUOTE_LABEL"),
        equal_labels=equal,
        equal_words=pairs("EQ_WORD"),
        labelled=bool(integer("LABELED", 1)),
        cutoff=integer("CUTOFF_LEN", 40),
        as_evalb=True,
        most_errors=integer("MAX_ERROR", 10),
    )


def _number(key: str, values: list[str], place: Place) -> str:
    """Return the digits that the value begins with. EVALB takes any other value for 0."""
    if values and (digits := re.match(r"[-+]?[0-9]{1,18}", values[0])):
        return digits[0]
    warn(Notice(f"as in EVALB, this sets {key} to 0", "give it a number", place))
    return "0"


def _remedy(key: str) -> str:
    if key in _NAME_COUNTS:
        return f"{key} takes {'one label' if _NAME_COUNTS[key] == 1 else 'two names'}"
    return f"the parameters are {', '.join([*_NUMERIC_KEYS, *_NAME_COUNTS])}"
