"""Parse sentences with the search's rules, and count what their derivations use.

A rule that begins or ends with its own head is said to continue a list. Such rules give one
sentence very many derivations. So the parser gets `E -> n | x | E + E` in a form that has the same
language, and only one derivation:

    E -> B | E + B        B -> n | x
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from grambits.base.names import Numbering
from grambits.engines.parser import ChartParser
from grambits.engines.problem import ChartTooLarge, Derivation, Problem
from grambits.learning.rules import (
    ROOT,
    RuleCounts,
    RuleString,
    by_head,
    is_left_recursive,
    is_nonterminal,
    is_right_recursive,
    summed,
)
from grambits.learning.thresholds import share

SYMBOL_BITS = 4.0
"""A parse pays this for each symbol of a rule, divided by the rule's uses. So it avoids a rare rule
where other rules can do the job, and the rare rule falls out of the grammar."""

Slot = tuple[RuleString, int]
"""One occurrence of a symbol in the grammar: a rule, and a position in its string."""

Matches = Mapping[str, Mapping[str, float]]
"""For each terminal, the tokens that it matches and their bits. A token is a terminal too."""


class ParseNode(NamedTuple):
    """A use of a rule. It expands the symbol at `position` in the rule of the node `parent`."""

    rule: RuleString
    parent: int
    position: int


ParseTree = list[ParseNode]
"""The nodes in preorder. A node's `parent` is an index into this list."""


class TokenParser:
    """A parser that finds the cheapest tree of each sentence.

    The costs of the rules are estimated from `counts`. `extra_rules` come with their own costs.
    """

    def __init__(
        self,
        counts: RuleCounts,
        matches: Matches,
        extra_rules: Mapping[RuleString, float] = {},
        symbol_bits: float = SYMBOL_BITS,
    ) -> None:
        # For each head with a list, name the nonterminal of its items: B in the example above.
        items = {rule[0]: f"item of {rule[0]}" for rule in counts if is_left_recursive(rule)}
        symbols = dict.fromkeys("".join([ROOT, *counts, *extra_rules]))
        nonterminals = [*filter(is_nonterminal, symbols), *items.values()]
        terminals = [symbol for symbol in symbols if not is_nonterminal(symbol)]
        numbers = {symbol: number for number, symbol in enumerate(nonterminals + terminals)}
        rule_costs, stop_costs = _costs(counts, symbol_bits)
        rule_costs |= extra_rules
        heads, bodies = [], []
        for rule in rule_costs:
            head, item = numbers[rule[0]], numbers[items.get(rule[0], rule[0])]
            body = [numbers[symbol] for symbol in rule[1:]]
            if is_right_recursive(rule):
                body[-1] = item
            heads.append(head if is_left_recursive(rule) else item)
            bodies.append(body)
        heads += [numbers[head] for head in items]
        bodies += [[numbers[item]] for item in items.values()]
        costs = [*rule_costs.values(), *(stop_costs[head] for head in items)]
        self.rules: list[RuleString | None] = [*rule_costs, *(None for _ in items)]
        """The rules by the engine's index. None is a rule like `E -> B`, which starts a list."""
        self.tokens = Numbering()
        matched = [{self.tokens[t]: bits for t, bits in matches[s].items()} for s in terminals]
        problem = Problem(len(nonterminals), 0, heads, bodies, costs, matched, len(self.tokens) + 1)
        self.parser = ChartParser(problem)

    def analyses(self, sentences: Sequence[str]) -> list[tuple[ParseTree | None, int]]:
        """Return the cheapest tree of each sentence, and how many tokens the parser could read.

        A grammar that is too ambiguous for the chart gives no trees.
        """
        number, unknown = self.tokens.get, len(self.tokens)
        numbered = [[number(token, unknown) for token in sentence] for sentence in sentences]
        try:
            found = self.parser.compiled("derivation").analyses(numbered)
        except ChartTooLarge:
            return [(None, 0)] * len(sentences)
        return [
            (self._tree(parse.rules) if parse.rules else None, parse.reached) for parse in found
        ]

    def trees(self, sentences: Sequence[str]) -> list[ParseTree | None]:
        """Return the cheapest tree of each sentence, or None where it has none."""
        return [tree for tree, _ in self.analyses(sentences)]

    def _tree(self, derivation: Derivation) -> ParseTree:
        """Return the tree of a leftmost derivation, without the steps that only start a list."""
        tree: ParseTree = []
        waiting = [(-1, 0)]
        for index in derivation:
            if (rule := self.rules[index]) is not None:
                parent, position = waiting.pop()
                waiting += [(len(tree), child) for child in _children(rule)]
                tree.append(ParseNode(rule, parent, position))
        return tree


def _costs(
    counts: RuleCounts, symbol_bits: float
) -> tuple[dict[RuleString, float], dict[str, float]]:
    """Return the bits of each rule, and those of ending each nonterminal's list.

    A base is a rule that is not left-recursive, and competes with the other bases. A tail is
    left-recursive, and competes with the other tails and with ending the list.
    """
    rule_costs, stop_costs = {}, {}
    for head, rules in by_head(counts).items():
        tail_uses = sum(uses for rule, uses in rules.items() if is_left_recursive(rule))
        base_uses = sum(rules.values()) - tail_uses
        open_uses = sum(uses for rule, uses in rules.items() if is_right_recursive(rule))
        stops = max(base_uses - open_uses, 1)
        stop_costs[head] = math.log2(1 + tail_uses / stops)
        for rule, uses in rules.items():
            total = tail_uses + stops if is_left_recursive(rule) else base_uses
            rule_costs[rule] = math.log2(total / uses) + symbol_bits * len(rule) / uses
    return rule_costs, stop_costs


@lru_cache(maxsize=4096)
def _children(rule: RuleString) -> list[int]:
    """Return the positions of the nonterminals in the body, the last first."""
    return [position for position in range(len(rule) - 1, 0, -1) if is_nonterminal(rule[position])]


class RuleUsage(NamedTuple):
    by_slot: dict[Slot, RuleCounts]
    """How often each rule is used in each slot. A whole list counts for the slot that it fills."""
    repeating: set[RuleString]
    """The rules that some list uses more than once."""
    firsts: Counter[RuleString]
    lasts: Counter[RuleString]
    """How often each rule makes the first item of a list, and how often the last."""


def usage_in(trees: Sequence[ParseTree]) -> RuleUsage:
    """Return where and how often the trees use each rule."""
    used: dict[Slot, RuleCounts] = defaultdict(dict)
    repeating, firsts, lasts = set[RuleString](), Counter[RuleString](), Counter[RuleString]()
    for tree in trees:
        lists: dict[int, list[RuleString]] = defaultdict(list)
        for (slot, list_root), (rule, _, _) in zip(slots_of(tree), tree, strict=True):
            rules = used[slot]
            rules[rule] = rules.get(rule, 0) + 1
            lists[list_root].append(rule)
        for members in lists.values():
            first = members[0]
            if len(members) > 1:
                repeating.update(rule for rule, times in Counter(members).items() if times > 1)
                first = next(rule for rule in members if not is_left_recursive(rule))
            firsts[first] += 1
            lasts[members[-1]] += 1
    return RuleUsage(dict(used), repeating, firsts, lasts)


def slots_of(tree: ParseTree) -> list[tuple[Slot, int]]:
    """Return, for each node, the slot that it fills and its index.

    All the nodes of one list get the slot and the index of the list's topmost node.
    """
    slots: list[tuple[Slot, int]] = [((ROOT, 0), 0)]
    for rule, parent, position in tree[1:]:
        above = tree[parent].rule
        is_in_list = above[0] == rule[0] and position in (1, len(above) - 1)
        slots.append(slots[parent] if is_in_list else ((above, position), len(slots)))
    return slots


def flattened(trees: Sequence[ParseTree], inlined_rules: Iterable[RuleString]) -> RuleCounts:
    """Return the grammar that the trees use, once some rules are inlined into their parents."""
    inlined, rules = set(inlined_rules), []
    for tree in trees:
        symbols = [list(node.rule) for node in tree]
        for index in reversed(range(len(tree))):
            rule, parent, position = tree[index]
            if rule in inlined and parent > 0:
                symbols[parent][position] = "".join(symbols[index][1:])
            else:
                rules.append(("".join(symbols[index]), 1))
    return summed(rules)


def estimated_recall(trees: Sequence[ParseTree | None]) -> float:
    """Return the share of the samples that use only rules which some other sample uses too.

    This is a leave-one-out estimate of the recall (Good 1953).
    """
    used = [{node.rule for node in tree or ()} for tree in trees]
    users = Counter(rule for rules in used for rule in rules)
    return share(rules and all(users[rule] > 1 for rule in rules) for rules in used)
