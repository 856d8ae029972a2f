"""Keep the search from learning a sampler's limit on the length of sentences.

If the samples are all the balanced rows of up to eight brackets, a finite grammar spends nothing on
longer rows, and so beats the true one. Such a corpus is priced given the lengths of its sentences.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence

from grambits.learning.parsing import TokenParser
from grambits.learning.rules import RuleCounts
from grambits.learning.thresholds import ENOUGH


def is_cut_off(sentences: Sequence[str]) -> bool:
    """Return whether the distinct sentences have several lengths, and most often the greatest."""
    lengths = Counter(map(len, set(sentences)))
    return len(lengths) > 3 and lengths[max(lengths)] >= max(*lengths.values(), ENOUGH)


def length_bits(counts: RuleCounts, terminals: Collection[str], sentences: Sequence[str]) -> float:
    """Return what the grammar spends on the sentences' lengths, beyond a flat code for them.

    A row of tokens that match every terminal weighs as much as all sentences of its length.
    """
    parser = TokenParser(counts, {each: {"any": 0.0} for each in terminals}, symbol_bits=0.0).parser
    rows = [[0] * length for length in range(max(map(len, sentences)) + 1)]
    bits = [outcome.cost for outcome in parser.compiled("sum").parse(rows)]
    flat_bits = math.log2(sum(map(math.isfinite, bits)))
    return sum(bits[len(sentence)] - flat_bits for sentence in sentences)
