"""Rebuild a grammar and a corpus from a packed file alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

from grambits import limits
from grambits.base.algebra.equations import cheapest
from grambits.base.codes.ans import Decoder
from grambits.base.files import AnyPath, path_name, read_bytes
from grambits.corpus.corpus import Corpus
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import ASCII, Alphabet, Sentence
from grambits.errors import GrambitsError, Place
from grambits.grammar.properties import nonterminals_in, terms
from grambits.grammar.rules import Grammar, Symbol
from grambits.scoring.packing.container import Envelope, damaged, unseal
from grambits.scoring.packing.received_grammar import Members, read_grammar


@dataclass(frozen=True, repr=False)
class Unpacked:
    """`grammar` has abstract names and narrowed classes. It scores as the packed one did.

    `lexicon` has the words that the file spells, and `choices` is the code that it uses.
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
    decoder = Decoder(envelope.message)
    budget = _Budget(decoder)
    words = tuple(decoder.word() for _ in range(decoder.count()))
    lexicon = Lexicon(chain(words, ASCII) if envelope.alphabet == "ascii" else words)
    budget.spend(size := decoder.count())
    any_escaped = decoder.model(2, adaptive=False)()
    adaptive = envelope.choices == "adaptive"
    if envelope.choices == "auto":
        adaptive = bool(decoder.model(2, adaptive=False)())
    grammar, members = read_grammar(decoder, lexicon, envelope.unit, budget.spend)
    how_many = decoder.model(size, adaptive=False)() + 1 if any_escaped else 0
    escaped = decoder.subset(size, how_many)

    distinct: dict[Sentence, Sentence] = {}
    least = cheapest(len(grammar.names), terms(grammar, [len(r.body) for r in grammar.rules]))
    if size > how_many:
        budget.spend(least[grammar.start] * (size - how_many))
    expansions = _expansions(decoder, grammar, members, least, adaptive)
    derived = (_derived(grammar.start, expansions, budget) for _ in range(size - how_many))
    next_derived = iter([distinct.setdefault(found, found) for found in derived]).__next__
    next_token = decoder.model(len(lexicon) + 1, adaptive=adaptive)
    spelled = (_spelled(next_token, lexicon, budget) for _ in range(how_many))
    next_spelled = (distinct.setdefault(found, found) for found in spelled).__next__
    sentences = [next_spelled() if flag else next_derived() for flag in escaped]
    decoder.finish()

    if sum(map(len, chain.from_iterable(sentences))) > limits.FILE_BYTES:
        raise GrambitsError(f"a packed corpus cannot be larger than {limits.FILE_BYTES >> 20} MiB")
    choices = "adaptive" if adaptive else "uniform"
    return Unpacked(grammar, sentences, words, choices, envelope.alphabet)


class _Budget:
    """Forced steps cost no bits, so a few bytes could otherwise stand for a corpus of any size.

    The symbols that a choice makes certain are spent at once, so that a refusal does not wait.
    """

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self.left: float = limits.PACKED_SYMBOLS

    def spend(self, symbols: float) -> None:
        self.decoder.refuse_overrun()
        self.left -= symbols
        if self.left < 0:
            cause = f"the corpus takes more than {limits.PACKED_SYMBOLS:,} symbols to derive"
            raise GrambitsError(cause, "pack it in parts")


_Expansions = dict[Symbol, tuple[Callable[[], int], Sequence[tuple[Sequence[Symbol], float]]]]
"""For each nonterminal and class: what reads its key, and for each key its symbols, last one
first, and how many more symbols they take to derive than the shortest alternative's."""


def _expansions(
    decoder: Decoder, grammar: Grammar, members: Members, least: Sequence[float], adaptive: bool
) -> _Expansions:
    expansions: _Expansions = {}
    for head, indices in enumerate(grammar.alternatives):
        rules = [grammar.rules[index] for index in indices]
        sizes = [len(rule.body) + sum(least[n] for n in nonterminals_in(rule)) for rule in rules]
        bodies = [(r.body[::-1], size - least[head]) for r, size in zip(rules, sizes, strict=True)]
        expansions[head] = decoder.model(len(bodies), adaptive=adaptive), bodies
    models = {words: decoder.model(len(words), adaptive=adaptive) for words in members.values()}
    for token_class, words in members.items():
        expansions[token_class] = models[words], [((word,), 0) for word in words]
    return expansions


def _derived(start: int, expansions: _Expansions, budget: _Budget) -> Sentence:
    tokens: list[str] = []
    agenda: list[Symbol] = [start]
    while agenda:
        symbol = agenda.pop()
        if isinstance(symbol, str):
            tokens.append(symbol)
        else:
            read_key, bodies = expansions[symbol]
            body, more = bodies[read_key()]
            if more:
                budget.spend(more)
            agenda += body
    budget.decoder.refuse_overrun()
    return tuple(tokens)


def _spelled(next_token: Callable[[], int], lexicon: Lexicon, budget: _Budget) -> Sentence:
    tokens = []
    for token in iter(next_token, len(lexicon)):
        budget.spend(1)
        tokens.append(lexicon.words[token])
    return tuple(tokens)
