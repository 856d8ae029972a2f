"""Write plain rules for ANTLR and for llama.cpp (GBNF).

Both parse from the top down, so left recursion is removed first. Neither has weights.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import PurePath

from grambits.base.names import Names
from grambits.formats.writers.common import (
    for_text,
    joined_characters,
    legal_names,
    lower_case_name,
    start_first,
)
from grambits.formats.writers.left_recursion import without_left_recursion
from grambits.formats.writers.rewriting import useful
from grambits.formats.writers.word_tokens import WordTokens, in_characters
from grambits.grammar.classes import (
    NO_CHARACTERS,
    SURROGATES,
    Characters,
    TokenClass,
    as_characters,
)
from grambits.grammar.regular.charsets import category
from grambits.grammar.regular.determinise import partition
from grambits.grammar.regular.dfa import Dfa
from grambits.grammar.regular.operations import regex_of
from grambits.grammar.rules import Grammar, Symbol

_KEYWORDS = "catch finally fragment grammar import lexer locals mode options parser returns throws"
_TAKEN = """accept action async atn await channels children clone consume depth eof exception
    finalize match nonlocal notify precpred reset rule self sempred start state stop tokens wait
    yield"""
"""The members of a generated parser in Java or Python, and keywords that ANTLR does not rename."""

_LONGEST_INLINE_SET = 60
_CAPITALS = Characters(((ord("A"), ord("Z")),))
_SPACE = r"\s"
_CONTROLS = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\\": "\\\\"}


def to_gbnf(grammar: Grammar) -> str:
    """Return a grammar for llama.cpp. It is over characters, with one space between two words."""
    grammar = without_left_recursion(in_characters(useful(for_text(grammar))))
    names = [name.replace("_", "-") for name in legal_names(grammar, "root", _gbnf_name)]

    def written(symbol: Symbol) -> str:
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
        bodies = [" ".join(map(written, joined_characters(grammar, r))) or '""' for r in rules]
        # A line may end after a bar, but not before one.
        lines.append(f"{names[head]} ::= " + " |\n    ".join(bodies) + "\n")
    return "".join(lines)


def _gbnf_name(name: str) -> str:
    """Return a legal name other than `start`, which makes llguidance take the file for Lark's."""
    name = lower_case_name(name)
    return "start_rule" if name == "start" else name


def antlr_name(name: str) -> str:
    """Return the nearest name that ANTLR allows a grammar."""
    name = re.sub(r"\W", "_", name, flags=re.A)
    return name if name[:1].isalpha() and name not in _KEYWORDS.split() else f"G{name}"


def to_antlr(grammar: Grammar, name: str = "") -> str:
    """Return a combined grammar for ANTLR 4, which wants it saved as `name`.g4.

    Its lexer cuts text into the same words or characters as grambits does. The result is all
    ASCII, since ANTLR reads it in the platform's encoding.
    """
    grammar = without_left_recursion(useful(for_text(grammar)))
    fresh = Names(*_KEYWORDS.split(), *_TAKEN.split()).fresh
    names = [fresh(lower_case_name(old)) for old in grammar.names]
    lexer, members = _character_lexer(grammar) if grammar.unit == "chars" else _word_lexer(grammar)
    terminals: dict[Symbol, str] = {word: _antlr_literal(word) for word in grammar.words}
    classes: dict[str, list[str]] = {}
    for symbol, tokens in members.items():
        tokens += [terminals[word] for word in grammar.words if word in symbol]
        terminals[symbol] = tokens[0] if len(tokens) == 1 else fresh("one_of")
        if len(tokens) != 1:
            classes[terminals[symbol]] = tokens or ["EOF OTHER"]  # This never matches.
    rules = {"start": [f"{names[grammar.start]} EOF"]}
    for head in start_first(grammar):
        bodies = (grammar.rules[index].body for index in grammar.alternatives[head])
        rules[names[head]] = [
            " ".join(names[part] if isinstance(part, int) else terminals[part] for part in body)
            for body in bodies
        ]
    parts = [f"grammar {antlr_name(name or PurePath(grammar.path).stem)};"]
    if grammar.unit == "text":
        parts.append("options { caseInsensitive = true; }")
    for head_name, alternatives in (rules | classes).items():
        parts.append(f"{head_name}\n    : " + "\n    | ".join(alternatives) + "\n    ;")
    return re.sub(" +$", "", "\n\n".join([*parts, "\n".join(lexer)]), flags=re.M) + "\n"


_Lexer = tuple[list[str], dict[TokenClass, list[str]]]
"""The lexer's rules, and the token types of each class. ANTLR tries the parser's literals first."""


def _character_lexer(grammar: Grammar) -> _Lexer:
    """Return a token type for each set of characters that no class or literal tells apart."""
    words = NO_CHARACTERS.union(*map(_characters, grammar.words))
    sets = {symbol: _characters(symbol).without(words) for symbol in grammar.classes}
    atoms, atoms_of = partition(list(set(sets.values())))
    rules = [f"SET_{number + 1} : {_antlr_set(atom)} ;" for number, atom in enumerate(atoms)]
    members = {symbol: [f"SET_{n + 1}" for n in atoms_of[found]] for symbol, found in sets.items()}
    return [*rules, "OTHER : . ;"], members


def _word_lexer(grammar: Grammar) -> _Lexer:
    """Return a token type for each overlap of classes, and one for any other word.

    That last rule always matches a whole word. The longest match wins, so no token ends inside one.
    """
    tokens = WordTokens(grammar)
    options = " options { caseInsensitive = false; }" if tokens.is_text else ""
    fragments: dict[str, str] = {}

    def written(characters: Characters) -> str:
        if len(text := _antlr_set(characters)) > _LONGEST_INLINE_SET:
            text = fragments.setdefault(text, f"SET_{len(fragments) + 1}")
        return f"{text} "

    def rule(name: str, words: Dfa) -> str:
        return f"{name}{options} : {regex_of(tokens.as_written(words), written, '(').strip()} ;"

    rules = []
    members: dict[TokenClass, list[str]] = {symbol: [] for symbol in grammar.classes}
    for number, (words, owners) in enumerate(tokens.overlaps(), 1):
        rules.append(rule(f"WORD_{number}", words))
        for symbol in owners:
            members[symbol].append(f"WORD_{number}")
    if tokens.token.states:
        rules.append(rule("OTHER_WORD", tokens.token))
    rules += [f"SPACE : {_antlr_set(category(_SPACE, 0))}+ -> skip ;", "OTHER : . ;"]
    return rules + [f"fragment {name}{options} : {s} ;" for s, name in fragments.items()], members


def _characters(symbol: Symbol) -> Characters:
    return as_characters(symbol) or NO_CHARACTERS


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


def _in_ascii(text: str) -> str:
    return "".join(c if c.isascii() else _antlr_code(c) for c in text)


def _antlr_set(characters: Characters) -> str:
    def listed(members: Characters) -> str:
        """Return a set with its capitals apart. ANTLR warns of a range with one at only one end."""
        parts = (members.within(_CAPITALS), members.without(_CAPITALS))
        return "[" + _in_ascii("".join(_ranges(part, _antlr_code) for part in parts)) + "]"

    others = characters.complement().without(SURROGATES)
    if not others.ranges:
        return listed(characters)
    return min(listed(characters), "~" + listed(others), key=len)


def _antlr_literal(text: str) -> str:
    return "'" + _in_ascii(_escaped(text, "", _antlr_code)).replace("'", r"\'") + "'"
