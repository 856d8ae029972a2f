"""Turn what callers pass as a grammar or a corpus, such as a path or a list, into our types."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Protocol, TypedDict, TypeVar

from grambits.base.files import AnyPath
from grambits.base.tokens import Unit
from grambits.corpus.corpus import Corpus, RawSentence, collection
from grambits.corpus.forms import Input
from grambits.corpus.reading import load_corpus, load_lexicon
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.problem import ChartTooLarge
from grambits.errors import GrambitsError, Place, require_type
from grambits.formats.loading import load_grammar
from grambits.grammar.rules import Grammar
from grambits.grammar.spaced_words import split_unless_in
from grambits.grammar.trees.tree import Tree

Loaded = TypeVar("Loaded")


class NltkGrammar(Protocol):
    def productions(self) -> object: ...


class HasGrammar(Protocol):
    """A result such as a model, an inference or an unpacked file."""

    @property
    def grammar(self) -> Grammar: ...


class HasCorpus(Protocol):
    @property
    def corpus(self) -> Corpus: ...


GrammarLike = Grammar | AnyPath | NltkGrammar | HasGrammar
CorpusLike = Corpus | AnyPath | Iterable[RawSentence | Tree] | HasCorpus


def as_grammar(grammar: GrammarLike, unit: Unit | None = None) -> Grammar:
    """Return the grammar that a caller means, in `unit` if one is given."""
    if isinstance(grammar, str | os.PathLike):
        return load_grammar(grammar, tokens=unit)
    grammar = getattr(grammar, "grammar", grammar)
    if not isinstance(grammar, Grammar):
        # Commands never get here, and start sooner without this import.
        from grambits.formats.nltk.objects import from_nltk

        grammar = from_nltk(grammar)
    if unit in (None, grammar.unit):
        return grammar
    if grammar.origin is None:
        raise GrambitsError(
            f"the grammar is over {grammar.unit} and the corpus over {unit}",
            "an edited grammar keeps its tokens, so give both the same ones",
            Place(grammar.path),
        )
    return grammar.origin.read(unit)


def as_corpus(corpus: CorpusLike) -> Corpus:
    """Return the corpus that a caller means. A string is a path."""
    if isinstance(corpus, str | os.PathLike):
        return load_corpus(corpus)
    held = held_corpus(corpus)
    return Corpus(collection(corpus, "the corpus")) if held is None else held


def held_corpus(source: object) -> Corpus | None:
    """Return `source` if it is a corpus, or the corpus that it holds if it is a result, or None."""
    corpus = getattr(source, "corpus", source)
    return corpus if isinstance(corpus, Corpus) else None


def paired(grammar: GrammarLike, corpus: CorpusLike) -> tuple[Grammar, TokenisedCorpus]:
    """Return both with the same token unit: the corpus's if it has one, and else the grammar's."""
    corpus = as_corpus(corpus)
    grammar = as_grammar(grammar, corpus.unit)
    tokenised = corpus.tokenised(grammar.unit)
    return split_unless_in(grammar, tokenised.lexicon.ids), tokenised


def require_a_count(n: int) -> None:
    if not isinstance(n, Integral) or n < 0:
        raise GrambitsError(f"n cannot be {n!r}", "ask for 0 or more")


@contextmanager
def located(tokenised: TokenisedCorpus) -> Iterator[None]:
    """Add the sentence's file and line to an error that an engine raises about that sentence."""
    try:
        yield
    except ChartTooLarge as error:
        position = tokenised.distinct_index.index(tokenised.distinct.index(tuple(error.sentence)))
        raise GrambitsError(error.cause, error.remedy, tokenised.places[position]) from None


class ReadingOptions(TypedDict, total=False):
    """The fields of `Reader`, as keyword arguments."""

    tokens: Unit | None
    format: str | None
    start: str | None
    as_written: bool
    ignore: str | None
    scanner: bool
    encoding: str | None
    grammar_encoding: str | None
    corpus_encoding: str | None
    lexicon: AnyPath | None
    strip: bool
    normalise: bool
    input: Input
    column: str | None


@dataclass(frozen=True)
class Reader:
    """Reads grammars and corpora with the options of `load_grammar` and `load_corpus`."""

    tokens: Unit | None = None
    format: str | None = None
    start: str | None = None
    as_written: bool = False
    ignore: str | None = None
    scanner: bool = True
    encoding: str | None = None
    grammar_encoding: str | None = None
    corpus_encoding: str | None = None
    lexicon: AnyPath | None = None
    strip: bool = False
    normalise: bool = False
    input: Input = "auto"
    column: str | None = None

    def __post_init__(self) -> None:
        encodings = ("encoding", "grammar_encoding", "corpus_encoding")
        for name in ("format", "start", "ignore", "column", *encodings):
            require_type(name, getattr(self, name), str | None, "a string")

    def in_unit(self, unit: Unit | None) -> Reader:
        """Return a reader for the token unit `unit`, unless the user chose a unit."""
        return replace(self, tokens=self.tokens or unit)

    def grammar(self, source: GrammarLike) -> Grammar:
        if not isinstance(source, str | os.PathLike):
            return as_grammar(source, self.tokens)
        return self.load(load_grammar, source)

    def load(self, loader: Callable[..., Loaded], path: AnyPath) -> Loaded:
        """Return what `loader` makes of a file. It must take the options of `load_grammar`."""
        return loader(
            path,
            tokens=self.tokens,
            format=self.format,
            start=self.start,
            as_written=self.as_written,
            ignore=self.ignore,
            scanner=self.scanner,
            encoding=self.grammar_encoding or self.encoding,
        )

    def corpus(self, source: CorpusLike) -> Corpus:
        if not isinstance(source, str | os.PathLike):
            if not (corpus := as_corpus(source)):
                raise GrambitsError("the corpus has no sentences", "give one or more")
            return corpus
        return load_corpus(
            source,
            tokens=self.tokens,
            lexicon=self.lexicon,
            strip=self.strip,
            normalise=self.normalise,
            input=self.input,
            column=self.column,
            encoding=self.corpus_encoding or self.encoding,
        )

    def words(self, unit: Unit | None) -> list[str]:
        """Return the words of the lexicon file, if there is one."""
        if self.lexicon is None:
            return []
        return load_lexicon(self.lexicon, self.corpus_encoding or self.encoding, unit)
