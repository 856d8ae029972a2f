"""Add the rules that let a state derive a valid phrase, from left to right.

The phrase is cut into its first part and the rest. The first part is, by preference,

    the longest phrase of a category            a + 1 | do end         E B
    a pair of brackets with its inside          ( a , b ) | ;          ( A ) B
    a token of a class, or the token itself     + | 1                  O B

The inside and the rest each go to an old state if the oracle allows that, and else to a new one.
Going to an old state is what makes the grammar general and recursive.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from grambits.learning.asking.classes import Alphabet, Context
from grambits.learning.asking.snapshot import Snapshot
from grambits.learning.asking.states import States
from grambits.learning.asking.teacher import Teacher
from grambits.learning.brackets import Brackets, balanced_ends
from grambits.learning.rules import is_nonterminal

LONGEST_CATEGORY_PHRASE = 60

AT_ONCE = 4
"""So many old states are tried side by side, so that an oracle can use several cores."""

ANY_STATE = ""
"""In a cut, this is the symbol of a part whose state is yet to be chosen."""


class Part(NamedTuple):
    """Some tokens of a phrase, and the symbol that is to derive them, if it is known."""

    symbol: str
    phrase: str


class Coverer:
    def __init__(
        self, states: States, alphabet: Alphabet, brackets: Brackets, teacher: Teacher
    ) -> None:
        self._states, self._alphabet = states, alphabet
        self._brackets, self._teacher = brackets, teacher
        self._entered: dict[str, set[str]] = defaultdict(set)
        """The states that have followed each terminal."""

    def cover(self, sentences: Sequence[str], snapshot: Snapshot) -> None:
        """Make the grammar derive the sentences. What the snapshot derives needs no questions."""
        states, done = self._states, set[Part]()
        waiting = [Part(states.start, sentence) for sentence in reversed(sentences)]
        while waiting:
            state, phrase = part = waiting.pop()
            if state in states.contexts and part not in done:
                done.add(part)
                states.add_phrase(state, phrase)
                if not snapshot.derives([state + phrase])[0]:
                    waiting += reversed(self._parts(state, phrase))

    def _parts(self, state: str, phrase: str) -> list[Part]:
        """Find or add a rule for the phrase, and return what each of its symbols must derive."""
        states = self._states
        for cut in self._cuts(state, phrase):
            body = self._old_body(state, cut) or self._new_body(state, cut)
            if body and state + body not in states.refuted:
                states.bodies[state][body] = None
                return [Part(symbol, part.phrase) for symbol, part in zip(body, cut, strict=True)]
        states.bodies[state][phrase] = None
        return []

    def _cuts(self, state: str, phrase: str) -> Iterator[list[Part]]:
        """Yield the ways to cut the phrase into the parts of one rule, the preferred first."""
        if not phrase:
            return
        for category, end in self._category_phrases(state, phrase):
            self._states.add_phrase(category, phrase[:end])
            yield [Part(category, phrase[:end]), Part(ANY_STATE, phrase[end:])]
        first, brackets = phrase[0], self._brackets
        if closer := brackets.get(first):
            end = max(balanced_ends(phrase, 1, len(phrase), brackets), default=1)
            inside = [Part(first, first), Part(ANY_STATE, phrase[1:end])]
            if phrase[end : end + 1] == closer and closer in brackets:  # It opens the next pair.
                yield [*inside, Part(ANY_STATE, phrase[end:])]
            elif phrase[end : end + 1] == closer:
                yield [*inside, Part(closer, closer), Part(ANY_STATE, phrase[end + 1 :])]
        classes = (name for name, members in self._states.classes.items() if first in members)
        for symbol in [*classes, first]:
            yield [Part(symbol, first), Part(ANY_STATE, phrase[1:])]

    def _category_phrases(self, state: str, phrase: str) -> list[tuple[str, int]]:
        """Return each category that has a start of the phrase, with its end, the longest first."""
        states, alphabet, trials = self._states, self._alphabet, {}
        left, right = states.contexts[state][0]
        for name, (token, contexts, _) in states.categories.items():
            if not any(alphabet.may_meet(context.left, phrase) for context in contexts):
                continue
            for end in balanced_ends(phrase, 0, LONGEST_CATEGORY_PHRASE, self._brackets):
                start, rest = phrase[:end], phrase[end:]
                is_circular = not rest and state in states.categories
                is_likely = start[-1] in alphabet.boundaries.enders and alphabet.may_fit(
                    Context(left, rest + right), token
                )
                if is_likely and not is_circular:
                    replaced = states.placed(state, token + rest)
                    trials[name, end] = states.placed(name, start) + replaced
        return sorted(self._teacher.passing(trials), key=lambda found: -found[1])[:AT_ONCE]

    def _old_body(self, state: str, cut: Sequence[Part]) -> str | None:
        """Return a body of the state that has the form of the cut, and whose states take it."""
        states, trials = self._states, {}
        for body in states.bodies[state]:
            pairs = list(zip(body, cut, strict=False))
            if len(body) == len(cut) and all(self._suits(symbol, part) for symbol, part in pairs):
                trials[body] = [
                    sentence
                    for symbol, part in pairs
                    if part.symbol == ANY_STATE
                    for sentence in states.placed(symbol, part.phrase)
                ]
        passed = self._teacher.passing(trials)
        return max(passed, key=lambda body: len(states.phrases[body[-1]]), default=None)

    def _suits(self, symbol: str, part: Part) -> bool:
        if part.symbol == ANY_STATE:
            return symbol in self._states.contexts
        return symbol == part.symbol

    def _new_body(self, state: str, cut: Sequence[Part]) -> str | None:
        """Return a body for the cut, or None if its class or category does not fit here."""
        body = ""
        for index, (symbol, _) in enumerate(cut):
            before = "".join(part.phrase for part in cut[:index])
            phrase, after = cut[index].phrase, "".join(part.phrase for part in cut[index + 1 :])
            if symbol == ANY_STATE:
                place = Context(before, after)
                symbol = self._old_state(state, body, place, phrase)
                symbol = symbol or self._new_state(state, body, place, phrase)
                self._states.add_phrase(symbol, phrase)
                self._entered[self._alphabet.canonical(before[-1])].add(symbol)
            elif is_nonterminal(symbol):
                tests = self._states.tests(state, body + symbol, after)
                if not self._teacher.passes(tests):
                    return None
            body += symbol
        return body

    def _old_state(self, state: str, body: str, place: Context, phrase: str) -> str:
        """Return the richest state that has the phrase and may continue the body, or else ""."""
        states, alphabet = self._states, self._alphabet
        entered = self._entered[alphabet.canonical(place.left[-1])]
        first = alphabet.canonical(phrase[:1])
        likely = [
            other
            for other, (context, *_) in states.contexts.items()
            if other not in states.categories and state + body + other not in states.refuted
            if not phrase or alphabet.may_meet(context.left, phrase)
            if other in entered or any(start == first for start, _ in states.phrases[other])
        ]
        likely.sort(key=lambda other: -len(states.phrases[other]))
        for index in range(0, len(likely), AT_ONCE):
            trials = {
                other: chain(
                    states.placed(other, phrase), states.tests(state, body + other, place.right)
                )
                for other in likely[index : index + AT_ONCE]
            }
            if passed := self._teacher.passing(trials):
                return passed[0]
        return ""

    def _new_state(self, state: str, body: str, place: Context, phrase: str) -> str:
        """Return the state for what is valid in this place of the state's contexts.

        Its contexts have the body's latest counterexamples if they can. So it differs from the
        state that those refuted.
        """
        states = self._states
        latest = [states.counterexamples[s][:1] if is_nonterminal(s) else [s] for s in body]
        before = "".join(chain.from_iterable(latest)) if all(latest) else place.left
        if not self._teacher.passes(states.placed(state, before + phrase + place.right)):
            before = place.left
        contexts = states.contexts[state]
        return states.state(
            tuple(Context(left + before, place.right + right) for left, right in contexts)
        )
