"""Moves that make a grammar derive less, where a slot never uses some alternatives.

A slot is one occurrence of a nonterminal in a body. With `N -> x | y | z`, where the slot in
`S -> a N` only ever takes x or y, the moves are:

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
"""A slot is unfolded only if it uses at most this many alternatives."""

RulesBySlot = Mapping[Slot, RuleCounts]
RuleUses = tuple[RuleString, int]


def specialisations(
    counts: RuleCounts, usage: RulesBySlot
) -> Iterator[tuple[Collection[Slot], Edit]]:
    """Yield each move as a pair: the slots that it narrows, and the edit."""
    grouped, slots = by_head(counts), defaultdict[str, list[Slot]](list)
    for rule, position in usage:
        if position > 0:
            slots[rule[position]].append((rule, position))
    sharing = _heads_sharing(counts)
    for head, head_slots in slots.items():
        for slot in head_slots:
            used = usage[slot]
            is_at_root, has_list = slot[0][0] == ROOT, any(map(_continues_list, used))
            if len(used) <= MOST_UNFOLDED and not is_at_root and not has_list:
                yield [slot], _unfolded(counts, slot, used)
            if len(head_slots) > 1:
                yield [slot], _split(counts, usage, [slot], NEW)
            for other in dict.fromkeys(other for rule in used for other in sharing[rule]):
                yield [slot], _split(counts, usage, [slot], other)
        # Slots that keep to one subset of the alternatives are also narrowed together.
        subsets = dict.fromkeys(frozenset(usage[slot]) for slot in head_slots)
        subsets[frozenset(rule for rule in grouped[head] if not _continues_list(rule))] = None
        for subset in subsets:
            within = [slot for slot in head_slots if usage[slot].keys() <= subset]
            if within and len(subset) < len(grouped[head]):
                outside = {
                    rule for slot in head_slots if slot not in within for rule in usage[slot]
                }
                if not any(map(_continues_list, subset & outside)):
                    yield within, _layered(counts, usage, within, subset)
                if 1 < len(within) < len(head_slots):
                    yield within, _split(counts, usage, within, NEW)


def _heads_sharing(counts: RuleCounts) -> dict[RuleString, list[str]]:
    """Return for each rule the other heads that have the same alternative."""
    heads: dict[RuleString, list[str]] = defaultdict(list)
    for rule in counts:
        heads[_with_head(rule, NEW)].append(rule[0])
    return {
        rule: [head for head in heads[_with_head(rule, NEW)] if head not in (rule[0], ROOT)]
        for rule in counts
    }


def _continues_list(rule: RuleString) -> bool:
    """Return whether the rule is recursive at its left or right end."""
    return is_left_recursive(rule) or is_right_recursive(rule)


def _replaced_at(rule: RuleString, position: int, symbols: str) -> RuleString:
    """Return the rule with `symbols` in place of the symbol at `position`."""
    return rule[:position] + symbols + rule[position + 1 :]


def _with_head(rule: RuleString, head: str) -> RuleString:
    """Return the rule with another head. Recursion at either end follows the new head."""
    moved = _replaced_at(rule, 0, head)
    if is_left_recursive(rule):
        moved = _replaced_at(moved, 1, head)
    if is_right_recursive(rule):
        moved = _replaced_at(moved, len(rule) - 1, head)
    return moved


def _unfolded(counts: RuleCounts, slot: Slot, used: RuleCounts) -> Edit:
    """Return the move that copies a rule for each alternative that its slot uses."""
    rule, position = slot
    changes = [(rule, -counts[rule])]
    for child, uses in used.items():
        changes.append((_replaced_at(rule, position, child[1:]), uses))
        if child != rule:
            changes.append((child, -uses))
    return Edit.of(changes)


def _redirected(rule: RuleString, slots: Collection[Slot], head: str) -> RuleString:
    """Return the rule with `head` in those of the slots that it has."""
    result = rule
    for owner, position in slots:
        if owner == rule:
            result = _replaced_at(result, position, head)
    return result


def _reassigned(
    counts: RuleCounts, moved: RuleCounts, slots: Sequence[Slot], head: str
) -> list[RuleUses]:
    """Return the changes that give `head` these uses of rules, and put it into the slots."""
    changes = []
    for rule in dict.fromkeys([*moved, *(owner for owner, _ in slots)]):
        redirected, uses = _redirected(rule, slots, head), moved.get(rule, 0)
        changes += [(rule, -counts[rule]), (redirected, counts[rule] - uses)]
        changes.append((_with_head(redirected, head), uses))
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
    """Return the move that gives `subset` a new head, which the slots and the old head use."""
    moved = {rule: counts[rule] for rule in sorted(subset)}
    direct = sum(_list_count(usage[slot]) for slot in slots)
    link = next(iter(moved))[0] + NEW, max(_list_count(moved) - direct, 1)
    return Edit.of([*_reassigned(counts, moved, slots, NEW), link])


def _list_count(used: RuleCounts) -> int:
    """Return how many separate lists these uses of one head's rules make. A lone item is one."""
    left = sum(uses for rule, uses in used.items() if is_left_recursive(rule))
    right = sum(uses for rule, uses in used.items() if is_right_recursive(rule))
    return sum(used.values()) - left - right


def without_repeats(counts: RuleCounts, repeating: Collection[RuleString]) -> Iterator[Edit]:
    """Yield, for each rule that continues a list, the move that allows it only once.

    E -> n | E + E | E < E        becomes        E -> M | M < M        M -> n | M + M

    Only a parse shows whether the corpus is still derived.
    """
    for head, rules in by_head(counts).items():
        for rule in filter(_continues_list, rules):
            others = {other: uses for other, uses in rules.items() if other != rule}
            once = _replaced_at(_with_head(rule, NEW), 0, head)
            alone = _list_count(rules) - rules[rule]
            if alone > 0 and rule not in repeating:
                changes = [(rule, -rules[rule]), (once, rules[rule]), (head + NEW, alone)]
                yield Edit.of([*changes, *_reassigned(counts, others, [], NEW)])


def with_separate_ends(counts: RuleCounts, firsts: RuleCounts, lasts: RuleCounts) -> Iterator[Edit]:
    """Yield the moves that give the first or last item of a list separate alternatives.

    For example, `L -> x | y | L L` becomes `L -> x | L M` and `M -> y`.
    """
    for rules in by_head(counts).values():
        recursive = {rule: uses for rule, uses in rules.items() if _continues_list(rule)}
        if not recursive or not all(
            is_left_recursive(r) and is_right_recursive(r) for r in recursive
        ):
            continue
        for ends, is_first in ((firsts, True), (lasts, False)):
            changes = []
            for rule, uses in rules.items():
                if rule in recursive:
                    changed = _replaced_at(rule, len(rule) - 1 if is_first else 1, NEW)
                else:
                    changed, uses = _replaced_at(rule, 0, NEW), max(uses - ends.get(rule, 0), 0)
                changes += [(rule, -uses), (changed, uses)]
            yield Edit.of(changes)
