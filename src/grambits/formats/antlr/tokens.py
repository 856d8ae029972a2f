"""ANTLR's lexer rules, twice over: as rules that derive each token, and as a lexer tries them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grambits.base.names import Numbering
from grambits.grammar.classes import ANY
from grambits.grammar.scanner import Ending, ModeChange, TokenType
from grambits.grammar.source.expressions import (
    Action,
    Expression,
    Group,
    LexerRule,
    LexerRules,
    Name,
    Production,
    Repeat,
    Source,
    Text,
    Without,
    substituted,
    walk,
)

DEFAULT_MODE = "DEFAULT_MODE"

_MOST_ALIAS_COMMANDS = 2
"""ANTLR does not take a rule with more commands for the name of its literal."""


@dataclass
class Lexeme:
    """One alternative of a lexer rule. `steps` are its commands, each with its argument."""

    production: Production
    mode: str
    steps: Sequence[tuple[str, str]] = ()
    is_fragment: bool = False

    @cached_property
    def commands(self) -> dict[str, str]:
        """Of `skip`, `more` and `type`, only the last counts."""
        commands: dict[str, str] = {}
        for command, argument in self.steps:
            if command in ("skip", "more", "type"):
                for earlier in ("skip", "more", "type"):
                    commands.pop(earlier, None)
            commands[command] = argument
        return commands

    @property
    def type(self) -> Name:
        return self.commands.get("type") or self.production.head

    @property
    def is_ignored(self) -> bool:
        channel = self.commands.get("channel") or "0"
        return "skip" in self.commands or channel not in ("0", "DEFAULT_TOKEN_CHANNEL")

    @property
    def is_visible(self) -> bool:
        """Whether it makes a token that the parser sees."""
        return not (self.is_fragment or self.is_ignored or "more" in self.commands)

    @property
    def next_mode(self) -> str | None:
        """None if it is whichever was pushed last."""
        entered = self.commands.get("pushMode") or self.commands.get("mode")
        return entered or (None if "popMode" in self.commands else self.mode)

    @property
    def has_action(self) -> bool:
        return any(type(node) is Action for node in walk(self.production.items))

    @property
    def literal(self) -> str | None:
        """Its text, if it is one literal and perhaps an action after it."""
        items = self.production.items
        if len(items) == 2 and isinstance(items[1], Action):
            items = items[:1]
        return items[0].text if len(items) == 1 and type(items[0]) is Text else None


def literal_types(rules: list[Production], lexemes: list[Lexeme]) -> dict[str, Name]:
    """A parser rule's literal is the token whose whole rule it is, or else a token of its own."""
    alternatives = Counter(lexeme.production.head for lexeme in lexemes)
    named: dict[str, Name] = {}
    for lexeme in sorted(lexemes, key=lambda lexeme: "type" in lexeme.commands):
        name = lexeme.production.head
        is_plain = alternatives[name] == 1 and len(lexeme.steps) <= _MOST_ALIAS_COMMANDS
        if lexeme.literal and is_plain and not lexeme.is_fragment:
            named.setdefault(lexeme.literal, name)
    return {
        literal.text: named.get(literal.text, f"'{literal.text}'") for literal in _literals(rules)
    }


def lexer_of(
    rules: list[Production], lexemes: list[Lexeme], literals: dict[str, Name]
) -> LexerRules:
    """The parser's own literals come before every lexer rule."""
    names = {lexeme.production.head for lexeme in lexemes}
    own = {literals[text.text]: text for text in _literals(rules)}
    implicit = [
        Lexeme(Production(name, [text], rules[0].place), DEFAULT_MODE)
        for name, text in own.items()
        if name not in names
    ]
    modes = Numbering({DEFAULT_MODE: 0})
    for lexeme in lexemes:
        modes.setdefault(lexeme.mode, len(modes))
    ignored = {lexeme.production.head for lexeme in lexemes if lexeme.is_ignored}
    prefixed = _landings(lexemes)

    def ending(lexeme: Lexeme) -> Ending:
        changes = tuple(
            ModeChange(command, int(mode) if mode.isdecimal() else modes[mode or DEFAULT_MODE])
            for command, mode in lexeme.steps
            if command in ("mode", "pushMode", "popMode")
        )
        if "more" in lexeme.commands:
            return Ending(None, changes)
        if not lexeme.is_ignored:
            return Ending(TokenType(lexeme.type), changes)
        head, items = lexeme.production[:2]
        is_repeat = _repeats_another(lexeme, ignored) and not prefixed[lexeme.mode]
        return Ending(TokenType(str(items[0]) if is_repeat else head, ignored=True), changes)

    return LexerRules(
        [
            LexerRule(
                lexeme.production,
                None if lexeme.is_fragment else modes[lexeme.mode],
                ending(lexeme),
            )
            for lexeme in implicit + lexemes
        ],
        literals,
    )


def with_named_literals(
    rules: list[Production], lexemes: list[Lexeme], literals: dict[str, Name]
) -> list[Production]:
    """A literal stays its text, unless other text can have its type too. Then it is that token."""
    texts = {name: text for text, name in literals.items()}
    prefixed = _landings(lexemes)
    wider = {
        lexeme.type
        for lexeme in lexemes
        if lexeme.is_visible and lexeme.type in texts
        if prefixed[lexeme.mode]
        or not (lexeme.literal == texts[lexeme.type] or _repeats_another(lexeme, {lexeme.type}))
    } & {lexeme.production.head for lexeme in lexemes}

    def replace(node: Expression) -> Expression:
        return literals[node.text] if type(node) is Text and literals[node.text] in wider else node

    return _substituted(rules, replace) if wider else rules


def token_rules(lexemes: list[Lexeme], source: Source) -> list[Production]:
    """The lexer's rules. A token is the union of all that gives its type, after any `more` text.

    ID : [a-z]+ ;                         ID -> [a-z]+ | AT
    AT : '@' -> type(ID) ;                AT -> '@'
    Q  : '"' -> more, mode(S) ;           more in S -> Q
    mode S;                               END -> (more in S) (end of END)
    END : '"' -> mode(DEFAULT_MODE) ;     end of END -> '"'
    """
    landing = _landings(lexemes)
    prefix = {mode: [f"more in {mode}"] if landing[mode] else [] for mode in landing}
    siblings: dict[Name, list[Lexeme]] = {}
    for lexeme in lexemes:
        siblings.setdefault(lexeme.production.head, []).append(lexeme)
    alike = {
        name: all(s.commands == same[0].commands for s in same) for name, same in siblings.items()
    }

    def text(lexeme: Lexeme) -> list[Expression]:
        head, items = lexeme.production[:2]
        return [*prefix[lexeme.mode], *([head] if alike[head] else items)]

    rules: list[Production] = []
    derived: dict[tuple[Any, ...], Production] = {}

    def derive(head: Name, items: list[Expression], lexeme: Lexeme) -> None:
        derived.setdefault((head, *items), Production(head, items, lexeme.production.place))

    ignored = {lexeme.production.head for lexeme in lexemes if lexeme.is_ignored}
    source.unions = _lazy_in_several_rules(lexemes)
    for lexeme in lexemes:
        own = lexeme.production
        meant = ignored if lexeme.is_ignored else {lexeme.type} - {own.head}
        if lexeme.is_fragment or "more" in lexeme.commands:
            rules.append(own)
        elif _repeats_another(lexeme, meant) and not prefix[lexeme.mode]:
            # `B : A -> type(A)` only repeats A in another mode, and adds nothing to the union.
            rules.append(own)
            if len(siblings[own.head]) == 1:
                source.library.add(own.head)
        elif lexeme.is_ignored:
            rules.append(own)
            source.ignored.append(own._replace(items=text(lexeme)))
        elif lexeme.type != own.head:
            rules.append(own)
            derive(lexeme.type, text(lexeme), lexeme)
        elif prefix[lexeme.mode] or own.head in source.unions:
            # The token's own text gets a name, or a lazy repeat in it would draw in the rest.
            rules.append(own._replace(head=f"end of {own.head}"))
            derive(own.head, [*prefix[lexeme.mode], f"end of {own.head}"], lexeme)
        else:
            rules.append(own)
    for mode in filter(landing.get, landing):
        for lexeme in landing[mode]:
            derive(f"more in {mode}", text(lexeme), lexeme)
        if _is_entered_afresh(mode, lexemes):
            derive(f"more in {mode}", [], landing[mode][0])
    return [*rules, *derived.values()]


def _landings(lexemes: list[Lexeme]) -> dict[str, list[Lexeme]]:
    """For each mode, the `more` text after which a token may go on there."""
    continued = [lexeme for lexeme in lexemes if "more" in lexeme.commands]
    modes = dict.fromkeys([DEFAULT_MODE, *(lexeme.mode for lexeme in lexemes)])
    return {mode: [each for each in continued if each.next_mode in (mode, None)] for mode in modes}


def _lazy_in_several_rules(lexemes: list[Lexeme]) -> set[Name]:
    """The types with a lazy repeat in their own rule, and perhaps one in another that gives them.

    Read as one pattern, the shortest match of the first would cut off those of the second.
    """
    lazy, retyped = set(), set()
    for lexeme in lexemes:
        nodes = walk(lexeme.production.items)
        is_lazy = any(isinstance(node, Repeat) and node.lazy for node in nodes)
        if lexeme.type == lexeme.production.head:
            if is_lazy:
                lazy.add(lexeme.type)
        elif is_lazy or any(isinstance(node, Name) and node != lexeme.type for node in nodes):
            retyped.add(lexeme.type)
    return lazy & retyped


def _repeats_another(lexeme: Lexeme, others: Container[Name]) -> bool:
    items = lexeme.production.items
    return len(items) == 1 and items[0] in others


def _is_entered_afresh(mode: str, lexemes: list[Lexeme]) -> bool:
    """Whether a token can begin in `mode`, with no `more` text before it."""
    ends = [each for each in lexemes if not each.is_fragment and "more" not in each.commands]
    is_returned_to = any(each.mode == mode and "pushMode" in each.commands for each in lexemes)
    return mode == DEFAULT_MODE or is_returned_to or any(each.next_mode == mode for each in ends)


def with_wildcards(rules: list[Production], lexemes: list[Lexeme]) -> list[Production]:
    """In a parser rule, `.` is any token and `~x` any other token."""
    nodes = walk(item for rule in rules for item in rule.items)
    if ANY not in nodes:
        return rules
    visible = [lexeme for lexeme in lexemes if lexeme.is_visible]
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

    return _substituted(rules, replace)


def _literals(rules: list[Production]) -> list[Text]:
    nodes = walk(item for rule in rules for item in rule.items)
    return [node for node in nodes if type(node) is Text]


def _substituted(
    rules: list[Production], replace: Callable[[Expression], Expression]
) -> list[Production]:
    return [
        rule._replace(items=[substituted(item, replace) for item in rule.items]) for rule in rules
    ]
