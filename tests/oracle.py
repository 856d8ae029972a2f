"""Slow and obvious answers, straight from the definitions, and random grammars to ask about."""

import itertools
import math
from collections import defaultdict
from functools import cache

from grambits.engines.problem import Problem
from grambits.engines.weights import DERIVATION_GRID
from grambits.grammar.classes import ANY, Characters
from grambits.grammar.rules import Grammar, Rule


def random_grammar(random, *, weighted=False, classes=False, words="ab"):
    """A small grammar that derives at least four sentences of up to four words."""
    while True:
        grammar = any_grammar(random, weighted=weighted, classes=classes, words=words)
        if len(language(grammar, words, 4)) >= 4:
            return grammar


def any_grammar(random, *, weighted=False, classes=False, words="ab"):
    """It often has empty rules, unit cycles and recursion on both sides, or derives nothing."""
    size = random.randint(1, 5)
    symbols = [*range(size), *range(size), *words, *words]
    if classes:
        symbols += [ANY, Characters.of([(ord(words[0]), ord(words[1]))])]
    rules = {}
    for head in range(size):
        for _ in range(random.randint(1, 4)):
            body = tuple(random.choices(symbols, k=random.choice([0, 1, 1, 1, 2, 2, 2, 3, 4])))
            rules[head, body] = Rule(head, body, random.randint(1, 5) if weighted else 1.0)
    ordered = random.sample(list(rules.values()), len(rules))
    return Grammar(tuple("SABCD"[:size]), tuple(ordered), weighted=weighted)


def all_strings(alphabet, longest):
    return [s for n in range(longest + 1) for s in itertools.product(alphabet, repeat=n)]


def language(grammar, words, longest):
    """Every sentence of up to `longest` words, shortest first."""
    phrases, count = [set() for _ in grammar.names], -1

    def phrases_of(symbol):
        if isinstance(symbol, int):
            return phrases[symbol]
        return [(symbol,)] if isinstance(symbol, str) else [(w,) for w in words if w in symbol]

    while count < (count := sum(map(len, phrases))):
        for rule in grammar.rules:
            found = {()}
            for parts in map(phrases_of, rule.body):
                found = {a + b for a in found for b in parts if len(a) + len(b) <= longest}
            phrases[rule.head] |= found
    return sorted(phrases[grammar.start], key=lambda sentence: (len(sentence), sentence))


def continues(grammar, prefix, words):
    """Whether some sentence over `words` begins with `prefix`, by saturating a chart.

    The position after the prefix stands for all later ones, so any word leads from it to itself.
    """
    end, spans = len(prefix), set()

    def matches(symbol, position):
        candidates = prefix[position : position + 1] or words
        return any(w == symbol if isinstance(symbol, str) else w in symbol for w in candidates)

    while True:
        found = set()
        for rule in grammar.rules:
            for start in range(end + 1):
                reach = {start}
                for symbol in rule.body:
                    if isinstance(symbol, int):
                        reach = {j for head, i, j in spans if head == symbol and i in reach}
                    else:
                        reach = {min(i + 1, end) for i in reach if matches(symbol, i)}
                found |= {(rule.head, start, stop) for stop in reach}
        if found == spans:
            return (grammar.start, 0, end) in spans
        spans = found


def random_sentences(random, grammar, count, *, words="ab", longest=4):
    """Sentences of the grammar, perhaps repeated, but every fourth is any string at all."""
    derived, strings = language(grammar, words, longest), all_strings(words, longest)
    return [random.choice(strings if index % 4 == 3 else derived) for index in range(count)]


class Oracle:
    """Tries every rule with every way to split every span."""

    def __init__(self, problem: Problem, tokens):
        self.problem, self.root = problem, (problem.start, 0, len(tokens))
        self.ways = ways = defaultdict(list)  # (symbol, start, end): [(rule, cost, children)]
        for start, token in enumerate(tokens):
            for symbol, costs in enumerate(problem.terminals, problem.nonterminals):
                if token in costs:
                    ways[symbol, start, start + 1].append((None, costs[token], ()))
        spans = list(itertools.combinations_with_replacement(range(len(tokens) + 1), 2))
        for rule, body in enumerate(problem.bodies):
            if problem.costs[rule] == math.inf:
                continue
            for start, end in spans:
                for children in _splits(body, start, end):
                    ways[problem.heads[rule], start, end].append(
                        (rule, problem.costs[rule], children)
                    )
        derived = set()
        while more := {
            item
            for item, own in ways.items()
            if item not in derived and any(derived.issuperset(way[2]) for way in own)
        }:
            derived |= more
        self.ways = {
            item: [way for way in ways[item] if derived.issuperset(way[2])] for item in derived
        }
        self.covered = self.root in derived

    def count(self):
        """None for infinitely many."""
        path = set()

        @cache
        def count(item):
            if item in path:
                return math.inf
            path.add(item)
            total = sum(math.prod(map(count, children)) for _, _, children in self.ways[item])
            path.remove(item)
            return total

        total = count(self.root) if self.covered else 0
        return None if total == math.inf else total

    def best(self):
        return self._least(lambda rule, cost: cost).get(self.root, math.inf)

    def summed(self, rounds=200):
        """The cost of all derivations together, and a bound on its error.

        At worst, on a critical cycle, iteration has an error of c/n after n rounds. That is what
        the second half of the rounds gained.
        """
        if not self.covered:
            return math.inf, 0.0
        values, costs = dict.fromkeys(self.ways, 0.0), []
        for _ in range(rounds):
            before = dict(values)
            for item, own in self.ways.items():
                values[item] = sum(
                    2**-cost * math.prod(values[child] for child in children)
                    for _, cost, children in own
                )
            costs.append(-math.log2(values[self.root]) if values[self.root] else math.inf)
            if all(math.isclose(values[item], before[item], rel_tol=1e-14) for item in values):
                return costs[-1], 1e-7
        return costs[-1], 1e-7 + 2 * (costs[rounds // 2] - costs[-1])

    def derivations(self, most_bits):
        """Every derivation that costs at most so much, with its cost."""
        least = self._least(lambda rule, cost: cost)
        agenda = [((), 0.0, (self.root,))] if self.covered else []
        while agenda:
            rules, bits, items = agenda.pop()
            if bits + sum(least[item] for item in items) > most_bits:
                continue
            if not items:
                yield list(rules), bits
                continue
            for rule, cost, children in self.ways[items[0]]:
                applied = rules if rule is None else (*rules, rule)
                agenda.append((applied, bits + cost, children + items[1:]))

    def tie_winner(self):
        """At each node the earliest rule, then the shortest last symbol, and so on leftwards."""

        def rounded(rule, cost):
            is_choice = rule is not None and self.problem.heads.count(self.problem.heads[rule]) > 1
            return max(round(cost / DERIVATION_GRID), is_choice)

        least = self._least(rounded)

        def rules_of(item):
            rule, _, children = min(
                self.ways[item],
                key=lambda way: (
                    rounded(way[0], way[1]) + sum(least[child] for child in way[2]),
                    way[0],
                    [end - start for _, start, end in reversed(way[2])],
                ),
            )
            return [] if rule is None else [rule, *itertools.chain(*map(rules_of, children))]

        return rules_of(self.root) if self.covered else None

    def _least(self, price):
        least, before = dict.fromkeys(self.ways, math.inf), None
        while least != before:
            before = dict(least)
            for item, own in self.ways.items():
                least[item] = min(
                    price(rule, cost) + sum(least[child] for child in children)
                    for rule, cost, children in own
                )
        return least


def _splits(body, start, end):
    if not body:
        yield from [()] if start == end else []
        return
    for cuts in itertools.combinations_with_replacement(range(start, end + 1), len(body) - 1):
        yield tuple(zip(body, (start, *cuts), (*cuts, end), strict=True))
