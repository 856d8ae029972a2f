"""What several writers share: preparing a grammar, naming its nonterminals, and quoting."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import groupby

from grambits.base.names import Names
from grambits.formats.writers.ignored_text import with_scanner_in_rules
from grambits.formats.writers.word_tokens import with_words_divided
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.grammar.transforms import without_zero_weights


def for_text(grammar: Grammar) -> Grammar:
    """Return the grammar adapted to a tool that reads plain text and has no weights or scanner.

    Rules of weight 0 are removed. They add nothing to the language, but would without their weight.
    """
    require_context_free(grammar, "this format")
    return with_words_divided(with_scanner_in_rules(without_zero_weights(grammar)))


def joined_characters(grammar: Grammar, rule: Rule) -> Iterable[Symbol]:
    """Return the body of `rule`, with neighbouring characters joined into one literal."""
    if grammar.unit != "chars":
        return rule.body
    joined: list[Symbol] = []
    for is_text, run in groupby(rule.body, lambda symbol: isinstance(symbol, str)):
        symbols = list(run)
        joined += ["".join(map(str, symbols))] if is_text else symbols
    return joined


def between_slashes(regex: str) -> str:
    """Return `regex` with its slashes escaped, so that it can stand between two slashes."""
    return re.sub(r"\\.|/", lambda match: r"\/" if match[0] == "/" else match[0], regex, flags=re.S)


def quoted(text: str, opening: str, closing: str) -> str:
    """Return `text` between two delimiters, with escapes where it needs them."""
    text = text.replace("\\", "\\\\").replace(closing, "\\" + closing)
    if not text.isprintable():
        text = "".join(map(_visible, text))
    return opening + text + closing


def _visible(character: str) -> str:
    if character.isprintable() or ord(character) > 0xFFFF:
        return character
    return repr(character)[1:-1] if character in "\n\r\t" else f"\\u{ord(character):04x}"


def lower_case_name(name: str) -> str:
    plain = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")
    return plain if plain[:1].isalpha() else f"n_{plain}"


def legal_names(grammar: Grammar, start: str, legal: Callable[[str], str]) -> list[str]:
    """Return a distinct name for each nonterminal: `start`, or else what `legal` makes of it."""
    fresh = Names(start).fresh
    return [
        start if number == grammar.start else fresh(legal(name))
        for number, name in enumerate(grammar.names)
    ]


def start_first(grammar: Grammar) -> list[int]:
    """Return the nonterminals in the order of their rules, but with the start symbol first."""
    heads = (rule.head for rule in grammar.rules)
    return list(dict.fromkeys([grammar.start, *heads, *range(len(grammar.names))]))
