"""Draw random sentences from a grammar. Drawing always ends, and a seed fixes the result."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice

from grambits.base.algebra.equations import cheapest
from grambits.base.algebra.graphs import reachable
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
from grambits.grammar.rules import Grammar, Nonterminal
from grambits.grammar.transforms import without_zero_weights
from grambits.inputs import CorpusLike, GrammarLike, require_a_count
from grambits.scoring.derivations.generate import empty_classes, too_long, with_lexicon
from grambits.scoring.derivations.top_down import TopDown

FREE_CHOICES = 200
"""After this many choices in a sentence, each nonterminal finishes as soon as it can."""

DEEP_CHOICES = 1000
"""Under a `max_depth`, a draw that needs more choices is dropped. It might never end."""

DRAWS_PER_SENTENCE = 10
"""At most this many draws are made for each sentence that is asked for."""

FRUITLESS_DRAWS = 500
"""Drawing also stops after this many draws in a row that give nothing new."""

DrawMember = Callable[[float], str]
"""A function that picks a member of a class, given a random number from 0 to 1."""

_Body = tuple[Nonterminal | str | DrawMember, ...]
_Alternatives = list[tuple[_Body, float]]
"""The bodies of one nonterminal, with their weights."""


def sample(
    grammar: GrammarLike,
    n: int,
    corpus: CorpusLike | Lexicon | None = None,
    *,
    seed: int = 0,
    free_choices: int = FREE_CHOICES,
) -> list[Sentence]:
    """Return `n` random sentences.

    The alternatives that can finish are drawn by their weights, or uniformly if there are none. A
    class gives one of its members in `corpus`.
    """
    require_a_count(n)
    return Sampler(*with_lexicon(grammar, corpus)).sentences(n, seed, free_choices)


class Sampler:
    """Draws sentences from one grammar.

    With `whole_classes`, a class of characters can give any member, and not just those in the
    lexicon. With `max_depth` it draws as the Arvada learner does: to a limited depth, and without
    ignored text.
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
        draws: dict[TokenClass, DrawMember] = {}
        for token_class in grammar.classes:
            if draw := _draw(token_class, lexicon, whole):
                draws[token_class] = draw
        empty = set(grammar.classes) - draws.keys()
        # The size of a derivation is its number of rules and symbols.
        rule_sizes = [
            1 + len(rule.body) if empty.isdisjoint(rule.body) else math.inf
            for rule in grammar.rules
        ]
        least = cheapest(len(grammar.names), terms(grammar, rule_sizes))
        if least[grammar.start] == math.inf:
            raise _no_sentence(grammar)
        sizes = [
            size + sum(least[symbol] for symbol in nonterminals_in(rule))
            for rule, size in zip(grammar.rules, rule_sizes, strict=True)
        ]
        bodies: list[_Body] = [
            tuple(draws.get(s, "") if isinstance(s, TokenClass) else s for s in rule.body)
            for rule in grammar.rules
        ]
        weights = [rule.weight if grammar.weighted else 1.0 for rule in grammar.rules]
        # `soonest` has the body with which each nonterminal finishes in the fewest steps.
        soonest, alternatives = [], []
        for indices in grammar.alternatives:
            usable = [index for index in indices if sizes[index] < math.inf]
            soonest.append(bodies[min(usable, key=sizes.__getitem__, default=0)])
            alternatives.append([(bodies[index], weights[index]) for index in usable])
        self.free_choices = FREE_CHOICES
        if max_depth is not None:
            self.free_choices = DEEP_CHOICES
            alternatives = _by_depth(grammar, alternatives, max_depth)
            soonest = [rules[0][0] if len(rules) == 1 else (_give_up,) for rules in alternatives]
        choices = {symbol: rules for symbol, rules in enumerate(alternatives) if len(rules) > 1}
        self.top_down = TopDown[str | DrawMember](soonest, choices, too_long(grammar))

    def sentences(self, n: int, seed: int, free_choices: int | None = None) -> list[Sentence]:
        """Return `n` sentences, or fewer if most draws are dropped."""
        draws = self._draws(n, seed, self.free_choices if free_choices is None else free_choices)
        finished = (sentence for sentence in draws if sentence is not None)
        return list(track(islice(finished, n), n, "Sampling"))

    def distinct(self, n: int, seed: int) -> list[Sentence]:
        """Return `n` different sentences, or fewer if no more turn up."""
        found: dict[Sentence, None] = {}
        last_find = 0
        for number, sentence in enumerate(self._draws(n, seed, self.free_choices)):
            if sentence is not None and sentence not in found:
                found[sentence], last_find = None, number
            if len(found) == n or (found and number - last_find == FRUITLESS_DRAWS):
                break
        return list(found)

    def _draws(self, n: int, seed: int, free_choices: int) -> Iterator[Sentence | None]:
        """Yield as many draws as `n` sentences may take. A draw that was dropped is None."""
        generator, dropped = random.Random(seed), 0
        for number in range(1, DRAWS_PER_SENTENCE * n + 1):
            try:
                yield self._sentence(generator, free_choices)
            except _Unfinished:
                dropped += 1
                all_were_dropped = dropped == number
                if all_were_dropped and number == min(FRUITLESS_DRAWS, DRAWS_PER_SENTENCE * n):
                    cause = f"at this depth, no draw ends within {free_choices:,} choices"
                    place = Place(self.grammar.path)
                    raise GrambitsError(cause, "drop --max-depth", place) from None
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
    """Return the function that draws a member of a class, or None if the class is empty."""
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


def _by_depth(
    grammar: Grammar, alternatives: Sequence[_Alternatives], max_depth: int
) -> list[_Alternatives]:
    """Return a copy of each nonterminal for each depth. The last copy serves all greater depths.

    This limits the depth as Arvada does (Kulkarni, Lemieux and Sen 2021). The start symbol has
    depth 0. From the limit on, a nonterminal chooses among its alternatives that hold no
    nonterminal, if it has any. So `list -> 'a' list | 'b'` with a limit of 1 becomes

        list at 0 -> 'a' (list at 1) | 'b'
        list at 1 -> 'b'

    A helper nonterminal, such as the one that `x*` expands to, adds no depth. A helper that only
    derives text counts as a terminal.
    """
    phrases = _phrases(grammar)
    copies: list[_Alternatives] = []
    for depth in range(max_depth + 1):
        for head, rules in enumerate(alternatives):
            if depth == max_depth:
                final = [(body, weight) for body, weight in rules if phrases.isdisjoint(body)]
                rules = final or rules
            below = depth if head in grammar.helpers else min(depth + 1, max_depth)
            offset = below * len(grammar.names)
            copies.append([(_shifted(body, offset), weight) for body, weight in rules])
    return copies


def _phrases(grammar: Grammar) -> set[Nonterminal]:
    """Return the nonterminals that the user wrote, and the helpers that lead to one of those."""
    users: list[list[int]] = [[] for _ in grammar.names]
    for rule in grammar.rules:
        for symbol in nonterminals_in(rule):
            users[symbol].append(rule.head)
    return reachable(users, set(range(len(users))) - grammar.helpers)


def _shifted(body: _Body, offset: int) -> _Body:
    return tuple(symbol + offset if isinstance(symbol, int) else symbol for symbol in body)
