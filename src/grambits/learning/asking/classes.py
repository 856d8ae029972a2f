"""Find the tokens and the phrases that are valid wherever some token is.

    wherever `nil` is valid         so are `true` and NUMBER, which make a class of tokens
                                    and `{ }` and `not nil`, which make a category of phrases

A class lets one rule stand for many. A category is shared by all the places that take its phrases.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from grambits.learning.asking.teacher import Teacher
from grambits.learning.brackets import Brackets, balanced_ends
from grambits.learning.rules import ROOT
from grambits.learning.search.phrases import PhraseBoundaries
from grambits.learning.thresholds import ENOUGH

CONTEXTS = 12
"""A token is replaced in at most so many of the places where the samples have it."""

TRIED_PHRASES = 200
"""So many of the shortest phrases show whether a token has a category."""


class Context(NamedTuple):
    """A sentence with a hole."""

    left: str
    right: str

    def around(self, phrase: str) -> str:
        return self.left + phrase + self.right


class PhraseCategory(NamedTuple):
    """The phrases that are valid in all of these contexts of a token, and some examples."""

    token: str
    contexts: tuple[Context, ...]
    phrases: Sequence[str]


class Alphabet:
    """What is known about the terminals. `classes` and `categories` are empty until `ask`."""

    def __init__(self, sentences: Sequence[str], brackets: Brackets, ends: PhraseBoundaries):
        self._sentences, self._brackets, self.boundaries = sentences, brackets, ends
        self._representatives: dict[int, str] = {}
        padded = (ROOT + sentence + ROOT for sentence in sentences)
        self._pairs = {left + right for sentence in padded for left, right in pairwise(sentence)}
        self.classes: list[str] = []
        """Each is a string of terminals. The largest come first."""
        self.categories: list[PhraseCategory] = []

    def canonical(self, phrase: str) -> str:
        """Return the phrase with one terminal in place of all that are interchangeable with it."""
        return phrase.translate(self._representatives)

    def may_meet(self, left: str, right: str) -> bool:
        """Return whether a sample has the end of `left` next to the start of `right`.

        An empty string stands for the start or the end of a sentence.
        """
        return self.canonical((left[-1:] or ROOT) + (right[:1] or ROOT)) in self._pairs

    def may_fit(self, context: Context, phrase: str) -> bool:
        """Return whether it is worth asking if the phrase is valid in the context."""
        return self.may_meet(context.left, phrase) and self.may_meet(phrase, context.right)

    def ask(self, teacher: Teacher) -> None:
        """Find the classes and the categories."""
        is_valid = teacher.answers(self._sentences)
        places: dict[str, list[Context]] = defaultdict(list)
        for sentence in sorted(filter(is_valid.get, self._sentences), key=len):
            for index, token in enumerate(sentence):
                if token not in self._brackets and token not in self._brackets.values():
                    places[token].append(Context(sentence[:index], sentence[index + 1 :]))
        tokens = sorted(places, key=lambda token: -len(places[token]))
        self._find_classes({token: self._varied(places[token]) for token in tokens}, teacher)
        phrases = self._short_phrases()
        for token in dict.fromkeys(self.canonical("".join(self.classes))):
            equals = [other for other in tokens if self.canonical(other) == token]
            contexts = [context for other in equals for context in places[other]]
            is_phrase = not any(ends.isdisjoint(equals) for ends in self.boundaries)
            if is_phrase and len(contexts) >= ENOUGH:
                self._find_category(token, self._varied(contexts), phrases, teacher)

    def _varied(self, contexts: Sequence[Context]) -> list[Context]:
        """Return a few short contexts, and prefer those that put new terminals beside the hole."""
        seen: set[tuple[str | None, str | None]] = set()
        novelty = {}
        for context in sorted(contexts, key=lambda context: len(context.around(""))):
            left, right = self.canonical(context.left[-1:]), self.canonical(context.right[:1])
            neighbours = {(left, None), (None, right), (left, right)}
            novelty[context] = len(neighbours - seen)
            seen |= neighbours
        return sorted(novelty, key=lambda context: -novelty[context])[:CONTEXTS]

    def _find_classes(self, places: dict[str, list[Context]], teacher: Teacher) -> None:
        """Give each token the class of those that can replace it. `places` has its contexts."""
        substitutes = dict.fromkeys(places, "")
        for token, contexts in places.items():
            trials = {
                other: [context.around(other) for context in contexts]
                for other in places
                if any(self.may_meet(context.left, other) for context in contexts)
                if any(self.may_meet(other, context.right) for context in contexts)
            }
            substitutes[token] = "".join(teacher.passing(trials))
            for other in substitutes[token]:
                if token in substitutes[other]:
                    self._representatives.setdefault(ord(token), self.canonical(other))
            # These are updated after each token, since the questions may run out at any one.
            classes = (members for members in substitutes.values() if len(members) > 1)
            self.classes = sorted(dict.fromkeys(classes), key=len, reverse=True)
            self._pairs = {self.canonical(pair) for pair in self._pairs}

    def _short_phrases(self) -> list[tuple[str, Context]]:
        """Return each short phrase of the samples with its neighbours, the shortest first."""
        found: dict[tuple[str, Context], None] = {}
        for sentence in self._sentences:
            canonical = self.canonical(sentence)
            for start in range(len(sentence)):
                for end in balanced_ends(sentence, start, ENOUGH, self._brackets):
                    if end - start > 1 and self.boundaries.is_phrase(sentence[start:end]):
                        neighbours = Context(canonical[:start][-1:], canonical[end : end + 1])
                        found[canonical[start:end], neighbours] = None
        return sorted(found, key=lambda pair: len(pair[0]))

    def _find_category(
        self,
        token: str,
        contexts: Sequence[Context],
        phrases: Sequence[tuple[str, Context]],
        teacher: Teacher,
    ) -> None:
        """Add the token's category if it has enough phrases. Only telling contexts are kept."""
        likely = (
            phrase
            for phrase, neighbours in phrases
            if self.may_fit(neighbours, token) and any(self.may_fit(c, phrase) for c in contexts)
        )
        members = list(dict.fromkeys(likely))[:TRIED_PHRASES]
        telling: list[Context] = []
        for context in contexts:
            fitting = teacher.passing({phrase: [context.around(phrase)] for phrase in members})
            if len(fitting) < len(members) or not telling:
                telling.append(context)
            members = fitting
        if len(members) >= ENOUGH:
            self.categories.append(PhraseCategory(token, tuple(telling), [token, *members]))
