"""A corpus after tokenisation, in the form that scoring needs."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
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


@dataclass(frozen=True, eq=False, repr=False)
class TokenisedCorpus:
    """Sentences over a lexicon that holds all their tokens. What is derived from them is kept."""

    sentences: Sequence[Sentence]
    places: Sequence[Place]
    unit: Unit
    lexicon: Lexicon
    added: int = 0
    """So many words at the end of the lexicon come from the alphabet, which both sides know."""

    @property
    def own_words(self) -> Sequence[str]:
        return self.lexicon.words[: len(self.lexicon) - self.added]

    @cached_property
    def tokens(self) -> int:
        return sum(map(len, self.sentences))

    @cached_property
    def distinct_index(self) -> list[int]:
        """For each sentence, its position in `distinct`."""
        positions: dict[Sentence, int] = {}
        return [positions.setdefault(sentence, len(positions)) for sentence in self.sentences]

    @cached_property
    def distinct(self) -> list[tuple[int, ...]]:
        """The different sentences as token ids, in order of first appearance."""
        number = self.lexicon.ids.__getitem__
        return [tuple(map(number, sentence)) for sentence in dict.fromkeys(self.sentences)]

    @cached_property
    def repeats(self) -> list[int]:
        """How often each sentence of `distinct` occurs."""
        return list(Counter(self.distinct_index).values())

    @cached_property
    def digest(self) -> str:
        """Identifies the sentences and the set of words, however they were stored."""
        content = json.dumps([sorted(self.own_words), self.sentences], separators=(",", ":"))
        return hashlib.sha256(content.encode()).hexdigest()[:12]

    def with_words(self, words: Iterable[str]) -> TokenisedCorpus:
        """The same sentences over a lexicon that begins with `words`."""
        lexicon = Lexicon(chain(words, self.lexicon.words))
        return TokenisedCorpus(self.sentences, self.places, self.unit, lexicon)

    def with_alphabet(self, alphabet: Alphabet) -> TokenisedCorpus:
        """Under `ascii`, a lexicon of characters ends with whatever it lacks of `ASCII`."""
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
