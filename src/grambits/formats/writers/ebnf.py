"""Write a grammar with its lists, options, tokens and ignored text, natively or for Lark.

    list -> "[" (NUMBER ("," NUMBER)*)? "]"         list: "[" (NUMBER ("," NUMBER)*)? "]"
    NUMBER -> %/[0-9]+/                             NUMBER: /[0-9]+/
    %token NUMBER
    %ignore " "                                     %ignore " "

Literals and classes are spelled by the same functions as those of plain rules.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from grambits.base.names import Names
from grambits.base.tokens import normalise, tokenise
from grambits.errors import NOWHERE, GrambitsError
from grambits.formats.writers.plain import (
    between_slashes,
    lark_word,
    lower_case_name,
    native_name,
    quoted,
    regex_of,
    to_lark,
)
from grambits.formats.writers.word_tokens import WordTokens
from grambits.grammar.classes import NO_CHARACTERS, Characters, Matching, TokenClass, Unknown
from grambits.grammar.regular import operations
from grambits.grammar.regular.charsets import escaped, shortest_class_regex
from grambits.grammar.regular.patterns import automaton_of, grouped, traits, widths
from grambits.grammar.rules import Grammar
from grambits.grammar.source.expansion import expand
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
    walk,
)
from grambits.grammar.source.layout import with_tokens_from_code
from grambits.grammar.source.lexemes import TokenRegexes, left_of, with_whole_tokens

LINE_WIDTH = 100
_OPERATORS = {(0, 1): "?", (0, None): "*", (1, None): "+"}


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


def source_as_lark(source: Source) -> str:
    """Return the grammar for Lark's Earley parser, without weights."""
    try:
        writer = _LarkWriter(source) if source.unit == "chars" else _LarkWordWriter(source)
    except CycleError:  # Lark has no recursive tokens.
        return to_lark(expand(source, start=source.start or "start"))
    lines = [*writer.definitions(":"), *writer.ignored()]
    if source.unit != "chars":
        lines = [f"// grambits: tokens {source.unit}", r"%ignore /\s+/", *lines]
    return "\n".join(lines) + "\n"


class NativeWriter:
    """Spells the parts of one grammar. `rules` are the definitions that count."""

    pattern_mark, pattern_flags = "%", "aimsx"

    def __init__(self, source: Source) -> None:
        self.start = source.start or "start"
        if source.unit == "chars":
            source = with_tokens_from_code(source, self.start)
        else:
            source = replace(source, ignored=[])
        self.source, self.regexes = source, TokenRegexes(source.definitions())
        counted = source.counted_names(self.start, source.ignored)
        own_first = sorted(source.definitions().items(), key=lambda pair: pair[0] in source.library)
        self.rules = {name: rules for name, rules in own_first if name in counted}

    def definitions(self, arrow: str) -> list[str]:
        lines = []
        for head in self.rules:
            opening, bodies = self.name(head) + arrow, self.alternatives(head)
            line = " | ".join(bodies)
            if len(opening + line) >= LINE_WIDTH:
                line = "\n    | ".join(bodies)
            lines += [each.rstrip(" ") for each in f"{opening} {line}".split("\n")]
        return lines

    def ignored(self) -> list[str]:
        """Return the lines for ignored text. Productions with one head are one pattern."""
        patterns: dict[Name | int, list[str]] = {}
        for number, rule in enumerate(self.source.ignored):
            patterns.setdefault(rule.head or number, []).append(self.sequence(rule.items))
        return [f"%ignore {' | '.join(bodies)}" for bodies in patterns.values()]

    def alternatives(self, head: Name) -> list[str]:
        rules = self.rules[head]
        nodes = walk(item for rule in rules for item in rule.items)
        is_lazy = any(isinstance(node, Repeat) and node.lazy for node in nodes)
        if is_lazy and head in self.source.tokens:  # Only a pattern can have a lazy repeat.
            with suppress(CycleError):
                return [self.pattern(self.regexes.regex(head))]
        return [self.sequence(rule.items) + self.weight(rule) for rule in rules]

    def weight(self, rule: Production) -> str:
        return "" if rule.weight is None else f" [{str(rule.weight).removesuffix('.0')}]"

    def sequence(self, items: Sequence[Expression]) -> str:
        return " ".join(part for item in items for part in self.parts(item))

    def parts(self, node: Expression) -> list[str]:
        """Return the items that spell a node. An action has none, and a phrase has several."""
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
            left = left_of(node, self.regexes.definitions)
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
            with suppress(GrambitsError):  # The first bracket is closed before the last.
                widths(flagged[2] if "x" not in flagged[1] else f"(?x){flagged[2]}")
                flags, regex = flagged.groups()
        if not re.search(r"\(\?[a-z]*x", f"(?{flags}:{regex}"):
            regex = _with_visible_controls(regex)
        return f"{self.pattern_mark}/{between_slashes(regex)}/{flags}"

    def token_class(self, members: TokenClass) -> str:
        if isinstance(members, Characters):
            return "%" + shortest_class_regex(members)
        if isinstance(members, Unknown):
            return f"%unknown({self.literal(members.shape, '')})"
        return "%any"


def _with_visible_controls(regex: str) -> str:
    visible = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f"}
    return re.sub(
        r"\\.|[\n\r\t\f]", lambda match: visible.get(match[0][-1], match[0]), regex, flags=re.S
    )


class _LarkWriter(NativeWriter):
    """Lark refuses a token that can be empty. So it is written without that text, as an option."""

    pattern_mark, pattern_flags = "", "ims"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        if self.start in self.source.tokens:
            self.start, token = Names(*self.rules).fresh("start"), self.start
            self.rules = {self.start: [Production(self.start, [token], NOWHERE)], **self.rules}
        tokens = [name for name in self.rules if name in self.source.tokens]
        for node in walk(item for n in tokens for rule in self.rules[n] for item in rule.items):
            if isinstance(node, Name) and node not in tokens:
                raise CycleError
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
        return quoted(text, '"', '"') + "i" if flags == "i" else super().literal(text, flags)

    def pattern(self, regex: str) -> str:
        if not widths(regex)[0] and not traits(regex).entangled:
            return self.pattern(_not_empty(regex)) + "?"
        if re.match(r"\(\?[a-z]+\)", regex):
            regex = grouped(regex)
        regex = re.sub(_READ_BY_LARK, _safe_for_lark, _with_visible_controls(regex))
        return super().pattern(regex)

    def token_class(self, members: TokenClass) -> str:
        return f"/{regex_of(members, Grammar((), (), unit='chars'))}/"


_READ_BY_LARK = r'\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(\\\\")|\\.'


def _safe_for_lark(escape: re.Match[str]) -> str:
    """Lark decodes codes before Python sees them, and drops a backslash before a quote."""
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


class _LarkWordWriter(_LarkWriter):
    """Each word is a pattern that ends where the word does. Named tokens become rules."""

    def __init__(self, source: Source) -> None:
        self.words = WordTokens(expand(source, start=source.start or "start"))
        super().__init__(replace(with_whole_tokens(source, source.unit), tokens=set()))

    def literal(self, text: str, flags: str) -> str:
        if flags and text.lower() != text.upper():
            return self.pattern(f"(?{flags}:{escaped(text)})")
        return lark_word(normalise(text, self.source.unit), self.words)

    def pattern(self, regex: str) -> str:
        return self.token_class(Matching(regex, automaton_of(regex)))

    def token_class(self, members: TokenClass) -> str:
        return lark_word(members, self.words)
