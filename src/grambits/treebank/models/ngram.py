"""Markov grammars: n-gram models, kept as right-linear grammars.

    <.. the> -> "cat" <.. cat> [1.5]     a continuation that was seen
    <.. the> -> [0.5]                    the end mark
    <.. the> -> <..> [1]                 the reserved mass, to the shorter history

Read as a grammar, a derivation may back off where the model would not, and forget some history.
`Ngram` walks the same rules as the model does, and so gives the exact figure.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum, inf, log2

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

MARK = None
"""The start mark in a history, and the end mark after one."""

History = tuple[str | None, ...]
_Counts = dict[History, dict[str | None, int]]


def ngrams(sentence: Sentence, order: int) -> Iterator[History]:
    """One for each word and one for the end. Those at the start are cut after one start mark."""
    marked = (MARK, *sentence, MARK)
    return (marked[max(0, stop - order) : stop] for stop in range(2, len(marked) + 1))


def estimate_ngram(
    data: Data, *, order: int = 3, smoothing: Smoothing = DEFAULT_SMOOTHING, tokens: Unit = "words"
) -> Ngram:
    require_order("order", order, 1)
    require_smoothing(smoothing)
    sentences = sentences_of(data, tokens)
    levels = _counts(sentences, order, smoothing)
    start: History = (MARK,)[: order - 1]
    histories = dict.fromkeys([start, *(history for level in levels[::-1] for history in level)])
    numbers = {history: number for number, history in enumerate(histories)}
    rules = []
    for level in levels[::-1]:
        if smoothing != "none":
            taken = discounts((c for seen in level.values() for c in seen.values()), smoothing)
        for history, seen in level.items():
            head = numbers[history]
            left, reserved = (seen, 0.0) if smoothing == "none" else discounted(seen, taken)
            kept = history[1:] if len(history) == order - 1 else history
            for word, weight in left.items():
                body = () if word is MARK else (word, numbers[(*kept, word)[: order - 1]])
                rules.append(Rule(head, body, float(weight)))
            if reserved and history:
                rules.append(Rule(head, (numbers[history[1:]],), reserved))
            elif reserved:
                words = {word: count for word, count in seen.items() if word is not MARK}
                shares = UnknownWords(words).shares(words, reserved)
                rules += [Rule(head, (kind, head), share) for kind, share in shares.items()]
    names = Names()
    grammar = Grammar(
        tuple([names.fresh(_name(history)) for history in histories]),
        tuple(sorted(rules, key=lambda rule: rule.head)),
        unit=tokens,
        weighted=True,
    )
    return Ngram.of("ngram", grammar, {"smoothing": smoothing, "order": order}, {})


def _counts(sentences: Sequence[Sentence], order: int, smoothing: Smoothing) -> list[_Counts]:
    """What follows each history, by the length of the history."""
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


def _name(history: History) -> str:
    words = [word for word in history if word is not MARK]
    return " ".join(["^" if MARK in history else "..", *words])


@dataclass(slots=True)
class _State:
    """For each continuation its weight and the next state. An UNKNOWN is its shape in a tuple."""

    steps: dict[str | tuple[str] | None, tuple[float, Nonterminal]] = field(default_factory=dict)
    shorter: Nonterminal | None = None
    reserved: float = 0.0
    total: float = 0.0
    back_off: float | None = None


class Ngram(ListedModel):
    def sentence_bits(self, job: Job) -> list[float]:
        return [self._bits(sentence) for sentence in job.sentences]

    def _bits(self, sentence: Sentence) -> float:
        state, bits = self.grammar.start, 0.0
        for word in (*sentence, MARK):
            event = word if word is MARK or word in self.words else (word_shape(word),)
            probability, state = self.step(state, event)
            if probability <= 0:
                return inf
            bits -= log2(probability)
        return bits

    def step(self, start: Nonterminal, event: str | tuple[str] | None) -> tuple[float, int]:
        """P(event | state), and the state after it.

        Katz backs off only where the event was not seen. The others always add the shorter
        history's share.
        """
        probability, share, after = 0.0, 1.0, None
        number: Nonterminal | None = start
        while number is not None:
            state = self._states[number]
            if event in state.steps:
                weight, following = state.steps[event]
                probability += share * weight
                after = following if after is None else after
                if self._is_katz:
                    break
            share *= self._back_off(state) if self._is_katz else state.reserved
            number = state.shorter
        return probability, start if after is None else after

    def _back_off(self, state: _State) -> float:
        """Katz's α: the reserved mass, over the mass that the shorter history has for the rest.

        Whatever follows a history also follows the shorter one.
        """
        if state.back_off is None:
            state.back_off = 0.0
            if state.shorter is not None:
                steps = self._states[state.shorter].steps
                rest = 1 - fsum([steps[event][0] for event in state.steps if event in steps])
                state.back_off = state.reserved / rest if rest > 0 else 0.0
        return state.back_off

    @cached_property
    def _is_katz(self) -> bool:
        return self.options.get("smoothing") == "katz"

    @cached_property
    def _states(self) -> list[_State]:
        rules = self.grammar.rules
        states = [_State() for _ in self.grammar.names]
        for rule in rules:
            states[rule.head].total += rule.weight
        for rule in rules:
            state = states[rule.head]
            probability = rule.weight and rule.weight / state.total
            match rule.body:
                case (str() as word, int() as after) if word not in state.steps:
                    state.steps[word] = probability, after
                case (Unknown() as kind, int() as after) if (kind.shape,) not in state.steps:
                    state.steps[(kind.shape,)] = probability, after
                case (int() as shorter,) if state.shorter is None:
                    state.shorter, state.reserved = shorter, probability
                case ():
                    state.steps[MARK] = probability, rule.head
                case _:
                    raise _not_an_ngram(rule)
        graph = [() if state.shorter is None else (state.shorter,) for state in states]
        for component in components(graph):
            if is_cycle(graph, component):
                raise _not_an_ngram(rules[self.grammar.alternatives[component[0]][0]])
        return states


def _not_an_ngram(rule: Rule) -> GrambitsError:
    return GrambitsError(
        "this is not a rule of an n-gram model",
        "remove its first and last line to use the file as a plain grammar",
        rule.place,
    )
