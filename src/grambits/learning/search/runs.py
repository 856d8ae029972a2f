"""One run of the search: a descent, and then further descents from perturbed grammars."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import NamedTuple

from grambits.learning.knobs import K
from grambits.learning.search.brackets import cut_at_brackets
from grambits.learning.search.descent import Evidence, Parsed, Search
from grambits.learning.search.generalising import cuts
from grambits.learning.search.parsing import TokenParser, flattened
from grambits.learning.search.patching import patched
from grambits.learning.search.prices import Prices
from grambits.learning.search.rules import ROOT, Counts, Rule, by_head, edited, listing, summed


class Found(NamedTuple):
    bits: float
    counts: Counts


@dataclass(frozen=True)
class Run:
    """Without `start`, it begins with a listing of the sentences, cut at their brackets."""

    evidence: Evidence
    weight: float
    seed: str
    deadline: float
    start: Counts | None
    work: int

    def result(self) -> Found:
        search = Search(self.evidence, self.weight, Random(self.seed), self.deadline)
        start = self.start or _cut(search, listing(self.evidence.sentences))
        if not self.start and K("HOM", 1):
            costs = search.costs
            search.costs = costs._replace(symbol=0.0)
            start = search.descended(search.parsed(start)).counts
            search.costs = costs
            search.failed.clear()
        best = search.descended(search.parsed(start))
        while search.work < self.work and not search.is_over:
            search.failed.clear()
            kind, counts = _perturbed(search, best)
            if state := search.parsed(counts):
                state = search.descended(state)
                if K("V", 0) > 1: print(kind, round(state.bits - best.bits), end="; ")
                if state.bits < best.bits:
                    best = state
        return Found(best.bits, best.counts)


def _cut(search: Search, counts: Counts) -> Counts:
    context = search.random.choice((1, 2))
    evidence = search.evidence
    counts = cut_at_brackets(counts, evidence.brackets, lambda rule: rule[-context:], {})
    delimiters = [each for each in evidence.delimiters if search.random.random() < K("DELIM", 0.7)]
    while True:
        grouped = by_head(counts).items()
        moves = [m for head, rules in grouped for m in cuts(head, rules, evidence.brackets, search.edges.with_nonterminals(counts), delimiters)]
        priced = Prices(counts, search.costs).of(moves)
        best = min(priced, key=priced.__getitem__, default=None)
        if best is None or priced[best] >= 0:
            return counts
        counts = edited(counts, best)


def _perturbed(search: Search, state: Parsed) -> Counts:
    random, counts, evidence = search.random, state.counts, search.evidence
    kind = random.choice(K("KINDS", "fpw"))
    if kind == "w":
        costs = search.costs
        factor = random.uniform(1.5, 3) if random.random() < 0.7 else 0.5
        search.costs = costs._replace(weight=costs.weight * factor)
        counts = search.descended(search.parsed(counts)).counts
        search.costs = costs
        search.failed.clear()
        return kind + f"{factor:.1f}", counts
    if kind == "p":
        most = random.choice((1, 2, 4))
        rare = {r: n for r, n in counts.items() if n <= most and len(r) > 2 and r[0] != ROOT and random.random() < 0.8}
        rest = {r: n for r, n in counts.items() if r not in rare}
        search.work += 20000 * len(rare)
        return kind + str(most), patched(rest, rare, evidence.matches, evidence.brackets)
    heads = [head for head in by_head(counts) if head not in (ROOT,)]
    forgotten = random.sample(heads, min(len(heads), random.randint(1, K("FORGET", 4))))
    trees = TokenParser(counts, search.evidence.matches).trees(search.evidence.sentences)
    return kind + str(len(forgotten)), _cut(search, flattened(trees, forgotten))
