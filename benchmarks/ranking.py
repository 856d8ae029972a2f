"""How often `compare --test` orders grammars as F1 does, with and without decoys.

Run `python -m benchmarks.ranking [LANGUAGE...]`. Every setting is the default.
The status is 1 if a target is missed.
"""

import csv
import sys
from collections import Counter, defaultdict
from itertools import permutations

from benchmarks.decoys import decoys
from benchmarks.harness import data_folder
from grambits import compare, load_corpus

CLEAR_GAP = 0.25
"""Pairs of grammars whose F1 differs by less are not counted."""
NEAR_THE_BEST = 0.01
TARGETS = {"saved": 0.98, "saved, with decoys": 0.94}
SAMPLES_OF_A_DECOY = 300
ROUNDING = 1e-9


def known_f1(suite):
    scores = defaultdict(dict)
    with (suite / "f1.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            scores[row["language"]][row["grammar"]] = float(row["f1"])
    return scores


def entries(grammars, folder, **options):
    """Return the entry of each grammar by its name, best first."""
    result = compare(grammars, folder / "train.jsonl", test=folder / "test.jsonl", **options)
    if result.errors:
        sys.exit(f"{folder.name}: not ranked: {result.errors}")
    return {entry.name: entry for entry in result.standings.grammars}


def judged_decoys(folder):
    """Return the entries of the decoys. Without a golden grammar they have no F1, so none."""
    for golden in folder.glob("golden.*"):
        grammars = decoys(load_corpus(folder / "train.jsonl").texts)
        return entries(grammars, folder, golden=golden, samples=SAMPLES_OF_A_DECOY)
    return {}


def clear_pairs(f1):
    return [(a, b) for a, b in permutations(f1, 2) if f1[a] - f1[b] >= CLEAR_GAP - ROUNDING]


def agreements(pairs, merit):
    """A tie does not count as one."""
    return sum(merit[better] > merit[worse] + 1e-6 for better, worse in pairs)


def measured(folder, f1):
    """Return the counts of pairs and of agreements, and the F1 of the first grammar."""
    rivals = entries({name: folder / name for name in f1}, folder)
    lures = judged_decoys(folder)
    saved = {name: entry.saved_bits for name, entry in (rivals | lures).items()}
    pairs = clear_pairs(f1)
    all_f1 = f1 | {name: entry.accuracy.f1.value for name, entry in lures.items()}
    all_pairs = clear_pairs(all_f1)
    counts = {
        "pairs": len(pairs),
        "saved": agreements(pairs, saved),
        "total": agreements(pairs, {name: -entry.total_bits for name, entry in rivals.items()}),
        "pairs, with decoys": len(all_pairs),
        "saved, with decoys": agreements(all_pairs, saved),
    }
    return counts, f1[next(iter(rivals))], all_f1[max(saved, key=saved.get)]


def shares(counts):
    return {
        "saved": counts["saved"] / counts["pairs"],
        "total": counts["total"] / counts["pairs"],
        "saved, with decoys": counts["saved, with decoys"] / counts["pairs, with decoys"],
    }


def row(name, counts, *others):
    saved, total, with_decoys = (f"{share:.3f}" for share in shares(counts).values())
    cells = [name, counts["pairs"], saved, total, counts["pairs, with decoys"], with_decoys]
    return "| " + " | ".join(map(str, [*cells, *others])) + " |"


def main(languages):
    suite, pooled, firsts_are_best = data_folder() / "suite", Counter(), True
    print(
        "| Language | Pairs | By saved bits | By the total | Pairs with decoys | By saved bits "
        "| Best F1 | F1 of the first | With decoys |"
    )
    print("|---" + "|--:" * 8 + "|")
    for language, f1 in sorted(known_f1(suite).items()):
        if languages and language not in languages:
            continue
        counts, *firsts = measured(suite / language, f1)
        pooled.update(counts)
        best = max(f1.values())
        firsts_are_best &= firsts[0] >= best - NEAR_THE_BEST - ROUNDING
        print(row(language, counts, *(f"{value:.2f}" for value in (best, *firsts))), flush=True)
    print(row("All, pooled", pooled, "", "", ""))
    reached = all(shares(pooled)[name] >= target for name, target in TARGETS.items())
    return int(not (reached and firsts_are_best))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
