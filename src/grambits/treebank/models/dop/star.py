"""DOP* (Zollmann and Sima'an 2005): count the fragments in shortest derivations of held-out trees.

As the treebank grows, each likely tree comes to be derived by one fragment, itself, so the estimate
tends to the trees' relative frequencies. That makes it consistent.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict

from grambits.base.progress import track
from grambits.treebank.data import Data
from grambits.treebank.models.dop.estimators import FragmentWeights, Treebank
from grambits.treebank.models.dop.model import Dop
from grambits.treebank.models.dop.shortest import ShortestDerivations
from grambits.treebank.models.smoothing import DEFAULT_SMOOTHING, Smoothing

FOLDS = 5
"""The trees are split into this many parts, and each part is derived from the others in turn."""


def estimate_dop_star(
    data: Data,
    *,
    smoothing: Smoothing = DEFAULT_SMOOTHING,
    seed: int = 0,
    horizontal: int | None = None,
    vertical: int | None = None,
) -> Dop:
    """Estimate DOP*, mixed with the PCFG in the share of held-out trees without a derivation."""
    treebank = Treebank(data, smoothing, horizontal, vertical)
    nodes, words = treebank.nodes, treebank.smoothed_words()
    used, underived = _held_out_counts(treebank, seed)
    spare = 0 if smoothing == "none" else 1  # New words need the PCFG, however much is derived.
    reserved = (underived + spare) / (len(treebank.roots) + spare)

    pcfg = treebank.productions() | words
    phrases = {nodes.label(root) for root in pcfg if root not in words}
    used = {root: count for root, count in used.items() if nodes.label(root) in phrases}
    pcfg_totals, used_totals = _totals(treebank, pcfg), _totals(treebank, used)
    weights: FragmentWeights = defaultdict(float)
    for root, count in used.items():
        label = nodes.label(root)
        weights[root] = (1 - reserved) * count * pcfg_totals[label] / used_totals[label]
    if reserved:
        for root, count in pcfg.items():
            weights[root] += count * (reserved if nodes.label(root) in used_totals else 1.0)
    return treebank.model("dop-star", treebank.stsg(weights), {"seed": seed})


def _totals(treebank: Treebank, weights: FragmentWeights) -> dict[str, float]:
    """Return the total weight of the fragments with each root label."""
    totals: dict[str, float] = defaultdict(float)
    for root, weight in weights.items():
        totals[treebank.nodes.label(root)] += weight
    return totals


def _held_out_counts(treebank: Treebank, seed: int) -> tuple[FragmentWeights, int]:
    """Return how often each fragment is used, and how many trees have no derivation."""
    chance = random.Random(seed)
    # Only random() is promised to give the same numbers in every Python.
    shuffled = sorted(treebank.roots, key=lambda _: chance.random())
    used: FragmentWeights = defaultdict(float)
    underived = len(shuffled)
    shortest = ShortestDerivations(treebank.nodes, treebank.counts, treebank.smoothing != "none")
    folds = range(min(FOLDS, len(shuffled)) if len(shuffled) > 1 else 0)
    for fold in track(folds, len(folds), "Holding out"):
        held_out = Counter(shuffled[fold::FOLDS])
        for root, fragments in shortest.fragments(dict(held_out)):
            underived -= held_out[root]
            for fragment in fragments:
                used[fragment] += held_out[root]
    return used, underived
