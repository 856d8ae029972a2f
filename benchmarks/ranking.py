"""How often `compare --test` orders grammars as F1 does.

Run `python -m benchmarks.ranking [LANGUAGE...]`. Every setting is the default.
The status is 1 if a target is missed.
"""

import csv
import sys
import time
from collections import defaultdict
from itertools import permutations
from statistics import fmean

from benchmarks.harness import data_folder
from grambits import compare

CLEAR_GAP = 0.25
"""Pairs of grammars whose F1 differs by less are not counted."""
NEAR_THE_BEST = 0.1
TARGET = 0.95
ROUNDING = 1e-9


def known_f1(suite):
    scores = defaultdict(dict)
    with (suite / "f1.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            scores[row["language"]][row["grammar"]] = float(row["f1"])
    return scores


def ranked(folder, names):
    """The entries of the grammars, best first."""
    grammars = {name: folder / name for name in names}
    result = compare(grammars, folder / "train.jsonl", test=folder / "test.jsonl")
    if result.errors:
        sys.exit(f"{folder.name}: not ranked: {result.errors}")
    return [entry for entry in result.ranking if entry.name in grammars]


def disagreements(pairs, bits):
    """A tie counts as one."""
    return [(better, worse) for better, worse in pairs if bits[better] >= bits[worse]]


def main(languages):
    suite, shares, shares_by_total, firsts_are_good = data_folder() / "suite", [], [], True
    print(
        "| Language | Grammars | Pairs | By held-out bits | By the total "
        "| F1 of the first | Best F1 | Seconds |"
    )
    print("|---" + "|--:" * 7 + "|")
    wrong = []
    for language, f1 in sorted(known_f1(suite).items()):
        if languages and language not in languages:
            continue
        started = time.monotonic()
        entries = ranked(suite / language, f1)
        pairs = [(a, b) for a, b in permutations(f1, 2) if f1[a] - f1[b] >= CLEAR_GAP - ROUNDING]
        missed = disagreements(pairs, {entry.name: entry.held_out.bits for entry in entries})
        by_total = disagreements(pairs, {entry.name: entry.total_bits for entry in entries})
        shares.append(1 - len(missed) / len(pairs))
        shares_by_total.append(1 - len(by_total) / len(pairs))
        first, best = f1[entries[0].name], max(f1.values())
        firsts_are_good &= first >= best - NEAR_THE_BEST - ROUNDING
        wrong += [f"{language}: {b} ({f1[b]}) is ahead of {a} ({f1[a]})" for a, b in missed]
        print(
            f"| {language} | {len(f1)} | {len(pairs)} | {shares[-1]:.3f} "
            f"| {shares_by_total[-1]:.3f} | {first:.2f} | {best:.2f} "
            f"| {time.monotonic() - started:.1f} |",
            flush=True,
        )
    print(f"| Mean | | | {fmean(shares):.3f} | {fmean(shares_by_total):.3f} | | | |\n")
    print("\n".join(wrong))
    return int(fmean(shares) < TARGET or not firsts_are_good)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
