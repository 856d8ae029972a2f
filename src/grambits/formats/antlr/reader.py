"""Read ANTLR 4 grammars: combined or split, with their imports, modes and lexer commands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lark import Token

from grambits import limits
from grambits.base.algebra.graphs import reachable
from grambits.base.names import Numbering
from grambits.errors import GrambitsError, Notice
from grambits.formats.antlr import tokens
from grambits.formats.antlr.expressions import Antlr, WrittenSet
from grambits.formats.antlr.tokens import DEFAULT_MODE, Lexeme
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import parse, productions, warn_of_actions
from grambits.grammar.source.expressions import (
    End,
    Expression,
    Name,
    Production,
    Source,
    Text,
    substituted,
    walk,
)

_COMMANDS = ("skip", "more", "popMode", "type", "channel", "mode", "pushMode")
_MOST_NAMED_RIVALS = 3


@dataclass
class _Reader:
    """Collects the parser's `rules` and the lexer's alternatives from a file and its imports."""

    source: Source = field(default_factory=Source)
    rules: list[Production] = field(default_factory=list)
    lexemes: list[Lexeme] = field(default_factory=list)
    owners: dict[Name, str] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)
    either_case: bool = False

    def include(self, file: GrammarFile, *, library: bool, imported: bool = False) -> None:
        """Read a file, and then those that it names in `import` and `tokenVocab`.

        `imported` says that an `import` named this file. `library` says that an `import` led to
        it, perhaps through others. The rules of a library are left out unless they are used.
        """
        self.opened.add(file.path)
        mode, others = DEFAULT_MODE, []
        for kind, *parts in parse(Antlr, file):
            if kind == "options":
                options = _options(parts)
                if not imported:  # ANTLR passes over the options of an imported grammar.
                    self.either_case |= options.get("caseInsensitive") == "true"
                if "tokenVocab" in options:
                    others.append((options["tokenVocab"], False))
            elif kind == "imports":
                others += [(names[-1], True) for names in parts]
            elif kind == "tokens":
                self.source.declared.update(map(str, parts))
            elif kind == "mode":
                mode = str(parts[0])
            elif kind == "rule" and self.claims(parts[0], file, library):
                self.rules += productions(file, str(parts[0]), parts[0].line, parts[2])
            elif kind == "token" and self.claims(parts[1], file, library):
                self.add_token(file, mode, *parts)
        for name, is_import in others:
            other = file.beside(name.strip("'") + ".g4")
            if other is None or len(self.opened) > limits.IMPORTED_FILES:
                place = file.place(name.line)
                raise GrambitsError(f"cannot import {name}.g4", "put it beside the grammar", place)
            if other.path not in self.opened:
                self.include(other, library=library or is_import, imported=is_import)

    def claims(self, name: Token, file: GrammarFile, library: bool) -> bool:
        """Return whether `file` is the first to define `name`. It overrides later imports."""
        if self.owners.setdefault(str(name), file.path) != file.path:
            return False
        if library:
            self.source.library.add(str(name))
        return True

    def add_token(
        self, file: GrammarFile, mode: str, fragment: Any, name: Token, options: Any, *rest: Any
    ) -> None:
        if name == "EOF":
            cause = "EOF is the end of the text, and cannot have a rule"
            raise GrambitsError(cause, "give the token another name", file.place(name.line))
        setting = _options(options[1:] if options else []).get("caseInsensitive")
        either_case = self.either_case if setting is None else setting == "true"
        for bar, (_, items, *commands) in zip([name, *rest[1::2]], rest[::2], strict=True):
            production = Production(str(name), items, file.place(bar.line))
            steps = [_command(file, *command[1:]) for command in commands]
            lexeme = Lexeme(_with_case(production, either_case), mode, steps, bool(fragment))
            self.lexemes.append(lexeme)
            self.source.warnings += _unread_commands(lexeme)


def read(file: GrammarFile) -> Source:
    reader = _Reader()
    reader.include(file, library=False)
    source, lexemes = reader.source, reader.lexemes
    rules = reader.rules
    if reader.either_case:
        rules = [_with_case(rule, either_case=True) for rule in rules]
    literals = tokens.literal_types(rules, lexemes)
    source.lexer = tokens.lexer_of(rules, lexemes, literals)
    rules = tokens.with_wildcards(rules, lexemes)
    rules = tokens.with_named_literals(rules, lexemes, literals)
    source.productions = rules + tokens.token_rules(lexemes, source)
    source.tokens = {rule.head for rule in source.productions[len(rules) :]} | source.declared
    source.declared -= {rule.head for rule in source.productions}
    if rules:
        _choose_start(source, rules)
    elif lexemes:
        cause = "there are only lexer rules, so the first token stands for a sentence"
        remedy = "give the parser grammar instead"
        source.warnings.append(Notice(cause, remedy, file.place(0), "reading"))
    if any(lexeme.has_action for lexeme in lexemes):
        warn_of_actions(source, "if the lexer's actions change its tokens, try --no-scanner")
    else:
        warn_of_actions(source)
    return source


def _choose_start(source: Source, rules: list[Production]) -> None:
    """Set the start symbol. ANTLR has none, but by custom it is unused and ends in `EOF`."""
    numbers, first_rules = Numbering(), dict[Name, Production]()
    uses: dict[int, set[int]] = defaultdict(set)
    with_eof = set()
    for rule in rules:
        first_rules.setdefault(rule.head, rule)
        inside = walk(rule.items)
        uses[numbers[rule.head]].update(numbers[node] for node in inside if isinstance(node, Name))
        if len(inside) > 1 and any(isinstance(node, End) for node in inside):
            with_eof.add(rule.head)
    names = [name for name in first_rules if name not in source.library] or list(first_rules)
    graph = [uses[number] for number in range(len(numbers))]
    used = {other for name in names for other in graph[numbers[name]] if other != numbers[name]}
    roots = [name for name in names if numbers[name] not in used]
    # The first rule may be used from within, as by a statement that holds statements.
    first = numbers[names[0]]
    users = {number for number in range(len(graph)) if first in graph[number]} - {first}
    if not roots or users & reachable(graph, [first]):
        roots.insert(0, names[0])
    candidates = [name for name in roots if name in with_eof] or roots
    source.start, *rivals = sorted(
        candidates, key=lambda name: -len(reachable(graph, [numbers[name]]))
    )
    if source.start in with_eof:
        why = "of the rules that end in EOF, it reaches the most"
    else:
        why = "no unused rule ends in EOF, and it reaches the most"
        rivals = [] if source.start == names[0] else list(dict.fromkeys([names[0], *rivals]))
    if rivals:
        cause = f"{source.start} is taken as the start symbol: {why}"
        remedy = f"--start names another, such as {' or '.join(rivals[:_MOST_NAMED_RIVALS])}"
        source.start_notice = Notice(cause, remedy, first_rules[source.start].place, "start")


def _command(file: GrammarFile, name: Token, argument: Token | None) -> tuple[str, str]:
    command = name[0].lower() + name[1:]  # ANTLR's code generator takes either case there.
    if command not in _COMMANDS:
        remedy = f"use one of {', '.join(_COMMANDS)}"
        raise GrambitsError(f"there is no lexer command {name}", remedy, file.place(name.line))
    if (argument is None) != (command in ("skip", "more", "popMode")):
        remedy = "remove it" if argument else f"write {command}(NAME)"
        cause = f"the lexer command {name} takes {'no' if argument else 'an'} argument"
        raise GrambitsError(cause, remedy, file.place(name.line))
    if command == "type" and argument and argument.isdecimal():
        cause = f"type({argument}) names a token by the number that ANTLR happens to give it"
        raise GrambitsError(cause, "write the token's name", file.place(name.line))
    return command, str(argument or "")


def _unread_commands(lexeme: Lexeme) -> list[Notice]:
    """Return warnings for the commands whose effect plain rules cannot express."""
    name, place = lexeme.production.head, lexeme.production.place
    if lexeme.type == "EOF":
        cause = (
            f"{name} ends the input early in ANTLR, but here a text that holds it is not covered"
        )
        return [Notice(cause, "cut each text before it", place, "reading")]
    if lexeme.is_ignored and "more" in lexeme.commands:
        cause = f"the channel of {name} is passed over, since its token goes on"
        return [Notice(cause, "set it in the rule that ends the token", place, "reading")]
    return []


def _options(options: Iterable[Any]) -> dict[str, Token]:
    return {str(name): value for _, name, value in options if isinstance(value, Token)}


def _with_case(production: Production, either_case: bool) -> Production:
    """Return `production` with plain sets, and with its text in either case if that is asked."""

    def replace(leaf: Expression) -> Expression:
        if type(leaf) is Text and either_case:
            return Text(leaf.text, flags="i")
        return leaf.resolved(either_case) if isinstance(leaf, WrittenSet) else leaf

    return production._replace(items=[substituted(item, replace) for item in production.items])
