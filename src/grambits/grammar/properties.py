"""Find which nonterminals are productive, nullable or reachable, and check the weights."""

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
    """Return the grammar as terms of equations. Rule i costs `costs[i]`, and tokens are free."""
    pairs = zip(grammar.rules, costs, strict=True)
    return [Monomial(rule.head, nonterminals_in(rule), cost) for rule, cost in pairs]


def shortest_lengths(grammar: Grammar) -> list[float]:
    """Return the fewest tokens that each nonterminal derives, or infinity if it is unproductive."""
    lengths = [len(rule.body) - len(nonterminals_in(rule)) for rule in grammar.rules]
    return cheapest(len(grammar.names), terms(grammar, lengths))


def productive(grammar: Grammar) -> set[Nonterminal]:
    """Return the nonterminals that derive at least one sentence."""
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
    """Return the helper that derives the ignored text between tokens, if there is one.

    It is the first symbol of the rule that was added around the user's start symbol.
    """
    if grammar.start not in grammar.helpers or not grammar.alternatives[grammar.start]:
        return None
    body = grammar.rules[grammar.alternatives[grammar.start][0]].body
    first = body[0] if body else None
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
    """Raise an error if the language is empty."""
    if grammar.start not in productive(grammar):
        raise never_finishes(grammar)


def written_start(grammar: Grammar) -> Nonterminal:
    """Return the user's start symbol, below any added rules that put ignored text around it."""
    start = grammar.start
    # There can be two such rules: `new_start -> ignored start`, and `start -> TOKEN ignored`.
    for position in (-1, 0):
        if start in grammar.helpers and grammar.alternatives[start]:
            inside = nonterminals_in(grammar.rules[grammar.alternatives[start][0]])
            start = inside[position] if inside else start
    return start


def never_finishes(grammar: Grammar) -> GrambitsError:
    """Return the error for an empty language. It names any missing rules that are to blame."""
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
    """Raise an error if a weight is negative, or a nonterminal's weights cannot be normalised."""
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
