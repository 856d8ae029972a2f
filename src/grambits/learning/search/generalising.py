"""Moves that let a grammar derive more. Most begin with two sequences that share neighbours.

    a x c,  a y z c     become      a N c       with N -> x | y z
    a c,    a x c                   a N c       with N -> ε | x
    ( x ),  ( x , x )               ( N )       with N -> x | N , N
    E,      E + E                   E           with E -> E + E

A long body is also cut into a list at a delimiter, and two nonterminals are merged.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import combinations, pairwise
from random import Random

from grambits.learning.brackets import Brackets, balanced_ends
from grambits.learning.pricing.kernels import EDGE
from grambits.learning.rules import (
    NEW,
    ROOT,
    Edit,
    Move,
    Rewrite,
    Rewrites,
    RuleCounts,
    by_head,
    is_left_recursive,
    is_nonterminal,
    renaming,
)
from grambits.learning.search.phrases import PhraseBoundaries

PAIRS = 40
"""So many pairs of sequences are priced in one step."""

LONGEST_SEQUENCE = 10

SHORTEST = 8
"""Between given neighbours, only so many of the shortest sequences are paired with the others."""

Neighbours = tuple[str, str]
Contexts = Mapping[str, Counter[Neighbours]]
"""For each sequence, how often it stands between which neighbours."""


def generalisations(
    counts: RuleCounts, brackets: Brackets, edges: PhraseBoundaries, random: Random
) -> Iterator[Move]:
    """Yield the substitutions, merges, cuts and nestings that are worth pricing."""
    contexts, edges = _contexts(counts, brackets), edges.with_nonterminals(counts)
    for short, long in _likely_pairs(contexts, edges, random):
        yield from _substitutions(short, long, contexts)
    grouped = by_head(counts)
    del grouped[ROOT]
    pairs = list(combinations(grouped, 2))
    for kept, merged in random.sample(pairs, min(len(pairs), 3 * PAIRS)):
        yield renaming(merged, kept)
    for head, rules in grouped.items():
        yield from _cuts(head, rules, brackets, edges)
        yield _nesting(head, rules)
        for rule in rules:
            if len(contexts.get(rule[1:], ())) > 1:
                yield (Rewrite(rule[1:], head),)


def _contexts(counts: RuleCounts, brackets: Brackets) -> Contexts:
    """Return the neighbours of each sequence of up to `LONGEST_SEQUENCE` symbols."""
    contexts: dict[str, Counter[Neighbours]] = defaultdict(Counter)
    for rule in counts:
        if rule[0] == ROOT:
            continue
        edge = chr(ord(rule[0]) + EDGE)
        padded, body = edge + rule[1:] + edge, rule[1:]
        for start in range(len(body) + 1):
            for end in [start, *balanced_ends(body, start, LONGEST_SEQUENCE, brackets)]:
                contexts[body[start:end]][padded[start], padded[end + 1]] += 1
        contexts[rule[0]][edge, edge] = 1  # A head can stand for any of its own bodies.
    return contexts


def _likely_pairs(
    contexts: Contexts, edges: PhraseBoundaries, random: Random
) -> list[tuple[str, str]]:
    """Return the pairs of sequences that share the most neighbours, with some noise."""
    between: dict[Neighbours, list[tuple[int, int, str]]] = defaultdict(list)
    for sequence, neighbours in contexts.items():
        for pair, times in neighbours.items():
            between[pair].append((len(sequence), -times, sequence))
    shared: dict[tuple[str, str], float] = defaultdict(float)
    for found in between.values():
        found.sort()
        for index, (_, short_times, short) in enumerate(found[:SHORTEST], 1):
            for _, long_times, long in found[index:]:
                shared[short, long] += math.sqrt(-max(short_times, long_times))
    promise = {
        pair: evidence / math.sqrt(1 + len(pair[0] + pair[1])) * (1 + random.random())
        for pair, evidence in shared.items()
        if _are_alike(*pair, edges)
    }
    return heapq.nlargest(PAIRS, promise, key=promise.__getitem__)


def _are_alike(short: str, long: str, edges: PhraseBoundaries) -> bool:
    """Return whether both are phrases, or the long one is optional and has a phrase's edge."""
    if not short:
        return (
            edges.is_phrase(long)
            or long[-1] in edges.enders
            or (long[0] in edges.beginners and len(long) == 2)
        )
    if len(short) == 1 and len(long) > 1:
        return edges.is_phrase(long) and short in edges.beginners and short in edges.enders
    return edges.is_phrase(short) and edges.is_phrase(long)


def _sides(neighbours: Collection[Neighbours]) -> tuple[str, str]:
    """Return the distinct left neighbours, and the distinct right ones."""
    lefts, rights = zip(*neighbours, strict=True)
    return "".join(sorted(set(lefts))), "".join(sorted(set(rights)))


def _substitutions(short: str, long: str, contexts: Contexts) -> Iterator[Rewrites]:
    """Yield the ways to let one nonterminal derive both, everywhere or only in some contexts."""
    shared = _sides(contexts[short].keys() & contexts[long].keys())
    lefts, rights = shared
    for known, other in ((short, long), (long, short)):
        if len(known) == 1 and is_nonterminal(known):
            own_lefts, own_rights = _sides(contexts[known])
            if other:
                yield (Rewrite(other, known, own_lefts, own_rights),)
                yield (Rewrite(other, known),)
                yield (Rewrite(other, known, lefts=own_lefts),)
                yield (Rewrite(other, known, rights=own_rights),)
    yield Rewrite(long, NEW, *shared), Rewrite(short, NEW, *shared)
    if not short:
        yield Rewrite(long, NEW), Rewrite(short, NEW, *_sides(contexts[long]))
        return
    yield Rewrite(long, NEW), Rewrite(short, NEW)
    yield Rewrite(long, NEW, lefts=lefts), Rewrite(short, NEW, lefts=lefts)
    yield Rewrite(long, NEW, rights=rights), Rewrite(short, NEW, rights=rights)
    if short in long:
        yield from _recursions(short, long, _sides(contexts[long]))


def _recursions(short: str, long: str, sides: tuple[str, str]) -> Iterator[Rewrites]:
    """Yield the ways to let a new nonterminal derive `short`, and `long` with itself inside."""
    variants = [long.replace(short, NEW)]
    if long.startswith(short):
        variants.append(NEW + long[len(short) :])
    if long.endswith(short):
        variants.append(long[: -len(short)] + NEW)
    for recursive in dict.fromkeys(variants):
        lefts, rights = sides
        for left, right in pairwise(recursive):
            lefts += (short[-1] if left == NEW else left) + NEW if right == NEW else ""
            rights += (short[0] if right == NEW else right) if left == NEW else ""
        yield Rewrite(short, NEW, lefts, rights), Rewrite(recursive, NEW)
        yield Rewrite(short, NEW), Rewrite(recursive, NEW)


def _cuts(
    head: str, rules: RuleCounts, brackets: Brackets, edges: PhraseBoundaries
) -> Iterator[Edit]:
    """Yield the ways to cut the bodies into items: at, after or before some symbol.

    S -> a ; b ; c        becomes        S -> a | b | c | S ; S
    """
    bodies = [rule for rule in rules if not is_left_recursive(rule)]
    # Where nothing parts the items of a list, new items must end as known ones do.
    is_bare_list = head + head + head in rules
    enders = {rule[-1] for rule in bodies} if is_bare_list else edges.enders
    places: dict[tuple[str, int, int], list[tuple[str, int]]] = defaultdict(list)
    for rule in bodies:
        outside = set(balanced_ends(rule, 1, len(rule), brackets)) - {len(rule)}
        for position, symbol in enumerate(rule[1:], 1):
            can_end_before = position in outside and rule[position - 1] in enders
            can_begin_after = position + 1 in outside and rule[position + 1] in edges.beginners
            if can_end_before and symbol in edges.beginners:
                places[symbol, 0, 0].append((rule, position))
            if can_begin_after and symbol in enders:
                places[symbol, 1, 1].append((rule, position))
            if can_end_before and can_begin_after:
                places[symbol, 0, 1].append((rule, position))
    for (symbol, end, start), found in places.items():
        joiner = head + head + symbol * (start - end) + head
        if len(found) > 1 or joiner in rules:
            yield Edit.of(_cut(rules, found, end, start, joiner))


def _cut(
    rules: RuleCounts, places: Iterable[tuple[str, int]], end: int, start: int, joiner: str
) -> Iterator[tuple[str, int]]:
    """Yield the changes that cut the rules at the places.

    An item ends at a place's position plus `end`, and the next begins at it plus `start`.
    """
    rest: dict[str, int] = {}
    for rule, position in places:
        if position + end > rest.get(rule, 1):
            yield rule[0] + rule[rest.get(rule, 1) : position + end], rules[rule]
            yield joiner, rules[rule]
            rest[rule] = position + start
    for rule, position in rest.items():
        yield rule[0] + rule[position:], rules[rule]
        yield rule, -rules[rule]


def _nesting(head: str, rules: RuleCounts) -> Edit:
    """Return the move that peels the bodies whose two ends enclose another body.

    S -> b | a b a | b a b a b        becomes        S -> b | a S a | b S b
    """
    uses, changes = dict(rules), []
    for rule in sorted(rules, key=len, reverse=True):
        inner = head + rule[2:-1]
        if len(rule) > 2 and inner in rules:
            uses[inner] += uses[rule]
            changes += [(rule, -rules[rule]), (rule[:2] + head + rule[-1], uses[rule])]
        else:
            changes.append((rule, uses[rule] - rules[rule]))
    return Edit.of(changes)
