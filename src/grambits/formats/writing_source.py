"""Write a grammar with its lists, options, tokens and ignored text, natively or for Lark.

    list -> "[" (NUMBER ("," NUMBER)*)? "]"         list: "[" (NUMBER ("," NUMBER)*)? "]"
    NUMBER -> %/[0-9]+/                             NUMBER: /[0-9]+/
    %token NUMBER

Literals and patterns are spelled by the same functions as those of plain rules.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from grambits.formats.writing import between_slashes, lower_case_name, native_name, quoted
from grambits.names import Names
from grambits.regular.charsets import escaped
from grambits.source.expressions import Expression, Group, Name, Pattern, Repeat, Source, Text
from grambits.source.lexemes import TokenRegexes

LINE_WIDTH = 100
_OPERATORS = {(0, 1): "?", (0, None): "*", (1, None): "+"}


def source_as_cfg(source: Source) -> str:
    writer = _Writer(source, native_name, "%")
    lines = [f"%tokens {source.unit}", f"%start {native_name(source.start or 'start')}"]
    lines += writer.definitions(" ->")
    lines += [f"%ignore {writer.sequence(rule.items)}" for rule in source.ignored]
    return "\n".join(lines) + "\n"


def source_as_lark(source: Source) -> str:
    fresh = Names("start").fresh
    names = {source.start: "start"}
    for name in source.definitions():
        if name != source.start:
            legal = lower_case_name(name)
            names[name] = fresh(legal.upper() if name in source.tokens else legal)
    writer = _Writer(source, lambda name: names.get(name) or lower_case_name(name), "")
    lines = [] if source.unit == "chars" else [f"// grambits: tokens {source.unit}", r"%ignore /\s+/"]
    lines += writer.definitions(":")
    lines += [f"%ignore {writer.sequence(rule.items)}" for rule in source.ignored]
    return "\n".join(lines) + "\n"


class _Writer:
    def __init__(self, source: Source, name: Callable[[str], str], pattern_mark: str) -> None:
        self.source, self.name, self.mark = source, name, pattern_mark
        self.regexes = TokenRegexes(source.definitions())

    def definitions(self, arrow: str) -> list[str]:
        lines = []
        for head, rules in self.source.definitions().items():
            opening = self.name(head) + arrow
            bodies = [self.sequence(rule.items) for rule in rules]
            line = " | ".join(bodies)
            if len(opening + line) >= LINE_WIDTH:
                line = "\n    | ".join(bodies)
            lines += [each.rstrip() for each in f"{opening} {line}".split("\n")]
        return lines

    def sequence(self, items: Sequence[Expression]) -> str:
        return " ".join(map(self.item, items))

    def item(self, node: Expression) -> str:
        if isinstance(node, Name):
            return self.name(node)
        if isinstance(node, Group):
            return f"({' | '.join(map(self.sequence, node.alternatives))})"
        if isinstance(node, Repeat):
            inner = f"({self.item(node.item)})" if isinstance(node.item, Repeat) else self.item(node.item)
            return inner + _OPERATORS[node.least, node.most]
        if isinstance(node, Text):
            return quoted(node.text, '"', '"')
        return f"{self.mark}/{between_slashes(node.regex)}/"
