"""Take grammars and corpora in the forms that callers have them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from grambits.corpus.corpus import Corpus, RawSentence
from grambits.corpus.reading import load_corpus
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.problem import blaming, indexing
from grambits.errors import GrambitsError, Place
from grambits.files import AnyPath
from grambits.formats.loading import load_grammar
from grambits.formats.nltk import from_nltk
from grambits.grammar.rules import Grammar
from grambits.grammar.spaced_words import split_unless_in
from grambits.tokens import Unit


class NltkGrammar(Protocol):
    def productions(self) -> object: ...


GrammarLike = Grammar | AnyPath | NltkGrammar
CorpusLike = Corpus | AnyPath | Iterable[RawSentence]


def as_grammar(grammar: GrammarLike, unit: Unit | None = None) -> Grammar:
    """A grammar, a path or an NLTK grammar, in `unit` if one is given."""
    if isinstance(grammar, str | os.PathLike):
        return load_grammar(grammar, tokens=unit)
    if not isinstance(grammar, Grammar):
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
    """A corpus, a path, or sentences as strings or as lists of tokens."""
    if isinstance(corpus, str | os.PathLike):
        return load_corpus(corpus)
    return corpus if isinstance(corpus, Corpus) else Corpus(corpus)


def paired(grammar: GrammarLike, corpus: CorpusLike) -> tuple[Grammar, TokenisedCorpus]:
    """Both in one token unit: the corpus's if it has one, else the grammar's."""
    corpus = as_corpus(corpus)
    grammar = as_grammar(grammar, corpus.unit)
    tokenised = corpus.tokenised(grammar.unit)
    return split_unless_in(grammar, tokenised.lexicon.ids), tokenised


def require_a_count(n: int) -> None:
    if n < 0:
        raise GrambitsError(f"n cannot be {n}", "ask for 0 or more")


@contextmanager
def located(tokenised: TokenisedCorpus) -> Iterator[None]:
    """Say where the sentence stands that an engine refuses."""
    places, positions = tokenised.places, tokenised.distinct_index
    with blaming(lambda index: places[positions.index(index)]), indexing(tokenised.distinct):
        yield
