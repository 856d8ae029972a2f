"""Turn the shared options into a grammar, a corpus and settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import click

from grambits.cli.output import warn
from grambits.corpus.corpus import Corpus
from grambits.corpus.reading import load_corpus
from grambits.errors import GrambitsError
from grambits.formats.loading import load_grammar
from grambits.grammar.rules import Grammar
from grambits.scoring.settings import Settings

Given = Mapping[str, Any]


def grammar_options(given: Given) -> dict[str, Any]:
    return _picked(
        given, "tokens", "format", "start", "scanner", "as_written", "ignore", "encoding"
    )


def read_grammar(path: str, given: Given) -> Grammar:
    grammar = load_grammar(path, **grammar_options(given))
    warn(grammar.warnings)
    return grammar


def read_corpus(path: str, given: Given) -> Corpus:
    return load_corpus(path, **_picked(given, "tokens", "encoding", "lexicon", "strip"))


def read_settings(given: Given) -> Settings:
    try:
        return Settings(**_picked(given, *(field.name for field in fields(Settings))))
    except GrambitsError as error:
        raise click.UsageError(str(error)) from None


def _picked(given: Given, *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names if given.get(name) is not None}
