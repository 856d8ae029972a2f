"""What a draft costs: the score's add-one code over its rules, and over its choices.

The score itself sends Prolog clauses, in which a nonterminal among words pays for breaking their
list in two, and each list or option pays for a nonterminal. Both bar the way from a listing to the
grammar that people would write. So the search sends the rules as they would stand in EBNF.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from operator import add

from grambits.codes.tallies import LN2, Tally
from grambits.learning.search.drafts import TOP, common_length

Grouped = Mapping[str, Mapping[str, int]]
"""For each head, its bodies and their uses."""

MOST_COMPARED = 12
_REMEMBERED = 2**15


@lru_cache(_REMEMBERED)
def choice_bits(uses: tuple[int, ...]) -> float:
    """Of one nonterminal, whose alternatives are used so often."""
    return Tally(dict(enumerate(uses))).add_one_bits(len(uses))


def ebnf_bits(grouped: Grouped, surcharges: Mapping[str, float]) -> float:
    """Each symbol and each end of a body by one add-one model, and some symbols pay more."""
    texts, mark_bits = zip(*[_written(tuple(bodies)) for bodies in grouped.values()], strict=True)
    counts = Counter("".join(texts))
    extra = sum([counts[symbol] * bits for symbol, bits in surcharges.items() if symbol in counts])
    return len(counts) + Tally(counts).add_one_bits(len(counts)) + sum(mark_bits) + extra


@lru_cache(_REMEMBERED)
def _written(bodies: tuple[str, ...]) -> tuple[str, float]:
    """The bodies in a row. One that is another without some stretch only marks that stretch.

    That is how an option is written, and the first item of a list. Each body gives up one stretch
    at most, or else one long body would pay for all.
    """
    text, mark_bits, longer = "", 0.0, list[str]()
    for body in sorted(bodies, key=len, reverse=True):
        first, last = body[:1], body[-1:]
        for other in longer[-MOST_COMPARED:] if len(body) > 1 else ():
            if (other[0] == first or other[-1] == last) and _lacks_a_stretch(body, other):
                longer.remove(other)
                mark_bits += 2 + 1.5 * math.log2(len(other))
                break
        else:
            text += body + TOP
        longer.append(body)
    return text, mark_bits


@lru_cache(_REMEMBERED)
def _lacks_a_stretch(short: str, long: str) -> bool:
    return len(short) < len(long) and long.endswith(short[common_length(short, long) :])


def context_bits(grouped: Grouped) -> float:
    """Each symbol given the one before it, by a Chinese restaurant process of concentration 2.

    A frequent stretch is then cheap already. So a move pays only if it joins stretches that have
    the same neighbours, and not because it hides a frequent one in just any nonterminal.
    """
    rules = [head + body for head, bodies in grouped.items() for body in bodies]
    text = TOP.join(rules)
    pairs = Counter(map(add, text, text[1:]))
    nats = sum([math.lgamma(times + 2) for times in Counter(text).values()])
    nats -= sum([math.lgamma(times) for times in pairs.values() if times > 2])
    novel = Counter([pair[1] for pair in pairs])
    novel_bits = len(novel) + Tally(novel).add_one_bits(len(novel))
    return nats / LN2 - len(pairs) + novel_bits + 2 * len(rules)
