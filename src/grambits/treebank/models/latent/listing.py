"""Turn a latent model's grammars into plain rules, to measure them or to parse with them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from grambits.base.names import Names, Numbering
from grambits.engines.forest.coarse import EMPTY
from grambits.grammar.rules import Grammar, Rule
from grambits.treebank.models.latent.annotation import Annotation
from grambits.treebank.models.latent.product import Trained
from grambits.treebank.models.latent.skeleton import ROOT, Skeleton
from grambits.treebank.models.pcfg import Pcfg
from grambits.treebank.models.relative_frequency import LocalTree, from_counts
from grambits.treebank.models.smoothing import DEFAULT_SMOOTHING


def plain_rules(trained: Trained, annotation: Annotation) -> Grammar:
    """Return the rules whose counts are above 0, without smoothing. NP-3 is state 3 of NP."""
    skeleton, states = trained.skeleton, annotation.states.tolist()
    firsts = (np.cumsum([0, *states]) - ROOT).tolist()  # EMPTY is no nonterminal.
    rules = []
    for number, (head, *children) in enumerate(skeleton.productions):
        counts = annotation.rules.of(number)
        cells = np.argwhere(counts).tolist()
        for (state, left, right), count in zip(cells, counts[counts > 0].tolist(), strict=True):
            if children[1] == EMPTY:
                body = [firsts[children[0]] + right]
            else:
                body = [firsts[children[0]] + left, firsts[children[1]] + right]
            rules.append(Rule(firsts[head] + state, _in_order(trained, body), round(count, 3)))
    entries, counts = list(skeleton.entries), annotation.words
    cells = np.argwhere(counts).tolist()
    for (entry, state), count in zip(cells, counts[counts > 0].tolist(), strict=True):
        word, tag = entries[entry]
        rules.append(Rule(firsts[tag] + state, (word,), round(count, 3)))
    pairs = zip(_names(skeleton), states[ROOT:], strict=True)
    names = tuple(f"{name}-{state}" for name, size in pairs for state in range(size))
    return Grammar(names, tuple(sorted(rules, key=lambda rule: rule.head)), weighted=True)


def without_states(trained: Trained) -> Pcfg:
    """Return the skeleton as a model, smoothed as any treebank PCFG is."""
    skeleton, names = trained.skeleton, _names(trained.skeleton)
    counts: dict[LocalTree, int] = {
        (head - ROOT, _in_order(trained, [child - ROOT for child in body if child != EMPTY])): count
        for (head, *body), count in skeleton.productions.items()
    }
    counts |= {(tag - ROOT, (word,)): count for (word, tag), count in skeleton.entries.items()}
    numbers = Numbering({name: number for number, name in enumerate(names)})
    labels = {n: label or None for n, label in zip(names, skeleton.labels[ROOT:], strict=True)}
    return from_counts(counts, numbers, "pcfg", {"smoothing": DEFAULT_SMOOTHING}, labels)


def _in_order(trained: Trained, body: Sequence[int]) -> tuple[int, ...]:
    """Return a rule's children from left to right, even if the skeleton is mirrored."""
    return tuple(body[::-1] if trained.branches_left else body)


def _names(skeleton: Skeleton) -> list[str]:
    """Return a distinct name for each symbol but EMPTY."""
    names = Names()
    wishes = (f"{label}/" if role == "rest" else label for role, label in skeleton.symbols[ROOT:])
    return [names.fresh(wish or "word") for wish in wishes]
