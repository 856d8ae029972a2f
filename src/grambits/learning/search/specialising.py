"""Moves that let a grammar derive less, since some slot never uses some alternatives.

With `N -> x | y | z`, where the slot in `S -> a N` only ever takes x or y:

    unfolding       S -> a x | a y
    splitting       S -> a M        with M -> x | y, which is new or exists already
    layering        S -> a M        with M -> x | y and N -> M | z
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from grambits.learning.parsing import Slot
from grambits.learning.rules import (
    NEW,
    ROOT,
    Edit,
    RuleCounts,
    RuleString,
    by_head,
    is_left_recursive,
    is_right_recursive,
)

MOST_UNFOLDED = 6
"""A slot is written out only if it uses no more alternatives than this."""

RulesBySlot = Mapping[Slot, RuleCounts]
RuleUses = tuple[RuleString, int]


def specialisations(
    counts: RuleCounts, usage: RulesBySlot
) -> Iterator[tuple[Collection[Slot], Edit]]:
    """Yield each move, with the slots that it narrows."""
    grouped, slots = by_head(counts), defaultdict[str, list[Slot]](list)
    for rule, position in usage:
        if position:
            slots[rule[position]].append((rule, position))
    rivals = _rivals(counts)
    for head, own in slots.items():
        for slot in own:
            used = usage[slot]
            if len(used) <= MOST_UNFOLDED and slot[0][0] != ROOT and not any(map(_is_list, used)):
                yield [slot], _unfolded(counts, slot, used)
            if len(own) > 1:
                yield [slot], _split(counts, usage, [slot], NEW)
            for other in dict.fromkeys(other for rule in used for other in rivals[rule]):
                yield [slot], _split(counts, usage, [slot], other)
        subsets = dict.fromkeys(frozenset(usage[slot]) for slot in own)
        subsets[frozenset(rule for rule in grouped[head] if not _is_list(rule))] = None
        for subset in subsets:
            within = [slot for slot in own if usage[slot].keys() <= subset]
            if within and len(subset) < len(grouped[head]):
                outside = {rule for slot in own if slot not in within for rule in usage[slot]}
                if not any(map(_is_list, subset & outside)):
                    yield within, _layered(counts, usage, within, subset)
                if 1 < len(within) < len(own):
                    yield within, _split(counts, usage, within, NEW)


def _rivals(counts: RuleCounts) -> dict[RuleString, list[str]]:
    """Return for each rule the other heads that have the same alternative."""
    heads: dict[RuleString, list[str]] = defaultdict(list)
    for rule in counts:
        heads[_moved(rule, NEW)].append(rule[0])
    return {
        rule: [head for head in heads[_moved(rule, NEW)] if head not in (rule[0], ROOT)]
        for rule in counts
    }


def _is_list(rule: RuleString) -> bool:
    """Return whether the rule continues a list, on the left or on the right."""
    return is_left_recursive(rule) or is_right_recursive(rule)


def _put(rule: RuleString, position: int, symbols: str) -> RuleString:
    """Return the rule with `symbols` in place of the symbol at `position`."""
    return rule[:position] + symbols + rule[position + 1 :]


def _moved(rule: RuleString, head: str) -> RuleString:
    """Return the rule as one of another head. Where it continues a list, it continues that one."""
    moved = _put(rule, 0, head)
    if is_left_recursive(rule):
        moved = _put(moved, 1, head)
    if is_right_recursive(rule):
        moved = _put(moved, len(rule) - 1, head)
    return moved


def _unfolded(counts: RuleCounts, slot: Slot, used: RuleCounts) -> Edit:
    """Return the move that writes out in a slot each alternative that it uses."""
    rule, position = slot
    changes = [(rule, -counts[rule])]
    for child, uses in used.items():
        changes.append((_put(rule, position, child[1:]), uses))
        if child != rule:
            changes.append((child, -uses))
    return Edit.of(changes)


def _redirected(rule: RuleString, slots: Collection[Slot], head: str) -> RuleString:
    """Return the rule with `head` in those of the slots that it has."""
    result = rule
    for owner, position in slots:
        if owner == rule:
            result = _put(result, position, head)
    return result


def _reassigned(
    counts: RuleCounts, moved: RuleCounts, slots: Sequence[Slot], head: str
) -> list[RuleUses]:
    """Return the changes that give `head` these uses of rules, and put it into the slots."""
    changes = []
    for rule in dict.fromkeys([*moved, *(owner for owner, _ in slots)]):
        redirected, uses = _redirected(rule, slots, head), moved.get(rule, 0)
        changes += [(rule, -counts[rule]), (redirected, counts[rule] - uses)]
        changes.append((_moved(redirected, head), uses))
    return changes


def _split(counts: RuleCounts, usage: RulesBySlot, slots: Sequence[Slot], head: str) -> Edit:
    """Return the move that puts `head` into the slots, and gives it the uses made there."""
    moved: RuleCounts = defaultdict(int)
    for slot in slots:
        for rule, uses in usage[slot].items():
            moved[rule] += uses
    return Edit.of(_reassigned(counts, moved, slots, head))


def _layered(
    counts: RuleCounts, usage: RulesBySlot, slots: Sequence[Slot], subset: Collection[RuleString]
) -> Edit:
    """Return the move that gives the slots a new head for `subset`, which the old head derives."""
    moved = {rule: counts[rule] for rule in sorted(subset)}
    direct = sum(_trees(usage[slot]) for slot in slots)
    link = next(iter(moved))[0] + NEW, max(_trees(moved) - direct, 1)
    return Edit.of([*_reassigned(counts, moved, slots, NEW), link])


def _trees(used: RuleCounts) -> int:
    """Return how many separate lists or items these uses of one head's rules make."""
    ends = (n * (is_left_recursive(rule) + is_right_recursive(rule)) for rule, n in used.items())
    return sum(used.values()) - sum(ends)


def without_repeats(counts: RuleCounts, repeating: Collection[RuleString]) -> Iterator[Edit]:
    """Yield, for each rule that continues a list, the move that allows it only once.

    E -> n | E + E | E < E        becomes        E -> M | M < M        M -> n | M + M

    Only a parse shows whether the corpus is still derived.
    """
    for head, rules in by_head(counts).items():
        for rule in filter(_is_list, rules):
            others = {other: uses for other, uses in rules.items() if other != rule}
            once = _put(_moved(rule, NEW), 0, head)
            alone = _trees(rules) - rules[rule]
            if alone > 0 and rule not in repeating:
                changes = [(rule, -rules[rule]), (once, rules[rule]), (head + NEW, alone)]
                yield Edit.of([*changes, *_reassigned(counts, others, [], NEW)])


def with_own_ends(counts: RuleCounts, firsts: RuleCounts, lasts: RuleCounts) -> Iterator[Edit]:
    """Yield, for each list, the moves that give its first or its last item alternatives of its own.

    L -> x | y | L L        becomes        L -> x | L M        M -> y
    """
    for rules in by_head(counts).values():
        joiners = {rule: uses for rule, uses in rules.items() if _is_list(rule)}
        if not joiners or not all(is_left_recursive(r) and is_right_recursive(r) for r in joiners):
            continue
        for ends, is_first in ((firsts, True), (lasts, False)):
            changes = []
            for rule, uses in rules.items():
                if rule in joiners:
                    changed = _put(rule, len(rule) - 1 if is_first else 1, NEW)
                else:
                    changed, uses = _put(rule, 0, NEW), max(uses - ends.get(rule, 0), 0)
                changes += [(rule, -uses), (changed, uses)]
            yield Edit.of(changes)
