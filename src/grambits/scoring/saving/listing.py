"""The saved bits of a grammar that only lists sentences. Their trie says what is possible."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from grambits.base.arrays import Int32s
from grambits.base.jit.decorators import kernel
from grambits.corpus.tokenised import Sentence
from grambits.engines.possible.finder import Sentences
from grambits.scoring.saving.text_model import TextModel


def bits_by_listing(listed: Iterable[Sentence], model: TextModel) -> list[float]:
    """Return what each distinct sentence of the corpus saves, or NaN if it is not listed."""
    tokenised = model.tokenised
    ids, mark = tokenised.lexicon.ids, len(tokenised.lexicon)
    numbered = dict(zip(dict.fromkeys(tokenised.sentences), tokenised.distinct, strict=True))
    listed = set(listed)
    if listed.isdisjoint(numbered):
        return [math.nan] * len(numbered)
    in_order = sorted(
        numbered.get(sentence) or tuple(map(ids.__getitem__, sentence))
        for sentence in listed
        if sentence in numbered or ids.keys() >= set(sentence)
    )
    sentences = Sentences.of(in_order)
    before, after = sentences.tokens_before(mark), sentences.tokens_after(mark)
    starts = sentences.position_starts()
    node_at, is_new_edge = _trie(after, starts)
    probabilities = model.probabilities(before[is_new_edge], after[is_new_edge])
    possible = np.bincount(node_at[is_new_edge], probabilities)
    bits = np.add.reduceat(-np.log2(possible[node_at]), starts[:-1])
    bits_of = dict(zip(in_order, bits.tolist(), strict=True))
    return [bits_of.get(sentence, math.nan) for sentence in tokenised.distinct]


@kernel
def _trie(tokens: Int32s, starts: Int32s) -> tuple[Int32s, NDArray[np.bool_]]:
    """Return the node before each token, and whether no earlier sentence has that edge.

    The sentences are distinct and sorted, and end with the mark. So each shares a path with the one
    before it, up to the first token in which they differ.
    """
    node_at, is_new_edge = np.arange(len(tokens), dtype=np.int32), np.ones(len(tokens), np.bool_)
    for sentence in range(1, len(starts) - 1):
        position, earlier = starts[sentence], starts[sentence - 1]
        node_at[position] = node_at[earlier]
        while tokens[position] == tokens[earlier]:
            is_new_edge[position] = False
            position += 1
            earlier += 1
            node_at[position] = node_at[earlier]
    return node_at, is_new_edge
