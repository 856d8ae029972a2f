"""Show a comparison as an HTML page: the verdict, bars, the curve, trees and tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, missing_extra
from grambits.judging.comparing.comparison import Comparison
from grambits.judging.comparing.entry import Entry
from grambits.judging.explaining.usage import Inspector
from grambits.report.comparison import curves_shown, excerpt, notes, sampler_note, tables
from grambits.report.explanation import with_literals
from grambits.report.pages import filled
from grambits.scoring.derivations.derive import DerivationTree, Node

try:
    from grambits.report.charts import Pen, curve_svg
except ModuleNotFoundError as error:
    raise missing_extra("report", error) from None

PARTS = {
    "grammar": "grammar_bits",
    "weights": "weight_bits",
    "choices": "disambiguation_bits",
    "escapes": "escape_bits",
}
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""Colour-blind readers can tell these apart (Okabe and Ito 2008)."""
BASELINE_COLOURS = ("#2b303a", "#98a1ae")

FOOTNOTE = (
    "Bits per token include the header with the lexicon, since xz must encode the words too. "
    "The intervals are 95% confidence intervals."
)
MOST_BARS = 20
MOST_TREES = 3
LEAVES = {"chars": 20, "words": 7, "text": 7}
"""For each token unit, a tree with this many leaves fills the width of the page."""
MOST_NODES = 400


class Drawing(NamedTuple):
    """A tree for the page. Each node comes with the number of subtrees that end at it."""

    name: str
    bits: float
    nodes: Sequence[tuple[Node, int]]


def comparison_page(comparison: Comparison) -> str:
    ranking, curve = comparison.ranking, comparison.curve
    bars = [entry for rank, entry in enumerate(ranking) if rank < MOST_BARS or entry.is_baseline]
    pens = _pens(comparison, curves_shown(comparison, curve)) if curve else {}
    drawn = comparison.standings.grammars[:MOST_TREES]
    sentence, warnings = _example(drawn), list(map(str, comparison.warnings))
    try:
        drawings = [] if sentence is None else list(_drawings(drawn, sentence))
    except GrambitsError as error:  # Nothing else here needs SWI-Prolog.
        drawings, warnings = [], [*warnings, f"no trees are drawn: {error}"]
    *remarks, facts = notes(comparison)
    if comparison.is_judged:
        remarks.append(sampler_note(comparison.sampling))
    return filled(
        "comparison.html",
        title="Grammars compared in bits",
        verdict=comparison.verdict,
        facts=facts,
        notes=[*remarks, FOOTNOTE],
        warnings=warnings,
        labels=comparison.standings.labels,
        bars=bars,
        parts={k: part for k, part in PARTS.items() if any(getattr(e.score, part) for e in bars)},
        longest=max(entry.total_bits for entry in bars) or 1,
        ranked_by=comparison.standings.ranked_by,
        longest_test=bars[-1].deciding_bits or 1,
        most_saved=max(entry.saved_bits or 0 for entry in bars) or 1,
        chart=curve_svg(curve, pens) if curve else "",
        pens=pens,
        tables=tables(comparison),
        sentence=excerpt(sentence or (), comparison.tokenised.unit),
        drawings=drawings,
    )


def _pens(comparison: Comparison, names: Sequence[str]) -> dict[str, Pen]:
    colours = {False: cycle(COLOURS), True: cycle(BASELINE_COLOURS)}
    return {
        entry.name: Pen(next(colours[entry.is_baseline]), entry.is_baseline)
        for entry in comparison.ranking
        if entry.name in names
    }


def _example(entries: Sequence[Entry]) -> Sentence | None:
    """Return a sentence of a good length that the best grammar covers, and most others too."""
    tokenised = entries[0].score.tokenised
    leaves = LEAVES[tokenised.unit]

    def merit(index: int) -> tuple[int, int]:
        covering = sum(entry.score.per_sentence[index].covered for entry in entries)
        return covering, -abs(len(tokenised.sentences[index]) - leaves)

    candidates = (
        index
        for index, sentence in enumerate(entries[0].score.per_sentence)
        if sentence.covered and len(tokenised.sentences[index]) <= 3 * leaves
    )
    best = max(candidates, key=merit, default=None)
    return None if best is None else tokenised.sentences[best]


def _drawings(entries: Sequence[Entry], sentence: Sentence) -> Iterator[Drawing]:
    for entry in entries:
        for tree in Inspector(entry.score).cheapest_trees(sentence, 1):
            if len(tree.nodes) <= MOST_NODES:
                nodes = _nested(with_literals(tree, entry.score.tokenised.unit))
                yield Drawing(entry.name, tree.bits, nodes)


def _nested(tree: DerivationTree) -> list[tuple[Node, int]]:
    """Return each node with the number of subtrees that end at it, whose tags the page closes."""
    next_depths = [*(node.depth for node in tree.nodes[1:]), 0]
    return [
        (node, node.depth + 1 - depth) for node, depth in zip(tree.nodes, next_depths, strict=True)
    ]
