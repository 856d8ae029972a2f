"""Turn ANTLR's lexer rules into the two forms that a grammar needs.

`token_rules` gives context-free rules that derive the text of each token. `lexer_of` gives the
rules in the order in which ANTLR's lexer tries them, for the scanner, which rules out the
derivations whose tokens that lexer would not make.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grambits.base.names import Numbering
from grambits.formats.syntax import nodes_in, with_leaves_replaced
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
    walk,
)

DEFAULT_MODE = "DEFAULT_MODE"

_MOST_ALIAS_COMMANDS = 2
"""With more commands, ANTLR does not take `IF : 'if'` for the token of the parser's `'if'`."""


@dataclass
class Lexeme:
    """One alternative of a lexer rule. `steps` are its commands, each with its argument."""

    production: Production
    mode: str
    steps: Sequence[tuple[str, str]] = ()
    is_fragment: bool = False

    @cached_property
    def commands(self) -> dict[str, str]:
        """The commands with their arguments. Of `skip`, `more` and `type`, only the last counts."""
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
        """The mode after it, or None after `popMode`, where that depends on the input."""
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
    """Return the token type of each literal in the parser's rules.

    It is the token whose whole rule is that literal. Without one, the literal is a new type.
    """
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
    """Return the rules in order of priority. The parser's literals come before every lexer rule."""
    names = {lexeme.production.head for lexeme in lexemes}
    texts = {literals[text.text]: text for text in _literals(rules)}
    implicit = [
        Lexeme(Production(name, [text], rules[0].place), DEFAULT_MODE)
        for name, text in texts.items()
        if name not in names
    ]
    modes = Numbering({DEFAULT_MODE: 0})
    for lexeme in lexemes:
        modes.setdefault(lexeme.mode, len(modes))
    ignored = {lexeme.production.head for lexeme in lexemes if lexeme.is_ignored}
    more_before = _more_before(lexemes)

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
        is_alias = _is_alias(lexeme, ignored) and not more_before[lexeme.mode]
        return Ending(TokenType(str(items[0]) if is_alias else head, ignored=True), changes)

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
    """Return the parser's rules with some literals replaced by the names of their tokens.

    That is needed where other text can have the literal's type too, as through `type(...)`.
    """
    texts = {name: text for text, name in literals.items()}
    more_before = _more_before(lexemes)
    wider = set()
    for lexeme in lexemes:
        if lexeme.is_visible and lexeme.type in texts:
            is_same = lexeme.literal == texts[lexeme.type] or _is_alias(lexeme, {lexeme.type})
            if more_before[lexeme.mode] or not is_same:
                wider.add(lexeme.type)
    wider &= {lexeme.production.head for lexeme in lexemes}

    def replace(node: Expression) -> Expression:
        return literals[node.text] if type(node) is Text and literals[node.text] in wider else node

    return with_leaves_replaced(rules, replace) if wider else rules


def token_rules(lexemes: list[Lexeme], source: Source) -> list[Production]:
    """Return rules that derive each token, and record the ignored ones in `source`.

    A token derives the text of every lexer rule that gives its type, after any text that `more` has
    kept:

        ID : [a-z]+ ;                         ID -> [a-z]+ | AT
        AT : '@' -> type(ID) ;                AT -> '@'
        Q  : '"' -> more, mode(S) ;           more in S -> Q
        mode S;                               END -> (more in S) (end of END)
        END : '"' -> mode(DEFAULT_MODE) ;     end of END -> '"'
    """
    more_before = _more_before(lexemes)
    prefix = {mode: [f"more in {mode}"] if more_before[mode] else [] for mode in more_before}
    siblings: dict[Name, list[Lexeme]] = {}
    for lexeme in lexemes:
        siblings.setdefault(lexeme.production.head, []).append(lexeme)
    has_same_commands = {
        name: all(sibling.commands == group[0].commands for sibling in group)
        for name, group in siblings.items()
    }

    def text(lexeme: Lexeme) -> list[Expression]:
        head, items = lexeme.production[:2]
        return [*prefix[lexeme.mode], *([head] if has_same_commands[head] else items)]

    rules: list[Production] = []
    derived: dict[tuple[Any, ...], Production] = {}

    def derive(head: Name, items: list[Expression], lexeme: Lexeme) -> None:
        derived.setdefault((head, *items), Production(head, items, lexeme.production.place))

    ignored = {lexeme.production.head for lexeme in lexemes if lexeme.is_ignored}
    source.unions = _lazy_in_several_rules(lexemes)
    for lexeme in lexemes:
        rule = lexeme.production
        targets = ignored if lexeme.is_ignored else {lexeme.type} - {rule.head}
        if lexeme.is_fragment or "more" in lexeme.commands:
            rules.append(rule)
        elif _is_alias(lexeme, targets) and not prefix[lexeme.mode]:
            # `B : A -> type(A)` only repeats A in another mode, and adds nothing to the union.
            rules.append(rule)
            if len(siblings[rule.head]) == 1:
                source.library.add(rule.head)
        elif lexeme.is_ignored:
            rules.append(rule)
            source.ignored.append(rule._replace(items=text(lexeme)))
        elif lexeme.type != rule.head:
            rules.append(rule)
            derive(lexeme.type, text(lexeme), lexeme)
        elif prefix[lexeme.mode] or rule.head in source.unions:
            # This text gets a rule to itself. Otherwise a lazy repeat in it would make all of the
            # token's alternatives and its prefix one pattern.
            rules.append(rule._replace(head=f"end of {rule.head}"))
            derive(rule.head, [*prefix[lexeme.mode], f"end of {rule.head}"], lexeme)
        else:
            rules.append(rule)
    for mode, continued in more_before.items():
        for lexeme in continued:
            derive(f"more in {mode}", text(lexeme), lexeme)
        if continued and _is_entered_afresh(mode, lexemes):
            derive(f"more in {mode}", [], continued[0])
    return [*rules, *derived.values()]


def _more_before(lexemes: list[Lexeme]) -> dict[str, list[Lexeme]]:
    """Return for each mode the lexemes with `more` after which the lexer may be in that mode."""
    continued = [lexeme for lexeme in lexemes if "more" in lexeme.commands]
    modes = dict.fromkeys([DEFAULT_MODE, *(lexeme.mode for lexeme in lexemes)])
    return {
        mode: [lexeme for lexeme in continued if lexeme.next_mode in (mode, None)] for mode in modes
    }


def _lazy_in_several_rules(lexemes: list[Lexeme]) -> set[Name]:
    """Return the types whose rule has a lazy repeat, and that another rule with one may give too.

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


def _is_alias(lexeme: Lexeme, others: Container[Name]) -> bool:
    """Return whether a lexeme is just the name of one of `others`, as in `B : A`."""
    items = lexeme.production.items
    return len(items) == 1 and items[0] in others


def _is_entered_afresh(mode: str, lexemes: list[Lexeme]) -> bool:
    """Return whether a token can begin in `mode`, with no `more` text before it."""
    for lexeme in lexemes:
        if lexeme.mode == mode and "pushMode" in lexeme.commands:  # A `popMode` comes back here.
            return True
        if lexeme.next_mode == mode and not lexeme.is_fragment and "more" not in lexeme.commands:
            return True
    return mode == DEFAULT_MODE


def with_wildcards(rules: list[Production], lexemes: list[Lexeme]) -> list[Production]:
    """Return the parser's rules with `.` and `~x` written out as choices between tokens."""
    nodes = nodes_in(rules)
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

    return with_leaves_replaced(rules, replace)


def _literals(rules: list[Production]) -> list[Text]:
    return [node for node in nodes_in(rules) if type(node) is Text]
