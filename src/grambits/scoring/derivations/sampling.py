"""Draw random sentences from a grammar. It ends on any grammar, and a seed fixes the result."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice

from grambits.base.algebra.equations import cheapest
from grambits.base.progress import track
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence
from grambits.engines.scanning.speller import speller_for
from grambits.errors import GrambitsError, Place
from grambits.grammar.adjoining import Deriver, with_rule_numbers
from grambits.grammar.classes import SURROGATES, TokenClass, as_characters
from grambits.grammar.properties import (
    ignored_text,
    never_finishes,
    nonterminals_in,
    productive,
    terms,
)
from grambits.grammar.rules import Grammar
from grambits.grammar.transforms import without_zero_weights
from grambits.inputs import CorpusLike, GrammarLike, require_a_count
from grambits.scoring.derivations.depth import NumberedBody, by_depth
from grambits.scoring.derivations.generate import (
    empty_classes,
    too_long,
    with_lexicon,
)
from grambits.scoring.derivations.top_down import TopDown

FREE_CHOICES = 200
"""After this many choices in a sentence, each nonterminal finishes as soon as it can."""

DEEP_CHOICES = 1000
"""Under a `max_depth`, a draw that needs more choices is dropped. It might never end."""

DRAWS_PER_SENTENCE, FRUITLESS_DRAWS = 10, 500
"""The search for distinct sentences ends after so many draws for each, or so many in vain."""

DrawMember = Callable[[float], str]
"""Picks a member of a class, given a random number from 0 to 1."""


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
    """With `whole_classes`, a class of characters gives any member, not just the lexicon's.

    With `max_depth` it draws as Arvada does, and so without ignored text.
    """

    def __init__(
        self,
        grammar: Grammar,
        lexicon: Lexicon,
        *,
        whole_classes: bool = False,
        max_depth: int | None = None,
    ) -> None:
        self.grammar = grammar = without_zero_weights(grammar)
        skip = None
        if max_depth is not None:
            skip, grammar = ignored_text(grammar), replace(grammar, token_patterns=())
        self.speller = speller_for(grammar)
        if self.speller:
            self.grammar = grammar = self.speller.grammar
        if skip is not None:
            rules = tuple(rule for rule in grammar.rules if rule.head != skip or not rule.body)
            grammar = replace(grammar, rules=rules)
        self.deriver = None if grammar.foot is None else Deriver(grammar)
        if self.deriver:
            self.grammar = grammar = with_rule_numbers(grammar)
        whole = whole_classes and grammar.unit == "chars"
        draws = {c: draw for c in grammar.classes if (draw := _draw(c, lexicon, whole))}
        empty = set(grammar.classes) - draws.keys()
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
        bodies: list[NumberedBody[str | DrawMember]] = [
            tuple(draws.get(s, "") if isinstance(s, TokenClass) else s for s in rule.body)
            for rule in grammar.rules
        ]
        weights = [rule.weight if grammar.weighted else 1.0 for rule in grammar.rules]
        soonest, alternatives = [], []
        for indices in grammar.alternatives:
            usable = [index for index in indices if sizes[index] < math.inf]
            soonest.append(bodies[min(usable, key=sizes.__getitem__, default=0)])
            alternatives.append([(bodies[index], weights[index]) for index in usable])
        self.free_choices = FREE_CHOICES
        if max_depth is not None:
            self.free_choices = DEEP_CHOICES
            alternatives = by_depth(grammar, alternatives, max_depth)
            soonest = [own[0][0] if len(own) == 1 else (_give_up,) for own in alternatives]
        choices = {symbol: own for symbol, own in enumerate(alternatives) if len(own) > 1}
        self.top_down = TopDown[str | DrawMember](soonest, choices, too_long(grammar))

    def sentences(self, n: int, seed: int, free_choices: int | None = None) -> list[Sentence]:
        """`n` sentences, or fewer if most draws are dropped."""
        draws = self._draws(n, seed, self.free_choices if free_choices is None else free_choices)
        finished = (sentence for sentence in draws if sentence is not None)
        return list(track(islice(finished, n), n, "Sampling"))

    def distinct(self, n: int, seed: int) -> list[Sentence]:
        """`n` different sentences, or fewer if no more turn up."""
        found: dict[Sentence, None] = {}
        last_find = 0
        for number, sentence in enumerate(self._draws(n, seed, self.free_choices)):
            if sentence is not None and sentence not in found:
                found[sentence], last_find = None, number
            if len(found) == n or (found and number - last_find == FRUITLESS_DRAWS):
                break
        return list(found)

    def _draws(self, n: int, seed: int, free_choices: int) -> Iterator[Sentence | None]:
        """Enough for `n` sentences. None is a draw that was dropped."""
        generator, dropped = random.Random(seed), 0
        for number in range(1, DRAWS_PER_SENTENCE * n + 1):
            try:
                yield self._sentence(generator, free_choices)
            except _Unfinished:
                dropped += 1
                if dropped == number == min(FRUITLESS_DRAWS, DRAWS_PER_SENTENCE * n):
                    cause = f"at this depth, no draw ends within {free_choices:,} choices"
                    raise GrambitsError(
                        cause, "drop --max-depth", Place(self.grammar.path)
                    ) from None
                yield None

    def _sentence(self, generator: random.Random, free_choices: int) -> Sentence:
        if self.speller:
            return self.speller.sentence(partial(self._words, generator), free_choices)
        words = self._words(generator, self.grammar.start, free_choices)
        return self.deriver.words(list(map(int, words))) if self.deriver else words

    def _words(self, generator: random.Random, symbol: int, free_choices: int) -> Sentence:
        return tuple(self.top_down.leaves(symbol, generator, free_choices))


class _Unfinished(Exception):
    """A draw has used up its choices."""


def _give_up(chance: float) -> str:
    raise _Unfinished


def _no_sentence(grammar: Grammar) -> GrambitsError:
    if grammar.start in productive(grammar):
        return empty_classes(grammar)
    error = never_finishes(grammar)
    remedy = "add a rule that stops, since a free stop cannot be sampled"
    return GrambitsError(error.cause, remedy, error.place)


def _draw(members: TokenClass, lexicon: Lexicon, whole: bool) -> DrawMember | None:
    """The way to draw a member, or None for an empty class."""
    if whole and (characters := as_characters(members)):
        ranges = characters.without(SURROGATES).ranges
        ends = list(accumulate(high - low + 1 for low, high in ranges))
        shifts = [high + 1 - end for (_, high), end in zip(ranges, ends, strict=True)]

        def character(chance: float) -> str:
            position = int(chance * ends[-1])
            return chr(position + shifts[bisect_right(ends, position)])

        return character if ranges else None
    words = [lexicon.words[token] for token in lexicon.members(members)]
    return (lambda chance: words[int(chance * len(words))]) if words else None
