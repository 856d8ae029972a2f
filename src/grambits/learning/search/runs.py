"""One run of the search: a descent, and then further descents from perturbed grammars.

A fresh run starts from the sentences, cut at their brackets and delimiters:

    f ( a , b ) ; g ( ) ;       S -> f ( A ) ; | g ( ) ; | S S        A -> a | b | A , A

A grammar in a local optimum is perturbed in one of three ways, and the better grammar is kept.
"""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from grambits.learning.knobs import K
from grambits.learning.search.brackets import cut_at_brackets
from grambits.learning.search.descent import Evidence, Parsed, Search
from grambits.learning.search.generalising import cuts
from grambits.learning.search.parsing import TokenParser, flattened
from grambits.learning.search.patching import patched
from grambits.learning.search.rules import (
    ROOT,
    Counts,
    by_head,
    edited,
    is_left_recursive,
    listing,
)

CUTTING_CHANCE = K("DELIM", 0.7)
"""A start is cut at delimiters with this chance, since not every `;` ends a statement."""

MOST_FORGOTTEN = 4
MOST_RARE_USES = 4
HEAVIEST = 3.0
"""A perturbation weighs the rules up to so many times as much."""

PATCH_WORK = 10_000


class Found(NamedTuple):
    bits: float
    counts: Counts


@dataclass(frozen=True)
class Run:
    """`start` derives the sentences, if it is given. Perturbing ends when `work` is spent."""

    evidence: Evidence
    weight: float
    seed: str
    deadline: float
    start: Counts | None
    work: int

    def result(self) -> Found:
        search = Search(self.evidence, self.weight, Random(self.seed), self.deadline)
        start = self.start or _relearned(search, listing(self.evidence.sentences), _some(search))
        if not (best := search.parsed(start)):
            return Found(float("inf"), start)
        best = search.descended(best)
        while search.work < self.work and not search.is_over:
            perturbation = search.random.choice([_forgetting, _forgetting, _patching, _reweighing])
            if state := search.parsed(perturbation(search, best)):
                if K("V", 0) > 1:
                    print(
                        perturbation.__name__[1],
                        round(search.descended(state).bits - best.bits),
                        end="; ",
                    )
                best = min(best, search.descended(state), key=lambda each: each.bits)
        return Found(best.bits, best.counts)


def _some(search: Search) -> str:
    """Return terminals that are no infix operators at first. Delimiters always may be."""
    others = [each for each in search.evidence.matches if each not in search.evidence.delimiters]
    return "".join(each for each in others if search.random.random() < K("BAN", 0.7))


def _relearned(search: Search, counts: Counts, no_operator: str = "") -> Counts:
    """Cut the bodies, and descend while only new pairs of neighbours cost much.

    So the first moves join what has the same neighbours, and not just what is frequent.
    """
    evidence, random = search.evidence, search.random
    context = random.choice((1, 2))
    counts = cut_at_brackets(counts, evidence.brackets, lambda rule: rule[-context:])
    if random.random() < CUTTING_CHANCE:
        counts = _cut_at_delimiters(search, counts)
    for search.longest in map(int, K("LENS", "13").strip("_")):
        counts = search.detour(counts, search.costs._replace(symbol=K("S0",0.0) * search.costs.symbol, weight=K("W0",2.0) * search.costs.weight))
    search.longest = 10
    return search.detour(
        counts, search.costs._replace(symbol=K("HOMSYM", 0.0) * search.costs.symbol), no_operator
    )


def _cut_at_delimiters(search: Search, counts: Counts) -> Counts:
    """Cut each head's bodies at the first delimiters that they have. Commas come last."""
    evidence, edges = search.evidence, search.edges.with_nonterminals(counts)
    for head in by_head(counts):
        for delimiter in evidence.delimiters:
            rules = by_head(counts)[head]
            is_list = any(map(is_left_recursive, rules))
            if delimiter in evidence.brackets.values() or not is_list:
                moves = list(cuts(head, rules, evidence.brackets, edges, delimiter))
                counts = edited(counts, moves[0]) if moves and head != ROOT else counts
    return counts


def _forgetting(search: Search, state: Parsed) -> Counts:
    """Write some nonterminals out, and learn them again without one of their infix operators."""
    evidence, random = search.evidence, search.random
    heads = [head for head in by_head(state.counts) if head != ROOT]
    forgotten = random.sample(heads, min(len(heads), random.randint(1, MOST_FORGOTTEN)))
    operators = [
        rule[2] for rule in state.counts if rule[0] in forgotten and is_left_recursive(rule)
    ]
    trees = TokenParser(state.counts, evidence.matches).trees(evidence.sentences)
    counts = flattened(list(filter(None, trees)), forgotten)
    return _relearned(search, counts, random.choice([*operators, ""]))


def _patching(search: Search, state: Parsed) -> Counts:
    """Replace most of the rare rules by the smallest ones that can stand in for them."""
    evidence, most_uses = search.evidence, search.random.randint(1, MOST_RARE_USES)
    rare = {
        rule: uses
        for rule, uses in state.counts.items()
        if uses <= most_uses and len(rule) > 2 and rule[0] != ROOT
        if search.random.random() < CUTTING_CHANCE
    }
    rest = {rule: uses for rule, uses in state.counts.items() if rule not in rare}
    search.work += PATCH_WORK * len(rare)
    return patched(rest, rare, evidence.matches, evidence.brackets)


def _reweighing(search: Search, state: Parsed) -> Counts:
    """Descend for a while to a smaller and more general grammar."""
    weight = search.costs.weight * search.random.uniform(1, HEAVIEST)
    return search.detour(state.counts, search.costs._replace(weight=weight))
