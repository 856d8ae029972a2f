"""Rewrite the dialects of Penn brackets that treebanks and parsers use into one plain form.

Markup is removed, and a bracket that is a word becomes -LRB- or -RRB-, so that all the brackets
that remain are those of trees. Line numbers do not change.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from grambits.grammar.trees.tree import escape

COMMENT_STARTS = ("*x*", "#", "%", ";", "//")

_MARKUP = re.compile(r"^[ \t]*</?\w[^<>\n]*>([^<>()\n]*</\w+>)?|(?<=\))[ \t]*</\w+>[ \t]*$", re.M)
_NAMED_BRACKET = re.compile(r"([#=])([LR]RB)\1")  # Of disco-dop, and of Stanford's Spanish models.
_MORPHOLOGY = re.compile(r"(?<=[^\s(])##[^\s()]*##(?=\s)")  # SPMRL: (NN##lem=Haus|case=nom## Haus)
_ODD_SPACE = re.compile(r"[^\S \t\r\n]")
_TAG_AND_WORD = re.compile(r"(\([^\s()]+[ \t]+)([^ \t\r\n()]+)(?=[ \t]*\))")
_DOUBTFUL = re.compile(r"\\[()]| \(\)| \)\)")
_BARE_CLOSING = re.compile(r" \)\)(?<![\s)] \)\))")  # Quick to look for: it starts with a literal.
_BARE_BRACKET = re.compile(r"(\([^\s()]+ )([()])\)")


def as_plain_brackets(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "</" in text:
        text = _MARKUP.sub("", text)  # The Chinese Treebank puts <S ID=1> and </S> around a tree.
    text = text.replace("($( ", "($-LRB- ")  # A tag of the German treebanks.
    if "RB#" in text or "RB=" in text:
        text = _NAMED_BRACKET.sub(r"-\2-", text)
    if "##" in text:
        text = _MORPHOLOGY.sub("", text)
    if not text.isascii() and _ODD_SPACE.search(text):
        # A space that does not break is a part of its word: (CD 3 1/2) is one number.
        text = _TAG_AND_WORD.sub(lambda node: node[1] + escape(node[2]), text)
    if "\\(" in text or "\\)" in text or " ()" in text or _BARE_CLOSING.search(text):
        text = "\n".join(_balanced(text.split("\n")))
    return text


def _opening_escaped(text: str) -> str:
    return text.replace("\\(", "-LRB-")


def _all_escaped(text: str) -> str:
    return _opening_escaped(text).replace("\\)", "-RRB-")


# The ways in which a file may write brackets as words. Each rewrites them under one assumption.
_READINGS: tuple[Callable[[str], str], ...] = (
    # A parser that escapes nothing prints the words ( and ) as (P () and (P )).
    lambda text: _BARE_BRACKET.sub(lambda node: f"{node[1]}{escape(node[2])})", _all_escaped(text)),
    _all_escaped,
    # Some backslashes are words: (SYM \) (P \))
    lambda text: re.sub(r"\\\)(?=[^\s(])", "-RRB-", _opening_escaped(text)),
    lambda text: re.sub(r"(?<!\(SYM )\\\)(?=[^\s(])", "-RRB-", _opening_escaped(text)),
    _opening_escaped,
    lambda text: text,
)


def _balanced(lines: list[str]) -> Iterator[str]:
    """Yield each tree, rewritten by the first of the readings under which its brackets balance."""
    start = 0
    surpluses = [0] * len(_READINGS)
    for end, line in enumerate(lines, 1):
        if _DOUBTFUL.search(line):
            changes = [_surplus(reading(line)) for reading in _READINGS]
        else:
            changes = [_surplus(line)] * len(_READINGS)
        surpluses = [surplus + change for surplus, change in zip(surpluses, changes, strict=True)]
        is_last = end == len(lines)
        if is_last or (0 in surpluses and not lines[end].startswith((" ", "\t", ")"))):
            reading = _READINGS[surpluses.index(0)] if 0 in surpluses else _all_escaped
            yield reading("\n".join(lines[start:end]))
            start, surpluses = end, [0] * len(_READINGS)


def _surplus(line: str) -> int:
    """Return how many more brackets a line opens than it closes."""
    return 0 if line.startswith(COMMENT_STARTS) else line.count("(") - line.count(")")
