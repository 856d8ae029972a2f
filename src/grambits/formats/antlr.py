"""Read ANTLR 4 grammars: combined or split, with their imports, modes and lexer commands."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lark import Token

from grambits import limits
from grambits.errors import GrambitsError, Notice
from grambits.formats.antlr_syntax import Antlr
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import parse, passed_over, productions
from grambits.grammar.classes import ANY, Characters
from grambits.regular.charsets import in_either_case
from grambits.source.expressions import (
    Expression,
    Group,
    Name,
    Production,
    Source,
    Text,
    Without,
    substituted,
    walk,
)

DEFAULT_MODE = "DEFAULT_MODE"


@dataclass
class _Lexeme:
    """One alternative of a lexer rule, with its commands."""

    production: Production
    mode: str
    commands: dict[str, str | None]
    is_fragment: bool

    @property
    def type(self) -> Name:
        return self.commands.get("type") or self.production.head

    @property
    def is_ignored(self) -> bool:
        channel = self.commands.get("channel") or "0"
        return "skip" in self.commands or channel not in ("0", "DEFAULT_TOKEN_CHANNEL")

    @property
    def next_mode(self) -> str | None:
        """None if it is whichever was pushed last."""
        entered = self.commands.get("pushMode") or self.commands.get("mode")
        return entered or (None if "popMode" in self.commands else self.mode)


@dataclass
class _Reader:
    source: Source = field(default_factory=Source)
    rules: list[Production] = field(default_factory=list)
    lexemes: list[_Lexeme] = field(default_factory=list)
    owners: dict[Name, str] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)
    either_case: bool = False

    def include(self, file: GrammarFile, *, library: bool) -> None:
        self.opened.add(file.path)
        mode, others = DEFAULT_MODE, []
        for kind, *parts in parse(Antlr, file):
            if kind == "options":
                options = _options(parts)
                self.either_case |= options.get("caseInsensitive") == "true"
                others += [(options["tokenVocab"], library)] if "tokenVocab" in options else []
            elif kind == "imports":
                others = others + [(imported[-1], True) for imported in parts]
            elif kind == "tokens":
                self.source.declared.update(map(str, parts))
            elif kind == "mode":
                mode = str(parts[0])
            elif kind == "rule" and self.claims(parts[0], file, library):
                self.rules += productions(file, str(parts[0]), parts[0].line, parts[2])
            elif kind == "token" and self.claims(parts[1], file, library):
                self.add_token(file, mode, *parts)
        for name, is_library in others:
            other = file.beside(name.strip("'") + ".g4")
            if other is None or len(self.opened) > limits.IMPORTED_FILES:
                place = file.place(name.line)
                raise GrambitsError(f"cannot import {name}.g4", "put it beside the grammar", place)
            if other.path not in self.opened:
                self.include(other, library=is_library)

    def claims(self, name: Token, file: GrammarFile, library: bool) -> bool:
        """Whether `file` is the first to define `name`: its rule overrides an imported one."""
        if self.owners.setdefault(str(name), file.path) != file.path:
            return False
        if library:
            self.source.library.add(str(name))
        return True

    def add_token(
        self, file: GrammarFile, mode: str, fragment: Any, name: Token, options: Any, *rest: Any
    ) -> None:
        own = _options(options[1:] if options else []).get("caseInsensitive")
        either_case = self.either_case if own is None else own == "true"
        for bar, (_, items, *commands) in zip([name, *rest[1::2]], rest[::2], strict=True):
            production = Production(str(name), items, file.place(bar.line))
            given = {str(command): value and str(value) for _, command, value in commands}
            production = _in_either_case(production) if either_case else production
            self.lexemes.append(_Lexeme(production, mode, given, bool(fragment)))


def read(file: GrammarFile) -> Source:
    reader = _Reader()
    reader.include(file, library=False)
    source, lexemes = reader.source, reader.lexemes
    rules = list(map(_in_either_case, reader.rules)) if reader.either_case else reader.rules
    source.productions = _with_wildcards(rules, lexemes) + _tokens(lexemes, source)
    source.tokens = {rule.head for rule in source.productions[len(rules) :]} | source.declared
    source.declared -= {rule.head for rule in source.productions}
    if lexemes and not rules:
        cause = "there are only lexer rules, so the first token stands for a sentence"
        remedy = "give the parser grammar instead"
        source.warnings.append(Notice(cause, remedy, file.place(0), "reading"))
    return passed_over(source)


def _options(options: Iterable[Any]) -> dict[str, Token]:
    return {str(name): value for _, name, value in options if isinstance(value, Token)}


def _in_either_case(production: Production) -> Production:
    def replace(leaf: Expression) -> Expression:
        if type(leaf) is Text:
            return Text(leaf.text, flags="i")
        return in_either_case(leaf, 0) if isinstance(leaf, Characters) else leaf

    return production._replace(items=[substituted(item, replace) for item in production.items])


def _tokens(lexemes: list[_Lexeme], source: Source) -> list[Production]:
    """The lexer's rules. A token is the union of all that gives its type, after any `more` text.

    ID : [a-z]+ ;                         ID -> [a-z]+ | AT
    AT : '@' -> type(ID) ;                AT -> '@'
    Q  : '"' -> more, mode(S) ;           more in S -> Q
    mode S;                               END -> (more in S) (end of END)
    END : '"' -> mode(DEFAULT_MODE) ;     end of END -> '"'
    """
    continued = [lexeme for lexeme in lexemes if "more" in lexeme.commands]
    modes = dict.fromkeys(lexeme.mode for lexeme in lexemes)
    landing = {mode: [m for m in continued if m.next_mode in (mode, None)] for mode in modes}
    prefix = {mode: [f"more in {mode}"] if landing[mode] else [] for mode in modes}
    siblings: dict[Name, list[_Lexeme]] = {}
    for lexeme in lexemes:
        siblings.setdefault(lexeme.production.head, []).append(lexeme)
    alike = {
        name: all(s.commands == same[0].commands for s in same) for name, same in siblings.items()
    }

    def text(lexeme: _Lexeme) -> list[Expression]:
        head, items = lexeme.production[:2]
        return [*prefix[lexeme.mode], *([head] if alike[head] else items)]

    rules: list[Production] = []
    derived: dict[tuple[Any, ...], Production] = {}

    def derive(head: Name, items: list[Expression], lexeme: _Lexeme) -> None:
        derived.setdefault((head, *items), Production(head, items, lexeme.production.place))

    ignored = {lexeme.production.head for lexeme in lexemes if lexeme.is_ignored}
    for lexeme in lexemes:
        own = lexeme.production
        meant = ignored if lexeme.is_ignored else {lexeme.type} - {own.head}
        if lexeme.is_fragment or "more" in lexeme.commands:
            rules.append(own)
        elif len(own.items) == 1 and own.items[0] in meant and not prefix[lexeme.mode]:
            # `B : A -> type(A)` only repeats A in another mode, and adds nothing to the union.
            rules.append(own)
            if len(siblings[own.head]) == 1:
                source.library.add(own.head)
        elif lexeme.is_ignored or lexeme.type != own.head:
            rules.append(own)
            derive("" if lexeme.is_ignored else lexeme.type, text(lexeme), lexeme)
        elif prefix[lexeme.mode]:
            # The token's own text gets a name, or a lazy repeat in it would draw in the prefix.
            rules.append(own._replace(head=f"end of {own.head}"))
            derive(own.head, [*prefix[lexeme.mode], f"end of {own.head}"], lexeme)
        else:
            rules.append(own)
    for mode in filter(landing.get, modes):
        for lexeme in landing[mode]:
            derive(f"more in {mode}", text(lexeme), lexeme)
        if _is_entered_afresh(mode, lexemes):
            derive(f"more in {mode}", [], landing[mode][0])
    source.ignored = [rule for rule in derived.values() if not rule.head]
    return rules + [rule for rule in derived.values() if rule.head]


def _is_entered_afresh(mode: str, lexemes: list[_Lexeme]) -> bool:
    """Whether a token can begin in `mode`, with no `more` text before it."""
    ends = [each for each in lexemes if not each.is_fragment and "more" not in each.commands]
    is_returned_to = any(each.mode == mode and "pushMode" in each.commands for each in lexemes)
    return mode == DEFAULT_MODE or is_returned_to or any(each.next_mode == mode for each in ends)


def _with_wildcards(rules: list[Production], lexemes: list[_Lexeme]) -> list[Production]:
    """In a parser rule, `.` is any token and `~x` any other token."""
    nodes = walk(item for rule in rules for item in rule.items)
    if ANY not in nodes:
        return rules
    visible = [
        lexeme
        for lexeme in lexemes
        if not (lexeme.is_fragment or lexeme.is_ignored or "more" in lexeme.commands)
    ]
    tokens: dict[Expression, Expression] = {lexeme.type: lexeme.type for lexeme in visible}
    literals: dict[str, Expression] = {
        items[0].text: lexeme.type
        for lexeme in visible
        if len(items := lexeme.production.items) == 1 and isinstance(items[0], Text)
    }
    for node in nodes:
        if isinstance(node, Text) and node.text and node.text not in literals:
            literals[node.text] = tokens[node] = node
    every = Group([[token] for token in tokens])

    def replace(node: Expression) -> Expression:
        if not isinstance(node, Without):
            return every if node is ANY else node
        named = {literals.get(n.text) if isinstance(n, Text) else n for n in walk([node.excluded])}
        return Group([[token] for token in tokens if token not in named])

    return [
        rule._replace(items=[substituted(item, replace) for item in rule.items]) for rule in rules
    ]
