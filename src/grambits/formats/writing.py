"""Write plain rules in the native format, for Lark, or as the Fuzzing Book's JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from grambits.errors import GrambitsError, Place
from grambits.formats.fuzzing_book import NAME as JSON_NAME
from grambits.grammar.classes import ANY, Characters, Matching, Unknown, as_characters
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.names import Names
from grambits.regular.charsets import class_regex, escaped, shortest_class_regex

MOST_LISTED_MEMBERS = 1000
"""JSON has no classes. A larger one is written as a pattern, and lists only its ASCII members."""


def to_cfg(grammar: Grammar) -> str:
    """Native text that reads back as the same rules. NLTK reads it too, if it could the source."""
    if any(rule.inner for rule in grammar.rules):
        cause = "the native format cannot hold the inner nodes of tree fragments"
        raise GrambitsError(cause, "use --to prolog", Place(grammar.path))
    names = [_native_name(name) for name in grammar.names]

    def spelled(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        if isinstance(symbol, str):
            quote = "'" if '"' in symbol and "'" not in symbol else '"'
            return _quoted(symbol, quote, quote)
        if isinstance(symbol, Characters):
            return "%" + shortest_class_regex(symbol)
        if isinstance(symbol, Unknown):
            return f"%unknown({spelled(symbol.shape)})"
        return f"%/{_between_slashes(symbol.regex)}/" if isinstance(symbol, Matching) else "%any"

    lines = [f"%start {names[grammar.start]}"]
    if grammar.unit != "words":
        lines.append(f"%tokens {grammar.unit}")
    if grammar.as_written:
        lines.append("%as_written")
    for rule in grammar.rules:
        line = " ".join([names[rule.head], "->", *map(spelled, _runs(grammar, rule))])
        lines.append(
            f"{line} [{str(rule.weight).removesuffix('.0')}]" if grammar.weighted else line
        )
    return "\n".join(lines) + "\n"


def to_lark(grammar: Grammar) -> str:
    """A grammar for Lark's Earley parser, without weights."""
    names = _distinct(grammar, "start", _lark_name)

    def spelled(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        if isinstance(symbol, str):
            return _quoted(symbol, '"', '"')
        regex = _between_slashes(_regex(symbol, grammar))
        return f"/{regex}/x" if "\n" in regex else f"/{regex}/"

    lines = []
    if grammar.unit != "chars":
        lines += [f"// grambits: tokens {grammar.unit}", r"%ignore /\s+/", ""]
    for head in _start_first(grammar):
        rules = [grammar.rules[index] for index in grammar.alternatives[head]]
        bodies = [" ".join(map(spelled, _runs(grammar, rule))) for rule in rules]
        nothing = [spelled(Characters(()))]  # Lark refuses a name without a rule.
        lines += (f"{names[head]}: " + "\n    | ".join(bodies or nothing)).split("\n")
    return "".join(line.rstrip(" ") + "\n" for line in lines)


def to_json(grammar: Grammar) -> str:
    """The Fuzzing Book's form, without weights. What it cannot say goes in a wrapper's keys."""
    plain = _distinct(grammar, "start", lambda name: re.sub("[<> ]", "_", name))
    names, fresh = [f"<{name}>" for name in plain], Names(*plain).fresh
    extra: dict[Symbol, str] = {}

    def spelled(symbol: Symbol) -> Iterator[str]:
        if isinstance(symbol, int):
            yield names[symbol]
        elif isinstance(symbol, str) and not JSON_NAME.search(symbol):
            yield symbol
        elif isinstance(symbol, str) and grammar.unit == "chars":
            yield symbol.replace("<", named("<"))
        else:
            yield named(symbol)

    def named(symbol: Symbol) -> str:
        if symbol not in extra:
            extra[symbol] = f"<{fresh(f'class_{len(extra) + 1}')}>"
        return extra[symbol]

    rules: dict[str, list[object]] = {names[head]: [] for head in _start_first(grammar)}
    for rule in grammar.rules:
        items = [item for symbol in _runs(grammar, rule) for item in spelled(symbol)]
        rules[names[rule.head]].append("".join(items) if grammar.unit == "chars" else items)
    patterns = {}
    for symbol, name in extra.items():
        members = as_characters(symbol) if grammar.unit == "chars" else None
        if members is None or members.size > MOST_LISTED_MEMBERS:
            patterns[name] = _regex(symbol, grammar)
            members = (members or Characters(())).without(Characters(((0x80, 0x10FFFF),)))
        rules[name] = [chr(code) for low, high in members.ranges for code in range(low, high + 1)]
    if not patterns and grammar.unit == "chars":
        return _json_object(rules, "") + "\n"
    head = f'{{\n  "[start]": "<start>",\n  "[tokens]": "{grammar.unit}",\n'
    if patterns:
        head += f'  "[patterns]": {_json_object(patterns, "  ")},\n'
    return f'{head}  "[grammar]": {_json_object(rules, "  ")}\n}}\n'


def _json_object(entries: dict[str, list[object]] | dict[str, str], indent: str) -> str:
    lines = (json.dumps({key: value}, ensure_ascii=False)[1:-1] for key, value in entries.items())
    return "{\n" + ",\n".join(f"{indent}  {line}" for line in lines) + f"\n{indent}}}"


def _runs(grammar: Grammar, rule: Rule) -> Iterable[Symbol]:
    """A body, with neighbouring characters joined into one literal."""
    if grammar.unit != "chars":
        return rule.body
    joined: list[Symbol] = []
    for is_text, run in groupby(rule.body, lambda symbol: isinstance(symbol, str)):
        symbols = list(run)
        joined += ["".join(map(str, symbols))] if is_text else symbols
    return joined


def _regex(symbol: Symbol, grammar: Grammar) -> str:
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


def _between_slashes(regex: str) -> str:
    return re.sub(r"\\.|/", lambda match: r"\/" if match[0] == "/" else match[0], regex, flags=re.S)


def _quoted(text: str, opening: str, closing: str) -> str:
    text = text.replace("\\", "\\\\").replace(closing, "\\" + closing)
    if not text.isprintable():
        text = "".join(map(_visible, text))
    return opening + text + closing


def _visible(character: str) -> str:
    if character.isprintable() or ord(character) > 0xFFFF:
        return character
    return repr(character)[1:-1] if character in "\n\r\t" else f"\\u{ord(character):04x}"


def _native_name(name: str) -> str:
    is_bare = re.fullmatch(r"[\w/][\w/^<>-]*", name) and name != "ε"
    return name if is_bare else _quoted(name, "<", ">")


def _lark_name(name: str) -> str:
    plain = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")
    return plain if plain[:1].isalpha() else f"n_{plain}"


def _distinct(grammar: Grammar, start: str, legal: Callable[[str], str]) -> list[str]:
    """A legal name for each nonterminal, and `start` for the start symbol."""
    fresh = Names(start).fresh
    numbered = enumerate(grammar.names)
    return [start if number == grammar.start else fresh(legal(name)) for number, name in numbered]


def _start_first(grammar: Grammar) -> list[int]:
    heads = (rule.head for rule in grammar.rules)
    return list(dict.fromkeys([grammar.start, *heads, *range(len(grammar.names))]))
