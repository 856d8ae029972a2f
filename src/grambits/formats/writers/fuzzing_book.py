"""Write a grammar as the JSON of the Fuzzing Book: `{"<start>": ["a<start>", "b"]}`."""

from __future__ import annotations

import json
import re
from itertools import islice

from grambits.base.names import Names
from grambits.formats.writers.common import for_text, joined_characters, legal_names, start_first
from grambits.formats.writers.rewriting import useful
from grambits.formats.writers.word_tokens import in_characters
from grambits.grammar.classes import NO_CHARACTERS, Characters, as_characters
from grambits.grammar.rules import Grammar, Symbol

MOST_LISTED_MEMBERS = 1000
"""The Fuzzing Book has no classes, so their members are listed. A larger one is cut down."""


def to_json(grammar: Grammar) -> str:
    """Return a grammar for the Fuzzing Book. It is over characters, with a space between words."""
    grammar = in_characters(useful(for_text(grammar)))
    plain = legal_names(grammar, "start", lambda name: re.sub("[<> ]", "_", name) or "_")
    names, fresh = [f"<{name}>" for name in plain], Names(*plain).fresh
    classes: dict[Symbol, str] = {}

    def class_name(symbol: Symbol) -> str:
        if symbol not in classes:
            classes[symbol] = f"<{fresh(f'class_{len(classes) + 1}')}>"
        return classes[symbol]

    def written(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        if not isinstance(symbol, str):
            return class_name(symbol)
        if re.search("<[^<>]*>", symbol):  # The book would take this text for a nonterminal.
            return symbol.replace("<", class_name("<"))
        return symbol

    rules: dict[str, list[str]] = {names[head]: [] for head in start_first(grammar)}
    for rule in grammar.rules:
        text = "".join(map(written, joined_characters(grammar, rule)))
        # An operator that could be taken for one of the book's EBNF shortcuts gets a name.
        text = re.sub(r"(?<=[>)])[?*+]", lambda operator: class_name(operator[0]), text)
        rules[names[rule.head]].append(text)
    rules |= {name: _listed(symbol) for symbol, name in classes.items()}
    lines = (
        json.dumps({name: alternatives}, ensure_ascii=False)[1:-1]
        for name, alternatives in rules.items()
    )
    return "{\n" + ",\n".join(f"  {line}" for line in lines) + "\n}\n"


def _listed(symbol: Symbol) -> list[str]:
    """Return the characters of a class. Of a very large one, prefer those in ASCII."""
    members = as_characters(symbol) or NO_CHARACTERS
    ascii_members = members.within(Characters(((0, 0x7F),)))
    if members.size > MOST_LISTED_MEMBERS and ascii_members.ranges:
        members = ascii_members
    codes = (code for low, high in members.ranges for code in range(low, high + 1))
    return list(map(chr, islice(codes, MOST_LISTED_MEMBERS)))
