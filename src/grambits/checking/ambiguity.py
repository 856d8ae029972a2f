"""Search for the shortest sentence with two derivations. No search can prove that there is none.

The rules are made binary, and the strings of every symbol are listed in the order of the shortest
sentence that each can be part of. The first string to be derived twice gives the answer.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from grambits import limits
from grambits.algebra.equations import Term, cheapest
from grambits.grammar.classes import Characters, Matching, TokenClass, Unknown
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.regular.patterns import automaton_of

_READABLE = "abcdefghijklmnopqrstuvwxyz" + "".join(map(chr, range(0x21, 0x7F)))
_CHARACTERS_A_STEP = 50


class Search(NamedTuple):
    """`sentence` is ambiguous, at `rule`. Else none is of fewer tokens than `searched`."""

    sentence: tuple[str, ...] | None
    rule: Rule | None
    searched: float


class _Join(NamedTuple):
    """`head` derives a string of `left` and then one of `right`, as a step of `rule`."""

    head: int
    left: int
    right: int
    rule: Rule


Batch = list[str]
"""Strings of one length. A token is the character whose code is its number."""


def shortest_ambiguous(grammar: Grammar) -> Search:
    return _Searcher(grammar).run()


class _Searcher:
    def __init__(self, grammar: Grammar) -> None:
        self.start, self.empty = grammar.start, len(grammar.names)
        self.tokens = _distinguishable_tokens(grammar)
        self.codes = {token: chr(number) for number, token in enumerate(self.tokens)}
        self.size = self.empty + 1
        self.leaves: dict[int, Batch] = {self.empty: [""]}
        self.terminals: dict[Symbol, int] = {}
        joins = [join for rule in grammar.rules for join in self.joins_of(rule)]
        terms = [Term(leaf, (), len(batch[0])) for leaf, batch in self.leaves.items() if batch]
        self.least = cheapest(self.size, terms + [Term(join[0], join[1:3], 0) for join in joins])
        self.joins = [join for join in joins if self.length(join) < math.inf]
        self.around = self.context_lengths()
        self.users: defaultdict[int, list[_Join]] = defaultdict(list)
        for join in self.joins:
            for part in {join.left, join.right} if self.around[join.head] < math.inf else ():
                self.users[part].append(join)

    def joins_of(self, rule: Rule) -> Iterator[_Join]:
        left, *others = [*map(self.node, rule.body), *[self.empty] * (2 - len(rule.body))]
        for right in others[:-1]:
            yield _Join(self.size, left, right, rule)
            left, self.size = self.size, self.size + 1
        yield _Join(rule.head, left, others[-1], rule)

    def node(self, symbol: Symbol) -> int:
        if isinstance(symbol, int):
            return symbol
        if symbol not in self.terminals:
            members = (
                [symbol] if isinstance(symbol, str) else filter(symbol.__contains__, self.codes)
            )
            self.leaves[self.size] = [self.codes[token] for token in members if token in self.codes]
            self.terminals[symbol], self.size = self.size, self.size + 1
        return self.terminals[symbol]

    def length(self, join: _Join) -> float:
        return self.least[join.left] + self.least[join.right]

    def context_lengths(self) -> list[float]:
        """The fewest tokens that stand around each node in a sentence."""
        terms = [Term(self.start, (), 0)]
        for head, left, right, _ in self.joins:
            terms += [Term(left, [head], self.least[right]), Term(right, [head], self.least[left])]
        return cheapest(self.size, terms)

    def run(self) -> Search:
        waiting: dict[tuple[float, int, int], list[tuple[Batch, Batch, Rule | None]]] = {}
        agenda: list[tuple[float, int, int]] = []

        def plan(node: int, lefts: Batch, rights: Batch, rule: Rule | None) -> None:
            length = len(lefts[0]) + len(rights[0])
            key = (self.around[node] + length, length, node)
            if key not in waiting:
                heapq.heappush(agenda, key)
            waiting.setdefault(key, []).append((lefts, rights, rule))

        for leaf, batch in self.leaves.items():
            if batch and self.around[leaf] < math.inf:
                plan(leaf, batch, [""], None)
        seen: defaultdict[int, set[str]] = defaultdict(set)
        done: defaultdict[int, list[Batch]] = defaultdict(list)
        steps = limits.AMBIGUITY_STEPS
        while agenda:
            total, length, node = key = heapq.heappop(agenda)
            batch, known = [], seen[node]
            for lefts, rights, rule in waiting.pop(key):
                steps -= len(lefts) * len(rights) * (1 + length // _CHARACTERS_A_STEP)
                if steps < 0 or total > limits.GENERATED_TOKENS:
                    return Search(None, None, total)
                strings = [left + right for left in lefts for right in rights]
                if not known.isdisjoint(strings):
                    return Search(
                        self.sentence(node, min(known.intersection(strings))), rule, total
                    )
                known.update(strings)
                batch += strings
            for head, left, right, rule in self.users[node]:
                pairs = [(batch, other) for other in done[right]] if left == node else []
                pairs += [(other, batch) for other in done[left]] if right == node else []
                for pair in pairs + [(batch, batch)] * (left == right):
                    plan(head, *pair, rule)
                steps -= 1 + 5 * len(pairs)  # Planning costs about five strings.
            done[node].append(batch)
        return Search(None, None, math.inf)

    def sentence(self, node: int, string: str) -> tuple[str, ...]:
        """A shortest sentence in which `node` derives `string`."""
        examples = self.shortest_strings(self.around[node] + len(string))
        parents: dict[int, tuple[int, str, str]] = {}
        below: defaultdict[int, list[_Join]] = defaultdict(list)
        for join in self.joins:
            below[join.head].append(join)
        reached = [self.start]
        for head in reached:
            for _, left, right, _ in below[head]:
                if left not in examples or right not in examples:
                    continue
                for part, before, after in (
                    (left, "", examples[right]),
                    (right, examples[left], ""),
                ):
                    is_tight = self.around[part] == self.around[head] + len(before) + len(after)
                    if is_tight and part != self.start and part not in parents:
                        parents[part] = (head, before, after)
                        reached.append(part)
        while node != self.start:
            node, before, after = parents[node]
            string = before + string + after
        return tuple(self.tokens[ord(code)] for code in string)

    def shortest_strings(self, longest: float) -> dict[int, str]:
        examples = {leaf: batch[0] for leaf, batch in self.leaves.items() if batch}
        found = list(examples)
        for node in found:
            for join in self.users[node]:
                is_ready = join.left in examples and join.right in examples
                is_shortest = self.length(join) == self.least[join.head] <= longest
                if is_ready and is_shortest and join.head not in examples:
                    examples[join.head] = examples[join.left] + examples[join.right]
                    found.append(join.head)
        return examples


def _distinguishable_tokens(grammar: Grammar) -> list[str]:
    """One token for each way of fitting the rules, leaving out those that another outdoes."""
    roles: defaultdict[str, set[object]] = defaultdict(set)
    for head, body, *_ in grammar.rules:
        for word in (symbol for symbol in body if isinstance(symbol, str)):
            roles[word].add(head if len(body) == 1 else word)
    kept: dict[frozenset[object], str] = {}
    memberships: set[frozenset[TokenClass]] = set()
    for token in dict.fromkeys(chain(roles, *map(_some_members, grammar.classes))):
        classes = frozenset(members for members in grammar.classes if token in members)
        if token in roles or not any(classes <= other for other in memberships):
            kept.setdefault(classes.union(roles.get(token, ())), token)
            memberships.add(classes)
    return list(kept.values())


def _some_members(members: TokenClass) -> list[str]:
    """Where two sets of characters overlap, a range of one begins inside the other."""
    if isinstance(members, Characters):
        readable = [character for character in _READABLE if character in members]
        return readable + [chr(low) for low, _ in members.ranges]
    if not isinstance(members, Matching):
        return [] if isinstance(members, Unknown) else ["x"]
    states = automaton_of(members.regex).states
    paths, order, words = {0: ""}, [0], []
    for state in order:
        for characters, target in states[state].exits:
            word = paths[state] + _some_members(characters)[0]
            words += [word] * states[target].accepts
            if paths.setdefault(target, word) is word:
                order.append(target)
    return words
