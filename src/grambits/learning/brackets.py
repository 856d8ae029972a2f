"""Find terminals that nest like brackets. An opener and its closer always stand in the same rule.

Several openers may share a closer. In

    if a then do b end end

`end` occurs as often as `if` and `do` together, and each `end` has an opener before it. A few
sentences may break the pattern, since the lexer is only guessed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from grambits.learning.rules import RuleCounts, is_nonterminal, summed, unused_nonterminals
from grambits.learning.thresholds import VERY_RARE, share

MOST_OPENERS = 3
"""At most so many openers share one closer."""

MOST_CANDIDATES = 40
"""Openers and closers are sought among so many of the most frequent terminals."""

Brackets = Mapping[str, str]
"""The closer of each opener. A terminal such as `then` can close one pair and open the next."""

Counted = Mapping[str, NDArray[np.int64]]
"""How often each terminal stands in each sentence."""


def find_brackets(sentences: Sequence[str], known: Brackets, candidates: Sequence[str]) -> Brackets:
    """Return the `known` brackets, and those `candidates` that nest with them and in themselves."""
    brackets, totals = dict(known), Counter("".join(sentences))
    free = [symbol for symbol in candidates if symbol not in {*known, *known.values()}]
    commonest = sorted(free, key=lambda symbol: -totals[symbol])[:MOST_CANDIDATES]
    counted = {s: np.array([sentence.count(s) for sentence in sentences]) for s in commonest}
    for closer in commonest:
        ranks: dict[tuple[str, ...], tuple[int, int]] = {}
        others = [symbol for symbol in commonest if symbol != closer and symbol not in brackets]
        for openers in _adding_up(others, closer, counted):
            added = dict.fromkeys(openers, closer)
            nestings = [_nesting(sentence, added) for sentence in sentences]
            stacks = [stack for nesting in nestings for stack in nesting or ()]
            is_recursive = any(len(set(stack)) < len(stack) for stack in set(stacks))
            if is_recursive and nests(sentences, brackets, added):
                # The best openers fail in the fewest sentences, and then enclose the least.
                ranks[openers] = nestings.count(None), sum(map(len, stacks))
        if ranks:
            brackets |= dict.fromkeys(min(ranks, key=ranks.__getitem__), closer)
    return brackets


def _adding_up(symbols: Sequence[str], closer: str, counted: Counted) -> Iterator[tuple[str, ...]]:
    """Yield the sets of symbols that, in nearly every sentence, occur as often as the closer."""

    def is_rare(is_wrong: NDArray[np.bool_], symbol: str) -> bool:
        return bool(np.count_nonzero(is_wrong) <= VERY_RARE * np.count_nonzero(counted[symbol]))

    possible = [symbol for symbol in symbols if is_rare(counted[symbol] > counted[closer], symbol)]
    for size in range(1, MOST_OPENERS + 1):
        for openers in combinations(possible, size):
            if is_rare(
                np.sum([counted[opener] for opener in openers], 0) != counted[closer], closer
            ):
                yield openers


def nests(sentences: Sequence[str], known: Brackets, added: Brackets) -> bool:
    """Return whether the added brackets are balanced in nearly all sentences that have them."""
    symbols, both = {*added, *added.values()}, {**known, **added}
    relevant = (sentence for sentence in sentences if not symbols.isdisjoint(sentence))
    failures = (
        not is_balanced(sentence, both) for sentence in relevant if is_balanced(sentence, known)
    )
    return share(failures) <= VERY_RARE


def is_balanced(sentence: str, brackets: Brackets) -> bool:
    return _nesting(sentence, brackets) is not None


def _nesting(sentence: str, brackets: Brackets) -> list[str] | None:
    """Return the openers that are unclosed at each symbol, or None if they do not nest."""
    closers, unclosed, stacks = set(brackets.values()), "", []
    for symbol in sentence:
        if symbol in closers:
            if not unclosed or brackets[unclosed[-1]] != symbol:
                return None
            unclosed = unclosed[:-1]
        if symbol in brackets:
            unclosed += symbol
        stacks.append(unclosed)
    return None if unclosed else stacks


def balanced_ends(body: str, start: int, longest: int, brackets: Brackets) -> list[int]:
    """Return the ends of the sequences from `start` whose brackets are balanced."""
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


def cut_at_brackets(counts: RuleCounts, brackets: Brackets, context: int) -> RuleCounts:
    """Return the grammar in which what brackets enclose is an alternative of a new nonterminal.

    Two pairs of brackets share a nonterminal if their last `context` symbols, up to and including
    the opener, are the same.
    """
    names, heads = unused_nonterminals(counts), dict[str, str]()
    closers, rules = set(brackets.values()), []
    for rule, uses in counts.items():
        unfinished = [rule[0]]
        for symbol in rule[1:]:
            if symbol in closers and len(unfinished) > 1:
                inside = unfinished.pop()
                if len(inside) > 1 or (inside and not is_nonterminal(inside)):
                    kind = unfinished[-1][-context:]
                    head = heads[kind] = heads.get(kind) or next(names)
                    rules.append((head + inside, uses))
                    inside = head
                unfinished[-1] += inside
            unfinished[-1] += symbol
            if symbol in brackets:
                unfinished.append("")
        rules.append(("".join(unfinished), uses))
    return summed(rules)
