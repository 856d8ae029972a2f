"""Show the results of `treebank estimate`, `parse`, `probability` and `growth`."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, log10
from typing import TYPE_CHECKING, Any

from grambits.report.terminal import Cell, table
from grambits.treebank import Growth, Likelihood
from grambits.treebank.parsing import Parse

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LARGEST_COUNT_IN_FULL = 10**15


def estimate_text(summary: Mapping[str, Any]) -> str:
    facts = dict(summary)
    if "bits" in facts:
        facts["bits"] = f"{facts['bits'][0]:.3f} at the start, {facts['bits'][-1]:.3f} at the end"
    if not (stages := facts.pop("description_length", None)):
        return _facts(facts)
    headers = ("description length", "symbols", "rules", "grammar", "weights", "trees", "total")
    rows = [
        [cell if isinstance(cell, str) else round(cell) for cell in stage.values()]
        for stage in stages
    ]
    return f"{_facts(facts)}\n\n{table(headers, rows)}"


def parses_text(parses: Mapping[int, Parse], lines: int) -> str:
    """Return a tree for each line of the input, counted from 1. A blank line stays blank."""
    numbers = range(1, lines + 1)
    return "".join(f"{parses[number].tree if number in parses else ''}\n" for number in numbers)


def rankings_text(parses: Mapping[int, Parse]) -> str:
    """Return the k best trees as tab-separated rows. An unranked sentence has only its tree."""
    rows = ["sentence\trank\tbits\tprobability\ttree"]
    for number, answer in parses.items():
        for rank, (tree, bits) in enumerate(answer.ranked, 1):
            rows.append(f"{number}\t{rank}\t{bits:.3f}\t{power_of_two(-bits)}\t{tree}")
        if not answer.ranked:
            rows.append(f"{number}\t\t\t\t{answer.tree}")
    return "\n".join(rows)


def parses_json(parses: Mapping[int, Parse]) -> list[dict[str, Any]]:
    entries = []
    for number, answer in parses.items():
        entry = {"sentence": number, "tree": str(answer.tree), "parsed": answer.parsed}
        if answer.partial:
            entry["partial"] = True
        if answer.ranked:
            entry["ranked"] = [
                {"tree": str(tree), "bits": bits, "probability": 2.0**-bits}
                for tree, bits in answer.ranked
            ]
        entries.append(entry)
    return entries


def likelihood_text(likelihood: Likelihood) -> str:
    items, covered = likelihood.items, likelihood.covered
    rows: list[tuple[Cell, ...]] = [
        (number, item.tokens, item.bits, power_of_two(-item.bits))
        for number, item in enumerate(items, 1)
    ]
    facts = {
        "covered": f"{len(covered)} of {len(items)} {likelihood.of}",
        "unknown_words": likelihood.unknown_words,
        "bits": f"{likelihood.bits:.3f}",
        "perplexity": f"{likelihood.perplexity:.3f}",
    }
    if 0 < len(covered) < len(items):
        facts["perplexity"] = f"inf; {likelihood.covered_perplexity:.3f} over those covered"
    headers = (likelihood.of.removesuffix("s"), "tokens", "bits", "probability")
    return f"{table(headers, rows)}\n\n{_facts(facts)}"


def growth_text(growth: Growth) -> str:
    headers = ("kind", "sentences", "tokens", "distinct", "% once", "% new predicted", "observed")
    rows = [
        (name, *point[:2], count_text(point.distinct), *map(_percent, point[4:]))
        for name, series in growth.series.items()
        for point in series.points
    ]
    return table(headers, rows)


def draw_growth(growth: Growth, figure: Figure) -> None:
    # DOP has too many fragments to list their frequencies, so they get a panel of their own.
    listed = {name: series for name, series in growth.series.items() if series.frequencies}
    unlisted = {name: series for name, series in growth.series.items() if not series.frequencies}
    panels = 4 if unlisted else 3
    figure.set_size_inches(4 * panels, 3.6)
    sizes, unseen, ranks, *last = figure.subplots(1, panels)
    for index, (name, (points, curve)) in enumerate(listed.items()):
        pen = {"color": f"C{index}", "markersize": 3}
        sentences = [point.sentences for point in points]
        sizes.plot(sentences, [point.distinct for point in points], "o-", label=name, **pen)
        unseen.plot(sentences, [_percent(point.predicted_unseen) for point in points], **pen)
        unseen.plot(sentences, [_percent(point.observed_unseen) for point in points], "o", **pen)
        ranks.loglog(*zip(*curve, strict=True), ".-", **pen)
    for name, (points, _) in unlisted.items():
        digits = [log10(point.distinct) if point.distinct else None for point in points]
        last[0].plot([point.sentences for point in points], digits, "o-", label=name, markersize=3)
        last[0].set(title="Distinct, as a power of ten", xlabel="sentences")
        last[0].legend(frameon=False)
    sizes.set(title="Distinct", xlabel="sentences")
    if listed:
        sizes.legend(frameon=False)
    unseen.set(title="% new: predicted (lines), observed (dots)", xlabel="sentences", ylim=(0, 100))
    ranks.set(title="Frequency", xlabel="rank")


def _facts(facts: Mapping[str, Any]) -> str:
    width = max(map(len, facts)) + 2
    return "\n".join(f"{name.replace('_', ' '):{width}}{value}" for name, value in facts.items())


def power_of_two(exponent: float) -> str:
    """Return 2 to this power as text. A float cannot hold the probability of a long sentence."""
    if exponent == -inf:
        return "0"
    return f"{2**exponent:.6g}" if exponent > -1000 else _power_of_ten(exponent * log10(2))


def count_text(count: int | None) -> Cell:
    if count is None:
        return "past the limit"
    return count if count < LARGEST_COUNT_IN_FULL else _power_of_ten(log10(count))


def _power_of_ten(exponent: float) -> str:
    return f"{10 ** (exponent % 1):.5f}e{exponent // 1:+.0f}"


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share
