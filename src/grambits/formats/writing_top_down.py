"""Write plain rules for ANTLR and for llama.cpp. Neither takes weights, or all left recursion."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import PurePath

from grambits.formats.top_down import in_characters, useful, without_left_recursion
from grambits.formats.writing import joined_characters, legal_names, lower_case_name, start_first
from grambits.grammar.classes import LAST_CHARACTER, SURROGATES, Characters, as_characters
from grambits.grammar.rules import Grammar, Symbol
from grambits.names import Names

# ANTLR's own keywords, and methods that a generated parser already has. It renames Java's keywords.
_KEYWORDS = "catch finally fragment grammar import lexer locals mode options parser returns throws"
_TAKEN = "action channels clone consume finalize match notify reset rule sempred start tokens wait"
_CONTROLS = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\\": "\\\\"}


def to_gbnf(grammar: Grammar) -> str:
    """A grammar for llama.cpp. Words are spelled out, with one space between two."""
    grammar = without_left_recursion(in_characters(useful(grammar)))
    names = [name.replace("_", "-") for name in legal_names(grammar, "root", lower_case_name)]

    def spelled(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        if isinstance(symbol, str):
            return '"' + _escaped(symbol, '"', _gbnf_code) + '"'
        members = _characters(symbol)
        others = members.complement().without(SURROGATES)
        if not others.ranges:
            return "."
        inside = min(_ranges(members, _gbnf_code), "^" + _ranges(others, _gbnf_code), key=len)
        if inside in names:  # It would look like something optional in BNF.
            inside = _gbnf_code(inside[0]) + inside[1:]
        return f"[{inside}]"

    lines = []
    for head in start_first(grammar):
        rules = (grammar.rules[index] for index in grammar.alternatives[head])
        bodies = [" ".join(map(spelled, joined_characters(grammar, r))) or '""' for r in rules]
        # A line may end after a bar, but not before one.
        lines.append(f"{names[head]} ::= " + " |\n    ".join(bodies) + "\n")
    return "".join(lines)


def to_antlr(grammar: Grammar, name: str = "") -> str:
    """A combined grammar for ANTLR 4, which wants it saved as `name`.g4.

    Each word is a token. With classes, or over characters, each character is one, so that
    ANTLR's lexer has no choice to make.
    """
    name = re.sub(r"\W", "_", name or PurePath(grammar.path).stem, flags=re.A)
    if not name[:1].isalpha() or name in _KEYWORDS.split():
        name = f"G{name}"
    grammar = useful(grammar)
    if grammar.classes or any(re.search(r"\s", word) for word in grammar.words):
        grammar = in_characters(grammar)
    grammar = without_left_recursion(grammar)
    fresh = Names(*_KEYWORDS.split(), *_TAKEN.split()).fresh
    names = [fresh(lower_case_name(old)) for old in grammar.names]
    terminals: dict[Symbol, str] = {word: _antlr_literal(word) for word in grammar.words}
    rules = {"start": [f"{names[grammar.start]} EOF"]}
    classes: dict[str, list[str]] = {}
    tokens = [r"SPACE : [ \t\r\n]+ -> skip ;", r"OTHER : ~[ \t\r\n]+ ;"]
    if grammar.unit == "chars":
        tokens, members = _character_tokens(grammar)
        for symbol, alternatives in members.items():
            terminals[symbol] = alternatives[0] if len(alternatives) == 1 else fresh("characters")
            if len(alternatives) > 1:
                classes[terminals[symbol]] = alternatives
    for head in start_first(grammar):
        bodies = (grammar.rules[index].body for index in grammar.alternatives[head])
        rules[names[head]] = [
            " ".join(names[part] if isinstance(part, int) else terminals[part] for part in body)
            for body in bodies
        ]
    written = [
        f"{head}\n    : " + "\n    | ".join(bodies) + "\n    ;"
        for head, bodies in (rules | classes).items()
    ]
    text = "\n\n".join([f"grammar {name};", *written, "\n".join(tokens)])
    return re.sub(" +$", "", text, flags=re.M).rstrip() + "\n"


def _character_tokens(grammar: Grammar) -> tuple[list[str], dict[Symbol, list[str]]]:
    """Lexer rules for sets that do not overlap, and the tokens that make up each class."""
    rules: list[str] = []
    members: dict[Symbol, list[str]] = {symbol: [] for symbol in grammar.classes}
    for characters in _disjoint_sets(grammar):
        first = chr(characters.ranges[0][0])
        owners = [symbol for symbol in grammar.classes if first in symbol]
        token = _antlr_literal(first)
        if characters.size > 1 or not (owners or first in grammar.words):
            token = f"SET_{len(rules) + 1}" if owners else "OTHER"
            rules.append(f"{token} : [{_ranges(characters, _antlr_code)}] ;")
        for symbol in owners:
            members[symbol].append(token)
    return rules, members


def _disjoint_sets(grammar: Grammar) -> Iterator[Characters]:
    """All characters, in sets that no word or class of the grammar tells apart."""
    sets = [SURROGATES, *map(_characters, grammar.words), *map(_characters, grammar.classes)]
    bounds = {bound for found in sets for low, high in found.ranges for bound in (low, high + 1)}
    ranges: dict[object, list[tuple[int, int]]] = {}
    for low, after in pairwise(sorted({0, *bounds, LAST_CHARACTER + 1})):
        first = chr(low)
        if first not in SURROGATES:
            key = first if first in grammar.words else tuple(first in c for c in grammar.classes)
            ranges.setdefault(key, []).append((low, after - 1))
    return map(Characters.of, ranges.values())


def _characters(symbol: Symbol) -> Characters:
    return as_characters(symbol) or Characters(())


def _ranges(characters: Characters, code: Callable[[str], str]) -> str:
    ends = ([low] if low == high else [low, high] for low, high in characters.ranges)
    return "".join("-".join(_escaped(chr(end), '"-[]^', code) for end in pair) for pair in ends)


def _escaped(text: str, special: str, code: Callable[[str], str]) -> str:
    return "".join(
        _CONTROLS.get(c) or (c if c.isprintable() and c not in special else code(c)) for c in text
    )


def _gbnf_code(character: str) -> str:
    code = ord(character)
    if character == '"':
        return r"\""
    if code < 0x100:
        return f"\\x{code:02X}"
    return f"\\u{code:04X}" if code < 0x10000 else f"\\U{code:08X}"


def _antlr_code(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04X}" if code < 0x10000 else f"\\u{{{code:X}}}"


def _antlr_literal(text: str) -> str:
    return "'" + _escaped(text, "", _antlr_code).replace("'", r"\'") + "'"
