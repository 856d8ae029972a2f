"""Moves that make a draft derive less, by what the derivations never do at some place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from grambits.learning.search.drafts import (
    TOP,
    Draft,
    Moves,
    Production,
    alternatives,
    fresh,
    summed,
)
from grambits.learning.search.trees import Place, Trees

MOST_UNFOLDED = 5
"""A place is written out only if it takes no more alternatives than this."""


def specialisations(
    draft: Draft, trees: Trees, places: Iterable[Place] | None = None
) -> Iterator[Moves]:
    """The moves at these places, or at all. `trees` are derivations by just the draft's rules."""
    bodies = alternatives(draft)
    names = list(islice(fresh(draft), len(bodies) + 1))

    def at(place: Place) -> Iterator[Draft]:
        symbol, used = symbol_at(place), trees.used[place]
        if len(used) <= MOST_UNFOLDED and place[0][0] != TOP:
            yield unfolded(draft, place, used)
        if len(used) < len(bodies[symbol]):
            for other, own in bodies.items():
                if other not in (symbol, TOP) and used.keys() <= own.keys():
                    yield _redirected(draft, place, used, other)
            if (symbol, subset := frozenset(used)) not in layered:
                layered.add((symbol, subset))
                yield _layered(draft, trees, symbol, subset, names[0])
        if any(symbol in body for body in used):
            split = _copied(draft, trees, place, {symbol: names[0]})
            yield split
            yield _sharing(split, symbol, names[0], names[1])
        if _is_confined(trees, place, len(draft) // 3):
            yield _copied(draft, trees, place, dict(zip(bodies, names, strict=False)))

    layered: set[tuple[str, frozenset[str]]] = set()
    for place in trees.used if places is None else places:
        yield (place, len(trees.used[place]), len(bodies[symbol_at(place)])), at(place)


def inlinings(draft: Draft, trees: Trees) -> Iterator[Moves]:
    """Each small nonterminal written out wherever it is used."""
    places = Counter(map(symbol_at, trees.used))
    for symbol, bodies in alternatives(draft).items():
        if 0 < places[symbol] * len(bodies) <= 4 * MOST_UNFOLDED:
            rules = tuple((symbol, body) for body in bodies)
            yield (rules, places[symbol]), map(flattened, [trees], [rules])


def symbol_at(place: Place) -> str:
    return place[0][1][place[1]]


def put(rule: Production, position: int, stretch: str) -> Production:
    return rule[0], rule[1][:position] + stretch + rule[1][position + 1 :]


def _changed(draft: Draft, changes: Iterable[tuple[Production, int]]) -> Draft:
    counts = dict(draft)
    for rule, change in changes:
        counts[rule] = counts.get(rule, 0) + change
    return summed(counts.items())


def unfolded(draft: Draft, place: Place, used: Mapping[str, int]) -> Draft:
    """With a copy of the place's rule for each body that it takes."""
    rule, symbol = place[0], symbol_at(place)
    copies = [(put(*place, body), uses) for body, uses in used.items()]
    taken = [((symbol, body), -uses) for body, uses in used.items() if (symbol, body) != rule]
    return _changed(draft, [(rule, -draft[rule]), *copies, *taken])


def _redirected(draft: Draft, place: Place, used: Mapping[str, int], other: str) -> Draft:
    """With `other` at the place, since it has all the bodies that are used there."""
    rule, symbol = place[0], symbol_at(place)
    changes = [((other, body), uses) for body, uses in used.items()]
    changes += [((symbol, body), -uses) for body, uses in used.items()]
    moved = _changed(draft, changes)
    uses = moved.get(rule, 0)
    return _changed(moved, [(rule, -uses), (put(*place, other), uses)])


def _layered(draft: Draft, trees: Trees, symbol: str, subset: Collection[str], new: str) -> Draft:
    """With `symbol -> new`, which takes over some bodies and every place that uses only those.

    E -> E + E | n | m        becomes        E -> T + E | T    T -> n | m
    """
    rules, direct = [], 0
    for rule, uses in draft.items():
        head, body = edited = rule
        position = body.find(symbol)
        while position >= 0:
            if all(each in subset for each in trees.used[rule, position]):
                edited = put(edited, position, new)
                direct += uses
            position = body.find(symbol, position + 1)
        if head == symbol and body in subset:
            edited, direct = (new, edited[1]), direct - uses
        rules.append((edited, uses))
    return summed([*rules, ((symbol, new), -direct)])


def _below(trees: Trees, place: Place, heads: Collection[str]) -> Iterator[int]:
    """The nodes at a place, and those under them as far as they have one of these heads."""
    nodes = [child for _, child in trees.links[place]]
    seen = set(nodes)
    for node in nodes:
        yield node
        for child in trees.children[node].values():
            if child not in seen and trees.rules[child][0] in heads:
                seen.add(child)
                nodes.append(child)


def _is_confined(trees: Trees, place: Place, most: int) -> bool:
    """Whether all that is ever derived at a place takes at most so many rules."""
    rules = set()
    for node in _below(trees, place, trees.heads):
        rules.add(trees.rules[node])
        if len(rules) > most:
            return False
    return len(rules) > len(trees.used[place])


def _copied(draft: Draft, trees: Trees, place: Place, copies: Mapping[str, str]) -> Draft:
    """The place gets its own copies of some nonterminals, with just the rules that it uses."""
    nodes = dict.fromkeys(_below(trees, place, copies))
    outside = sum(parent not in nodes for parent, _ in trees.links[place])
    changes = [(place[0], -outside), (put(*place, copies[symbol_at(place)]), outside)]
    table = str.maketrans(dict(copies))
    for (head, body), uses in Counter([trees.rules[node] for node in nodes]).items():
        changes += [((head, body), -uses), ((copies[head], body.translate(table)), uses)]
    return _changed(draft, changes)


def _sharing(draft: Draft, first: str, second: str, new: str) -> Draft:
    """With the bodies that two nonterminals have in common under `new`."""
    rules = []
    for (head, body), uses in draft.items():
        if head in (first, second) and (first, body) in draft and (second, body) in draft:
            rules += [((head, new), uses), ((new, body), uses)]
        else:
            rules.append(((head, body), uses))
    return summed(rules)


def flattened(trees: Trees, rules: Collection[Production]) -> Draft:
    """With each use of these rules written out in the rule above it."""
    gone = set(rules)
    inner = [node for rule in gone for node in trees.nodes.get(rule, ())]
    found = {rule: len(nodes) for rule, nodes in trees.nodes.items()}
    texts: dict[int, str] = {}
    for node in sorted({*inner, *map(trees.parents.__getitem__, inner)} - {-1}, reverse=True):
        head, text = rule = trees.rules[node]
        if head == TOP:
            continue
        for position, child in reversed(trees.children[node].items()):
            if trees.rules[child] in gone:
                text = text[:position] + texts[child] + text[position + 1 :]
        texts[node] = text
        found[rule] -= 1
        if rule not in gone or trees.rules[trees.parents[node]][0] == TOP:
            found[head, text] = found.get((head, text), 0) + 1
    return summed(found.items())
