"""Keep the regularities that the corpus never breaks, against long odds, even if they cost bits.

The search that is given here should weigh the grammar lightly.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, permutations

from grambits.learning.search.descent import TRIES, Search
from grambits.learning.search.drafts import Draft, alternatives, is_nonterminal
from grambits.learning.search.objective import Parsed
from grambits.learning.search.specialising import specialisations, unfolded
from grambits.learning.search.trees import Place, Trees

IDLE_LOOP_SHARE = 0.25
"""A loop that never turns twice needs only this share of the odds. It may just save bits."""

MOST_DEPENDENT, MOST_ALTERNATIVES = 4, 12
"""So many places are written out to see what depends on them, if they take so few alternatives."""


def tightened(search: Search, state: Parsed, odds_bits: float) -> Parsed:
    """What one place never does, and then what two places of a rule never do together."""
    state = _one_by_one(search, state, odds_bits)
    while True:
        for place in islice(_telling_places(state.trees, 1.5 * odds_bits), MOST_DEPENDENT):
            start = search.settled(unfolded(state.draft, place, state.trees.used[place]))
            if (
                start
                and (better := _one_by_one(search, start, odds_bits / 2)).bits < state.bits - 1
            ):
                state = better
                break
        else:
            return state


def _one_by_one(search: Search, state: Parsed, odds_bits: float) -> Parsed:
    while True:
        used = state.trees.used
        loops = [place for place in used if _is_idle_loop(place, used[place])]
        likely = _likely(search, state, used, odds_bits)
        likely += _likely(search, state, loops, odds_bits * IDLE_LOOP_SHARE)
        if (better := search.first_better(likely, state, 1)) is None:
            return state
        state = better


def _likely(search: Search, state: Parsed, places: Iterable[Place], bits: float) -> list[Draft]:
    """The best specialisations that save so many bits of choices."""
    choice_bits = search.objective.choice_bits
    bar = choice_bits(alternatives(state.draft)) - bits
    moves = search.priced(specialisations(state.draft, state.trees, places), state)
    return [draft for _, draft in moves if choice_bits(alternatives(draft)) < bar][:TRIES]


def _is_idle_loop(place: Place, used: Collection[str]) -> bool:
    """Whether the rule adds terminals to one end of its own head, but was never seen to twice."""
    (head, body), position = place
    is_loop = body[position] == head and position in (0, len(body) - 1)
    return is_loop and body not in used and sum(map(is_nonterminal, body)) == 1


def _telling_places(trees: Trees, odds_bits: float) -> Iterator[Place]:
    """Those whose alternative rules some out at another place of their rule, the surest first."""
    odds: dict[Place, float] = defaultdict(float)
    for rule, nodes in trees.nodes.items():
        for first, second in permutations(trees.children[nodes[0]], 2):
            if not 1 < len(trees.used[rule, first]) <= MOST_ALTERNATIVES:
                continue
            beside: dict[str, Counter[str]] = defaultdict(Counter)
            for children in map(trees.children.__getitem__, nodes):
                beside[trees.rules[children[first]][1]][trees.rules[children[second]][1]] += 1
            overall, bits = trees.used[rule, second], 0.0
            for seen in beside.values():
                share = sum(overall[body] for body in seen) / len(nodes)
                # Each alternative that is seen at all had to be named, which is no surprise.
                bits -= (seen.total() - len(seen)) * math.log2(share)
            odds[rule, first] = max(odds[rule, first], bits)
    return (p for p in sorted(odds, key=odds.__getitem__, reverse=True) if odds[p] > odds_bits)
