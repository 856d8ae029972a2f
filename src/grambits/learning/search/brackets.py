"""Terminals that nest like brackets. No move parts an opener from its closer.

Several openers may share a closer. In

    if a then do b end end

`end` occurs as often as `if` and `do` together, and each `end` has an opener before it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from grambits.learning.search.rules import Counts, is_nonterminal, summed, unused_nonterminals

MOST_OPENERS = 3
"""At most so many openers share one closer."""

MOST_CANDIDATES = 40
"""Openers are sought among so many terminals, and closers too: the most frequent that qualify."""

Brackets = Mapping[str, str]
"""The closer of each opener. A terminal such as `then` can close one pair and open the next."""


def find_brackets(sentences: Sequence[str], known: Brackets, candidates: Sequence[str]) -> Brackets:
    """Return the `known` brackets, and those `candidates` that nest with them and in themselves."""
    brackets = dict(known)
    tallies = [Counter(sentence) for sentence in sentences]
    taken = {*known, *known.values()}
    profiles = {s: np.array([tally[s] for tally in tallies]) for s in candidates if s not in taken}
    commonest = sorted(profiles, key=lambda symbol: -profiles[symbol].sum())[:MOST_CANDIDATES]
    for closer in commonest:
        within = [
            symbol
            for symbol in commonest
            if symbol != closer and symbol not in brackets
            if (profiles[symbol] <= profiles[closer]).all()
        ]
        widths: dict[tuple[str, ...], int] = {}
        for openers in _adding_up(within, profiles, closer):
            added = dict.fromkeys(openers, closer)
            depths = _depths(sentences, added)
            if depths and max(depths) > 1 and _depths(sentences, brackets | added):
                widths[openers] = sum(depths)
        if widths:
            brackets |= dict.fromkeys(min(widths, key=widths.__getitem__), closer)
    return brackets


def _adding_up(
    symbols: Sequence[str], profiles: Mapping[str, np.ndarray], closer: str
) -> Iterator[tuple[str, ...]]:
    """Yield the sets of symbols that, in each sentence, occur as often as the closer."""
    totals = {symbol: int(profiles[symbol].sum()) for symbol in [*symbols, closer]}
    for size in range(1, MOST_OPENERS + 1):
        for openers in combinations(symbols, size):
            is_possible = sum(map(totals.__getitem__, openers)) == totals[closer]
            if is_possible and np.array_equal(sum(profiles[s] for s in openers), profiles[closer]):
                yield openers


def _depths(sentences: Sequence[str], brackets: Brackets) -> list[int] | None:
    """Return the number of open brackets at each symbol, or None if they do not nest."""
    closers, depths = set(brackets.values()), []
    for sentence in sentences:
        awaited: list[str] = []
        for symbol in sentence:
            if symbol in closers and not (awaited and awaited.pop() == symbol):
                return None
            if symbol in brackets:
                awaited.append(brackets[symbol])
            depths.append(len(awaited))
        if awaited:
            return None
    return depths


def balanced_ends(body: str, start: int, longest: int, brackets: Brackets) -> list[int]:
    """Return the ends of the sequences from `start` that part no brackets."""
    ends, depth, closers = [], 0, brackets.values()
    for end, symbol in enumerate(body[start : start + longest], start + 1):
        if symbol in closers:
            if depth == 0:
                break
            depth -= 1
        if symbol in brackets:
            depth += 1
        if depth == 0:
            ends.append(end)
    return ends


def cut_at_brackets(counts: Counts, brackets: Brackets, kind_of: Callable[[str], str]) -> Counts:
    """Return the grammar in which what brackets enclose is an alternative of a new nonterminal.

    `kind_of` gets the rule as far as the opener, and brackets of one kind share a nonterminal.
    """
    names, heads = unused_nonterminals(counts), dict[str, str]()
    closers, rules = set(brackets.values()), []
    for rule, uses in counts.items():
        unfinished = [rule[0]]
        for symbol in rule[1:]:
            if symbol in closers and len(unfinished) > 1:
                inside = unfinished.pop()
                if len(inside) > 1 or (inside and not is_nonterminal(inside)):
                    kind = kind_of(unfinished[-1])
                    head = heads[kind] = heads.get(kind) or next(names)
                    rules.append((head + inside, uses))
                    inside = head
                unfinished[-1] += inside
            unfinished[-1] += symbol
            if symbol in brackets:
                unfinished.append("")
        rules.append(("".join(unfinished), uses))
    return summed(rules)


def nests(sentences: Sequence[str], brackets: Brackets) -> bool:
    """Return whether the brackets are balanced in every sentence."""
    return _depths(sentences, brackets) is not None
