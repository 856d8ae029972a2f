"""Split the words of a grammar that hold white space, such as 'Port Elm' in NLTK's notation.

Such a word matches only a token with the same text. A line of text never has that token, since the
line is split at white space. So for a corpus that lacks the token, the word is split too:

    S -> 'to' 'Port Elm'      becomes      S -> 'to' 'Port' 'Elm'
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from grambits.base.tokens import has_space, tokenise
from grambits.grammar.rules import Grammar, Symbol
from grambits.grammar.transforms import with_rules

_FORMATS = ("native", "nltk", "fcfg")
"""Other formats split their literals as they are read or, like a DCG, have only whole words."""


def split_unless_in(grammar: Grammar, tokens: Container[str]) -> Grammar:
    """Return the grammar with each word split at its white space, unless it is one of `tokens`."""
    if grammar.unit == "chars" or grammar.format not in _FORMATS:
        return grammar
    parts: dict[Symbol, tuple[Symbol, ...]] = {
        word: tokenise(word, grammar.unit)
        for word in grammar.words
        if has_space(word) and word not in tokens
    }
    if not parts:
        return grammar
    rules = []
    for rule in grammar.rules:
        body = [part for symbol in rule.body for part in parts.get(symbol, [symbol])]
        rules.append(rule._replace(body=tuple(body)))
    return replace(with_rules(grammar, rules), warnings=grammar.warnings)
