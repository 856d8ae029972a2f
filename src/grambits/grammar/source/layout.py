"""Handle the tokens that have no rule, because only code in the lexer makes them.

Most such tokens derive nothing, and get a warning. But a grammar for a language like Python is
still useful without its layout tokens. In `block: NEWLINE INDENT stmt+ DEDENT`:

    - INDENT and DEDENT are read as empty.
    - NEWLINE may also be ignored, since the code that makes INDENT drops the line ends of blank
      lines and those inside brackets.
    - In ANTLR, NEWLINE may be empty at the end of the text, since the code adds a missing one.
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
    """Return the source with its layout tokens empty, and a warning for other declared tokens."""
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
    """Return the source with the `layout` tokens empty, and the other `line_ends` ignorable."""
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
    """Return a lexer that may ignore the named tokens, by a copy of each rule with a predicate."""
    rules: list[LexerRule] = []
    for rule in lexer.rules:
        production, mode, ending = rule
        if ending.type and ending.type.name in names:
            perhaps = [*production.items, Predicate(production.place.line)]
            ignoring = ending._replace(type=TokenType(ending.type.name, ignored=True))
            rules.append(LexerRule(production._replace(items=perhaps), mode, ignoring))
        rules.append(rule)
    return lexer._replace(rules=rules, closing=names)
