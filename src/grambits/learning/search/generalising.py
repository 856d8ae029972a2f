"""Moves that let a draft derive more. Most start from two stretches with the same neighbours."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from random import Random

from grambits.learning.search.brackets import Brackets
from grambits.learning.search.drafts import (
    TOP,
    Draft,
    Moves,
    alternatives,
    fresh,
    is_nonterminal,
    merged,
    reduced,
    summed,
)

PAIRS = 30
"""So many pairs of stretches are tried in one step, and so many pairs of nonterminals."""

LONGEST_STRETCH = 10
LONGEST_BASE = 4
"""Of two stretches with the same neighbours, the shorter has at most so many symbols."""
MOST_BASES = 8
"""For each pair of neighbours."""

Context = tuple[str, str]
"""The symbols on either side. The edge of a body counts as its head, written twice."""

Contexts = dict[str, dict[Context, int]]
"""For each stretch, how often it stands in each context."""


def generalisations(draft: Draft, brackets: Brackets, random: Random) -> Iterator[Moves]:
    """The moves for the likeliest pairs of stretches, and those that need no pair."""
    contexts = _contexts(draft, brackets)
    for short, long in _likely_pairs(contexts, random):
        yield (
            (short, long, sum(contexts[long].values())),
            _of_stretches(draft, short, long, contexts),
        )
    bodies = alternatives(draft)
    del bodies[TOP]
    pairs = list(combinations(bodies, 2))
    for first, second in random.sample(pairs, min(PAIRS, len(pairs))):
        key = first + second, len(bodies[first]), len(bodies[second])
        yield key, map(merged, [draft], first, second)
    for head, own in bodies.items():
        if "" not in own:
            yield (head, *own), _recursions(draft, head, own)


def _of_stretches(draft: Draft, short: str, long: str, contexts: Contexts) -> Iterator[Draft]:
    """The two become one nonterminal everywhere, or where they are alike, or they become a list."""
    new = next(fresh(draft))
    if len(short) == 1 and is_nonterminal(short):
        if len(long) > 1 or not is_nonterminal(long):
            yield reduced(draft, short, [long])
    elif len(long) == 1 and is_nonterminal(long):
        yield reduced(draft, long, [short])
    else:
        yield reduced(reduced(draft, new, [long, short]), new, [long.replace(short, new)])
    yield _gathered(draft, new, short, long, contexts[short].keys() & contexts[long].keys())
    if long.startswith(short) or long.endswith(short):
        yield _listed(draft, new, short, long, None)
        yield _listed(draft, new, short, long, contexts[long])


def _recursions(draft: Draft, head: str, bodies: dict[str, int]) -> Iterator[Draft]:
    yield reduced(draft, head, sorted(bodies, key=len, reverse=True))
    yield _nested(draft, head, bodies)


def _nested(draft: Draft, head: str, bodies: dict[str, int]) -> Draft:
    """With `head` for the longest of its other bodies in each one: a b a becomes a S a."""
    longest_first = sorted(bodies, key=len, reverse=True)
    uses, rules = dict(bodies), []
    for index, body in enumerate(longest_first, 1):
        inner = next((other for other in longest_first[index:] if other in body[1:-1]), None)
        if inner:
            uses[inner] += uses[body]
        outer = body[0] + body[1:].replace(inner, head, 1) if inner else body
        rules.append(((head, outer), uses[body]))
    return summed([*(each for each in draft.items() if each[0][0] != head), *rules])


def _context(head: str, body: str, start: int, end: int) -> Context:
    return body[start - 1] if start else head + head, body[end : end + 1] or head + head


def _contexts(draft: Draft, brackets: Brackets) -> Contexts:
    contexts: Contexts = defaultdict(dict)
    for head, body in draft:
        if head == TOP and len(body) == 1:
            continue
        edge = head + head
        for start in range(len(body)):
            left = body[start - 1] if start else edge
            for end in brackets.ends(body, start, LONGEST_STRETCH):
                own, context = contexts[body[start:end]], (left, body[end : end + 1] or edge)
                own[context] = own.get(context, 0) + 1
        if head != TOP:
            contexts[head][edge, edge] = 1  # A head could stand for any of its own bodies.
    return contexts


def _likely_pairs(contexts: Contexts, random: Random) -> list[tuple[str, str]]:
    """Pairs of stretches, the shorter first, that often have the same neighbours."""
    stretches: dict[Context, list[tuple[str, int]]] = defaultdict(list)
    for stretch, own in contexts.items():
        for context, times in own.items():
            stretches[context].append((stretch, times))
    shared: dict[tuple[str, str], float] = {}
    for found in stretches.values():
        if len(found) < 2:
            continue
        found.sort(key=lambda each: (len(each[0]), -each[1]))
        for index, (short, short_times) in enumerate(found[:MOST_BASES], 1):
            if len(short) <= LONGEST_BASE:
                for long, times in found[index:]:
                    pair = (
                        (short, long) if len(short) < len(long) or short < long else (long, short)
                    )
                    shared[pair] = shared.get(pair, 0) + min(times, short_times) ** 0.5
    promise = {
        pair: evidence / len(pair[0]) * (1 + random.random()) for pair, evidence in shared.items()
    }
    return sorted(promise, key=promise.__getitem__, reverse=True)[:PAIRS]


def _gathered(
    draft: Draft, new: str, short: str, long: str, contexts: Collection[Context]
) -> Draft:
    """With `new -> short | long`, which replaces either in these contexts only."""
    rules, gained = [], Counter[str]()
    for (head, body), uses in draft.items():
        for stretch in (long, short) if long in body or short in body else ():
            start = body.find(stretch)
            while start >= 0:
                end = start + len(stretch)
                if _context(head, body, start, end) in contexts:
                    body = body[:start] + new + body[end:]
                    gained[stretch] += uses
                start = body.find(stretch, start + 1)
        rules.append(((head, body), uses))
    return summed([*rules, *(((new, stretch), uses) for stretch, uses in gained.items())])


def _listed(
    draft: Draft, new: str, base: str, long: str, contexts: Collection[Context] | None
) -> Draft:
    """With a list: `new -> base | new more` if `long` is `base more`, or else the mirror image.

    Where contexts are given, a lone `base` becomes a list only beside a neighbour that `long` has.
    """
    rightwards = long.startswith(base)
    more = long[len(base) :] if rightwards else long[: -len(base)]
    lefts, rights = {left for left, _ in contexts or ()}, {right for _, right in contexts or ()}
    rules, lists, repeats = [], 0, 0
    for (head, body), uses in draft.items():
        start = body.find(base)
        while start >= 0:
            end = start + len(base)
            while rightwards and body.startswith(more, end):
                end += len(more)
            while not rightwards and body.endswith(more, 0, start):
                start -= len(more)
            left, right = _context(head, body, start, end)
            if end - start > len(base) or contexts is None or (left in lefts and right in rights):
                body = body[:start] + new + body[end:]
                lists += uses
                repeats += uses * (end - start - len(base)) // len(more)
            start = body.find(base, start + 1)
        rules.append(((head, body), uses))
    longer = new + more if rightwards else more + new
    return summed([*rules, ((new, base), lists), ((new, longer), repeats)])
