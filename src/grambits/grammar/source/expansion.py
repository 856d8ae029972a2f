"""Turn a reader's `Source` into a `Grammar`, with its start symbol, scanner and warnings."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from grambits.base.algebra.graphs import components, reachable
from grambits.base.tokens import Unit
from grambits.errors import GrambitsError, Notice, Place, at
from grambits.grammar.rules import Grammar, Nonterminal
from grambits.grammar.scanner import Lookarounds, Scanner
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
    is_start_given = bool(start)
    start = start_name(source, start or source.start, path)
    if unit == "chars":
        source = with_tokens_from_code(source, start)
    expander = Expander(source, unit, as_written)
    builder = expander.builder
    try:
        first = expander.add_all(start)
    except GrambitsError:
        with at(builder.place):  # Only now is it known which rule was being expanded.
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
    warnings += _undefined(grammar, excused=expander.definitions.keys() | source.declared)
    if not is_start_given and source.start_notice:
        warnings.append(source.start_notice)
    elif not (is_start_given or source.start or start == source.usual_start):
        warnings += _suspicious_start(grammar, builder.numbers[start])
    return replace(grammar, warnings=tuple(warnings))


def start_name(source: Source, declared: Name | None, path: str) -> Name:
    """Return the `declared` start symbol, or else the format's usual one, or else the first."""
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
    """Return the grammar's scanner, if it has one.

    ANTLR's lexer applies only over characters, and not if the start symbol is itself a token.
    """
    builder = expander.builder
    names = tuple(builder.numbers)
    if source.lexer and expander.unit == "chars" and start not in source.tokens:
        rules = marked_rules(expander, source.lexer, start, first)
        return Scanner(names, network_of(source, source.lexer.rules), tuple(rules))
    ignored = ignored_rules(expander, source)
    if (builder.lookarounds or ignored) and not source.lexer:
        return Lookarounds(names, tuple(builder.lookarounds.items()), ignored)
    return None


def _undefined(grammar: Grammar, excused: Container[str] = ()) -> list[Notice]:
    """Return a warning for each nonterminal that is used but has no rule."""
    missing = {
        number
        for number, indices in enumerate(grammar.alternatives)
        if not indices and number not in grammar.helpers and grammar.names[number] not in excused
    }
    if not missing:
        return []
    first_use: dict[Nonterminal, Place] = {}
    for rule in grammar.rules:
        for symbol in rule.body:
            if isinstance(symbol, int) and symbol in missing:
                first_use[symbol] = min(first_use.get(symbol, rule.place), rule.place)
    cause = "is undefined, so it derives nothing"
    remedy = "give it a rule, or quote it if it is a word"
    return [
        Notice(f"{grammar.names[number]} {cause}", remedy, place, "undefined")
        for number, place in first_use.items()
    ]


def _suspicious_start(grammar: Grammar, start: Nonterminal) -> list[Notice]:
    """Return a warning if a nonterminal that `start` cannot reach uses it, even indirectly."""
    users: list[set[int]] = [set() for _ in grammar.names]
    for rule in grammar.rules:
        for symbol in rule.body:
            if type(symbol) is int:
                users[symbol].add(rule.head)
    above = reachable(users, [start]) - grammar.helpers
    if len(above) == 1:
        return []
    top = next(component for component in components(users) if not above.isdisjoint(component))
    if start in top:
        return []
    better = grammar.names[min(above.intersection(top))]
    cause = f"the start symbol is {grammar.names[start]}, from which {better} is unreachable"
    return [Notice(cause, f"try --start {better}", grammar.place_of(start), "start")]
