"""Keep the search from learning a sampler's limit on the length of sentences.

Say that the samples are all the balanced strings of up to eight brackets. A finite grammar wastes
no probability on longer strings, and so beats the true grammar. For such a corpus, the objective
therefore uses the probability of each sentence given its length.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence

from grambits.learning.parsing import TokenParser
from grambits.learning.rules import RuleCounts
from grambits.learning.thresholds import ENOUGH


def is_cut_off(sentences: Sequence[str]) -> bool:
    """Return whether the greatest length is also the commonest, as it is under a limit."""
    lengths = Counter(map(len, set(sentences)))
    if len(lengths) <= 3:
        return False
    longest = lengths[max(lengths)]
    return longest >= ENOUGH and longest == max(lengths.values())


def length_bits(counts: RuleCounts, terminals: Collection[str], sentences: Sequence[str]) -> float:
    """Return the bits that the grammar spends on the sentences' lengths, beyond a uniform code.

    The probability of a length is that of a string of wildcards, which match every terminal.
    """
    matches = {terminal: {"any": 0.0} for terminal in terminals}
    parser = TokenParser(counts, matches, symbol_bits=0.0).parser
    wildcards = [[0] * length for length in range(max(map(len, sentences)) + 1)]
    bits = [outcome.cost for outcome in parser.compiled("sum").parse(wildcards)]
    uniform_bits = math.log2(sum(map(math.isfinite, bits)))
    return sum(bits[len(sentence)] - uniform_bits for sentence in sentences)
