"""The grammar under construction. Each nonterminal stands for what is valid in some contexts.

Such a nonterminal is called a *state*, as in an automaton. From the sample `x = 1 ;` come

    the state for   ◻             with the rule    NAME  (the state for  x ◻)
    the state for   x ◻                            =     (the state for  x = ◻)

and so on. Since a state has a meaning of its own, the oracle can test one rule at a time: all that
the body derives must be valid in the contexts of the head.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from grambits.learning.asking.classes import Alphabet, Context
from grambits.learning.rules import ROOT, RuleString, is_nonterminal, unused_nonterminals

EXAMPLES = 4
"""A state is tried with its shortest phrase, so many others, and so many counterexamples."""


class States:
    """A class of tokens is a nonterminal too, but it has no contexts and its rules are fixed."""

    def __init__(self, alphabet: Alphabet) -> None:
        self._alphabet, self._names = alphabet, unused_nonterminals([])
        self.contexts: dict[str, tuple[Context, ...]] = {}
        self._by_contexts: dict[tuple[Context, ...], str] = {}
        self.bodies: dict[str, dict[str, None]] = defaultdict(dict)
        self.refuted: set[RuleString] = set()
        self.phrases: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
        """For each nonterminal, its shortest known phrase with each pair of ends."""
        self.counterexamples: dict[str, list[str]] = defaultdict(list)
        """The phrases of each nonterminal that have refuted a rule, the latest first."""
        self.start = self.state((Context("", ""),))
        self.classes = {next(self._names): members for members in alphabet.classes}
        for name, members in self.classes.items():
            self.bodies[name] = dict.fromkeys(members)
            self.phrases[name] = {(token, token): token for token in members}
        self.categories = {self.state(found.contexts): found for found in alphabet.categories}
        for name, category in self.categories.items():
            for phrase in category.phrases:
                self.add_phrase(name, phrase)

    def state(self, contexts: tuple[Context, ...]) -> str:
        """Return the state with these contexts, which is new if there is none."""
        if contexts not in self._by_contexts:
            self._by_contexts[contexts] = name = next(self._names)
            self.contexts[name] = contexts
        return self._by_contexts[contexts]

    def rules(self) -> list[RuleString]:
        rules = (head + body for head, bodies in self.bodies.items() for body in bodies)
        return [ROOT + self.start, *rules]

    def add_phrase(self, state: str, phrase: str) -> None:
        """Record a phrase that is valid in the state."""
        ends = self._alphabet.canonical(phrase[:1]), self._alphabet.canonical(phrase[-1:])
        known = self.phrases[state]
        known[ends] = min(known.get(ends, phrase), phrase, key=len)

    def add_counterexample(self, symbol: str, phrase: str) -> None:
        older = (other for other in self.counterexamples[symbol] if other != phrase)
        self.counterexamples[symbol] = [phrase, *older][:EXAMPLES]

    def refute(self, rule: RuleString) -> None:
        self.refuted.add(rule)
        self.bodies[rule[0]].pop(rule[1:], None)

    def examples(self, symbol: str) -> list[str]:
        """Return a few phrases of a symbol. The first is the shortest."""
        if not is_nonterminal(symbol):
            return [symbol]
        shortest, *others = sorted(self.phrases[symbol].values(), key=len)
        spread = others[:: len(others) // EXAMPLES or 1][:EXAMPLES]
        return list(dict.fromkeys([shortest, *self.counterexamples[symbol], *spread]))

    def placed(self, state: str, phrase: str) -> list[str]:
        """Return the sentences that are all valid if the phrase belongs to the state."""
        return [context.around(phrase) for context in self.contexts[state]]

    def tests(self, state: str, body: str, tail: str = "") -> Iterator[str]:
        """Yield sentences that are all valid if the state may derive the body and then `tail`."""
        examples = [self.examples(symbol) for symbol in body]
        for turn in range(max(map(len, examples), default=1)):
            phrase = "".join(phrases[turn % len(phrases)] for phrases in examples)
            yield from self.placed(state, phrase + tail)
