"""Rebuild a grammar and a corpus from a packed file alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

from grambits import limits
from grambits.base.files import AnyPath, path_name, read_bytes
from grambits.corpus.corpus import Corpus
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import ASCII, Alphabet, Sentence
from grambits.errors import GrambitsError, Place
from grambits.grammar.rules import Grammar
from grambits.scoring.packing.coder import Decoder
from grambits.scoring.packing.container import Envelope, damaged, unseal
from grambits.scoring.packing.received_grammar import Budget, read_grammar
from grambits.scoring.packing.received_sentences import SentenceReader


@dataclass(frozen=True, repr=False)
class Unpacked:
    """The content of a packed file.

    `grammar` scores as the packed one did, but its names are N0, N1 and so on, and its classes are
    narrowed to the lexicon. `lexicon` has the words that the file spells out, and `choices` is the
    pricing that it uses.
    """

    grammar: Grammar
    sentences: Sequence[Sentence]
    lexicon: Sequence[str]
    choices: str
    alphabet: Alphabet

    @property
    def corpus(self) -> Corpus:
        return Corpus(self.sentences, self.grammar.unit, self.lexicon)


class HasData(Protocol):
    """The result of `pack`."""

    @property
    def data(self) -> bytes: ...


def unpack(packed: bytes | AnyPath | HasData) -> Unpacked:
    """Open a packed file, given as its content, its path, or the result of `pack`."""
    content = getattr(packed, "data", packed)
    path = "" if isinstance(content, bytes) else path_name(packed)
    data = content if isinstance(content, bytes) else read_bytes(path)
    try:
        return _read(unseal(data))
    except GrambitsError as found:
        error = found
    except ValueError:
        error = damaged()
    raise GrambitsError(error.cause, error.remedy, Place(path))


def _read(envelope: Envelope) -> Unpacked:
    decoder, budget = Decoder(envelope.message), Budget()
    words = tuple(decoder.word() for _ in range(decoder.count()))
    lexicon = Lexicon(chain(words, ASCII) if envelope.alphabet == "ascii" else words)
    size = decoder.count()
    budget.spend(size)
    any_escaped = decoder.bit()
    choices = envelope.choices
    if choices == "auto":
        choices = "adaptive" if decoder.bit() else "uniform"

    grammar, members = read_grammar(decoder, lexicon, envelope.unit, budget)
    escapes = 0
    if any_escaped:
        read_uniform = decoder.model(size, adaptive=False)
        escapes = read_uniform() + 1
    is_escaped = decoder.subset(size, escapes).tolist()
    reader = SentenceReader(grammar, members, lexicon, adaptive=choices == "adaptive")
    sentences = reader.read(decoder, is_escaped, budget)
    decoder.finish()

    if sum(map(len, chain.from_iterable(sentences))) > limits.FILE_BYTES:
        raise GrambitsError(f"a packed corpus cannot be larger than {limits.FILE_BYTES >> 20} MiB")
    return Unpacked(grammar, sentences, words, choices, envelope.alphabet)
