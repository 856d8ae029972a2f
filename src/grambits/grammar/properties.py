"""Which nonterminals are productive, nullable or reachable, and whether weights are usable."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from grambits.base.algebra import graphs
from grambits.base.algebra.equations import Monomial, cheapest
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar, Nonterminal, Rule
from grambits.grammar.scanner import Lookarounds, renumbering

_MOST_NAMES = 8


def nonterminals_in(rule: Rule) -> list[Nonterminal]:
    return [symbol for symbol in rule.body if isinstance(symbol, int)]


def terms(grammar: Grammar, costs: Sequence[float]) -> list[Monomial]:
    """The grammar as equations in which rule i costs `costs[i]`, and tokens nothing."""
    pairs = zip(grammar.rules, costs, strict=True)
    return [Monomial(rule.head, nonterminals_in(rule), cost) for rule, cost in pairs]


def shortest_lengths(grammar: Grammar) -> list[float]:
    """The fewest tokens that each nonterminal derives: 0 if nullable, infinity if unproductive."""
    lengths = [len(rule.body) - len(nonterminals_in(rule)) for rule in grammar.rules]
    return cheapest(len(grammar.names), terms(grammar, lengths))


def productive(grammar: Grammar) -> set[Nonterminal]:
    costs = cheapest(len(grammar.names), terms(grammar, [0] * len(grammar.rules)))
    return {nonterminal for nonterminal, cost in enumerate(costs) if cost < math.inf}


def uses(grammar: Grammar) -> list[list[Nonterminal]]:
    """Return, for each nonterminal, the nonterminals in the bodies of its rules."""
    graph: list[list[Nonterminal]] = [[] for _ in grammar.names]
    for rule in grammar.rules:
        graph[rule.head] += nonterminals_in(rule)
    return graph


def reachable(grammar: Grammar) -> set[Nonterminal]:
    return graphs.reachable(uses(grammar), [grammar.start])


def ignored_text(grammar: Grammar) -> Nonterminal | None:
    """Return the helper that derives what may stand between tokens. It leads the start's rule."""
    if grammar.start not in grammar.helpers or not grammar.alternatives[grammar.start]:
        return None
    first, *_ = grammar.rules[grammar.alternatives[grammar.start][0]].body or [None]
    return first if isinstance(first, int) and first in grammar.helpers else None


def ignored_patterns(grammar: Grammar) -> dict[int, str]:
    """Return the index of each rule for Lark's ignored text, with its regular expression."""
    if not isinstance(scanner := grammar.scanner, Lookarounds) or not scanner.ignored:
        return {}
    renumbered = renumbering(scanner.names, grammar.names)
    regexes = {renumbered(*rule): regex for rule, regex in scanner.ignored}
    plain_rules = enumerate((rule.head, rule.body) for rule in grammar.rules)
    return {index: regexes[plain] for index, plain in plain_rules if plain in regexes}


def require_a_sentence(grammar: Grammar) -> None:
    if grammar.start not in productive(grammar):
        raise never_finishes(grammar)


def written_start(grammar: Grammar) -> Nonterminal:
    """The start symbol as written, under any rules that put ignored text around it."""
    start = grammar.start
    for position in (-1, 0):  # The start comes after the ignored text, and a token before it.
        if start in grammar.helpers and grammar.alternatives[start]:
            inside = nonterminals_in(grammar.rules[grammar.alternatives[start][0]])
            start = inside[position] if inside else start
    return start


def never_finishes(grammar: Grammar) -> GrambitsError:
    start = written_start(grammar)
    cause = f"the start symbol {grammar.names[start]} never finishes"
    missing = [n for n in sorted(reachable(grammar)) if not grammar.alternatives[n]]
    with_those = replace(grammar, rules=(*grammar.rules, *(Rule(n, ()) for n in missing)))
    if missing and grammar.start not in productive(grammar) and start in productive(with_those):
        cause += f" without {', '.join(grammar.names[n] for n in missing[:_MOST_NAMES])}"
        return GrambitsError(cause, "add the rules that are missing", grammar.place_of(start))
    rule = "a rule of weight above 0" if grammar.weighted else "a rule"
    remedy = f"add {rule} that stops, or use --free-stop"
    return GrambitsError(cause, remedy, grammar.place_of(start))


def check_weights(rules: Sequence[Rule], names: Sequence[str]) -> None:
    totals: dict[Nonterminal, float] = {}
    for rule in rules:
        if rule.weight < 0:
            raise GrambitsError("a weight is negative", "give probabilities", rule.place)
        totals[rule.head] = totals.get(rule.head, 0.0) + rule.weight
    for head, total in totals.items():
        if not 0 < total < math.inf:
            cause = f"the weights of {names[head]} add up to {total:g}"
            place = next(rule.place for rule in rules if rule.head == head)
            raise GrambitsError(cause, "give them a positive, finite sum", place)
