"""Labelled brackets (Black and others 1991), with the settings of Collins (1997)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from grambits.errors import GrambitsError
from grambits.trees.labels import EMPTY_ELEMENT
from grambits.trees.outline import CLOSE, Open, walk
from grambits.trees.tree import ROOTS, Tree, escape

DELETED_TAGS = frozenset({",", ":", ".", "``", "''", EMPTY_ELEMENT})
EQUAL_LABELS = {"PRT": "ADVP"}

Bracket = tuple[str, int, int]


@dataclass(frozen=True)
class Evaluation:
    """Counts over all the sentences that were compared. The shares are from 0 to 100."""

    sentences: int
    gold_brackets: int
    parsed_brackets: int
    matched_brackets: int
    exact_sentences: int
    words: int
    matched_tags: int

    @property
    def precision(self) -> float:
        return _percent(self.matched_brackets, self.parsed_brackets, self.f1)

    @property
    def recall(self) -> float:
        return _percent(self.matched_brackets, self.gold_brackets, self.f1)

    @property
    def f1(self) -> float:
        return _percent(2 * self.matched_brackets, self.gold_brackets + self.parsed_brackets)

    @property
    def exact_match(self) -> float:
        return _percent(self.exact_sentences, self.sentences)

    @property
    def tagging_accuracy(self) -> float:
        return _percent(self.matched_tags, self.words)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        shares = ("precision", "recall", "f1", "exact_match", "tagging_accuracy")
        counts = ("sentences", "gold_brackets", "parsed_brackets", "matched_brackets")
        return {name: getattr(self, name) for name in (*shares, *counts)}


def evaluate(
    gold: Sequence[Tree], parsed: Sequence[Tree], *, max_length: int | None = None
) -> Evaluation:
    """Compare trees in order. `parsed` may have or lack the sentences beyond `max_length` words.

    Punctuation is what the gold tags say. A parsed tree without words is a failure to parse.
    """
    totals = [0] * 7
    for right, guess in _pairs(gold, parsed, max_length):
        _require_same_words(right, guess)
        tags = right.tags()
        counted = [tag not in DELETED_TAGS for tag in tags]
        positions = [0, *accumulate(counted)]
        wanted, found = brackets(right, positions), brackets(guess, positions)
        same_tags = sum(c and a == b for c, a, b in zip(counted, tags, guess.tags(), strict=False))
        row = (1, wanted.total(), found.total(), (wanted & found).total(), wanted == found)
        totals = [*map(sum, zip(totals, (*row, positions[-1], same_tags), strict=True))]
    return Evaluation(*totals)


def brackets(tree: Tree, positions: Sequence[int]) -> Counter[Bracket]:
    """The phrases, repeats included. `positions[i]` counts the first i words but punctuation."""
    found: Counter[Bracket] = Counter()
    passed = 0
    opened: list[tuple[str, int]] = []
    root: Tree | str = tree
    for piece in walk(root, _phrase):
        if isinstance(piece, Open):
            opened.append((piece.label, positions[passed]))
        elif piece is CLOSE:
            label, start = opened.pop()
            if start < positions[passed] and label not in ROOTS:
                found[EQUAL_LABELS.get(label, label), start, positions[passed]] += 1
        else:
            passed += 1
    return found


def _phrase(node: Tree | str) -> tuple[str, Sequence[Tree | str]] | None:
    return None if isinstance(node, str) or node.is_tag else (node.label, node.children)


def _pairs(
    gold: Sequence[Tree], parsed: Sequence[Tree], max_length: int | None
) -> list[tuple[Tree, Tree]]:
    kept = [i for i, tree in enumerate(gold) if not max_length or len(tree.words()) <= max_length]
    if not kept:
        raise GrambitsError("there is no gold tree to compare with", "raise --max-length")
    if len(parsed) == len(gold):
        return [(gold[index], parsed[index]) for index in kept]
    if len(parsed) == len(kept):
        return [(gold[index], tree) for index, tree in zip(kept, parsed, strict=True)]
    raise GrambitsError(
        f"there are {len(gold):,} gold trees and {len(parsed):,} parsed ones",
        "give one parse for each gold tree, or the --max-length that the parser used",
    )


def _require_same_words(gold: Tree, parsed: Tree) -> None:
    words, others = ([*map(escape, tree.words())] for tree in (gold, parsed))
    if others and words != others:
        where = f" at {gold.place}" if gold.place.line else ""
        raise GrambitsError(
            f"the words are not those of the gold tree{where}",
            "give the same sentences in the same order",
            parsed.place,
        )


def _percent(part: int, whole: int, if_empty: float = 100.0) -> float:
    return 100 * part / whole if whole else if_empty
