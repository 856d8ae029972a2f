"""Read the sentences of a packed message, by expanding symbols as its choices say.

To treat all choices alike, the received grammar is extended. Each class becomes a nonterminal with
one rule for each member. An escaped sentence is derived from one more nonterminal:

    Escaped -> 'first word' Escaped | 'second word' Escaped | ... | (nothing)
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grambits import limits
from grambits.base.algebra.equations import cheapest
from grambits.base.arrays import Float64s, Int32s, starts
from grambits.base.jit.decorators import kernel
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence
from grambits.grammar.properties import nonterminals_in, terms
from grambits.grammar.rules import Grammar, Symbol
from grambits.scoring.packing import rans
from grambits.scoring.packing.coder import Decoder, Undecodable
from grambits.scoring.packing.received_grammar import Budget, Members


class _Rules(NamedTuple):
    """Rules as arrays. Word w stands in a body as the negative number ~w."""

    first_rule: Int32s
    """The rules of nonterminal n are those from `first_rule[n]` up to `first_rule[n + 1]`."""
    body_start: Int32s
    bodies: Int32s
    """Each body is reversed, which is the order in which it goes on the agenda."""
    extra_symbols: Float64s
    """How many more symbols each rule needs, at least, than the shortest rule of its head."""
    counts: Int32s
    """The model of each nonterminal, with one element for each of its rules."""


class SentenceReader:
    def __init__(
        self, grammar: Grammar, members: Members, lexicon: Lexicon, adaptive: bool
    ) -> None:
        self.start, self.adaptive = grammar.start, adaptive
        words = Lexicon([*lexicon.words, *grammar.words])
        self.words = np.array(words.words, object)
        # Classes with the same members share a model, so they become one nonterminal.
        classes = dict.fromkeys(members.values())
        class_numbers = {tokens: n for n, tokens in enumerate(classes, len(grammar.names))}
        self.escape = len(grammar.names) + len(classes)
        numbers: dict[Symbol, int] = {n: n for n in range(len(grammar.names))}
        numbers.update({word: ~number for word, number in words.ids.items()})
        numbers.update({name: class_numbers[tokens] for name, tokens in members.items()})

        lengths = [len(rule.body) for rule in grammar.rules]
        fewest = cheapest(len(grammar.names), terms(grammar, lengths))
        self.fewest_symbols = fewest[grammar.start]
        # For each nonterminal, its rules as (body, extra symbols).
        alternatives: list[list[tuple[list[int], float]]] = [[] for _ in grammar.names]
        for rule in grammar.rules:
            size = len(rule.body) + sum(fewest[symbol] for symbol in nonterminals_in(rule))
            body = [numbers[symbol] for symbol in rule.body]
            alternatives[rule.head].append((body, size - fewest[rule.head]))
        for tokens in classes:
            alternatives.append([([numbers[word]], 0) for word in tokens])
        alternatives.append([([numbers[word], self.escape], 1) for word in lexicon.words])
        alternatives[self.escape].append(([], 0))

        bodies = [body[::-1] for rules in alternatives for body, _ in rules]
        self.rules = _Rules(
            first_rule=starts(alternatives),
            body_start=starts(bodies),
            bodies=np.array([symbol for body in bodies for symbol in body], np.int32),
            extra_symbols=np.array([extra for rules in alternatives for _, extra in rules], float),
            counts=np.zeros(len(bodies), np.int32),
        )

    def read(self, decoder: Decoder, is_escaped: Sequence[bool], budget: Budget) -> list[Sentence]:
        """Return the corpus. The message has all derived sentences first, and then the escaped."""
        escapes = sum(is_escaped)
        covered = len(is_escaped) - escapes
        if covered:
            budget.spend(self.fewest_symbols * covered)
        derived = iter(self._sentences(decoder, self.start, covered, budget))
        escaped = iter(self._sentences(decoder, self.escape, escapes, budget))
        return [next(escaped if flag else derived) for flag in is_escaped]

    def _sentences(self, decoder: Decoder, start: int, n: int, budget: Budget) -> list[Sentence]:
        # The budget keeps the kernel within these. Memory that is never touched costs nothing.
        tokens, agenda = np.empty((2, limits.PACKED_SYMBOLS + 2), np.int32)
        ends, spent = _expand(
            decoder.stack, self.rules, self.adaptive, start, n, budget.left, tokens, agenda
        )
        budget.spend(spent)
        if len(ends) < n:
            raise Undecodable
        # Equal sentences are one object, which saves memory.
        distinct: dict[Sentence, Sentence] = {}
        sentences, begin = [], 0
        for end in ends.tolist():
            sentence = tuple(self.words[tokens[begin:end]].tolist())
            sentences.append(distinct.setdefault(sentence, sentence))
            begin = end
        return sentences


@kernel
def _expand(
    stack: rans.Stack,
    rules: _Rules,
    adaptive: bool,
    start: int,
    sentences: int,
    budget: float,
    tokens: Int32s,
    agenda: Int32s,
) -> tuple[Int32s, float]:
    """Derive sentences from `start`, and put their words into `tokens`, one after the other.

    Return where each sentence ends, and how much of the budget was spent. There are fewer sentences
    than were asked for if the data or the budget ran out.
    """
    ends = np.empty(sentences, np.int32)
    length, spent = 0, 0.0
    for sentence in range(sentences):
        agenda[0], waiting = start, 1
        while waiting:
            waiting -= 1
            symbol = agenda[waiting]
            if symbol < 0:
                tokens[length] = ~symbol
                length += 1
                continue
            first, last = rules.first_rule[symbol], rules.first_rule[symbol + 1]
            key = rans.read(stack, rules.counts[first:last], adaptive)
            if key == rans.NO_SYMBOL:
                return ends[:sentence], spent
            rule = first + key
            spent += rules.extra_symbols[rule]
            if spent > budget:
                return ends[:sentence], spent
            for position in range(rules.body_start[rule], rules.body_start[rule + 1]):
                agenda[waiting] = rules.bodies[position]
                waiting += 1
        ends[sentence] = length
    return ends, spent
