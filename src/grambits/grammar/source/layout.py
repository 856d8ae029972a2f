"""Tokens that only lexer code makes. Those of layout, such as INDENT, can be done without.

The code that makes INDENT also drops line ends: those of blank lines, and those inside brackets.
So in `block: NEWLINE INDENT stmt+ DEDENT`, INDENT and DEDENT are empty, and NEWLINE may be ignored.
ANTLR's lexers also add a last line end that is missing, so there NEWLINE may be empty at the end.
"""

from __future__ import annotations

import re
from dataclasses import replace

from grambits.errors import Notice, Place
from grambits.grammar.scanner import TokenType
from grambits.grammar.source.expressions import (
    LexerRule,
    LexerRules,
    Name,
    Predicate,
    Production,
    Source,
    walk,
)

_INDENTATION = re.compile(r"(?:^|_)(?:IN|DE|UN|OUT)DENT(?:$|_)", re.IGNORECASE)
_LINE_END = re.compile(r"_*(?:NEW_?LINE|NL|EOL|LINE_?(?:BREAK|END)|END_?MARKER)", re.IGNORECASE)


def with_tokens_from_code(source: Source, start: Name) -> Source:
    """Warn of the declared tokens that rules use. Those of layout have no text, so are empty."""
    if not source.declared:
        return source
    counted = source.counted_names(start, source.ignored)
    uses: dict[Name, Place] = {}
    for rule in source.productions:
        if rule.head in counted:
            for node in walk(rule.items):
                if isinstance(node, Name):
                    uses.setdefault(node, rule.place)
    declared = [name for name in uses if name in source.declared]
    layout = [name for name in declared if _INDENTATION.search(name)]
    if layout:
        line_ends = [name for name in uses if name in source.tokens and _LINE_END.fullmatch(name)]
        layout += [name for name in line_ends if name in declared]
        source = _without_layout(source, {name: uses[name] for name in layout}, line_ends)
    if others := [name for name in declared if name not in layout]:
        cause = f"the tokens that only lexer code makes derive nothing: {', '.join(others)}"
        remedy = "give them rules, or write their names in the corpus and use --tokens words"
        notice = Notice(cause, remedy, uses[others[0]], "undefined")
        source = replace(source, warnings=[*source.warnings, notice])
    return source


def _without_layout(source: Source, layout: dict[Name, Place], line_ends: list[Name]) -> Source:
    """The `layout` tokens become empty, and the other `line_ends` may be ignored."""
    place = next(iter(layout.values()))
    ignored = {item for rule in source.ignored for item in rule.items}
    dropped = [name for name in line_ends if name not in layout and name not in ignored]
    cause = f"the tokens that only lexer code makes are read as empty: {', '.join(layout)}"
    effect = "indentation is not checked"
    if dropped:
        effect += f", and {' or '.join(dropped)} may stand between any two tokens"
    empty = layout | dict.fromkeys(dropped if source.lexer else (), place)
    return replace(
        source,
        productions=source.productions + [Production(name, [], empty[name]) for name in empty],
        ignored=source.ignored + [Production(name, [name], place) for name in dropped],
        lexer=source.lexer and _dropping(source.lexer, dropped),
        tokens=source.tokens.difference(layout),
        library=source.library.union(layout),
        warnings=[*source.warnings, Notice(cause, effect, place, "reading")],
    )


def _dropping(lexer: LexerRules, names: list[Name]) -> LexerRules:
    """Before each rule for these tokens comes a copy that ignores it, if a predicate holds."""
    rules: list[LexerRule] = []
    for rule in lexer.rules:
        production, mode, ending = rule
        if ending.type and ending.type.name in names:
            perhaps = [*production.items, Predicate(production.place.line)]
            ignoring = ending._replace(type=TokenType(ending.type.name, ignored=True))
            rules.append(LexerRule(production._replace(items=perhaps), mode, ignoring))
        rules.append(rule)
    return lexer._replace(rules=rules, closing=names)
