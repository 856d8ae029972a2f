"""Draw random sentences from a grammar. It ends on any grammar, and a seed fixes the result."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from grambits.algebra.equations import cheapest
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence
from grambits.derivations.generate import (
    empty_classes,
    too_long,
    with_lexicon,
    without_zero_weights,
)
from grambits.derivations.top_down import TopDown
from grambits.errors import GrambitsError
from grambits.grammar.classes import SURROGATES, TokenClass, as_characters
from grambits.grammar.properties import nonterminals_in, productive, terms
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, require_a_count
from grambits.progress import track

FREE_CHOICES = 200
"""After this many choices in a sentence, each nonterminal finishes as soon as it can."""

Draw = Callable[[random.Random], str]


def sample(
    grammar: GrammarLike,
    n: int,
    corpus: CorpusLike | Lexicon | None = None,
    *,
    seed: int = 0,
    free_choices: int = FREE_CHOICES,
) -> list[Sentence]:
    """`n` sentences. Alternatives that can finish are drawn by their weights, or else uniformly.

    A class gives one of its members in `corpus`.
    """
    require_a_count(n)
    return Sampler(*with_lexicon(grammar, corpus)).sentences(n, seed, free_choices)


class Sampler:
    """With `whole_classes`, a class of characters gives any member, not just the lexicon's."""

    def __init__(self, grammar: Grammar, lexicon: Lexicon, *, whole_classes: bool = False) -> None:
        self.grammar = grammar = without_zero_weights(grammar)
        whole = whole_classes and grammar.unit == "chars"
        self.draws = {c: draw for c in grammar.classes if (draw := _draw(c, lexicon, whole))}
        empty = set(grammar.classes) - self.draws.keys()
        own_sizes = [
            1 + len(rule.body) if empty.isdisjoint(rule.body) else math.inf
            for rule in grammar.rules
        ]
        least = cheapest(len(grammar.names), terms(grammar, own_sizes))
        if least[grammar.start] == math.inf:
            raise _no_sentence(grammar)
        sizes = [
            size + sum(least[symbol] for symbol in nonterminals_in(rule))
            for rule, size in zip(grammar.rules, own_sizes, strict=True)
        ]
        soonest, choices = [], {}
        for head, indices in enumerate(grammar.alternatives):
            usable = [index for index in indices if sizes[index] < math.inf]
            soonest.append(grammar.rules[min(usable, key=sizes.__getitem__, default=0)].body)
            if len(usable) > 1:
                rules = [grammar.rules[index] for index in usable]
                choices[head] = [(r.body, r.weight if grammar.weighted else 1.0) for r in rules]
        self.top_down = TopDown[str | TokenClass](soonest, choices, too_long(grammar))

    def sentences(self, n: int, seed: int, free_choices: int = FREE_CHOICES) -> list[Sentence]:
        generator = random.Random(seed)
        return [self._sentence(generator, free_choices) for _ in track(range(n), n, "Sampling")]

    def _sentence(self, generator: random.Random, free_choices: int) -> Sentence:
        leaves = self.top_down.leaves(self.grammar.start, generator, free_choices)
        return tuple([x if isinstance(x, str) else self.draws[x](generator) for x in leaves])


def _no_sentence(grammar: Grammar) -> GrambitsError:
    if grammar.start in productive(grammar):
        return empty_classes(grammar)
    return GrambitsError(
        f"the start symbol {grammar.names[grammar.start]} never finishes",
        "add a rule that stops, since a free stop cannot be sampled",
        grammar.place_of(grammar.start),
    )


def _draw(members: TokenClass, lexicon: Lexicon, whole: bool) -> Draw | None:
    """The way to draw a member, or None for an empty class."""
    if whole and (characters := as_characters(members)):
        ranges = characters.without(SURROGATES).ranges
        ends = list(accumulate(high - low + 1 for low, high in ranges))

        def character(generator: random.Random) -> str:
            position = int(generator.random() * ends[-1])
            index = bisect_right(ends, position)
            return chr(ranges[index][1] + 1 + position - ends[index])

        return character if ranges else None
    words = [lexicon.words[token] for token in lexicon.members(members)]
    return (lambda generator: words[int(generator.random() * len(words))]) if words else None
