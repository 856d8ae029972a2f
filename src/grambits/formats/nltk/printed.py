"""Read what `print(grammar)` gives in NLTK: any text as a name, and words as Python writes them."""

from __future__ import annotations

import ast
import re

from grambits.base.files import refuse_stray_bytes
from grambits.errors import GrambitsError, Place
from grambits.formats.file import GrammarFile
from grambits.grammar.source.expressions import Expression, Production, Source, nltk_word

HEADER = r"Grammar with ([0-9]{1,12}) productions \(start state = (.+)\)[ \t]*$"

_RULE = re.compile(r"\s*(\S+) ->(.*?)(?: \[([0-9][0-9.]*(?:e[-+]?[0-9]+)?)\])?")
_ESCAPE = r"\\(?:[\\'\"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})"
_WORD = rf"""u?(?:'(?:{_ESCAPE}|[^'\\\0])+'|"(?:{_ESCAPE}|[^"\\\0])+")(?!\S)"""
_SYMBOL = re.compile(rf"({_WORD})|(\S+)")


def read(file: GrammarFile, header: re.Match[str]) -> Source:
    source = Source(start=header[2], unit="words")
    first = file.place_at(header.end()).line
    for number, line in enumerate(file.text[header.end() :].split("\n"), first):
        if line.strip():
            source.productions.append(_production(line.rstrip(), file.place(number)))
    if len(source.productions) < int(header[1]):
        cause = f"there are {len(source.productions)} of the {header[1]} productions"
        raise GrambitsError(cause, "copy them all, or mend this line", file.place(first))
    return source


def _production(line: str, place: Place) -> Production:
    refuse_stray_bytes(line, place)
    if not (rule := _RULE.fullmatch(line)):
        raise GrambitsError("this line is not a production", "write it like S -> 'a' B", place)
    head, body, probability = rule.groups()
    items: list[Expression] = [
        nltk_word(ast.literal_eval(word)) if word else name for word, name in _SYMBOL.findall(body)
    ]
    try:
        return Production(head, items, place, float(probability) if probability else None)
    except ValueError:
        raise GrambitsError(f"{probability} is not a number", "mend it", place) from None
