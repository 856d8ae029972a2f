"""N-gram models (Markov grammars), stored as right-linear grammars.

Each history has a nonterminal. That of the history `the` is named `.. the`:

    <.. the> -> "cat" <.. cat> [1.5]     a word that was seen after it
    <.. the> -> [0.5]                    the end of the sentence
    <.. the> -> <..> [1]                 the reserved mass, which backs off to the shorter history

Read as a grammar, a derivation may back off where the model would not, and forget some history.
`Ngram` follows the same rules as a deterministic automaton, and so gives the exact probability.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import fsum, inf, log2
from operator import attrgetter

from grambits import limits
from grambits.base.algebra.graphs import components, is_cycle
from grambits.base.names import Names
from grambits.base.tokens import Unit
from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError
from grambits.grammar.classes import Unknown
from grambits.grammar.rules import Grammar, Nonterminal, Rule
from grambits.grammar.shapes import word_shape
from grambits.grammar.trees.markovise import require_order
from grambits.treebank.data import Data, sentences_of
from grambits.treebank.models.base import Job, ListedModel
from grambits.treebank.models.smoothing import (
    DEFAULT_SMOOTHING,
    Smoothing,
    UnknownWords,
    discounted,
    discounts,
    require_smoothing,
)

BOUNDARY = None
"""The start of the sentence where it stands in a history, and its end where it follows one."""

History = tuple[str | None, ...]
_Counts = dict[History, dict[str | None, int]]
"""For each history, how often each word follows it."""
_Event = str | tuple[str] | None
"""A known word, the shape of an unknown word in a tuple, or the end of the sentence."""


def ngrams(sentence: Sentence, order: int) -> Iterator[History]:
    """Return the n-gram that ends at each word, and the one that ends at the sentence's end.

    There is only one BOUNDARY before the sentence, so the first n-grams may be shorter.
    """
    padded = (*_first_history(order), *sentence, BOUNDARY)
    short = [padded[:length] for length in range(2, min(order, len(padded) + 1))]
    shifted = [padded[offset:] for offset in range(order)]
    return chain(short, zip(*shifted, strict=False))


def _first_history(order: int) -> History:
    return (BOUNDARY,) if order > 1 else ()


def estimate_ngram(
    data: Data, *, order: int = 3, smoothing: Smoothing = DEFAULT_SMOOTHING, tokens: Unit = "words"
) -> Ngram:
    require_order("order", order, 1)
    require_smoothing(smoothing)
    longest_first = _counts(sentences_of(data, tokens), order, smoothing)[::-1]
    start = _first_history(order)
    histories = [start, *(history for history in chain(*longest_first) if history != start)]
    numbers = {history: number for number, history in enumerate(histories)}
    rules = [rule for counts in longest_first for rule in _rules(counts, numbers, order, smoothing)]
    rules.sort(key=attrgetter("head"))
    names = _names(histories)
    grammar = Grammar(names, tuple(rules), unit=tokens, weighted=True)
    return Ngram.of("ngram", grammar, {"smoothing": smoothing, "order": order}, {})


def _rules(
    counts: _Counts, numbers: Mapping[History, Nonterminal], order: int, smoothing: Smoothing
) -> Iterator[Rule]:
    """Yield the rules of all the histories of one length."""
    if smoothing != "none":
        discount = discounts((n for seen in counts.values() for n in seen.values()), smoothing)
    for history, seen in counts.items():
        head = numbers[history]
        weights, reserved = (seen, 0.0) if smoothing == "none" else discounted(seen, discount)
        remembered = history[1:] if len(history) == order - 1 else history
        for word, weight in weights.items():
            if word is BOUNDARY:
                yield Rule(head, (), float(weight))
            else:
                next_history = (*remembered, word) if order > 1 else ()
                yield Rule(head, (word, numbers[next_history]), float(weight))
        if reserved and history:
            yield Rule(head, (numbers[history[1:]],), reserved)
        elif reserved:  # The empty history cannot back off, so its mass goes to unknown words.
            words = {word: count for word, count in seen.items() if word is not BOUNDARY}
            for unknown, share in UnknownWords(words).shares(words, reserved).items():
                yield Rule(head, (unknown, head), share)


def _counts(sentences: Sequence[Sentence], order: int, smoothing: Smoothing) -> list[_Counts]:
    """Return the counts for the histories of each length, from 0 up.

    Under smoothing, a shorter history also gets counts from the longer ones that back off to it.
    """
    grams: Counter[History] = Counter()
    for sentence in sentences:
        grams.update(ngrams(sentence, order))
        _require_room(len(grams))
    levels: list[_Counts] = [defaultdict(dict) for _ in range(order)]
    for gram, count in grams.items():
        levels[len(gram) - 1][gram[:-1]][gram[-1]] = count
    if smoothing == "none":
        return levels
    size = len(grams)
    for length in range(order - 1, 0, -1):
        for history, seen in levels[length].items():
            shorter = levels[length - 1][history[1:]]
            size -= len(shorter)
            for word, count in seen.items():
                shorter[word] = shorter.get(word, 0) + (1 if smoothing == "kneser-ney" else count)
            size += len(shorter)
        _require_room(size)
    return levels


def _require_room(size: int) -> None:
    if size > limits.NGRAMS:
        raise GrambitsError(f"there are more than {limits.NGRAMS:,} n-grams", "lower --order")


def _names(histories: Sequence[History]) -> tuple[str, ...]:
    """Return a name for each history: `^ the` at the start of a sentence, and else `.. the`."""
    names = []
    for history in histories:
        words = ("^", *history[1:]) if BOUNDARY in history else ("..", *history)
        names.append(" ".join(words))  # type: ignore[arg-type]
    if len(set(names)) < len(names):  # Words that contain spaces can make two names equal.
        return tuple(map(Names().fresh, names))
    return tuple(names)


@dataclass(slots=True)
class _State:
    """One history. `steps` has the probability of each event that was seen, and the next state."""

    steps: dict[_Event, tuple[float, Nonterminal]]
    shorter: Nonterminal | None = None
    reserved: float = 0.0
    """The probability that is left for the `shorter` history."""
    katz_weight: float | None = None


class Ngram(ListedModel):
    def sentence_bits(self, job: Job) -> list[float]:
        return [self._bits(sentence) for sentence in job.sentences]

    def _bits(self, sentence: Sentence) -> float:
        known = self.words
        events = [word if word in known else (word_shape(word),) for word in sentence]
        states, state, bits = self._states, self.grammar.start, 0.0
        for event in (*events, BOUNDARY):
            if states[state].shorter is None:  # Without back-off, one look-up is enough.
                probability, state = states[state].steps.get(event, (0.0, state))
            else:
                probability, state = self.step(state, event)
            if probability <= 0:
                return inf
            bits -= log2(probability)
        return bits

    def step(self, start: Nonterminal, event: _Event) -> tuple[float, Nonterminal]:
        """Return P(event | state), and the state after the event.

        Katz backs off only if the event was not seen. The other methods interpolate: they always
        add the shorter history's share.
        """
        states, is_katz = self._states, self._is_katz
        probability, share, after = 0.0, 1.0, None
        number: Nonterminal | None = start
        while number is not None:
            state = states[number]
            if step := state.steps.get(event):
                weight, following = step
                probability += share * weight
                if after is None:
                    after = following
                if is_katz:
                    break
            share *= self._katz_weight(state) if is_katz else state.reserved
            number = state.shorter
        return probability, start if after is None else after

    def _katz_weight(self, state: _State) -> float:
        """Return Katz's α: the reserved mass, over what the shorter history gives unseen events.

        This relies on every event that follows a history also following the shorter one.
        """
        if state.katz_weight is None:
            state.katz_weight = 0.0
            if state.shorter is not None:
                steps = self._states[state.shorter].steps
                rest = 1 - fsum([steps[event][0] for event in state.steps if event in steps])
                state.katz_weight = state.reserved / rest if rest > 0 else 0.0
        return state.katz_weight

    @cached_property
    def _is_katz(self) -> bool:
        return self.options.get("smoothing") == "katz"

    @cached_property
    def _states(self) -> list[_State]:
        """The state of each nonterminal. An edited file may have other rules, which are refused."""
        rules = self.grammar.rules
        states = [_State({}) for _ in self.grammar.names]
        totals = [0.0] * len(states)
        for rule in rules:
            totals[rule.head] += rule.weight
        for rule in rules:
            head, body, weight, _, _ = rule
            state = states[head]
            probability = weight / totals[head] if weight else 0.0
            if len(body) == 2 and isinstance(body[1], int):
                event = (body[0].shape,) if isinstance(body[0], Unknown) else body[0]
                if not isinstance(event, (str, tuple)) or event in state.steps:
                    raise _not_an_ngram(rule)
                state.steps[event] = probability, body[1]
            elif len(body) == 1 and isinstance(body[0], int) and state.shorter is None:
                state.shorter, state.reserved = body[0], probability
            elif not body:
                state.steps[BOUNDARY] = probability, head
            else:
                raise _not_an_ngram(rule)
        self._refuse_cycles(states)
        return states

    def _refuse_cycles(self, states: Sequence[_State]) -> None:
        """Refuse histories that back off to each other, since `step` would never end."""
        graph = [() if state.shorter is None else (state.shorter,) for state in states]
        if not any(graph):
            return
        for component in components(graph):
            if is_cycle(graph, component):
                first_rule = self.grammar.alternatives[component[0]][0]
                raise _not_an_ngram(self.grammar.rules[first_rule])


def _not_an_ngram(rule: Rule) -> GrambitsError:
    return GrambitsError(
        "this is not a rule of an n-gram model",
        "remove its first and last line to use the file as a plain grammar",
        rule.place,
    )
