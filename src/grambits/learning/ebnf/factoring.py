"""Rewrite rules with lists, options and groups. No step changes the language."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations

from grambits.learning.ebnf.terms import (
    Body,
    Choice,
    Literal,
    Loop,
    Name,
    Regex,
    Rules,
    Space,
    either,
    is_space,
    leaves,
    opened,
    substituted,
)
from grambits.learning.search.drafts import common_length

LONGEST_LINE = 14
"""A rule is written into another only if that one then has at most so many leaves."""

MOST_FACTORED = 60
"""A nonterminal with more alternatives is a listing, and is left as it is."""


def factored(rules: Rules, kept: Collection[Name] = ()) -> Rules:
    """The nonterminals that are `kept` keep their alternatives, and are not written into others."""

    def simplified(name: Name, bodies: Sequence[Body]) -> list[Body]:
        bodies = list(dict.fromkeys(inner for body in bodies for inner in opened(body)))
        bodies = [body for body in bodies if body != (name,)]
        if name not in kept and len(bodies) <= MOST_FACTORED:
            bodies = _as_list(name, bodies) or _shared(bodies)
        return list(map(_tidy_loops, bodies))

    rules = {name: simplified(name, bodies) for name, bodies in rules.items()}
    while (name := _worth_inlining(rules, kept)) is not None:
        stand_in = either(rules.pop(name))
        for user, bodies in rules.items():
            if any(name in leaves(body) for body in bodies):
                rules[user] = simplified(user, [_inlined(b, name, stand_in) for b in bodies])
    start = next(iter(rules))
    first, *others = rules[start]
    if start not in kept and not others and len(first) == 1 and isinstance(first[0], Name):
        start = first[0]
    return _in_order_of_use(rules, start)


def _inlined(body: Body, name: Name, stand_in: Body) -> Body:
    return substituted(body, lambda other: stand_in if other == name else (other,))


def _worth_inlining(rules: Rules, kept: Collection[Name]) -> Name | None:
    uses: Counter[Name] = Counter()
    widest: Counter[Name] = Counter()
    for bodies in rules.values():
        for body in bodies:
            for name in [leaf for leaf in leaves(body) if isinstance(leaf, Name)]:
                uses[name] += 1
                widest[name] = max(widest[name], _size(body))
    for name, bodies in list(rules.items())[1:]:
        parts = [leaf for body in bodies for leaf in leaves(body)]
        if isinstance(name, Space) or name in kept or name in parts:
            continue
        if not bodies or (not kept and any(type(p) is Regex for p in parts)):
            continue
        is_plain = len(bodies) == 1 or (len(bodies) < 4 and not any(map(_has_name, bodies)))
        fits = widest[name] + sum(map(_size, bodies)) <= LONGEST_LINE
        if len(parts) == 1 or (uses[name] == 1 and is_plain and fits):
            return name
    return None


def _size(body: Body) -> int:
    return sum(not is_space(leaf) for leaf in leaves(body))


def _has_name(body: Body) -> bool:
    return any(isinstance(leaf, Name) and not is_space(leaf) for leaf in leaves(body))


def _in_order_of_use(rules: Rules, start: Name) -> Rules:
    """Tokens go last, and whatever the start symbol does not reach is left out."""
    order = [start]
    for name in order:
        used = [leaf for body in rules[name] for leaf in leaves(body) if isinstance(leaf, Name)]
        order += [other for other in dict.fromkeys(used) if other not in order]
    order[1:] = sorted(order[1:], key=lambda name: not any(map(_has_name, rules[name])))
    return {name: rules[name] for name in order}


def _as_list(name: Name, bodies: list[Body]) -> list[Body] | None:
    """L -> x | L "," x        becomes        L -> x ("," x)*, and so does its mirror image."""
    growing = [body for body in bodies if body[:1] == (name,) or body[-1:] == (name,)]
    bases = _shared([body for body in bodies if body not in growing])
    if not growing or not bases or (len(bases) > 1 and sum(map(_size, bases)) > 3):
        return None
    base = either(bases)
    starts = [body[:1] == (name,) for body in growing]
    ends = [body[-1:] == (name,) for body in growing]
    if all(starts) and all(ends):
        steps = [body[1:-1] + base for body in growing]
    elif not any(ends):
        steps = [body[1:] for body in growing]
    elif any(starts):
        return None
    elif base and all(body[: len(base)] == base for body in growing):
        steps = [body[len(base) : -1] + base for body in growing]
    else:
        return [(Loop(either(_shared([body[:-1] for body in growing]))), *base)]
    return [(*base, Loop(either(_shared(steps))))]


def _tidy_loops(body: Body) -> Body:
    """x x* and x* x become x+, and (x ",")* x becomes x ("," x)*."""
    for index, term in enumerate(body):
        before, after = body[:index], body[index + 1 :]
        if isinstance(term, Choice):
            body = (*before, Choice(tuple(map(_tidy_loops, term.bodies))), *after)
        if not isinstance(term, Loop):
            continue
        size, shared = len(term.body), common_length(term.body, after)
        if not term.least and before[-size:] == term.body:
            return _tidy_loops((*before[:-size], Loop(term.body, 1), *after))
        if not term.least and shared == size:
            return _tidy_loops((*before, Loop(term.body, 1), *after[size:]))
        if shared < size and _has_name(after[:shared]):
            turned = Loop(term.body[shared:] + after[:shared], term.least)
            return _tidy_loops((*before, *after[:shared], turned, *after[shared:]))
    return body


def _shared(bodies: Sequence[Body]) -> list[Body]:
    """a b c | a c        becomes        a b? c, the pair with the most in common first."""
    bodies = list(bodies)
    while True:
        joins = [
            (join, first, second)
            for first, second in combinations(range(len(bodies)), 2)
            if (join := _joined(bodies[first], bodies[second]))
        ]
        if not joins:
            return bodies
        (_, body), first, second = max(joins, key=lambda found: found[0][0])
        bodies[first] = body
        del bodies[second]


def _joined(first: Body, second: Body) -> tuple[int, Body] | None:
    """How much two bodies share, and one body for both, if that reads better than the two."""
    before = common_length(first, second)
    after = common_length(first[before:][::-1], second[before:][::-1])
    middles = first[before : len(first) - after], second[before : len(second) - after]
    prefix, suffix = first[:before], first[len(first) - after :]
    shared = _size(prefix + suffix)
    if not shared:
        return None
    if all(middles):
        parts = [leaf for middle in middles for leaf in leaves(middle)]
        are_signs = all(isinstance(p, Literal) and not p.text.isalpha() for p in parts)
        is_small = max(_size(inner) for middle in middles for inner in opened(middle)) < shared
        if not (are_signs and _has_name(prefix + suffix)) and not (is_small and _size(prefix)):
            return None
        return shared, prefix + either(_shared(opened(either(middles)))) + suffix
    return shared, prefix + either(sorted(middles, key=len, reverse=True)) + suffix
