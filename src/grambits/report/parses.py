"""A parser's answers. They are keyed by their number in the input, from 1."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from grambits.report.treebank import power_of_two
from grambits.treebank.parsing import Parse


def parses_text(parses: Mapping[int, Parse], lines: int) -> str:
    """A line for each of the input's. A blank one stays blank."""
    numbers = range(1, lines + 1)
    return "".join(f"{parses[number].tree if number in parses else ''}\n" for number in numbers)


def rankings_text(parses: Mapping[int, Parse]) -> str:
    """Tab-separated. A sentence that has no ranking gets one row, with only its tree."""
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
