"""The options that say how the files of a comparison are read."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from grambits.base.files import AnyPath
from grambits.base.tokens import Unit
from grambits.corpus.corpus import Corpus
from grambits.corpus.forms import Input
from grambits.corpus.reading import load_corpus, load_lexicon
from grambits.errors import GrambitsError, require_type
from grambits.formats.loading import load_grammar
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, as_corpus, as_grammar
from grambits.scoring.settings import SettingOptions, Settings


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


class Options(SettingOptions, ReadingOptions):
    """The keywords that `compare` and `study` share with `score` and the two loaders."""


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
        """Return a reader for `unit`, unless the user chose a unit."""
        return replace(self, tokens=self.tokens or unit)

    def grammar(self, source: GrammarLike) -> Grammar:
        if not isinstance(source, str | os.PathLike):
            return as_grammar(source, self.tokens)
        return load_grammar(
            source,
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

    def words(self, unit: Unit) -> list[str]:
        """Return the words of the lexicon file, if there is one."""
        if self.lexicon is None:
            return []
        return load_lexicon(self.lexicon, self.corpus_encoding or self.encoding, unit)


def split_options(options: Options) -> tuple[Reader, Settings]:
    """Return the reader and the settings that the keywords ask for. None means the default."""
    if strange := sorted(options.keys() - Options.__optional_keys__):
        raise GrambitsError(f"there is no option {strange[0]}", "check its spelling")

    def among(names: frozenset[str]) -> dict[str, Any]:
        return {name: own for name, own in options.items() if name in names and own is not None}

    reader = Reader(**among(ReadingOptions.__optional_keys__))
    return reader, Settings(**among(SettingOptions.__optional_keys__))
