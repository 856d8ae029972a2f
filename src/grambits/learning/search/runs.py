"""One run of the search: a descent, and then further descents from perturbed grammars.

A fresh run starts from the sentences, cut at their brackets and delimiters:

    f ( a , b ) ; g ( ) ;       S -> f ( A ) ; | g ( ) ; | S S        A -> a | b | A , A

A grammar in a local optimum is perturbed in one of four ways, and the better grammar is kept.
"""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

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

USUALLY = 0.7
"""The chance of a choice that is mostly right, such as that each `;` ends a statement."""

FIRST_LENGTHS = (1, 3)
"""The first stages of a descent pair only sequences of so many symbols or bracketed groups."""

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
        """Return the best grammar found. Its bits are infinite if the start cannot be parsed."""
        search = Search(self.evidence, self.weight, Random(self.seed), self.deadline)
        start = self.start or _relearned(search, listing(self.evidence.sentences))
        if not (best := search.parsed(start)):
            return Found(float("inf"), start)
        best = search.descended(best)
        while search.work < self.work and not search.is_over:
            perturbation = search.random.choice([_forgetting, _attaching, _patching, _reweighing])
            if state := search.parsed(perturbation(search, best)):
                best = min(best, search.descended(state), key=lambda each: each.bits)
        return Found(best.bits, best.counts)


def _relearned(search: Search, counts: Counts) -> Counts:
    """Cut the bodies, and descend in stages while only new pairs of neighbours cost much.

    So the first moves join single symbols that have the same neighbours. Otherwise they would hide
    frequent sequences in nonterminals that mean nothing.
    """
    evidence, random = search.evidence, search.random
    context = random.choice((1, 2))
    counts = cut_at_brackets(counts, evidence.brackets, lambda rule: rule[-context:])
    if random.random() < USUALLY:
        counts = _cut_at_delimiters(search, counts)
    by_pairs = search.costs._replace(symbol=0.0)
    heavier = by_pairs._replace(weight=by_pairs.weight * random.uniform(1, HEAVIEST))
    for longest in FIRST_LENGTHS:
        counts = search.detour(counts, heavier, longest)
    return search.detour(counts, by_pairs)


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
    """Write some nonterminals out, and learn them again."""
    evidence, random = search.evidence, search.random
    heads = [head for head in by_head(state.counts) if head != ROOT]
    forgotten = random.sample(heads, min(len(heads), random.randint(1, MOST_FORGOTTEN)))
    trees = TokenParser(state.counts, evidence.matches).trees(evidence.sentences)
    return _relearned(search, flattened(list(filter(None, trees)), forgotten))


def _attaching(search: Search, state: Parsed) -> Counts:
    """Offer what continues a list to a rule that ends with an item, and let the parse choose.

    S -> if C S | S else S        gains        S -> if C S else S
    """
    random = search.random
    trees = TokenParser(state.counts, search.evidence.matches).trees(search.evidence.sentences)
    options = [rule for rule in state.counts if len(rule) == 1]
    counts = flattened(list(filter(None, trees)), options)
    pairs = [
        (rule, tail)
        for tail in filter(is_left_recursive, counts)
        for rule in counts
        if len(rule) > 2 and not is_left_recursive(rule)
        if rule[-1] == tail[0] or tail[0] + rule[-1] in counts
    ]
    if pairs:
        rule, tail = random.choice(pairs)
        counts |= {rule + tail[2:-1] + tail[-1].replace(tail[0], rule[-1]): counts[tail], tail: 1}
    return counts


def _patching(search: Search, state: Parsed) -> Counts:
    """Replace most of the rare rules by the smallest ones that can stand in for them."""
    evidence, most_uses = search.evidence, search.random.randint(1, MOST_RARE_USES)
    rare = {
        rule: uses
        for rule, uses in state.counts.items()
        if uses <= most_uses and len(rule) > 2 and rule[0] != ROOT
        if search.random.random() < USUALLY
    }
    rest = {rule: uses for rule, uses in state.counts.items() if rule not in rare}
    search.work += PATCH_WORK * len(rare)
    return patched(rest, rare, evidence.matches, evidence.brackets)


def _reweighing(search: Search, state: Parsed) -> Counts:
    """Descend for a while to a smaller and more general grammar."""
    weight = search.costs.weight * search.random.uniform(1, HEAVIEST)
    return search.detour(state.counts, search.costs._replace(weight=weight))
