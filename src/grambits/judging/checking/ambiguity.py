"""Search for the shortest sentence with two derivations. No search can prove that there is none.

The rules are made binary. Then the phrases of every symbol are listed until a symbol derives one
phrase twice. They are listed in the order of the shortest sentence that each can be part of. For `S
-> 'x' E` and `E -> E E | 'n'`, E gets `n`, `n n`, and then `n n n` in two ways, so `x n n n` is
ambiguous.
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from grambits import limits
from grambits.base.algebra.equations import Monomial, cheapest
from grambits.grammar.classes import Characters, Matching, TokenClass, Unknown
from grambits.grammar.regular.patterns import automaton_of
from grambits.grammar.rules import Grammar, Rule, Symbol

_READABLE = "abcdefghijklmnopqrstuvwxyz" + "".join(map(chr, range(0x21, 0x7F)))
# A step of the search's budget is the time to make one short phrase.
_TOKENS_PER_STEP, _STEPS_PER_PRODUCT = 50, 5

TokenString = str
"""Tokens, with one character for each. Strings are far quicker to join and hash than tuples."""


class AmbiguitySearch(NamedTuple):
    """`sentence` has two derivations, which differ at `rule`. Both are None if none is found.

    No sentence of fewer tokens than `searched` is ambiguous.
    """

    sentence: tuple[str, ...] | None
    rule: Rule | None
    searched: float


class _Join(NamedTuple):
    """The binary rule `head -> left right`, which is a piece of `rule`."""

    head: int
    left: int
    right: int
    rule: Rule


_Product = tuple[list[TokenString], list[TokenString], Rule | None]
"""Stands for each phrase of one list joined to each of another. Each list has one length."""


def shortest_ambiguous(grammar: Grammar) -> AmbiguitySearch:
    binary = _BinaryGrammar(grammar)
    agenda = _Agenda(binary)
    derived: defaultdict[int, set[TokenString]] = defaultdict(set)
    while agenda.queue:
        sentence_length, length, symbol = key = heapq.heappop(agenda.queue)
        phrases: list[TokenString] = []
        for lefts, rights, rule in agenda.products.pop(key):
            agenda.steps += len(lefts) * len(rights) * (1 + length // _TOKENS_PER_STEP)
            if agenda.steps > limits.AMBIGUITY_STEPS or sentence_length > limits.GENERATED_TOKENS:
                return AmbiguitySearch(None, None, sentence_length)
            new = [left + right for left in lefts for right in rights]
            if twice := derived[symbol].intersection(new):
                sentence = binary.sentence_with(symbol, min(twice))
                return AmbiguitySearch(sentence, rule, sentence_length)
            derived[symbol].update(new)
            phrases += new
        agenda.combine(symbol, phrases)
    return AmbiguitySearch(None, None, math.inf)


class _Agenda:
    """The products that are still to be listed, by sentence length, phrase length and symbol."""

    def __init__(self, binary: _BinaryGrammar) -> None:
        self.binary, self.steps = binary, 0
        self.queue: list[tuple[float, int, int]] = []
        self.products: dict[tuple[float, int, int], list[_Product]] = {}
        self.listed: defaultdict[int, list[list[TokenString]]] = defaultdict(list)
        for terminal, phrases in binary.terminals.items():
            if phrases and binary.context[terminal] < math.inf:
                self.push(terminal, phrases, [""], None)

    def push(
        self, head: int, lefts: list[TokenString], rights: list[TokenString], rule: Rule | None
    ) -> None:
        length = len(lefts[0]) + len(rights[0])
        key = (self.binary.context[head] + length, length, head)
        if key not in self.products:
            heapq.heappush(self.queue, key)
        self.products.setdefault(key, []).append((lefts, rights, rule))

    def combine(self, symbol: int, phrases: list[TokenString]) -> None:
        """Pair a symbol's new phrases with all that its siblings in some join have so far."""
        for head, left, right, rule in self.binary.uses[symbol]:
            pairs = []
            if left == symbol:
                pairs += [(phrases, other) for other in self.listed[right]]
            if right == symbol:
                pairs += [(other, phrases) for other in self.listed[left]]
            self.steps += 1 + _STEPS_PER_PRODUCT * len(pairs)
            if left == right:
                pairs.append((phrases, phrases))
            for lefts, rights in pairs:
                self.push(head, lefts, rights, rule)
        self.listed[symbol].append(phrases)


class _BinaryGrammar:
    """The useful rules as joins. Every symbol is a number, and so is the empty string.

    For each symbol, `shortest` is the length of its shortest phrase, and `context` is the fewest
    tokens that stand around it in a sentence. No join is shared between rules, so that an ambiguity
    is always found in one rule.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.start, self.empty = grammar.start, len(grammar.names)
        self.size = self.empty + 1
        self.tokens = _distinguishable_tokens(grammar)
        self.letters = {token: chr(number) for number, token in enumerate(self.tokens)}
        self.numbers: dict[Symbol, int] = {}
        self.terminals: dict[int, list[TokenString]] = {self.empty: [""]}
        joins = [join for rule in grammar.rules for join in self._joins_of(rule)]

        terms = [
            Monomial(symbol, (), len(phrases[0]))
            for symbol, phrases in self.terminals.items()
            if phrases
        ]
        terms += [Monomial(head, (left, right), 0) for head, left, right, _ in joins]
        self.shortest = shortest = cheapest(self.size, terms)
        self.joins = [j for j in joins if shortest[j.left] + shortest[j.right] < math.inf]

        terms = [Monomial(self.start, (), 0)]
        for head, left, right, _ in self.joins:
            terms += [
                Monomial(left, [head], shortest[right]),
                Monomial(right, [head], shortest[left]),
            ]
        self.context = cheapest(self.size, terms)
        self.uses: defaultdict[int, list[_Join]] = defaultdict(list)
        for join in self.joins:
            if self.context[join.head] < math.inf:
                for child in {join.left, join.right}:
                    self.uses[child].append(join)

    def _joins_of(self, rule: Rule) -> Iterator[_Join]:
        """Split `A -> x y z` into `N -> x y` and `A -> N z`. Pad a short body to two symbols."""
        body = [self._number(symbol) for symbol in rule.body]
        while len(body) < 2:
            body.append(self.empty)
        left, *middle, last = body
        for right in middle:
            yield _Join(self.size, left, right, rule)
            left, self.size = self.size, self.size + 1
        yield _Join(rule.head, left, last, rule)

    def _number(self, symbol: Symbol) -> int:
        if isinstance(symbol, int):
            return symbol
        if symbol not in self.numbers:
            words = [symbol] if isinstance(symbol, str) else [t for t in self.tokens if t in symbol]
            self.terminals[self.size] = [self.letters[w] for w in words if w in self.letters]
            self.numbers[symbol], self.size = self.size, self.size + 1
        return self.numbers[symbol]

    def sentence_with(self, symbol: int, phrase: TokenString) -> tuple[str, ...]:
        """Return a shortest sentence in which `symbol` derives `phrase`."""
        examples = self._shortest_phrases(up_to=self.context[symbol] + len(phrase))
        joins_of: defaultdict[int, list[_Join]] = defaultdict(list)
        for join in self.joins:
            if join.left in examples and join.right in examples:
                joins_of[join.head].append(join)
        # Breadth first from the start, find for each symbol its parent in a shortest context.
        parents, reached = {self.start: (self.start, "", "")}, [self.start]
        for head in reached:
            for _, left, right, _ in joins_of[head]:
                sides = (left, "", examples[right]), (right, examples[left], "")
                for child, before, after in sides:
                    around = self.context[head] + len(before) + len(after)
                    if child not in parents and around == self.context[child]:
                        parents[child] = (head, before, after)
                        reached.append(child)
        while symbol != self.start:
            symbol, before, after = parents[symbol]
            phrase = before + phrase + after
        return tuple(self.tokens[ord(letter)] for letter in phrase)

    def _shortest_phrases(self, up_to: float) -> dict[int, TokenString]:
        """Return one shortest phrase of each symbol that has one of at most `up_to` tokens."""
        examples = {symbol: phrases[0] for symbol, phrases in self.terminals.items() if phrases}
        found, shortest = list(examples), self.shortest
        for symbol in found:
            for head, left, right, _ in self.uses[symbol]:
                is_shortest = shortest[left] + shortest[right] == shortest[head] <= up_to
                if is_shortest and left in examples and right in examples and head not in examples:
                    examples[head] = examples[left] + examples[right]
                    found.append(head)
        return examples


def _distinguishable_tokens(grammar: Grammar) -> list[str]:
    """Return the tokens that are worth trying: one of each set that the rules treat alike.

    A token that no rule names is left out if some kept token is in all of its classes.
    """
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
    """Return enough members of a class to show whether it overlaps another.

    If two sets of characters overlap, a range of one begins inside the other, so each range gives
    its first character. A pattern gives a word for each way to enter an accepting state.
    """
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
            if states[target].accepts:
                words.append(word)
            if target not in paths:
                paths[target] = word
                order.append(target)
    return words
