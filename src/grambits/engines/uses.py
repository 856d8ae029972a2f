"""Count how often derivations use each rule, and each token of a class."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from grambits.engines.problem import Analysis, Problem, Tokens

if TYPE_CHECKING:
    from grambits.base.arrays import Int32s

MOST_STEPS_WITHOUT_NUMPY = 5000
"""Python counts this many steps in a millisecond, so a small job need not wait for numpy."""


class Uses(NamedTuple):
    """How often each rule is applied, and how often each (terminal, token) is matched.

    A terminal that matches only one token makes no choice, and may be left out.
    """

    rules: Sequence[float]
    matches: Mapping[tuple[int, int], float]


def count_uses(
    problem: Problem,
    analyses: Sequence[Analysis],
    sentences: Sequence[Tokens],
    repeats: Sequence[int],
) -> Uses:
    """Return the uses of sentences that were all derived. Sentence i counts `repeats[i]` times."""
    if sum([len(a.rules) + len(a.terminals) for a in analyses]) > MOST_STEPS_WITHOUT_NUMPY:
        return _count_many(problem, analyses, sentences, repeats)
    rules, matches = [0] * len(problem.heads), Counter[tuple[int, int]]()
    for analysis, tokens, times in zip(analyses, sentences, repeats, strict=True):
        for rule in analysis.rules:
            rules[rule] += times
        for match in zip(analysis.terminals, tokens, strict=True):
            matches[match] += times
    return Uses(rules, matches)


def joined(rows: Iterable[Sequence[int]]) -> Int32s:
    """Return the numbers of all the rows in one array."""
    import numpy as np

    packed = [row if isinstance(row, array) else array("I", row) for row in rows]
    return np.frombuffer(b"".join(packed), np.int32)


def _count_many(
    problem: Problem,
    analyses: Sequence[Analysis],
    sentences: Sequence[Tokens],
    repeats: Sequence[int],
) -> Uses:
    import numpy as np

    weights = np.array(repeats, float)
    applied = [analysis.rules for analysis in analyses]
    rule_weights = weights.repeat(list(map(len, applied)))
    rules = np.bincount(joined(applied), rule_weights, len(problem.heads)).astype(int)

    is_class = np.array([False] * problem.nonterminals + [len(t) > 1 for t in problem.terminals])
    terminals = joined(analysis.terminals for analysis in analyses)
    if not (chosen := is_class[terminals]).any():
        return Uses(rules.tolist(), {})
    # Number the classes, so that a table of classes by tokens is no larger than it must be.
    classes, number = np.flatnonzero(is_class), np.cumsum(is_class) - 1
    cells = number[terminals[chosen]] * problem.tokens + joined(sentences)[chosen]
    table = np.bincount(cells, weights.repeat(list(map(len, sentences)))[chosen]).astype(int)
    used = np.flatnonzero(table)
    rows, tokens = np.divmod(used, problem.tokens)
    pairs = zip(classes[rows].tolist(), tokens.tolist(), strict=True)
    return Uses(rules.tolist(), dict(zip(pairs, table[used].tolist(), strict=True)))
