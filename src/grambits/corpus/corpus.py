"""A corpus as it was given. The grammar usually decides how it is split into tokens."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, overload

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


class _Places(Sequence[Place]):
    """The place of each sentence, stored as two columns. A list takes ten times the memory."""

    def __init__(self, paths: Sequence[str], lines: Sequence[int]) -> None:
        self._paths, self._lines = paths, lines

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Place]:
        return map(Place, self._paths, self._lines)

    @overload
    def __getitem__(self, index: int) -> Place: ...
    @overload
    def __getitem__(self, index: slice) -> _Places: ...
    def __getitem__(self, index: int | slice) -> Place | _Places:
        if isinstance(index, slice):
            return _Places(self._paths[index], self._lines[index])
        return Place(self._paths[index], self._lines[index])


class Corpus:
    """A list of sentences, which is tokenised once for each token unit that is asked for.

    A tree stands for its words. `tokens` fixes the unit, which the grammar would otherwise choose.
    The words of `lexicon` come first in the corpus's lexicon, in the order given. `places` has the
    file and line of each sentence, for messages.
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
        self.places: Sequence[Place]
        if places:
            lines = array("I", [place.line for place in places])
            self.places = _Places([place.path for place in places], lines)
        else:
            self.places = _Places([""] * len(self.texts), range(1, len(self.texts) + 1))
        self._tokenised: dict[Unit, TokenisedCorpus] = {}

    def __len__(self) -> int:
        return len(self.texts)

    def tokenised(self, unit: Unit) -> TokenisedCorpus:
        if unit not in self._tokenised:
            sentences = _tokenise_all(self.texts, unit, self.places)
            [given] = _tokenise_all([self.given_words], unit, [Place("the lexicon")])
            lexicon = Lexicon(chain(given, chain.from_iterable(sentences)))
            self._tokenised[unit] = TokenisedCorpus(sentences, self.places, unit, lexicon)
        return self._tokenised[unit]


def refuse_too_many(count: int, most: int, what: str, path: str) -> None:
    """Raise an error if a file has more than `most` sentences or tree nodes.

    Call this before they are built, since each takes some hundred bytes.
    """
    if count > most:
        raise GrambitsError(f"more than {most:,} {what}", "use a part of the file", Place(path))


def collection(items: object, what: str, place: Place = NOWHERE) -> Iterable[Any]:
    """Return `items` if it can serve as a list, and raise an error otherwise.

    A string would come apart into its characters, and a mapping would lose its counts.
    """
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


def _tokenise_all(
    texts: Iterable[RawSentence], unit: Unit, places: Sequence[Place]
) -> list[Sentence]:
    sentences = []
    for index, text in enumerate(texts):
        if isinstance(text, str):
            sentence = tokenise(text, unit)
        elif unit == "chars":
            sentence = tuple("".join(text))
        else:
            sentence = tuple(normalise(token, unit) for token in text)
        if len(sentence) > limits.SENTENCE_TOKENS:
            cause = f"the sentence has more than {limits.SENTENCE_TOKENS:,} tokens"
            raise GrambitsError(cause, "split it", places[index])
        sentences.append(sentence)
    return sentences
