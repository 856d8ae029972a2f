"""Write a grammar for Lark's Earley parser. Lark has no weights, so they are left out.

`to_lark` writes plain rules. `source_as_lark` keeps the repeats, groups, tokens and ignored text of
a grammar as it was written or learned. Both write their terminals with `_terminal`:

    list: "[" (NUMBER ("," NUMBER)*)? "]"
    NUMBER: /[0-9]+/
    %ignore " "
"""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache

from grambits.base.names import Names
from grambits.base.tokens import Unit, normalise
from grambits.errors import NOWHERE, GrambitsError, Place, at
from grambits.formats.syntax import nodes_in
from grambits.formats.writers.common import (
    between_slashes,
    for_text,
    joined_characters,
    legal_names,
    lower_case_name,
    quoted,
    start_first,
)
from grambits.formats.writers.native import NativeWriter, with_visible_controls
from grambits.formats.writers.word_tokens import WordTokens
from grambits.grammar.classes import ANY, NO_CHARACTERS, Characters, Matching, TokenClass
from grambits.grammar.regular import operations
from grambits.grammar.regular.charsets import class_regex, escaped, shortest_class_regex
from grambits.grammar.regular.dfa import Dfa
from grambits.grammar.regular.patterns import automaton_of, grouped, traits, widths
from grambits.grammar.rules import Grammar, Symbol
from grambits.grammar.source.expansion import expand
from grambits.grammar.source.expressions import CycleError, Name, Production, Source
from grambits.grammar.source.lexemes import with_whole_tokens

_CHANGED_IN_LARK = re.compile(r'\\[xuU]|\\\\"|\n|^\(\?[a-z]+\)|\(\?P<')
"""Parts of a pattern that break in Lark, which decodes escapes early and nests patterns."""

_READ_BY_LARK = r'\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(\\\\")|\\.'


def to_lark(grammar: Grammar) -> str:
    """Return a grammar for Lark's Earley parser, without weights."""
    grammar = for_text(grammar)
    names = legal_names(grammar, "start", lower_case_name)
    words = None if grammar.unit == "chars" else WordTokens(grammar)

    @cache
    def written(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        with at(Place(grammar.path)):
            return _terminal(symbol, words)

    lines = [*_header(grammar.unit), ""] if words else []
    for head in start_first(grammar):
        rules = [grammar.rules[index] for index in grammar.alternatives[head]]
        bodies = (" ".join(map(written, joined_characters(grammar, rule))) for rule in rules)
        # Lark refuses a name without a rule, and an empty alternative that is there twice.
        alternatives = dict.fromkeys(bodies) or [written(NO_CHARACTERS)]
        lines += (f"{names[head]}: " + "\n    | ".join(alternatives)).split("\n")
    return "".join(line.rstrip(" ") + "\n" for line in lines)


def source_as_lark(source: Source) -> str:
    """Return the grammar for Lark's Earley parser, without weights."""
    try:
        writer = _LarkWriter(source) if source.unit == "chars" else _LarkWordWriter(source)
    except CycleError:  # Lark has no recursive tokens.
        return to_lark(expand(source, start=source.start or "start"))
    lines = [*_header(source.unit), *writer.definitions(":"), *writer.ignored()]
    return "\n".join(lines) + "\n"


def _header(unit: Unit) -> list[str]:
    """Return the first lines of a grammar over words. The comment is for grambits' own reader."""
    return [] if unit == "chars" else [f"// grambits: tokens {unit}", r"%ignore /\s+/"]


def _terminal(symbol: str | TokenClass, words: WordTokens | None) -> str:
    """Return a literal or a class for Lark. `words` is None in a grammar over characters."""
    if words:
        return _whole_word(symbol, words)
    if isinstance(symbol, str):
        return quoted(symbol, '"', '"')
    if isinstance(symbol, Matching):
        return f"/{symbol.regex}/"
    if isinstance(symbol, Characters):
        return f"/{shortest_class_regex(symbol) if symbol.ranges else class_regex(symbol)}/"
    if symbol == ANY:
        return "/(?s:.)/"
    raise GrambitsError("this format cannot say which words are unknown", "use --to cfg")


def _whole_word(symbol: str | TokenClass, tokens: WordTokens) -> str:
    """Return a pattern that matches a word, or one of a class, only as a whole token."""
    if isinstance(symbol, str):
        return f"/{escaped(symbol)}{tokens.guard(symbol)}/" + ("i" if tokens.is_text else "")
    members, branches = tokens.members(symbol), []
    short_regexes = [r"\S+", symbol.regex] if isinstance(symbol, Matching) else [r"\S+"]
    for ending, guard in tokens.guards.items():
        words = tokens.as_written(operations.intersection(members, ending))
        if words.states:
            equivalent = (regex for regex in short_regexes if _means_in_lark(regex, words))
            regex = next(equivalent, None) or operations.regex_of(words)
            branches.append(f"(?:{between_slashes(regex)}){guard}")
    return f"/{'|'.join(branches) or class_regex(NO_CHARACTERS)}/"


def _means_in_lark(regex: str, words: Dfa) -> bool:
    """Return whether a pattern matches just these words, even in the middle of Lark's text."""
    if _CHANGED_IN_LARK.search(regex) or traits(regex).needs_neighbours:
        return False
    return automaton_of(regex) == words


class _LarkWriter(NativeWriter):
    """Writes the parts of a `Source` over characters.

    Lark refuses a token that can be empty. Such a token is defined without the empty text, and each
    use of it gets a `?`. `optional` has their names.
    """

    pattern_mark, pattern_flags = "", "ims"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        if self.start in self.source.tokens:
            self.start, token = Names(*self.rules).fresh("start"), self.start
            self.rules = {self.start: [Production(self.start, [token], NOWHERE)], **self.rules}
        tokens = [name for name in self.rules if name in self.source.tokens]
        for node in nodes_in(rule for name in tokens for rule in self.rules[name]):
            if isinstance(node, Name) and node not in tokens:
                raise CycleError  # A token cannot use a rule, so plain rules are written instead.
        self.optional = {name for name in tokens if not widths(self.regexes.regex(name))[0]}
        fresh = Names("start").fresh
        self.names = {self.start: "start"}
        for name in self.rules:
            if name != self.start:
                self.names[name] = fresh(_lark_name(name, is_token=name in tokens))

    def alternatives(self, head: Name) -> list[str]:
        if head in self.optional:
            return [self.pattern(_not_empty(self.regexes.regex(head)))]
        rules = zip(self.rules[head], super().alternatives(head), strict=False)
        return list(dict.fromkeys(body for rule, body in rules if rule.weight != 0))

    def weight(self, rule: Production) -> str:
        return ""

    def counted(self, item: str, least: int, most: int | None) -> str:
        if most is None:
            return f"({item}~{least - 1} {item}+)"
        return f"{item}~{least}" if least == most else f"{item}~{least}..{most}"

    def name(self, name: Name) -> str:
        return self.names[name]

    def reference(self, name: Name) -> str:
        if name not in self.names:
            return self.token_class(NO_CHARACTERS)
        return self.names[name] + ("?" if name in self.optional else "")

    def literal(self, text: str, flags: str) -> str:
        if flags == "i":
            return _terminal(text, None) + "i"
        return super().literal(text, flags)

    def pattern(self, regex: str) -> str:
        if not widths(regex)[0] and not traits(regex).needs_neighbours:
            return self.pattern(_not_empty(regex)) + "?"
        if re.match(r"\(\?[a-z]+\)", regex):
            regex = grouped(regex)
        regex = re.sub(_READ_BY_LARK, _safe_for_lark, with_visible_controls(regex))
        return super().pattern(regex)

    def token_class(self, members: TokenClass) -> str:
        return _terminal(members, None)


class _LarkWordWriter(_LarkWriter):
    """Writes each word as a pattern that ends where the word does. Named tokens become rules."""

    def __init__(self, source: Source) -> None:
        self.words = WordTokens(expand(source, start=source.start or "start"))
        super().__init__(replace(with_whole_tokens(source, source.unit), tokens=set()))

    def literal(self, text: str, flags: str) -> str:
        if flags and text.lower() != text.upper():
            return self.pattern(f"(?{flags}:{escaped(text)})")
        return _terminal(normalise(text, self.source.unit), self.words)

    def pattern(self, regex: str) -> str:
        return self.token_class(Matching(regex, automaton_of(regex)))

    def token_class(self, members: TokenClass) -> str:
        return _terminal(members, self.words)


def _safe_for_lark(escape: re.Match[str]) -> str:
    """Return an escape in a form that Lark passes on to Python unchanged.

    Lark decodes character codes before Python sees them, and drops a backslash before a quote.
    """
    if escape[1]:
        return escaped(chr(int(escape[1][1:], 16)))
    return r"\\\x22" if escape[2] else escape[0]


def _not_empty(regex: str) -> str:
    return operations.regex_of(operations.difference(automaton_of(regex), automaton_of("")))


def _lark_name(name: Name, *, is_token: bool) -> str:
    if re.fullmatch("_?[A-Z][A-Z0-9_]*" if is_token else "_?[a-z][a-z0-9_]*", name):
        return name
    legal = lower_case_name(re.sub("(?<=[a-z])(?=[A-Z])", "_", name))
    return legal.upper() if is_token else legal
