"""Make a grammar of what a reader returns: its start symbol, rules, scanner and warnings."""

from __future__ import annotations

from dataclasses import replace

from grambits.base.tokens import Unit
from grambits.errors import GrambitsError, Place, at
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Lookarounds, Scanner
from grambits.grammar.source import oddities
from grambits.grammar.source.expander import Expander
from grambits.grammar.source.expressions import Name, Source
from grambits.grammar.source.lark_tokens import ignored_rules, token_patterns
from grambits.grammar.source.layout import with_tokens_from_code
from grambits.grammar.source.marking import marked_rules
from grambits.grammar.source.network import network_of
from grambits.grammar.transforms import with_known_words


def expand(
    source: Source,
    path: str = "",
    *,
    tokens: Unit | None = None,
    start: Name | None = None,
    as_written: bool = False,
    scanner: bool = True,
) -> Grammar:
    unit, as_written = tokens or source.unit, as_written or source.as_written
    given, start = start, start_name(source, start or source.start, path)
    if unit == "chars":
        source = with_tokens_from_code(source, start)
    expander = Expander(source, unit, as_written)
    builder = expander.builder
    try:
        first = expander.add_all(start)
    except GrambitsError:
        with at(builder.place):
            raise
    rules = (*builder.rules, *builder.helper_rules)
    grammar = Grammar(
        names=tuple(builder.numbers),
        rules=with_known_words(rules) if expander.has_unknowns else rules,
        start=first,
        unit=unit,
        weighted=expander.weighted,
        as_written=as_written,
        scanner=_scanner(expander, source, start, first) if scanner else None,
        no_scanner=not scanner,
        token_patterns=token_patterns(source) if scanner and builder.skip is not None else (),
        helpers=frozenset(builder.helpers.values()),
        path=path,
    )
    warnings = [*source.warnings, *builder.warnings]
    warnings += oddities.undefined(grammar, excused=expander.definitions.keys() | source.declared)
    if not given and source.start_notice:
        warnings.append(source.start_notice)
    elif not (given or source.start or start == source.usual_start):
        warnings += oddities.suspicious_start(grammar, builder.numbers[start])
    return replace(grammar, warnings=tuple(warnings))


def start_name(source: Source, declared: Name | None, path: str) -> Name:
    heads = dict.fromkeys(production.head for production in source.productions)
    if not heads:
        raise GrambitsError("there are no rules", "check the file and --format", Place(path))
    if declared is not None:
        for name in (declared, declared.removeprefix("<").removesuffix(">")):
            if name in heads:
                return name
        raise GrambitsError(
            f"the start symbol {declared} has no rule", "name another with --start", Place(path)
        )
    if source.usual_start and source.usual_start in heads:
        return source.usual_start
    return min(heads, key=lambda name: (name in source.library, name in source.tokens))


def _scanner(
    expander: Expander, source: Source, start: Name, first: int
) -> Scanner | Lookarounds | None:
    """Only characters are scanned. A token or a fragment that is the start symbol stands alone."""
    builder = expander.builder
    names = tuple(builder.numbers)
    if source.lexer and expander.unit == "chars" and start not in source.tokens:
        rules = marked_rules(expander, source.lexer, start, first)
        return Scanner(names, network_of(source, source.lexer.rules), tuple(rules))
    ignored = ignored_rules(expander, source)
    if (builder.lookarounds or ignored) and not source.lexer:
        return Lookarounds(names, tuple(builder.lookarounds.items()), ignored)
    return None
