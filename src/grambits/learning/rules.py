"""A grammar under search, and the two kinds of move that change it.

Each symbol is one character: an even code for a nonterminal, and an odd one for a terminal. A rule
is the string of its head and its body. A grammar maps each rule to the number of times that the
corpus uses it. If S is a nonterminal, the corpus `ab`, `aabb` could give

    {ROOT + S: 2, "Sab": 2, "SaSb": 1}

A move keeps these counts true of some derivation of the corpus, so it is priced without parsing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

RuleString = str
RuleCounts = dict[RuleString, int]

ROOT = "\2"
"""The head of one rule, whose body is the start symbol. So every nonterminal is in some body."""

NEW = "\4"
"""In a move, a nonterminal that the grammar does not have yet."""


class Rewrite(NamedTuple):
    """Replace `pattern` by `target` between these neighbours, and add `target -> pattern`.

    Where no neighbours are listed, any will do.
    """

    pattern: str
    target: str
    lefts: str = ""
    rights: str = ""


Rewrites = tuple[Rewrite, ...]
"""A move that is applied to every body, one rewrite after the other."""


class Edit(NamedTuple):
    """A move that lists the rules whose uses change."""

    rules: tuple[RuleString, ...]
    uses: tuple[int, ...]

    @staticmethod
    def of(changes: Iterable[tuple[RuleString, int]]) -> Edit:
        """Return the net changes, without those of circular rules."""
        net: RuleCounts = {}
        for rule, change in changes:
            net[rule] = net.get(rule, 0) + change
        kept = {rule: change for rule, change in net.items() if change and not is_circular(rule)}
        return Edit(tuple(kept), tuple(kept.values()))


Move = Rewrites | Edit


def renaming(old: str, new: str) -> Rewrites:
    """Return the move that puts one symbol for another everywhere, and adds no rule."""
    return (Rewrite(old, new + new),)


def terminal(number: int) -> str:
    """Return the symbol of the terminal with this number."""
    return chr(2 * number + 1)


def is_nonterminal(symbol: str) -> bool:
    """Return whether the symbol is a nonterminal."""
    return ord(symbol) % 2 == 0


def is_circular(rule: RuleString) -> bool:
    """Return whether the rule is like `A -> A`."""
    return rule[1:] == rule[0]


def is_left_recursive(rule: RuleString) -> bool:
    """Return whether the body begins with the head."""
    return rule[1:2] == rule[0]


def is_right_recursive(rule: RuleString) -> bool:
    """Return whether the body ends with the head."""
    return len(rule) > 1 and rule[-1] == rule[0]


def unused_nonterminals(rules: Iterable[RuleString]) -> Iterator[str]:
    """Return an iterator over the nonterminals that none of the rules has."""
    used = set("".join(rules))
    return (symbol for symbol in map(chr, count(ord(NEW) + 2, 2)) if symbol not in used)


def start_of(counts: RuleCounts) -> str:
    """Return the start symbol."""
    return next(rule[1] for rule in counts if rule[0] == ROOT)


def by_head(counts: RuleCounts) -> dict[str, RuleCounts]:
    """Return the rules of each head, with their uses."""
    grouped: dict[str, RuleCounts] = {}
    for rule, uses in counts.items():
        grouped.setdefault(rule[0], {})[rule] = uses
    return grouped


def bodies_by_head(rules: Iterable[RuleString]) -> dict[str, list[str]]:
    """Return the distinct bodies of each head, in the order of the rules."""
    grouped = by_head(dict.fromkeys(rules, 1))
    return {head: [rule[1:] for rule in own] for head, own in grouped.items()}


def summed(rules: Iterable[tuple[RuleString, int]]) -> RuleCounts:
    """Return the rules with equal ones joined, and without the unused and the circular ones."""
    return {rule: uses for rule, uses in zip(*Edit.of(rules), strict=True) if uses > 0}


def edited(counts: RuleCounts, edit: Edit) -> RuleCounts:
    """Return the grammar after the edit, with an unused nonterminal in place of `NEW`."""
    new = next(unused_nonterminals(counts))
    rules = [rule.replace(NEW, new) for rule in edit.rules]
    return summed([*counts.items(), *zip(rules, edit.uses, strict=True)])


def listing(sentences: Sequence[str]) -> RuleCounts:
    """Return the grammar with one rule for each sentence."""
    start = next(unused_nonterminals([]))
    return summed(
        [(ROOT + start, len(sentences)), *((start + sentence, 1) for sentence in sentences)]
    )


def tidied(counts: RuleCounts) -> RuleCounts:
    """Return the grammar in which each nonterminal that has only one rule is inlined.

    Such a nonterminal generalises nothing, and it hides its symbols from the moves that do.
    """
    while True:
        grouped = by_head(counts)
        for head, rules in grouped.items():
            body = next(iter(rules))[1:]
            is_needed_as_start = ROOT + head in counts and body not in grouped
            if len(rules) == 1 and head != ROOT and head not in body and not is_needed_as_start:
                break
        else:
            return counts
        others = (item for item in counts.items() if item[0][0] != head)
        counts = summed((rule.replace(head, body), uses) for rule, uses in others)
