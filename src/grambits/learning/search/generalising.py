"""Moves that let a grammar derive more. Most begin with two sequences that share neighbours.

    a x c,  a y z c     become      a N c       with N -> x | y z
    a c,    a x c                   a N c       with N -> ε | x
    ( x ),  ( x , x )               ( N )       with N -> x | N , N
    E,      E + E                   E           with E -> E + E

A long body is also cut into a list at a delimiter, and two nonterminals are merged.

As everywhere in the learner, a rule is a string of its head and then its body: see rules.py.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import combinations, pairwise
from random import Random

from grambits.learning.brackets import Brackets, balanced_ends
from grambits.learning.parsing import Slot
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
"""The number of pairs of sequences that one step prices."""

LONGEST_SEQUENCE = 10

SHORTEST_PAIRED = 8
"""Between given neighbours, only this many of the shortest sequences are paired with the others."""

Neighbours = tuple[str, str]
Contexts = Mapping[str, Counter[Neighbours]]
"""For each sequence, how often it stands between which neighbours."""


def generalisations(
    counts: RuleCounts, brackets: Brackets, boundaries: PhraseBoundaries, random: Random
) -> Iterator[Move]:
    """Yield the substitutions, merges, cuts and nestings that are worth pricing."""
    contexts, boundaries = _contexts(counts, brackets), boundaries.with_nonterminals(counts)
    for short, long in _likely_pairs(contexts, boundaries, random):
        yield from _substitutions(short, long, contexts)
    grouped = by_head(counts)
    del grouped[ROOT]
    pairs = list(combinations(grouped, 2))
    for kept, merged in random.sample(pairs, min(len(pairs), 3 * PAIRS)):
        yield renaming(merged, kept)
    for head, rules in grouped.items():
        yield from _cuts(head, rules, brackets, boundaries)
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
        # Each head has a symbol of its own that stands for the neighbour at either end of a body.
        edge = chr(ord(rule[0]) + EDGE)
        padded, body = edge + rule[1:] + edge, rule[1:]
        for start in range(len(body) + 1):
            for end in [start, *balanced_ends(body, start, LONGEST_SEQUENCE, brackets)]:
                contexts[body[start:end]][padded[start], padded[end + 1]] += 1
        contexts[rule[0]][edge, edge] = 1  # A head can stand for any of its own bodies.
    return contexts


def _likely_pairs(
    contexts: Contexts, boundaries: PhraseBoundaries, random: Random
) -> list[tuple[str, str]]:
    """Return the pairs of sequences that share the most neighbours, with some noise."""
    between: dict[Neighbours, list[tuple[int, int, str]]] = defaultdict(list)
    for sequence, neighbours in contexts.items():
        for pair, times in neighbours.items():
            between[pair].append((len(sequence), -times, sequence))
    shared: dict[tuple[str, str], float] = defaultdict(float)
    for found in between.values():
        found.sort()  # The shortest come first, and then the most frequent.
        for index, (_, negated_short, short) in enumerate(found[:SHORTEST_PAIRED], 1):
            for _, negated_long, long in found[index:]:
                shared[short, long] += math.sqrt(min(-negated_short, -negated_long))
    priority = {
        pair: evidence / math.sqrt(1 + len(pair[0] + pair[1])) * (1 + random.random())
        for pair, evidence in shared.items()
        if _are_alike(*pair, boundaries)
    }
    return heapq.nlargest(PAIRS, priority, key=priority.__getitem__)


def _are_alike(short: str, long: str, boundaries: PhraseBoundaries) -> bool:
    """Return whether two sequences could be alternatives of one nonterminal.

    Both must be phrases. If `short` is empty, `long` may also be like `, x` or `x ,`.
    """
    if not short:
        return (
            boundaries.is_phrase(long)
            or long[-1] in boundaries.enders
            or (long[0] in boundaries.beginners and len(long) == 2)
        )
    if len(short) == 1 and len(long) > 1:
        return (
            boundaries.is_phrase(long)
            and short in boundaries.beginners
            and short in boundaries.enders
        )
    return boundaries.is_phrase(short) and boundaries.is_phrase(long)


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
            known_lefts, known_rights = _sides(contexts[known])
            if other:
                yield (Rewrite(other, known, known_lefts, known_rights),)
                yield (Rewrite(other, known),)
                yield (Rewrite(other, known, lefts=known_lefts),)
                yield (Rewrite(other, known, rights=known_rights),)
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
        # `short` is also replaced where it has the neighbours that it has inside `long`. Rewriting
        # goes from left to right, so the left neighbour may have been replaced by NEW already.
        lefts, rights = sides
        for left, right in pairwise(recursive):
            if right == NEW:
                lefts += (short[-1] if left == NEW else left) + NEW
            if left == NEW:
                rights += short[0] if right == NEW else right
        yield Rewrite(short, NEW, lefts, rights), Rewrite(recursive, NEW)
        yield Rewrite(short, NEW), Rewrite(recursive, NEW)


def _cuts(
    head: str, rules: RuleCounts, brackets: Brackets, boundaries: PhraseBoundaries
) -> Iterator[Edit]:
    """Yield the ways to cut the bodies into items: at, after or before some symbol.

    S -> a ; b ; c        becomes        S -> a | b | c | S ; S
    """
    bodies = [rule for rule in rules if not is_left_recursive(rule)]
    # In a list without separators, new items must end as known ones do.
    is_bare_list = head + head + head in rules  # This is the rule S -> S S.
    enders = {rule[-1] for rule in bodies} if is_bare_list else boundaries.enders
    # A key is a symbol, and the offsets from it at which one item ends and the next begins.
    # So 0, 0 cuts before the symbol, 1, 1 cuts after it, and 0, 1 makes it a separator.
    slots: dict[tuple[str, int, int], list[Slot]] = defaultdict(list)
    for rule in bodies:
        unbracketed = set(balanced_ends(rule, 1, len(rule), brackets)) - {len(rule)}
        for position, symbol in enumerate(rule[1:], 1):
            can_end_before = position in unbracketed and rule[position - 1] in enders
            can_begin_after = (
                position + 1 in unbracketed and rule[position + 1] in boundaries.beginners
            )
            if can_end_before and symbol in boundaries.beginners:
                slots[symbol, 0, 0].append((rule, position))
            if can_begin_after and symbol in enders:
                slots[symbol, 1, 1].append((rule, position))
            if can_end_before and can_begin_after:
                slots[symbol, 0, 1].append((rule, position))
    for (symbol, end, start), found in slots.items():
        separator = symbol if start > end else ""
        list_rule = head + head + separator + head
        if len(found) > 1 or list_rule in rules:
            yield Edit.of(_cut(rules, found, end, start, list_rule))


def _cut(
    rules: RuleCounts, slots: Iterable[Slot], end: int, start: int, list_rule: str
) -> Iterator[tuple[str, int]]:
    """Yield the changes that cut the rules at the slots, and join the items by `list_rule`.

    An item ends at a slot's position plus `end`, and the next begins at that position plus `start`.
    """
    item_starts: dict[str, int] = {}
    for rule, position in slots:
        item = rule[item_starts.get(rule, 1) : position + end]
        if item:
            yield rule[0] + item, rules[rule]
            yield list_rule, rules[rule]
            item_starts[rule] = position + start
    for rule, position in item_starts.items():
        yield rule[0] + rule[position:], rules[rule]
        yield rule, -rules[rule]


def _nesting(head: str, rules: RuleCounts) -> Edit:
    """Return the move that finds the bodies which enclose another body, and makes them recursive.

    For example, `S -> b | a b a | b a b a b` becomes `S -> b | a S a | b S b`.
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
