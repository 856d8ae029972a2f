"""Find what is wrong or odd in a grammar."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from grambits.base.algebra.equations import probabilities
from grambits.base.algebra.graphs import components, is_cycle
from grambits.base.tokens import joined
from grambits.errors import Notice
from grambits.grammar import properties
from grambits.grammar.rules import Grammar
from grambits.inputs import GrammarLike, as_grammar
from grambits.judging.checking.adjoining import ambiguous_among_shortest
from grambits.judging.checking.scanned import scanner_findings, shortest_allowed_ambiguous
from grambits.scoring.choices import rule_bits
from grambits.scoring.pricing import resolve

_MOST_NAMES = 8


@dataclass(frozen=True)
class Check:
    """The result of `check`.

    `lost_probability` is the chance that random choices never end in a sentence, or None if that is
    too hard to work out. `ambiguous` is a shortest sentence with two derivations, if one was found.
    No sentence of fewer tokens than `searched` is ambiguous, and that is infinite if the search saw
    the whole language.
    """

    grammar: Grammar
    findings: list[Notice]
    lost_probability: float | None
    ambiguous: tuple[str, ...] | None
    searched: float

    @property
    def start(self) -> str:
        """Return the start symbol as written, and not one that was added for ignored text."""
        return self.grammar.names[properties.written_start(self.grammar)]


def check(grammar: GrammarLike) -> Check:
    """Check a grammar. The findings are in the order of their lines."""
    grammar = as_grammar(grammar)
    lengths = properties.shortest_lengths(grammar)
    findings = [*grammar.warnings, *_useless(grammar, lengths), *_cycles(grammar, lengths)]
    findings += scanner_findings(grammar)
    start = grammar.place_of(grammar.start)
    lost = _lost_probability(grammar)
    if lost is None:
        cause = "too many nonterminals depend on each other to work out the lost probability"
        findings.append(Notice(cause, "", start, "probability"))
    if lost and lost < 1:
        how = "its weights" if grammar.weighted else "uniform choices"
        cause = f"under {how}, a probability of {lost:.6g} is lost to derivations that never end"
        waste = f"that wastes {-math.log2(1 - lost):.3f} bits a sentence"
        findings.append(Notice(cause, waste, start, "probability"))
    search = shortest_allowed_ambiguous if grammar.foot is None else ambiguous_among_shortest
    sentence, rule, searched = search(grammar)
    if sentence is not None and rule is not None:
        named = f"`{joined(sentence, grammar.unit)}`" if sentence else "the empty sentence"
        cause = f"{named} is ambiguous: its derivations part at {grammar.names[rule.head]}"
        findings.append(Notice(cause, "", rule.place, "ambiguous"))
    findings.sort(key=lambda finding: finding.place)
    return Check(grammar, findings, lost, sentence, searched)


def _lost_probability(grammar: Grammar) -> float | None:
    bits = rule_bits(grammar, resolve("auto", grammar))
    ends = probabilities(len(grammar.names), properties.terms(grammar, bits))
    return None if ends is None else 1 - ends[grammar.start]


def _useless(grammar: Grammar, lengths: list[float]) -> Iterator[Notice]:
    reachable = properties.reachable(grammar)
    for number, name in enumerate(grammar.names):
        if number in grammar.helpers or not grammar.alternatives[number]:
            continue
        place = grammar.place_of(number)
        if number not in reachable:
            cause = f"{name} is unreachable from the start symbol, but is paid for"
            yield Notice(cause, "use it or remove it", place, "unreachable")
        if lengths[number] == math.inf:
            cause = f"{name} is unproductive: it never finishes"
            yield Notice(cause, "add a rule that stops", place, "unproductive")


def _cycles(grammar: Grammar, lengths: list[float]) -> Iterator[Notice]:
    """Yield a finding for each group of nonterminals that can derive just themselves."""
    graph: list[dict[int, int]] = [{} for _ in grammar.names]
    for index, (head, body, *_) in enumerate(grammar.rules):
        # A rule can derive just one of its symbols if all the others are nullable.
        not_nullable = [part for part in body if not isinstance(part, int) or lengths[part]]
        for part in not_nullable or body:
            if isinstance(part, int) and len(not_nullable) < 2:
                graph[head].setdefault(part, index)
    for component in components(graph):
        if is_cycle(graph, component):
            members = set(component)
            first = min(graph[head][to] for head in members for to in members & graph[head].keys())
            names = [grammar.names[head] for head in sorted(members)]
            if len(names) > _MOST_NAMES:
                names[_MOST_NAMES:] = ["..."]
            cause = f"a cycle through {', '.join(names)} derives no token"
            effect = "a sentence that uses it has infinitely many derivations"
            yield Notice(cause, effect, grammar.rules[first].place, "cycle")
