"""Read the Fuzzing Book's EBNF shortcuts, such as `<digit>+` and `(.<digits>)?`.

The book takes them as text until `convert_ebnf_grammar` is called, and a JSON file does not say
whether that is still to come. So it has to be guessed: `<term>+<sum>` is far more often a sum than
a repeat.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from grambits.base.algebra.graphs import components, is_cycle
from grambits.formats.syntax import COUNTS
from grambits.grammar.source.expressions import Expression, Group, Repeat, Text

NAME = "<[^<> ]+>"
SHORTCUT = re.compile(rf"(?:{NAME}|\([^()]*\))[?*+]")

_PIECES = re.compile(rf"({NAME}|\))([?*+]?)|\(|[^<()]+|<")

Expansions = Mapping[str, Sequence[str]]
"""The alternatives of each key that are written as one string."""


def with_repeats(alternative: str) -> list[Expression]:
    """Return the items of an alternative, with its shortcuts as repeats.

    As in the book, brackets are a group only if an operator follows and they hold no other
    brackets.
    """
    items: list[Expression] = []
    opened: list[int] = []
    for piece in _PIECES.finditer(alternative):
        operand, operator = piece.groups()
        if operand == ")" and operator and opened:
            first = opened.pop()
            items[first:] = [Repeat(Group([items[first + 1 :]]), *COUNTS[operator])]
        elif operand and operand != ")":
            name = operand[1:-1]
            items.append(Repeat(name, *COUNTS[operator]) if operator else name)
        else:
            if operand == ")":
                opened.clear()
            elif piece[0] == "(":
                opened.append(len(items))
            items.append(Text(piece[0]))
    return _joined(items)


def _joined(items: list[Expression]) -> list[Expression]:
    """Return the items with neighbouring texts joined, since they may be parts of one word."""
    joined: list[Expression] = []
    for item in items:
        if joined and isinstance(item, Text) and isinstance(joined[-1], Text):
            joined[-1] = Text(joined[-1].text + item.text)
        else:
            joined.append(item)
    return joined


def possible_shortcuts(rules: Expansions) -> list[tuple[str, re.Match[str]]]:
    """Return all that looks like a shortcut, with its key, except as in `<sum>: <term>+<sum>`."""
    return [
        (key, found)
        for key, alternatives in rules.items()
        for text in alternatives
        for found in SHORTCUT.finditer(text)
        if found[0][-1] == "?" or key not in text or _is_last(found)
    ]


def are_meant(rules: Expansions, shortcuts: list[tuple[str, re.Match[str]]]) -> bool:
    """Return whether the shortcuts are EBNF, because the grammar makes little sense otherwise."""
    last = [(key, found[0]) for key, found in shortcuts if _is_last(found)]
    if len({(key, text[:-1]) for key, text in last}) < len(set(last)):
        return False  # `<atom>*` beside `<atom>+` describes regular expressions.
    groups = [found for _, found in shortcuts if found[0][0] == "(" and re.search(NAME, found[0])]
    if any(found[0][-1] == "?" or _is_last(found) for found in groups):
        return True
    repeated = [text[:-1] for _, text in last if text[-1] != "?"]
    if any(len(rules.get(name, ())) > 1 and set(map(len, rules[name])) == {1} for name in repeated):
        return True  # `<digit>+`
    return bool(repeated) and not _is_recursive(rules)


def _is_last(shortcut: re.Match[str]) -> bool:
    """Return whether no operand follows, as one would after a plus or times sign."""
    return shortcut.string[shortcut.end() : shortcut.end() + 1] in ("", ")")


def _is_recursive(rules: Expansions) -> bool:
    numbers = {key: number for number, key in enumerate(rules)}
    uses = [
        {numbers[name] for text in texts for name in re.findall(NAME, text) if name in numbers}
        for texts in rules.values()
    ]
    return any(is_cycle(uses, component) for component in components(uses))
