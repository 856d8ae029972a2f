"""A quick price for lexed text, before there are any rules: each token given the one before."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from grambits.codes.tallies import Tally
from grambits.learning.ebnf.terms import Literal
from grambits.learning.spelling.lexing import Lexed

CHARACTER_BITS = 6.0
"""For each character of each keyword or sign, once."""


def rough_bits(lexed: Sequence[Lexed]) -> float:
    """Each kind and gap given the kind before it, and each spelling given its kind."""
    following: dict[object, Counter[object]] = defaultdict(Counter)
    gaps: dict[object, Counter[object]] = defaultdict(Counter)
    letters: dict[object, Counter[object]] = defaultdict(Counter)
    literals = set()
    for each in lexed:
        kinds = ["", *each.kinds, ""]
        for before, after, gap in zip(kinds, kinds[1:], each.gaps, strict=False):
            following[before][after] += 1
            gaps[before, after][gap] += 1
        for kind, text in zip(each.kinds, each.texts, strict=True):
            if isinstance(kind, Literal):
                literals.add(text)
            else:
                letters[kind, 0][text[0]] += 1
                letters[kind, 1].update([*text[1:], ""])
    bits = sum(sparse_bits(counts, len(following)) for counts in following.values())
    bits += sum(sparse_bits(counts, 1) for counts in gaps.values())
    bits += sum(sparse_bits(counts, 3) for counts in letters.values())
    return bits + CHARACTER_BITS * len("".join(literals))


def sparse_bits(counts: Counter[object], alphabet: int) -> float:
    """A code for few symbols out of many: each is named once, and an add-one model follows."""
    return len(counts) * math.log2(alphabet + 1) + Tally(counts).add_one_bits(len(counts))
