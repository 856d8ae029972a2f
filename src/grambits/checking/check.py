"""Find what is wrong or odd in a grammar."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grambits.algebra.graphs import components, is_cycle
from grambits.checking.ambiguity import shortest_ambiguous
from grambits.checking.termination import lost_probability
from grambits.errors import Notice
from grambits.grammar import properties
from grambits.grammar.rules import Grammar
from grambits.inputs import GrammarLike, as_grammar
from grambits.source import oddities
from grambits.source.builder import DUPLICATE
from grambits.tokens import joined

Kind = Literal[
    "undefined",
    "duplicate",
    "start",
    "reading",
    "unreachable",
    "unproductive",
    "cycle",
    "probability",
    "ambiguous",
]

_MOST_NAMES = 8
_WARNINGS: dict[str, Kind] = {
    oddities.UNDEFINED: "undefined",
    oddities.SUSPICIOUS_START: "start",
    DUPLICATE: "duplicate",
}


class Finding(NamedTuple):
    kind: Kind
    notice: Notice


@dataclass(frozen=True)
class Check:
    """`lost_probability` is the chance that random choices never end in a sentence.

    `ambiguous` is a shortest sentence with two derivations. The search ruled out every one of
    fewer tokens than `searched`, which is infinite if it saw the whole language.
    """

    grammar: Grammar
    findings: list[Finding]
    lost_probability: float | None
    ambiguous: tuple[str, ...] | None
    searched: float

    @property
    def start(self) -> str:
        """The start symbol as written, under any rules that put ignored text around it."""
        grammar, start = self.grammar, self.grammar.start
        while start in grammar.helpers:
            inside = properties.nonterminals_in(grammar.rules[grammar.alternatives[start][0]])
            start = inside[-1] if start == grammar.start else inside[0]
        return grammar.names[start]


def check(grammar: GrammarLike) -> Check:
    """The findings, in the order of their lines."""
    grammar = as_grammar(grammar)
    lengths = properties.shortest_lengths(grammar)
    findings = [*_warnings(grammar), *_useless(grammar, lengths), *_cycles(grammar, lengths)]
    start = grammar.place_of(grammar.start)
    lost = lost_probability(grammar)
    if lost is None:
        cause = "too many nonterminals depend on each other to work out the lost probability"
        findings.append(Finding("probability", Notice(cause, "", start)))
    if lost and lost < 1:
        how = "its weights" if grammar.weighted else "uniform choices"
        cause = f"under {how}, a probability of {lost:.6g} is lost to derivations that never end"
        waste = f"that wastes {-math.log2(1 - lost):.3f} bits a sentence"
        findings.append(Finding("probability", Notice(cause, waste, start)))
    sentence, rule, searched = shortest_ambiguous(grammar)
    if sentence is not None and rule is not None:
        named = f"`{joined(sentence, grammar.unit)}`" if sentence else "the empty sentence"
        cause = f"{named} is ambiguous: its derivations part at {grammar.names[rule.head]}"
        findings.append(Finding("ambiguous", Notice(cause, "", rule.place)))
    findings.sort(key=lambda finding: finding.notice.place)
    return Check(grammar, findings, lost, sentence, searched)


def _warnings(grammar: Grammar) -> Iterator[Finding]:
    for notice in grammar.warnings:
        kinds = (kind for phrase, kind in _WARNINGS.items() if phrase in notice.cause)
        yield Finding(next(kinds, "reading"), notice)


def _useless(grammar: Grammar, lengths: list[float]) -> Iterator[Finding]:
    reachable = properties.reachable(grammar)
    for number, name in enumerate(grammar.names):
        if number in grammar.helpers or not grammar.alternatives[number]:
            continue
        place = grammar.place_of(number)
        if number not in reachable:
            cause = f"{name} is unreachable from the start symbol, but is paid for"
            yield Finding("unreachable", Notice(cause, "use it or remove it", place))
        if lengths[number] == math.inf:
            cause = f"{name} is unproductive: it never finishes"
            yield Finding("unproductive", Notice(cause, "add a rule that stops", place))


def _cycles(grammar: Grammar, lengths: list[float]) -> Iterator[Finding]:
    """The nonterminals that derive just themselves."""
    graph: list[dict[int, int]] = [{} for _ in grammar.names]
    for index, (head, body, *_) in enumerate(grammar.rules):
        solid = [part for part in body if not isinstance(part, int) or lengths[part]]
        for part in (solid or body) if len(solid) < 2 else ():
            if isinstance(part, int):
                graph[head].setdefault(part, index)
    for component in components(graph):
        if is_cycle(graph, component):
            members = set(component)
            first = min(graph[head][to] for head in members for to in members & graph[head].keys())
            names = [grammar.names[head] for head in sorted(members)]
            listed = ", ".join(names[:_MOST_NAMES] + ["..."] * (len(names) > _MOST_NAMES))
            cause = f"a cycle through {listed} derives no token"
            effect = "a sentence that uses it has infinitely many derivations"
            yield Finding("cycle", Notice(cause, effect, grammar.rules[first].place))
