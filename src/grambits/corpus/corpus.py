"""A corpus as it was given. The grammar usually decides how it is split into tokens."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from grambits import limits
from grambits.base.tokens import UNITS, Unit, normalise, tokenise
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.errors import NOWHERE, GrambitsError, Place, listed
from grambits.grammar.trees.objects import with_our_trees
from grambits.grammar.trees.penn import Cleaning
from grambits.grammar.trees.tree import Tree

RawSentence = str | Sequence[str]
"""A sentence as a string, or already as tokens."""


class Corpus:
    """Sentences, tokenised once for each unit that is asked for.

    A tree stands for its words. `tokens` fixes the unit. `lexicon` holds words that come first
    in V, in its order.
    """

    def __init__(
        self,
        sentences: Iterable[RawSentence | Tree],
        tokens: Unit | None = None,
        lexicon: Iterable[str] = (),
        places: Sequence[Place] | None = None,
    ) -> None:
        if tokens not in (None, *UNITS):
            raise GrambitsError(f"there is no token unit {tokens}", f"use {listed(UNITS)}")
        items = with_our_trees(collection(sentences, "the corpus"), Cleaning())
        self.texts = tuple(
            item if isinstance(item, str) else _words(item, line)
            for line, item in enumerate(items, 1)
        )
        self.unit = tokens
        self.given_words = _strings(lexicon, "the lexicon")
        self.places = places or [Place("", line) for line in range(1, len(self.texts) + 1)]
        self._tokenised: dict[Unit, TokenisedCorpus] = {}

    def __len__(self) -> int:
        return len(self.texts)

    def tokenised(self, unit: Unit) -> TokenisedCorpus:
        if unit not in self._tokenised:
            sentences = [
                _sentence(text, unit, place)
                for text, place in zip(self.texts, self.places, strict=True)
            ]
            given = _sentence(self.given_words, unit, Place("the lexicon"))
            lexicon = Lexicon(chain(given, chain.from_iterable(sentences)))
            self._tokenised[unit] = TokenisedCorpus(sentences, self.places, unit, lexicon)
        return self._tokenised[unit]


def refuse_too_many(count: int, most: int, what: str, path: str) -> None:
    """Before a file's sentences or nodes are made, since each takes some hundred bytes."""
    if count > most:
        raise GrambitsError(f"more than {most:,} {what}", "use a part of the file", Place(path))


def collection(items: object, what: str, place: Place = NOWHERE) -> Iterable[Any]:
    """A string would come apart into its characters, and a mapping would lose its counts."""
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise GrambitsError(
            f"{what} cannot be of type {type(items).__name__}", "pass a list", place
        )
    return items


def _words(item: Sequence[str] | Tree, line: int) -> tuple[str, ...]:
    return item.words() if isinstance(item, Tree) else _strings(item, "a sentence", Place("", line))


def _strings(tokens: Iterable[str], what: str, place: Place = NOWHERE) -> tuple[str, ...]:
    found = tuple(collection(tokens, what, place))
    try:
        "".join(found)  # Fails unless all are strings, and is faster than asking each.
    except TypeError:
        raise GrambitsError(
            f"{what} has a token that is not a string", "pass only the words", place
        ) from None
    return found


def _sentence(text: RawSentence, unit: Unit, place: Place) -> Sentence:
    if isinstance(text, str):
        sentence = tokenise(text, unit)
    elif unit == "chars":
        sentence = tuple("".join(text))
    else:
        sentence = tuple(normalise(token, unit) for token in text)
    if len(sentence) > limits.SENTENCE_TOKENS:
        raise GrambitsError(
            f"the sentence has more than {limits.SENTENCE_TOKENS:,} tokens", "split it", place
        )
    return sentence
