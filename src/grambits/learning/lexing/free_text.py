"""Guess whether values are free text, which has no structure to learn and so is one token.

description = A tool for parsing (not only) JSON        title = {On the {B}ayes Rule}
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from grambits.learning.lexing.conventions import Convention
from grambits.learning.lexing.lexer import TEXT
from grambits.learning.thresholds import MAJORITY, VERY_RARE, share

_WORD = r"[^\W\d_]+"
_IN_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"


def guess_free_text(codes: Sequence[str], has_blocks: bool) -> list[Convention]:
    """Return the first kind of value that most texts have, if some of those values are prose.

    `codes` are the texts without their comments and strings.
    """
    samples_of = Counter(word for code in codes for word in set(re.findall(_WORD, code)))

    def is_prose(value: str) -> bool:
        """Return whether three words stand in a row, two of which few other texts have."""
        runs = re.findall(rf"{_WORD}(?: {_WORD}){{2,}}", value)
        return any(sum(samples_of[word] < 3 for word in run.split()) > 1 for run in runs)

    for kind in _kinds(codes, has_blocks):
        values = [re.findall(kind.regex, code) for code in codes]
        if share(values) > MAJORITY and share(any(map(is_prose, v)) for v in values) > VERY_RARE:
            return [kind]
    return []


def _kinds(codes: Sequence[str], has_blocks: bool) -> Iterator[Convention]:
    """Yield text in braces, and the rest of a line. Indented lines without keys continue that."""
    yield Convention(TEXT, "= {", rf"(?<==)[ \t\r\n]*{_IN_BRACES}")
    if has_blocks:
        return
    indented = [line for code in codes for line in re.findall(r"\n[ \t]+(\S.*)", code)]
    for sign, first in (("=", ""), (":", " ")):
        key = re.compile(rf"(?:- +)?[-\w.]+ *{sign}(?!{sign})")
        if indented and share(map(key.match, indented)) < MAJORITY:
            yield Convention(TEXT, sign, rf"(?<={sign})(?:[^\r\n]|\r?\n[ \t]+\S)+")
        else:
            yield Convention(TEXT, sign, rf"(?<={sign}){first}[^\r\n]+")
