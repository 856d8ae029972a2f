"""Write and read a latent model's file. Below the usual header, each part is one line of JSON.

    {"branches_left": true, "symbols": [["empty", ""], ["root", "TOP"], ...], "unary_steps": 3,
     "productions": [[head, left, right, count], ...], "entries": [["cats", tag, count], ...]}
    {"states": [1, 1, 12, ...], "rules": [gap, count, gap, count, ...], "words": [...]}

A skeleton is followed by its grammars. A grammar's counts are in thousandths, and form two long
rows. "rules" goes through the productions by the states of head, left and right, and "words"
through the entries by state. Only counts above 0 are listed, each after its distance from the one
before.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from grambits import limits
from grambits.base.arrays import Float32s
from grambits.engines.forest.coarse import EMPTY
from grambits.errors import GrambitsError, at
from grambits.formats.file import GrammarFile
from grambits.treebank.models.header import damaged_line
from grambits.treebank.models.latent.annotation import STEPS_PER_COUNT, Annotation, from_steps
from grambits.treebank.models.latent.product import Trained
from grambits.treebank.models.latent.skeleton import ROOT, Skeleton, SkeletonSymbol, SymbolRole

_COUNT_LIMIT = 2**40


def to_text(products: Sequence[Trained]) -> str:
    parts = (part for trained in products for part in _parts(trained))
    return "\n".join(json.dumps(part, separators=(",", ":")) for part in parts)


def _parts(trained: Trained) -> Iterator[dict[str, Any]]:
    skeleton = trained.skeleton
    yield {
        "branches_left": trained.branches_left,
        "symbols": skeleton.symbols,
        "unary_steps": skeleton.unary_steps,
        "productions": [[*production, n] for production, n in skeleton.productions.items()],
        "entries": [[*entry, count] for entry, count in skeleton.entries.items()],
    }
    for annotation in trained.annotations:
        part = {"states": annotation.states.tolist()}
        for name, (counts, is_real) in _tables(skeleton, annotation).items():
            steps = np.rint(counts[is_real].astype(float) * STEPS_PER_COUNT).astype(int)
            listed = np.flatnonzero(steps)
            gaps = np.diff(listed, prepend=-1)
            part[name] = np.column_stack([gaps, steps[listed]]).ravel().tolist()
        yield part


def _tables(
    skeleton: Skeleton, annotation: Annotation
) -> dict[str, tuple[Float32s, NDArray[np.bool_]]]:
    """Return a grammar's two arrays of counts, each with a mask that is false on padding."""
    shapes, starts, values = annotation.rules
    rows = shapes[:, 0] * shapes[:, 1]
    lengths, padded = shapes[:, 2].repeat(rows), (np.diff(starts) // rows).repeat(rows)
    runs = np.column_stack([lengths, padded - lengths]).ravel()
    in_rules = np.tile([True, False], len(lengths)).repeat(runs)
    states = annotation.states[[tag for _, tag in skeleton.entries]]
    in_words = np.arange(annotation.words.shape[1]) < states[:, None]
    return {"rules": (values, in_rules), "words": (annotation.words, in_words)}


def from_text(file: GrammarFile) -> list[Trained]:
    products: list[Trained] = []
    for number, line in enumerate(file.text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            with at(file.place(number)):
                part = json.loads(line)
                if "symbols" in part:
                    annotations: list[Annotation] = []
                    products.append(Trained(part["branches_left"], _skeleton(part), annotations))
                else:
                    skeleton = products[-1].skeleton
                    annotations.append(_annotation(skeleton, part))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            raise damaged_line(file.place(number)) from None
    if not products or not all(trained.annotations for trained in products):
        raise GrambitsError(
            "the model lacks its grammars", "estimate the model again", file.place(1)
        )
    return products


def _skeleton(part: dict[str, Any]) -> Skeleton:
    """Read a skeleton. The kernels check no index, so all that they rely on is checked here."""
    symbols = [SkeletonSymbol(role, label) for role, label in part["symbols"]]
    productions = {(head, left, right): n for head, left, right, n in part["productions"]}
    entries = {(word, tag): count for word, tag, count in part["entries"]}
    roles = dict(enumerate(role for role, _ in symbols))
    numbers = [*productions.values(), *entries.values(), part["unary_steps"]]
    heads, tags = {head for head, _, _ in productions}, {tag for _, tag in entries}
    _require(
        all(type(number) is int for rule in (*productions, tags, numbers) for number in rule),
        all(0 < number < _COUNT_LIMIT for number in numbers),
        all(isinstance(word, str) for word, _ in entries),
        all(role in get_args(SymbolRole) and isinstance(label, str) for role, label in symbols),
        roles[EMPTY] == "empty" and roles[ROOT] == "root" and bool(symbols[ROOT].label),
        tags == {symbol for symbol, role in roles.items() if role == "tag"},
        heads == roles.keys() - tags - {EMPTY},
        all(left in roles and left > ROOT and right in roles for _, left, right in productions),
        bool(tags),
    )
    return Skeleton(symbols, productions, entries, part["unary_steps"])


def _annotation(skeleton: Skeleton, part: dict[str, Any]) -> Annotation:
    states = np.array(part["states"], np.int64)
    _require(states.shape == (len(skeleton.symbols),))
    _require(states.min() > 0, states.max() <= 2**limits.LATENT_ROUNDS)
    _require(states[EMPTY] == states[ROOT] == 1)
    annotation = Annotation.blank(skeleton, states)
    for name, (counts, is_real) in _tables(skeleton, annotation).items():
        gaps, steps = np.array(part[name], np.int64).reshape(-1, 2).T
        _require(gaps.min() > 0, steps.min() > 0, max(gaps.max(), steps.max()) < _COUNT_LIMIT)
        counts.flat[np.flatnonzero(is_real)[gaps.cumsum() - 1]] = from_steps(steps)
    largest = np.maximum.reduceat(annotation.rules.values, annotation.rules.starts[:-1])
    _require(largest.all(), annotation.words.any(axis=1).all())
    return annotation


def _require(*conditions: bool | np.bool_) -> None:
    if not all(conditions):
        raise ValueError
