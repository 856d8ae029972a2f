"""Write a grammar in the native format.

`to_cfg` writes plain rules, one on each line, which NLTK can usually read too. `source_as_cfg`
keeps the repeats, groups, tokens and ignored text of a grammar as it was written or learned:

    list -> "[" (NUMBER ("," NUMBER)*)? "]"
    NUMBER -> %/[0-9]+/
    %token NUMBER
    %ignore " "
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from math import fsum

from grambits.base.tokens import tokenise
from grambits.errors import GrambitsError, Place
from grambits.formats.file import compiled, has_marks
from grambits.formats.native import literals_in
from grambits.formats.syntax import nodes_in
from grambits.formats.writers.common import between_slashes, joined_characters, quoted
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.classes import NO_CHARACTERS, Characters, Matching, TokenClass, Unknown
from grambits.grammar.regular import operations
from grambits.grammar.regular.charsets import escaped, shortest_class_regex
from grambits.grammar.regular.patterns import widths
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.source.expressions import (
    CycleError,
    Expression,
    Group,
    Name,
    Pattern,
    Production,
    Repeat,
    Source,
    Text,
    Without,
)
from grambits.grammar.source.layout import with_tokens_from_code
from grambits.grammar.source.lexemes import TokenRegexes, remainder

LINE_WIDTH = 100
_OPERATORS = {(0, 1): "?", (0, None): "*", (1, None): "+"}
_NEEDS_ESCAPES = re.compile(
    r"""\\[\\'"]|\\u[0-9a-fA-F]{4}|[^\S ]|[\x00-\x1f\x7f-\x9f]|^(?=.*").*'"""
)
_ROUNDING = 1e-12
"""Probabilities whose sum is this close to 1 have been normalised already."""


def to_cfg(grammar: Grammar, *, as_model: bool = False) -> str:
    """Return text that reads back as the same plain rules. NLTK can read it too, where possible.

    NLTK wants probabilities and has no escapes. With `as_model`, the text is for a model file,
    which keeps its counts and always uses escapes.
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
        # This line also tells the reader that the file uses escapes, as a model's header does.
        if grammar.unit != "words" or not as_model:
            settings.append(f"%tokens {grammar.unit}")
    if grammar.as_written:
        settings.append("%as_written")
    if grammar.weighted:
        counts = (str(rule.weight).removesuffix(".0") for rule in grammar.rules)
        weights = counts if as_model else _probabilities(grammar)
        lines = [f"{line} [{weight}]" for line, weight in zip(lines, weights, strict=True)]
    return "\n".join([*settings, *lines]) + "\n"


def _native_line(
    grammar: Grammar, rule: Rule, names: list[str], quote: Callable[[str], str]
) -> str:
    parts = [names[rule.head], "->"]
    for symbol in joined_characters(grammar, rule):
        parts.append(names[symbol] if isinstance(symbol, int) else _terminal(symbol, quote))
    return " ".join(parts)


def _terminal(symbol: str | TokenClass, quote: Callable[[str], str]) -> str:
    if isinstance(symbol, str):
        return quote(symbol)
    if isinstance(symbol, Characters):
        return "%" + shortest_class_regex(symbol)
    if isinstance(symbol, Unknown):
        return f"%unknown({quote(symbol.shape)})"
    if isinstance(symbol, Matching):
        return f"%/{between_slashes(symbol.regex)}/"
    return "%any"


def _nltk_lines(grammar: Grammar, names: list[str]) -> list[str] | None:
    """Return the rules without escapes, or None if the native reader would then misread a word."""
    if grammar.unit != "words" or any(map(_NEEDS_ESCAPES.search, grammar.words)):
        return None
    lines = [_native_line(grammar, rule, names, _without_escapes) for rule in grammar.rules]
    for rule, line in zip(grammar.rules, lines, strict=True):
        words = [symbol for symbol in rule.body if isinstance(symbol, str)]
        may_escape_a_quote = any(word.endswith("\\") for word in words)
        if may_escape_a_quote and literals_in(line) != list(map(_without_escapes, words)):
            return None
    return lines


def _without_escapes(word: str) -> str:
    return f"'{word}'" if '"' in word else f'"{word}"'


def _with_escapes(word: str) -> str:
    quote = "'" if '"' in word and "'" not in word else '"'
    return quoted(word, quote, quote)


def _probabilities(grammar: Grammar) -> Iterator[str]:
    """Yield each rule's probability without an exponent, which NLTK cannot read.

    Weights that already add up to 1 are not divided again, so they stay as they were written.
    """
    totals = [fsum(grammar.rules[i].weight for i in indices) for indices in grammar.alternatives]
    for rule in grammar.rules:
        total = totals[rule.head]
        share = min(rule.weight, 1.0) if abs(total - 1) < _ROUNDING else rule.weight / total
        yield format(Decimal(repr(float(share))), "f").removesuffix(".0")


def native_name(name: str) -> str:
    """Return `name` as the native format writes it: bare if possible, and else between < and >."""
    bare = compiled(r"[\w/][\w/^<>-]*", marks=has_marks(name))
    return name if bare.fullmatch(name) and name != "ε" else quoted(name, "<", ">")


def source_as_cfg(source: Source) -> str:
    """Return the grammar in the native format. Without a start symbol, it starts at `start`."""
    writer = NativeWriter(source)
    lines = [f"%tokens {source.unit}", f"%start {native_name(writer.start)}"]
    if source.as_written:
        lines.append("%as_written")
    lines += writer.definitions(" ->")
    tokens = [native_name(name) for name in writer.rules if name in writer.source.tokens]
    return "\n".join([*lines, *_token_lines(tokens), *writer.ignored()]) + "\n"


def _token_lines(names: Sequence[str]) -> list[str]:
    lines: list[str] = []
    for name in names:
        if not lines or len(lines[-1] + name) >= LINE_WIDTH:
            lines.append("%token")
        lines[-1] += f" {name}"
    return lines


class NativeWriter:
    """Writes the parts of one `Source` in the native format. Lark's writer is a subclass.

    `rules` has the productions of each name, without those of a library that nothing uses.
    """

    pattern_mark, pattern_flags = "%", "aimsx"

    def __init__(self, source: Source) -> None:
        self.start = source.start or "start"
        if source.unit == "chars":
            source = with_tokens_from_code(source, self.start)
        else:
            source = replace(source, ignored=[])
        self.source, self.regexes = source, TokenRegexes(source.definitions())
        counted = source.counted_names(self.start, source.ignored)
        definitions = source.definitions()
        library_last = sorted(definitions, key=lambda name: name in source.library)
        self.rules = {name: definitions[name] for name in library_last if name in counted}

    def definitions(self, arrow: str) -> list[str]:
        lines = []
        for head in self.rules:
            opening, bodies = self.name(head) + arrow, self.alternatives(head)
            line = " | ".join(bodies)
            if len(opening + line) >= LINE_WIDTH:
                line = "\n    | ".join(bodies)
            lines += [part.rstrip(" ") for part in f"{opening} {line}".split("\n")]
        return lines

    def ignored(self) -> list[str]:
        """Return the lines for ignored text. Productions with one head are one pattern."""
        patterns: dict[Name | int, list[str]] = {}
        for number, rule in enumerate(self.source.ignored):
            patterns.setdefault(rule.head or number, []).append(self.sequence(rule.items))
        return [f"%ignore {' | '.join(bodies)}" for bodies in patterns.values()]

    def alternatives(self, head: Name) -> list[str]:
        rules = self.rules[head]
        is_lazy = any(isinstance(node, Repeat) and node.lazy for node in nodes_in(rules))
        if is_lazy and head in self.source.tokens:  # Only a pattern can have a lazy repeat.
            with suppress(CycleError):
                return [self.pattern(self.regexes.regex(head))]
        return [self.sequence(rule.items) + self.weight(rule) for rule in rules]

    def weight(self, rule: Production) -> str:
        return "" if rule.weight is None else f" [{str(rule.weight).removesuffix('.0')}]"

    def sequence(self, items: Sequence[Expression]) -> str:
        return " ".join(part for item in items for part in self.parts(item))

    def parts(self, node: Expression) -> list[str]:
        """Return the items to write for a node: none for an action, and several for a phrase."""
        if isinstance(node, Name):
            is_word = self.source.unit != "chars" and node in self.source.declared
            return self.parts(Text(node, whole=True)) if is_word else [self.reference(node)]
        if isinstance(node, Group):
            bodies = [self.sequence(items) for items in node.alternatives]
            if not bodies:
                return self.parts(NO_CHARACTERS)
            return [f"({' | '.join(bodies)})"] if any(bodies) else []
        if isinstance(node, Repeat):
            return self.repeat(node)
        if isinstance(node, Text):
            is_whole = node.whole or self.source.unit == "chars"
            words = [node.text] if is_whole else tokenise(node.text, self.source.unit)
            flags = "" if self.source.unit == "text" else node.flags
            return [self.literal(word, flags) for word in words if word]
        if isinstance(node, Without):
            left = remainder(node, self.regexes.definitions)
            if isinstance(left, Characters):
                return [self.token_class(left)]
            return [self.pattern(operations.regex_of(left))]
        if isinstance(node, Pattern | Matching):
            return [self.pattern(node.regex)]
        return [self.token_class(node)]

    def repeat(self, node: Repeat) -> list[str]:
        parts = self.parts(node.item) if node.most != 0 else []
        if not parts:
            return []
        item = " ".join(parts)
        if len(parts) > 1 or isinstance(node.item, Repeat) or item.endswith("?"):
            item = f"({item})"
        if operator := _OPERATORS.get((node.least, node.most)):
            return [item + operator]
        return [self.counted(item, node.least, node.most)]

    def counted(self, item: str, least: int, most: int | None) -> str:
        return f"{item}{{{least}}}" if least == most else f"{item}{{{least},{most or ''}}}"

    def name(self, name: Name) -> str:
        return native_name(name)

    def reference(self, name: Name) -> str:
        return self.name(name)

    def literal(self, text: str, flags: str) -> str:
        if flags and text.lower() != text.upper():
            return self.pattern(f"(?{flags}:{escaped(text)})")
        return quoted(text, '"', '"')

    def pattern(self, regex: str) -> str:
        """Return the pattern between slashes. Flags that hold for all of it stand after them."""
        flags = ""
        if flagged := re.fullmatch(rf"\(\?([{self.pattern_flags}]*):(.+)\)", regex, re.S):
            # In `(?i:a)(?i:b)` the outer brackets are no pair, and what they hold does not parse.
            with suppress(GrambitsError):
                widths(flagged[2] if "x" not in flagged[1] else f"(?x){flagged[2]}")
                flags, regex = flagged.groups()
        is_verbose = re.search(r"\(\?[a-z]*x", f"(?{flags}:{regex}")
        if not is_verbose:  # In a verbose pattern, a line end is layout.
            regex = with_visible_controls(regex)
        return f"{self.pattern_mark}/{between_slashes(regex)}/{flags}"

    def token_class(self, members: TokenClass) -> str:
        return _terminal(members, lambda shape: self.literal(shape, ""))


def with_visible_controls(regex: str) -> str:
    """Return `regex` with line ends, tabs and form feeds written as escapes."""
    visible = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f"}
    return re.sub(
        r"\\.|[\n\r\t\f]", lambda match: visible.get(match[0][-1], match[0]), regex, flags=re.S
    )
