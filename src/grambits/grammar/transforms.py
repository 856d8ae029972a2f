"""Edits of a grammar. Each returns a new grammar, whose rules keep their file positions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from grambits.base.names import Names
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar import properties
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.classes import Unknown
from grambits.grammar.rules import Grammar, Nonterminal, Rule, Symbol


def without_zero_weights(grammar: Grammar) -> Grammar:
    """Return the grammar without its rules of weight 0, which derive nothing."""
    return replace(grammar, rules=tuple(rule for rule in grammar.rules if rule.weight > 0))


def trim(grammar: Grammar) -> Grammar:
    """Return the grammar without the rules that are unproductive, unreachable or of weight 0."""
    useful = without_zero_weights(grammar)
    productive = properties.productive(useful)
    rules = [r for r in useful.rules if productive.issuperset(properties.nonterminals_in(r))]
    reachable = properties.reachable(replace(grammar, rules=tuple(rules)))
    rules = [rule for rule in rules if rule.head in reachable]
    kept = sorted(reachable.union(node.label for rule in rules for node in rule.inner))
    numbers = {old: new for new, old in enumerate(kept)}
    return _renumbered(grammar, rules, kept, numbers)


def rename(grammar: Grammar, names: Mapping[str, str]) -> Grammar:
    """Return the grammar with each old name in `names` changed to its new one."""
    for old in names:
        _number(grammar, old)
    renamed = tuple(names.get(name, name) for name in grammar.names)
    if len(set(renamed)) < len(renamed):
        raise GrambitsError("two nonterminals would have one name", "merge them instead")
    scanner = grammar.scanner
    if scanner:
        # The scanner may still have names that were trimmed. They must not clash with new ones.
        new_names, fresh = dict(zip(grammar.names, renamed, strict=True)), Names(*renamed).fresh
        known = tuple(new_names.get(name) or fresh(name) for name in scanner.names)
        scanner = replace(scanner, names=known)
    return replace(grammar, names=renamed, scanner=scanner)


def merge(grammar: Grammar, into: str | Nonterminal, *others: str | Nonterminal) -> Grammar:
    """Return the grammar with the `others` merged into `into`. The language can only grow.

    S -> A | B    A -> 'a'    B -> 'b' A        becomes        S -> A    A -> 'a' | 'b' A
    """
    target = _number(grammar, into)
    merged = {_number(grammar, other) for other in others} - {target}
    kept = [number for number in range(len(grammar.names)) if number not in merged]
    numbers = {old: new for new, old in enumerate(kept)}
    numbers |= dict.fromkeys(merged, numbers[target])
    loops = {(member,) for member in merged | {target}}  # These would become A -> A.
    rules = [
        rule
        for rule in grammar.rules
        if rule.inner or (rule.head,) not in loops or rule.body not in loops
    ]
    return _renumbered(_without_scanner(grammar), rules, kept, numbers)


def fold(grammar: Grammar, body: Sequence[Symbol], name: str = "X") -> Grammar:
    """Return the grammar with a new nonterminal in place of each occurrence of `body`.

    Occurrences are found from left to right, and the new nonterminal gets the last number.

    S -> 'a' 'b' 'c' 'a' 'b'        becomes        S -> X 'c' X    X -> 'a' 'b'
    """
    _refuse_fragments(grammar.rules)
    body, new = tuple(body), len(grammar.names)
    rules = [rule._replace(body=_replaced(rule.body, body, new)) for rule in grammar.rules]
    first_use = next((rule for rule in rules if new in rule.body), None)
    if first_use is None:
        raise GrambitsError("no rule has these symbols in a row", "give part of a rule's body")
    names = (*grammar.names, Names(*grammar.names).fresh(name))
    rules.append(Rule(new, body, 1.0, first_use.place))
    return with_rules(_without_scanner(grammar), rules, names)


def unfold(grammar: Grammar, rule: int, position: int) -> Grammar:
    """Return the grammar with the nonterminal at `position` of a rule replaced by each alternative.

    S -> A 'c'    A -> 'a' | 'b'        becomes        S -> 'a' 'c' | 'b' 'c'    A -> 'a' | 'b'
    """
    if not (0 <= rule < len(grammar.rules) and 0 <= position < len(grammar.rules[rule].body)):
        raise GrambitsError(f"there is no symbol {position} of rule {rule}", "count from 0")
    outer = grammar.rules[rule]
    symbol = outer.body[position]
    if not isinstance(symbol, Nonterminal):
        raise GrambitsError(f"symbol {position} of rule {rule} is no nonterminal", "", outer.place)
    alternatives = [grammar.rules[index] for index in grammar.alternatives[symbol]]
    _refuse_fragments([outer, *alternatives])
    total = math.fsum(alternative.weight for alternative in alternatives)
    copies = [
        outer._replace(
            body=outer.body[:position] + alternative.body + outer.body[position + 1 :],
            weight=outer.weight * alternative.weight / total,
        )
        for alternative in alternatives
    ]
    rules = [*grammar.rules[:rule], *copies, *grammar.rules[rule + 1 :]]
    return with_rules(_without_scanner(grammar), rules)


def reweight(grammar: Grammar, weights: Iterable[float] | None) -> Grammar:
    """Return the grammar with these weights, in the order of its rules, or with none for None.

    The weights need not add up to 1, so counts will do.
    """
    given = [1.0] * len(grammar.rules) if weights is None else list(map(float, weights))
    if len(given) != len(grammar.rules):
        cause = f"there are {len(given)} weights for {len(grammar.rules)} rules"
        raise GrambitsError(cause, "give one for each rule")
    pairs = zip(grammar.rules, given, strict=True)
    rules = tuple(rule._replace(weight=weight) for rule, weight in pairs)
    properties.check_weights(rules, grammar.names)
    return replace(grammar, rules=rules, weighted=weights is not None)


def with_known_words(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """Return the rules with each class of unknown words set to exclude just the rules' words."""
    symbols = {symbol for rule in rules for symbol in rule.body}
    known = frozenset(symbol for symbol in symbols if isinstance(symbol, str))
    bound: dict[Symbol, Symbol] = {
        symbol: Unknown(symbol.shape, known) for symbol in symbols if isinstance(symbol, Unknown)
    }
    return tuple(
        rule
        if bound.keys().isdisjoint(rule.body)
        else rule._replace(body=tuple(bound.get(symbol, symbol) for symbol in rule.body))
        for rule in rules
    )


def _number(grammar: Grammar, nonterminal: str | Nonterminal) -> Nonterminal:
    if isinstance(nonterminal, str):
        if nonterminal in grammar.names:
            return grammar.names.index(nonterminal)
    elif nonterminal in range(len(grammar.names)):
        return int(nonterminal)
    raise GrambitsError(f"there is no nonterminal {nonterminal}", "see the grammar's `names`")


def _without_scanner(grammar: Grammar) -> Grammar:
    """Return the grammar with a warning in place of its scanner, which fits only the old rules."""
    if not grammar.scanner:
        return grammar
    cause = f"the edited grammar is read without {grammar.scanner.title}"
    notice = Notice(cause, "it may derive more sentences", Place(grammar.path), "reading")
    return replace(grammar, scanner=None, warnings=(*grammar.warnings, notice))


def _refuse_fragments(rules: Iterable[Rule]) -> None:
    for rule in rules:
        if rule.inner:
            raise GrambitsError("a tree fragment cannot be folded or unfolded", "", rule.place)


def _replaced(body: tuple[Symbol, ...], part: tuple[Symbol, ...], by: Symbol) -> tuple[Symbol, ...]:
    symbols: list[Symbol] = []
    position = 0
    while position < len(body):
        if part and body[position : position + len(part)] == part:
            symbols.append(by)
            position += len(part)
        else:
            symbols.append(body[position])
            position += 1
    return tuple(symbols)


def _renumbered(
    grammar: Grammar, rules: list[Rule], kept: list[Nonterminal], numbers: dict[int, int]
) -> Grammar:
    """Return a grammar of the nonterminals `kept`. `numbers` maps old numbers to new ones."""
    rules = [
        rule._replace(
            head=numbers[rule.head],
            body=tuple(numbers[part] if isinstance(part, int) else part for part in rule.body),
            inner=tuple(node._replace(label=numbers[node.label]) for node in rule.inner),
        )
        for rule in rules
    ]
    helpers = frozenset(numbers[old] for old in grammar.helpers.intersection(kept))
    grammar = replace(grammar, start=numbers[grammar.start], helpers=helpers)
    return with_rules(grammar, rules, names=tuple(grammar.names[old] for old in kept))


def with_rules(grammar: Grammar, rules: list[Rule], names: tuple[str, ...] = ()) -> Grammar:
    """Return the grammar with these rules. Equal rules are joined, and their weights added."""
    require_context_free(grammar, "this transform")
    distinct: dict[object, Rule] = {}
    for rule in rules:
        key = (rule.head, rule.body, rule.inner)
        if not grammar.weighted:
            distinct.setdefault(key, rule._replace(weight=1.0))
        elif key in distinct:
            distinct[key] = distinct[key]._replace(weight=distinct[key].weight + rule.weight)
        else:
            distinct[key] = rule
    # Warnings about how the file was read still hold. Those about its rules may not.
    warnings = tuple(notice for notice in grammar.warnings if notice.kind == "reading")
    bound = with_known_words(list(distinct.values()))
    return replace(grammar, names=names or grammar.names, rules=bound, warnings=warnings)
