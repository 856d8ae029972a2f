"""Write plain rules in the native format, for Lark, or as the Fuzzing Book's JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import groupby, islice
from math import fsum

from grambits.base.names import Names
from grambits.errors import GrambitsError, Place
from grambits.formats.file import compiled, has_marks
from grambits.formats.native import literals_in
from grambits.formats.writers.ignored_text import with_scanner_in_rules
from grambits.formats.writers.rewriting import useful
from grambits.formats.writers.word_tokens import WordTokens, in_characters, with_words_divided
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.classes import (
    ANY,
    NO_CHARACTERS,
    Characters,
    Matching,
    TokenClass,
    Unknown,
    as_characters,
)
from grambits.grammar.regular import operations
from grambits.grammar.regular.charsets import class_regex, escaped, shortest_class_regex
from grambits.grammar.regular.dfa import Dfa
from grambits.grammar.regular.operations import intersection
from grambits.grammar.regular.patterns import automaton_of, traits
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.grammar.transforms import without_zero_weights

MOST_LISTED_MEMBERS = 1000
"""The Fuzzing Book has no classes, so their members are listed. A larger one is cut down."""

_CHANGED_IN_LARK = re.compile(r'\\[xuU]|\\\\"|\n|^\(\?[a-z]+\)|\(\?P<')
"""Lark decodes codes and quotes before Python sees them, and puts a pattern inside others."""

_NEEDS_ESCAPES = re.compile(
    r"""\\[\\'"]|\\u[0-9a-fA-F]{4}|[^\S ]|[\x00-\x1f\x7f-\x9f]|^(?=.*").*'"""
)
_ROUNDING = 1e-12
"""Probabilities whose sum is this close to 1 have been normalised already."""


def to_cfg(grammar: Grammar, *, as_model: bool = False) -> str:
    """Native text that reads back as the same rules, and that NLTK reads too where it can.

    NLTK wants probabilities and has no escapes. A model file keeps its counts, and has escapes.
    """
    require_context_free(grammar, "this format")
    if any(rule.inner for rule in grammar.rules):
        cause = "the native format cannot hold the inner nodes of tree fragments"
        raise GrambitsError(cause, "use --to prolog", Place(grammar.path))
    names = [native_name(name) for name in grammar.names]
    lines = None if as_model else _nltk_lines(grammar, names)
    settings = [f"%start {names[grammar.start]}"]
    if lines is None:
        lines = [_native_line(grammar, rule, names, _with_escapes) for rule in grammar.rules]
        if grammar.unit != "words" or not as_model:  # It also says that the escapes are ours.
            settings.append(f"%tokens {grammar.unit}")
    if grammar.as_written:
        settings.append("%as_written")
    if grammar.weighted:
        counts = (str(rule.weight).removesuffix(".0") for rule in grammar.rules)
        weights = counts if as_model else _probabilities(grammar)
        lines = [f"{line} [{weight}]" for line, weight in zip(lines, weights, strict=True)]
    return "\n".join([*settings, *lines]) + "\n"


def _native_line(
    grammar: Grammar, rule: Rule, names: list[str], quoted: Callable[[str], str]
) -> str:
    def spelled(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        if isinstance(symbol, str):
            return quoted(symbol)
        if isinstance(symbol, Characters):
            return "%" + shortest_class_regex(symbol)
        if isinstance(symbol, Unknown):
            return f"%unknown({spelled(symbol.shape)})"
        return f"%/{between_slashes(symbol.regex)}/" if isinstance(symbol, Matching) else "%any"

    return " ".join([names[rule.head], "->", *map(spelled, joined_characters(grammar, rule))])


def _nltk_lines(grammar: Grammar, names: list[str]) -> list[str] | None:
    """The rules without escapes, if we too would read every word as it stands."""
    if grammar.unit != "words" or any(map(_NEEDS_ESCAPES.search, grammar.words)):
        return None
    lines = [_native_line(grammar, rule, names, _without_escapes) for rule in grammar.rules]
    for rule, line in zip(grammar.rules, lines, strict=True):
        words = [symbol for symbol in rule.body if isinstance(symbol, str)]
        is_disputed = any(word.endswith("\\") for word in words)
        if is_disputed and literals_in(line) != list(map(_without_escapes, words)):
            return None
    return lines


def _without_escapes(word: str) -> str:
    return f"'{word}'" if '"' in word else f'"{word}"'


def _with_escapes(word: str) -> str:
    quote = "'" if '"' in word and "'" not in word else '"'
    return quoted(word, quote, quote)


def _probabilities(grammar: Grammar) -> Iterator[str]:
    """In digits alone, since NLTK reads no exponent. What adds up to 1 stays as it was written."""
    totals = [fsum(grammar.rules[i].weight for i in indices) for indices in grammar.alternatives]
    for rule in grammar.rules:
        total = totals[rule.head]
        share = min(rule.weight, 1.0) if abs(total - 1) < _ROUNDING else rule.weight / total
        yield format(Decimal(repr(float(share))), "f").removesuffix(".0")


def for_text(grammar: Grammar) -> Grammar:
    """Return the grammar for a tool that takes plain text, and has no weights or scanner.

    A rule of weight 0 adds nothing to the language, and must not once its weight is gone.
    """
    require_context_free(grammar, "this format")
    return with_words_divided(with_scanner_in_rules(without_zero_weights(grammar)))


def to_lark(grammar: Grammar) -> str:
    """Return a grammar for Lark's Earley parser, without weights."""
    grammar = for_text(grammar)
    names = legal_names(grammar, "start", lower_case_name)
    tokens = None if grammar.unit == "chars" else WordTokens(grammar)

    @cache
    def spelled(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        if tokens:
            return lark_word(symbol, tokens)
        if isinstance(symbol, str):
            return quoted(symbol, '"', '"')
        return f"/{regex_of(symbol, grammar)}/"

    lines = []
    if tokens:
        lines += [f"// grambits: tokens {grammar.unit}", r"%ignore /\s+/", ""]
    for head in start_first(grammar):
        rules = [grammar.rules[index] for index in grammar.alternatives[head]]
        bodies = (" ".join(map(spelled, joined_characters(grammar, rule))) for rule in rules)
        # Lark refuses a name without a rule, and an empty alternative that is there twice.
        alternatives = dict.fromkeys(bodies) or [spelled(NO_CHARACTERS)]
        lines += (f"{names[head]}: " + "\n    | ".join(alternatives)).split("\n")
    return "".join(line.rstrip(" ") + "\n" for line in lines)


def lark_word(symbol: str | TokenClass, tokens: WordTokens) -> str:
    """Return a pattern for Lark that matches a word, or one of a class, only as a whole token."""
    if isinstance(symbol, str):
        return f"/{escaped(symbol)}{tokens.guard(symbol)}/" + ("i" if tokens.is_text else "")
    members, branches = tokens.members(symbol), []
    for ending, guard in tokens.guards.items():
        if (words := tokens.as_written(intersection(members, ending))).states:
            written = [r"\S+", symbol.regex] if isinstance(symbol, Matching) else [r"\S+"]
            same = (each for each in written if _means_in_lark(each, words))
            regex = next(same, None) or operations.regex_of(words)
            branches.append(f"(?:{between_slashes(regex)}){guard}")
    return f"/{'|'.join(branches) or class_regex(NO_CHARACTERS)}/"


def _means_in_lark(regex: str, words: Dfa) -> bool:
    """Return whether a pattern matches just these words, even in the middle of Lark's text."""
    if _CHANGED_IN_LARK.search(regex) or traits(regex).entangled:
        return False
    return automaton_of(regex) == words


def to_json(grammar: Grammar) -> str:
    """Return a grammar for the Fuzzing Book. Words are spelled out, with one space between two."""
    grammar = in_characters(useful(for_text(grammar)))
    plain = legal_names(grammar, "start", lambda name: re.sub("[<> ]", "_", name) or "_")
    names, fresh = [f"<{name}>" for name in plain], Names(*plain).fresh
    classes: dict[Symbol, str] = {}

    def named(symbol: Symbol) -> str:
        if symbol not in classes:
            classes[symbol] = f"<{fresh(f'class_{len(classes) + 1}')}>"
        return classes[symbol]

    def spelled(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        if not isinstance(symbol, str):
            return named(symbol)
        return symbol.replace("<", named("<")) if re.search("<[^<>]*>", symbol) else symbol

    rules: dict[str, list[str]] = {names[head]: [] for head in start_first(grammar)}
    for rule in grammar.rules:
        text = "".join(map(spelled, joined_characters(grammar, rule)))
        # An operator that could be taken for one of the book's EBNF shortcuts gets a name.
        rules[names[rule.head]].append(re.sub(r"(?<=[>)])[?*+]", lambda m: named(m[0]), text))
    rules |= {name: _listed(symbol) for symbol, name in classes.items()}
    lines = (json.dumps({name: each}, ensure_ascii=False)[1:-1] for name, each in rules.items())
    return "{\n" + ",\n".join(f"  {line}" for line in lines) + "\n}\n"


def _listed(symbol: Symbol) -> list[str]:
    members = as_characters(symbol) or NO_CHARACTERS
    ascii_members = members.within(Characters(((0, 0x7F),)))
    if members.size > MOST_LISTED_MEMBERS and ascii_members.ranges:
        members = ascii_members
    codes = (code for low, high in members.ranges for code in range(low, high + 1))
    return list(map(chr, islice(codes, MOST_LISTED_MEMBERS)))


def joined_characters(grammar: Grammar, rule: Rule) -> Iterable[Symbol]:
    """A body, with neighbouring characters joined into one literal."""
    if grammar.unit != "chars":
        return rule.body
    joined: list[Symbol] = []
    for is_text, run in groupby(rule.body, lambda symbol: isinstance(symbol, str)):
        symbols = list(run)
        joined += ["".join(map(str, symbols))] if is_text else symbols
    return joined


def regex_of(symbol: Symbol, grammar: Grammar) -> str:
    if isinstance(symbol, str):
        return escaped(symbol)
    if isinstance(symbol, Matching):
        return symbol.regex
    if isinstance(symbol, Characters):
        return shortest_class_regex(symbol) if symbol.ranges else class_regex(symbol)
    if symbol == ANY:
        return "(?s:.)" if grammar.unit == "chars" else r"\S+"
    raise GrambitsError(
        "this format cannot say which words are unknown", "use --to cfg", Place(grammar.path)
    )


def between_slashes(regex: str) -> str:
    return re.sub(r"\\.|/", lambda match: r"\/" if match[0] == "/" else match[0], regex, flags=re.S)


def quoted(text: str, opening: str, closing: str) -> str:
    text = text.replace("\\", "\\\\").replace(closing, "\\" + closing)
    if not text.isprintable():
        text = "".join(map(_visible, text))
    return opening + text + closing


def _visible(character: str) -> str:
    if character.isprintable() or ord(character) > 0xFFFF:
        return character
    return repr(character)[1:-1] if character in "\n\r\t" else f"\\u{ord(character):04x}"


def native_name(name: str) -> str:
    bare = compiled(r"[\w/][\w/^<>-]*", marks=has_marks(name))
    return name if bare.fullmatch(name) and name != "ε" else quoted(name, "<", ">")


def lower_case_name(name: str) -> str:
    plain = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")
    return plain if plain[:1].isalpha() else f"n_{plain}"


def legal_names(grammar: Grammar, start: str, legal: Callable[[str], str]) -> list[str]:
    """A legal name for each nonterminal, and `start` for the start symbol."""
    fresh = Names(start).fresh
    numbered = enumerate(grammar.names)
    return [start if number == grammar.start else fresh(legal(name)) for number, name in numbered]


def start_first(grammar: Grammar) -> list[int]:
    heads = (rule.head for rule in grammar.rules)
    return list(dict.fromkeys([grammar.start, *heads, *range(len(grammar.names))]))
