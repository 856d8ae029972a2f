"""Parse sentences with a grammar under search, and count what their derivations use.

A list such as `E -> n | x | E + E` has very many derivations of one sentence. The engine gets it in
a form that has the same language and only one:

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
"""A rule's size is shared among its uses at so many bits a symbol, so that a rare rule dies where
others can stand in for it."""

Slot = tuple[RuleString, int]
"""A rule, and a position in its string."""

Matches = Mapping[str, Mapping[str, float]]
"""For each terminal, the tokens that it matches and their bits. A token is a terminal too."""


class ParseNode(NamedTuple):
    """One use of a rule, which fills the `position` of the node with the index `parent`."""

    rule: RuleString
    parent: int
    position: int


ParseTree = list[ParseNode]
"""Parents come before their children, and the root is first."""


class TokenParser:
    """This finds the cheapest trees under a grammar. `others` are further rules, with costs."""

    def __init__(
        self,
        counts: RuleCounts,
        matches: Matches,
        others: Mapping[RuleString, float] = {},
        symbol_bits: float = SYMBOL_BITS,
    ) -> None:
        lists = dict.fromkeys(rule[0] for rule in counts if is_left_recursive(rule))
        symbols = dict.fromkeys("".join([ROOT, *counts, *others]))
        nonterminals = [*filter(is_nonterminal, symbols), *(head + head for head in lists)]
        terminals = [symbol for symbol in symbols if not is_nonterminal(symbol)]
        numbers = {symbol: number for number, symbol in enumerate(nonterminals + terminals)}
        rule_costs, stop_costs = _costs(counts, symbol_bits)
        rule_costs |= others
        heads, bodies = [], []
        for rule in rule_costs:
            base = numbers.get(rule[0] * 2, numbers[rule[0]])
            body = [numbers[symbol] for symbol in rule[1:]]
            if is_right_recursive(rule):
                body[-1] = base
            heads.append(numbers[rule[0]] if is_left_recursive(rule) else base)
            bodies.append(body)
        heads += [numbers[head] for head in lists]
        bodies += [[numbers[head + head]] for head in lists]
        costs = [*rule_costs.values(), *(stop_costs[head] for head in lists)]
        self.rules: list[RuleString | None] = [*rule_costs, *(None for _ in lists)]
        """By the engine's index. None is the step from a list to its first item."""
        self.tokens = Numbering()
        matched = [{self.tokens[t]: bits for t, bits in matches[s].items()} for s in terminals]
        problem = Problem(len(nonterminals), 0, heads, bodies, costs, matched, len(self.tokens) + 1)
        self.parser = ChartParser(problem)

    def analyses(self, sentences: Sequence[str]) -> list[tuple[ParseTree | None, int]]:
        """Return the cheapest tree of each sentence, and how many tokens the parse could read.

        Too much ambiguity counts as no tree.
        """
        number, unknown = self.tokens.get, len(self.tokens)
        try:
            engine = self.parser.compiled("derivation")
            found = engine.analyses([[number(t, unknown) for t in each] for each in sentences])
        except ChartTooLarge:
            return [(None, 0)] * len(sentences)
        return [(self._tree(each.rules) if each.rules else None, each.reached) for each in found]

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
    """Return the bits of each rule, and those of ending each nonterminal's list."""
    rule_costs, stop_costs = {}, {}
    for head, rules in by_head(counts).items():
        tail_uses = sum(uses for rule, uses in rules.items() if is_left_recursive(rule))
        base_uses = sum(rules.values()) - tail_uses
        stops = max(base_uses - sum(n for rule, n in rules.items() if is_right_recursive(rule)), 1)
        stop_costs[head] = math.log2(1 + tail_uses / stops)
        for rule, uses in rules.items():
            rivals = tail_uses + stops if is_left_recursive(rule) else base_uses
            rule_costs[rule] = math.log2(rivals / uses) + symbol_bits * len(rule) / uses
    return rule_costs, stop_costs


@lru_cache(maxsize=4096)
def _children(rule: RuleString) -> list[int]:
    """Return the positions of the nonterminals in the body, the last first."""
    return [position for position in range(len(rule) - 1, 0, -1) if is_nonterminal(rule[position])]


class RuleUsage(NamedTuple):
    by_slot: dict[Slot, RuleCounts]
    """How often each rule is used in each slot. All of a list counts for the list's slot."""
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
        for (slot, top), (rule, _, _) in zip(slots_of(tree), tree, strict=True):
            rules = used[slot]
            rules[rule] = rules.get(rule, 0) + 1
            lists[top].append(rule)
        for members in lists.values():
            first = members[0]
            if len(members) > 1:
                repeating.update(rule for rule, times in Counter(members).items() if times > 1)
                first = next(rule for rule in members if not is_left_recursive(rule))
            firsts[first] += 1
            lasts[members[-1]] += 1
    return RuleUsage(dict(used), repeating, firsts, lasts)


def slots_of(tree: ParseTree) -> list[tuple[Slot, int]]:
    """Return for each node its slot and its index, or those of the list that it continues."""
    slots: list[tuple[Slot, int]] = [((ROOT, 0), 0)]
    for rule, parent, position in tree[1:]:
        above = tree[parent].rule
        is_in_list = above[0] == rule[0] and position in (1, len(above) - 1)
        slots.append(slots[parent] if is_in_list else ((above, position), len(slots)))
    return slots


def flattened(trees: Sequence[ParseTree], rules_gone: Iterable[RuleString]) -> RuleCounts:
    """Return the rules that the trees use if each use of some rules is written out."""
    gone, rules = set(rules_gone), []
    for tree in trees:
        bodies = [list(node.rule) for node in tree]
        for index in reversed(range(len(tree))):
            rule, parent, position = tree[index]
            if rule in gone and parent > 0:
                bodies[parent][position] = "".join(bodies[index][1:])
            else:
                rules.append(("".join(bodies[index]), 1))
    return summed(rules)


def estimated_recall(trees: Sequence[ParseTree | None]) -> float:
    """Return the share of samples whose tree uses no rule that all others lack (Good 1953)."""
    used = [{node.rule for node in tree or ()} for tree in trees]
    users = Counter(rule for rules in used for rule in rules)
    return share(rules and all(users[rule] > 1 for rule in rules) for rules in used)
