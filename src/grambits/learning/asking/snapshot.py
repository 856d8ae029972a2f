"""Parse and sample with the rules that the states have at one moment.

A *goal* is the name of a nonterminal and then a phrase for it, and so has the form of a rule.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random

from grambits.base.names import Numbering
from grambits.corpus.lexicon import Lexicon
from grambits.grammar.properties import nonterminals_in, productive, reachable
from grambits.grammar.rules import Grammar, Rule
from grambits.learning.parsing import ParseTree, TokenParser
from grambits.learning.rules import ROOT, RuleString, is_nonterminal
from grambits.learning.search.patching import GOAL, shifted
from grambits.scoring.derivations.sampling import Sampler


class Snapshot:
    """`rules` are those of the given rules that take part in deriving some sentence."""

    def __init__(self, rules: Sequence[RuleString]) -> None:
        grammar = _as_grammar(rules)
        finishing = productive(grammar)
        pairs = zip(rules, grammar.rules, strict=True)
        usable = [rule for rule, plain in pairs if finishing.issuperset(nonterminals_in(plain))]
        grammar = _as_grammar(usable)
        reached = {grammar.names[number] for number in reachable(grammar)}
        self.rules = [rule for rule in usable if rule[0] in reached]

    def derives(self, goals: Sequence[RuleString]) -> list[bool]:
        return [tree is not None for tree in self.trees(goals)]

    def trees(self, goals: Sequence[RuleString]) -> list[ParseTree | None]:
        """Return a tree for each goal, or None. The goal's nonterminal is the second node."""
        if not self.rules:
            return [None] * len(goals)
        return self._parser.trees([shifted(goal[0], GOAL) + goal[1:] for goal in goals])

    def samples(
        self, roots: Sequence[RuleString], n: int, choices: int, random: Random
    ) -> list[str]:
        """Return up to `n` distinct goals. Each begins with one of the rules that are `roots`."""
        if not roots:
            return []
        rules = [ROOT + shifted(rule[0], GOAL) + rule[1:] for rule in roots]
        sampler = Sampler(_as_grammar(rules + self.rules[1:]), Lexicon([]))
        drawn = sampler.sentences(n, random.getrandbits(32), choices)
        return list(dict.fromkeys(shifted(mark, -GOAL) + "".join(rest) for mark, *rest in drawn))

    @cached_property
    def _parser(self) -> TokenParser:
        rules = self.rules[1:]
        heads = dict.fromkeys(rule[0] for rule in rules)
        rules += [ROOT + shifted(head, GOAL) + head for head in heads]
        symbols = dict.fromkeys("".join(rules))
        matches = {symbol: {symbol: 0.0} for symbol in symbols if not is_nonterminal(symbol)}
        return TokenParser({}, matches, dict.fromkeys(rules, 1.0))


def _as_grammar(rules: Iterable[RuleString]) -> Grammar:
    numbers = Numbering({ROOT: 0})
    plain = tuple(
        Rule(numbers[rule[0]], tuple(numbers[s] if is_nonterminal(s) else s for s in rule[1:]))
        for rule in rules
    )
    return Grammar(tuple(numbers), plain)
