"""Write changes to the rules over tokens back into the user's grammar.

A new rule for a group is a new alternative in its brackets:

    list: "[" (NAME | INT)* "]"     with G -> "?"     becomes     list: "[" (NAME | INT | "?")* "]"
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from grambits.base.names import Names
from grambits.errors import NOWHERE
from grambits.grammar.source.expressions import (
    Expression,
    Group,
    Name,
    Production,
    Repeat,
    Source,
    substituted,
    walk,
)
from grambits.learning.improving.token_rules import UserTokens, is_list_or_option
from grambits.learning.rules import ROOT, RuleCounts, RuleString, by_head
from grambits.learning.writing.ebnf import choice, simplified
from grambits.learning.writing.naming import productions


def with_added(rules: UserTokens, added: Sequence[RuleString]) -> Source:
    """Return the grammar with these alternatives, and nothing else changed."""
    return _Adding(rules, added).source()


class _Adding:
    """This adds alternatives to a grammar. `bodies` has the new ones of each name or group."""

    def __init__(self, rules: UserTokens, added: Sequence[RuleString]) -> None:
        self.rules = rules
        self.bodies: dict[Expression, list[str]] = defaultdict(list)
        added = [rule[0] + rules.step(rule) for rule in added]
        for rule in dict.fromkeys(added):
            self.bodies[rules.nodes[rule[0]]].append(rule[1:])
        # A group that changes and is used in a new place needs a name, since it may use itself.
        used = dict.fromkeys(rules.nodes[symbol] for rule in added for symbol in rule[1:])
        fresh = Names(*rules.definitions).fresh
        self.names: dict[Expression, Name] = {
            node: fresh("part")
            for node in used
            if not isinstance(node, Name) and any(map(self._is_changed_part, walk([node])))
        }

    def _is_changed_part(self, node: Expression) -> bool:
        return node in self.bodies and not self.rules.is_rule(node)

    def source(self) -> Source:
        source, written = self.rules.source, []
        undefined = [
            n for n in self.bodies if isinstance(n, Name) and n not in self.rules.definitions
        ]
        for name in [*self.rules.definitions, *undefined]:
            old = self.rules.definitions.get(name, [])
            if not self.rules.is_rule(name):
                written += old
                continue
            written += [rule._replace(items=self.items(rule.items)) for rule in old]
            weight = min((rule.weight for rule in old if rule.weight), default=None)
            written += [Production(name, items, NOWHERE, weight) for items in self.new(name)]
        for node, name in self.names.items():
            written.append(Production(name, [self.widened(node)], NOWHERE))
        return replace(source, productions=written)

    def items(self, items: Sequence[Expression]) -> list[Expression]:
        """Return the items of a body, each widened or replaced by its new name."""
        return [self.names.get(node) or self.widened(node) for node in items]

    def new(self, node: Expression) -> list[list[Expression]]:
        """Return the new alternatives of a node."""
        bodies = self.bodies.get(node, [])
        return [self.items([self.rules.nodes[symbol] for symbol in body]) for body in bodies]

    def widened(self, node: Expression) -> Expression:
        """Return a group, a repeat or a token with its new alternatives, and those inside it."""
        if self.rules.is_rule(node):
            return node
        new = self.new(node)
        if isinstance(node, Group):
            return Group([*map(self.items, node.alternatives), *new])
        if isinstance(node, Repeat):
            (item,) = self.items([node.item])
            if new and is_list_or_option(node):
                return replace(node, item=Group([[item], *new]))
            node = replace(node, item=item)
        return Group([[node], *new]) if new else node


def without_unused(rules: UserTokens, used: Collection[RuleString]) -> Source:
    """Return the grammar without the alternatives, lists and options that are not `used`."""

    def is_used(owner: Expression, items: Sequence[Expression]) -> bool:
        return owner in rules.symbols and rules.symbols[owner] + rules.body(items) in used

    def kept(items: Sequence[Expression]) -> list[Expression]:
        found: list[Expression] = []
        for node in items:
            if isinstance(node, Group):
                alternatives = [kept(body) for body in node.alternatives if is_used(node, body)]
                found += alternatives[0] if len(alternatives) == 1 else [Group(alternatives)]
            elif not isinstance(node, Repeat):
                found.append(node)
            elif any(rule[0] == rules.symbols[node] and rule[1:] for rule in used):
                inner = kept([node.item])
                found.append(replace(node, item=inner[0] if len(inner) == 1 else Group([inner])))
        return found

    written = [
        rule._replace(items=kept(rule.items))
        for rule in rules.source.productions
        if rules.is_rule(rule.head) and is_used(rule.head, rule.items)
    ]
    return _with_tokens(rules, written)


def as_source(rules: UserTokens, found: RuleCounts, before: RuleCounts) -> Source:
    """Return what the search `found`, with the tokens and the names of the rules `before`."""
    found = _with_single_rules(found, before)
    top = next(rule[1:] for rule in found if rule[0] == ROOT)
    # The search may have ended with another start symbol, which then takes the user's name.
    swap = {ord(top): rules.start, ord(rules.start): top} if top != rules.start else {}
    grouped = by_head({rule.translate(swap): n for rule, n in found.items() if rule[0] != ROOT})
    definitions = {head: choice(tuple(rule[1:]) for rule in grouped[head]) for head in grouped}
    named = [head for head in grouped if head in rules.nodes and rules.is_rule(rules.nodes[head])]
    definitions = simplified(definitions, [rules.start, *named])
    fresh = Names(*rules.definitions).fresh
    names = {
        head: str(rules.nodes[head]) if head in named else fresh("part") for head in definitions
    }

    def meaning(leaf: Expression) -> Expression:
        return names.get(str(leaf)) or rules.nodes[str(leaf)]

    written = [
        Production(names[rule.head], [substituted(item, meaning) for item in rule.items], NOWHERE)
        for rule in productions(definitions)
    ]
    order = {name: index for index, name in enumerate(rules.definitions)}
    written.sort(key=lambda rule: order.get(rule.head, len(order)))
    return _with_tokens(rules, written)


def _with_single_rules(found: RuleCounts, before: RuleCounts) -> RuleCounts:
    """Put back the nonterminals of one alternative, which the search has inlined."""
    singles = [next(iter(rules)) for rules in by_head(before).values() if len(rules) == 1]
    for _ in singles:  # One body may hold the head of another, so several passes may be needed.
        size = len(found)
        for rule in singles:
            head, body = rule[0], rule[1:]
            is_gone = head != ROOT and all(other[0] != head for other in found)
            is_inlined = len(body) > 1 and any(body in other[1:] for other in found)
            if is_gone and is_inlined:
                found = {r[0] + r[1:].replace(body, head): n for r, n in found.items()} | {rule: 1}
        if len(found) == size:
            break
    return found


def _with_tokens(rules: UserTokens, written: list[Production]) -> Source:
    """Return a grammar of the `written` rules, and of those of the user's tokens that it needs."""
    tokens = [rule for rule in rules.source.productions if not rules.is_rule(rule.head)]
    library = {rule.head for rule in tokens}
    return replace(rules.source, productions=written + tokens, library=library)
