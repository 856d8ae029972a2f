"""The small model of the text that all grammars share: token pairs, with Witten-Bell smoothing.

    P(x)     = (c(x)    + d / (|V| + 1)) / (t + d)
    P(x | y) = (c(y, x) + d_y P(x))      / (t_y + d_y)

c counts the tokens and pairs of the corpus, t is the sum of those counts, and d says how many of
them are not 0. Each sentence stands between two boundary symbols, which have the number |V|.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from grambits.base.arrays import Float64s, Int32s, Int64s
from grambits.base.jit.decorators import call_kernel, inline, kernel
from grambits.corpus.tokenised import Alphabet, TokenisedCorpus
from grambits.engines.possible.finder import Possible, Sentences
from grambits.engines.possible.memory import has

_CACHE_SLOTS = 2**14


class BigramCounts(NamedTuple):
    """The counts of the model, as arrays for a kernel.

    The tokens that follow y are `followers[follower_start[y] : follower_start[y + 1]]`.
    """

    tokens: Int64s
    """The count c(x) of each token. `total` and `distinct` are t and d."""
    total: int
    distinct: int
    follower_start: Int64s
    followers: Int64s
    pairs: Int64s
    """The count of each entry of `followers`."""
    totals_after: Int64s
    """The total t_y of each token y."""


class TextModel:
    """The model of one corpus. It is made once, and serves any number of grammars.

    `bits` is the cost of the corpus under the model alone, and `sentence_bits` of each sentence.
    """

    def __init__(self, tokenised: TokenisedCorpus, alphabet: Alphabet = "ascii") -> None:
        self.tokenised = tokenised = tokenised.with_alphabet(alphabet)
        boundary = len(tokenised.lexicon)
        self.sentences = sentences = Sentences.of(tokenised.distinct)
        self.distinct_index = np.array(tokenised.distinct_index, np.intp)
        before, after = sentences.tokens_before(boundary), sentences.tokens_after(boundary)
        repeats = np.array(tokenised.repeats, np.int64).repeat(np.diff(sentences.starts) + 1)

        size = boundary + 1
        pairs, pair_at = _numbered(before.astype(np.int64) * size + after, size * size)
        self._pairs = pairs
        firsts, followers = np.divmod(pairs, size)
        pair_counts = _sums(pair_at, repeats, len(pairs))
        tokens = _sums(followers, pair_counts, size)
        self.counts = BigramCounts(
            tokens=tokens,
            total=int(tokens.sum()),
            distinct=int(np.count_nonzero(tokens)),
            follower_start=np.searchsorted(firsts, np.arange(size + 1)),
            followers=followers,
            pairs=pair_counts,
            totals_after=_sums(firsts, pair_counts, size),
        )
        pair_bits = -np.log2(self.probabilities(firsts, followers))
        bits = np.add.reduceat(pair_bits[pair_at], sentences.position_starts()[:-1])
        self.sentence_bits: list[float] = bits[self.distinct_index].tolist()
        self.bits = math.fsum(self.sentence_bits)

    def probabilities(self, previous: Int32s | Int64s, tokens: Int32s | Int64s) -> Float64s:
        """Return P(x | y) for each x of `tokens` and the y of `previous` that stands beside it."""
        counts, size = self.counts, len(self.counts.tokens)
        alone = (counts.tokens[tokens] + counts.distinct / size) / (counts.total + counts.distinct)
        keys = previous.astype(np.int64) * size + tokens
        nearest = np.searchsorted(self._pairs[:-1], keys)
        pairs = np.where(self._pairs[nearest] == keys, counts.pairs[nearest], 0)
        distinct = counts.follower_start[previous + 1] - counts.follower_start[previous]
        totals = counts.totals_after[previous] + distinct
        # After a token that the corpus lacks, there is only P(x).
        return np.where(totals > 0, (pairs + distinct * alone) / np.maximum(totals, 1), alone)


def saved_at(counts: BigramCounts, sentences: Sentences, possible: Possible) -> Float64s:
    """Return for each position -log₂ of the probability of all the tokens possible there."""
    previous = sentences.tokens_before(possible.end)
    sets, words = possible.sets.ravel(), possible.sets.shape[1]
    saved: Float64s = call_kernel(_saved_at, None, counts, sets, words, possible.row_at, previous)
    return saved


def _numbered(keys: Int64s, bound: int) -> tuple[Int64s, Int64s]:
    """Return the distinct keys in order, and the index of each key among them.

    All keys are below `bound`.
    """
    if bound > len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.bincount(keys, minlength=bound) > 0  # This is several times as fast as sorting.
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[keys]


def _sums(groups: Int64s, values: Int64s, size: int) -> Int64s:
    """Return the sum of the values in each of the groups 0 to `size` - 1."""
    return np.bincount(groups, values, size).astype(np.int64)


@kernel
def _saved_at(
    counts: BigramCounts, sets: Int64s, words: int, row_at: Int32s, previous: Int32s
) -> Float64s:
    """Return the result of `saved_at`. `sets` holds bit sets of tokens, each of `words` integers.

    `row_at` has the number of the set at each position. Only integers are added up, so two grammars
    that allow the same tokens get exactly the same bits.
    """
    size = len(counts.tokens)
    alone = np.empty(len(sets) // words)
    for row in range(len(alone)):
        members = count = 0
        for token in range(size):
            is_member = has(sets, row * words, token)
            members += is_member
            count += is_member * counts.tokens[token]
        alone[row] = (count + counts.distinct * members / size) / (counts.total + counts.distinct)

    saved = np.empty(len(row_at))
    cached_keys, cached_bits = np.full(_CACHE_SLOTS, -1), np.empty(_CACHE_SLOTS)
    for position in range(len(row_at)):
        row, before = int(row_at[position]), int(previous[position])
        key = row * size + before
        slot = key % _CACHE_SLOTS
        if cached_keys[slot] != key:
            cached_keys[slot] = key
            cached_bits[slot] = _bits_of_set(counts, sets, row * words, alone[row], before)
        saved[position] = cached_bits[slot]
    return saved


@inline
def _bits_of_set(
    counts: BigramCounts, sets: Int64s, start: int, alone: float, previous: int
) -> float:
    """Return -log₂ P(set | previous), where the set begins at `start` and P(set) is `alone`."""
    first, last = counts.follower_start[previous], counts.follower_start[previous + 1]
    count = 0
    for pair in range(first, last):
        count += has(sets, start, counts.followers[pair]) * counts.pairs[pair]
    distinct = last - first
    return math.log2((counts.totals_after[previous] + distinct) / (count + distinct * alone))
