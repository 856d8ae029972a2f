"""A corpus after tokenisation, in the form that scoring needs."""

from __future__ import annotations

import hashlib
import json
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal, get_args

from grambits.base.tokens import Unit
from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError, Place

Sentence = tuple[str, ...]

Alphabet = Literal["ascii", "corpus"]
ASCII = "\t\n\r" + "".join(map(chr, range(0x20, 0x7F)))

_SENTENCES_HASHED_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class TokenisedCorpus:
    """Sentences, and a lexicon that holds all their tokens.

    A sentence that occurs several times is parsed only once, so most callers work on `distinct`.
    """

    sentences: Sequence[Sentence]
    places: Sequence[Place]
    unit: Unit
    lexicon: Lexicon
    added: int = 0
    """How many words at the end of the lexicon come from the alphabet, and need not be sent."""

    @property
    def own_words(self) -> Sequence[str]:
        """The words of the lexicon, without those that only the alphabet added."""
        return self.lexicon.words[: len(self.lexicon) - self.added]

    @cached_property
    def tokens(self) -> int:
        return sum(map(len, self.sentences))

    @cached_property
    def _numbering(self) -> tuple[list[Sentence], Sequence[int]]:
        numbers: dict[Sentence, int] = {}
        index = array("I", (numbers.setdefault(s, len(numbers)) for s in self.sentences))
        return list(numbers), index

    @property
    def distinct_sentences(self) -> list[Sentence]:
        """The different sentences, in order of first appearance."""
        return self._numbering[0]

    @property
    def distinct_index(self) -> Sequence[int]:
        """The position in `distinct_sentences` of each sentence of the corpus."""
        return self._numbering[1]

    @cached_property
    def distinct(self) -> list[tuple[int, ...]]:
        """The `distinct_sentences` as token ids."""
        return self.as_ids(self.distinct_sentences)

    def as_ids(self, sentences: Iterable[Sentence]) -> list[tuple[int, ...]]:
        token_id = self.lexicon.ids.__getitem__
        return [tuple(map(token_id, sentence)) for sentence in sentences]

    @cached_property
    def repeats(self) -> list[int]:
        """How often each sentence of `distinct` occurs."""
        repeats = [0] * len(self.distinct_sentences)
        for index in self.distinct_index:
            repeats[index] += 1
        return repeats

    @cached_property
    def digest(self) -> str:
        """A hash that identifies the sentences and the set of words, however they were stored.

        It is the hash of the JSON text `[words,sentences]`, which is built in parts to save memory.
        """
        as_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        digest = hashlib.sha256(f"[{as_json(sorted(self.own_words))},[".encode())
        for start in range(0, len(self.sentences), _SENTENCES_HASHED_AT_ONCE):
            if start:
                digest.update(b",")
            part = as_json(self.sentences[start : start + _SENTENCES_HASHED_AT_ONCE])
            digest.update(part[1:-1].encode())
        digest.update(b"]]")
        return digest.hexdigest()[:12]

    def with_words(self, words: Iterable[str]) -> TokenisedCorpus:
        """Return the same sentences over a lexicon that begins with `words`."""
        lexicon = Lexicon(chain(words, self.lexicon.words))
        return TokenisedCorpus(self.sentences, self.places, self.unit, lexicon)

    def with_alphabet(self, alphabet: Alphabet) -> TokenisedCorpus:
        """Return the corpus with the characters of the alphabet added to the end of its lexicon.

        Only a corpus of characters changes, and only under the alphabet `ascii`.
        """
        if alphabet not in get_args(Alphabet):
            raise GrambitsError(f"alphabet cannot be {alphabet!r}", "use ascii or corpus")
        if alphabet == "corpus" or self.unit != "chars":
            return self
        return self._with_ascii or self

    @cached_property
    def _with_ascii(self) -> TokenisedCorpus | None:
        lexicon = Lexicon(chain(self.lexicon.words, ASCII))
        added = len(lexicon) - len(self.lexicon)
        return replace(self, lexicon=lexicon, added=added) if added else None
