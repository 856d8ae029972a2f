"""Turn the shared options into a grammar, a corpus and settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import click

from grambits.base.files import Role
from grambits.cli.output import warn
from grambits.corpus.corpus import Corpus
from grambits.corpus.reading import load_corpus, load_lexicon
from grambits.errors import GrambitsError
from grambits.formats.loading import load_grammar
from grambits.grammar.rules import Grammar
from grambits.scoring.settings import Settings

OptionValues = Mapping[str, Any]


def encoding_of(role: Role, given: OptionValues) -> str | None:
    encoding: str | None = given.get(f"{role}_encoding") or given.get("encoding")
    return encoding


def grammar_options(given: OptionValues) -> dict[str, Any]:
    given = {**given, "encoding": encoding_of("grammar", given)}
    return _picked(
        given, "tokens", "format", "start", "scanner", "as_written", "ignore", "encoding"
    )


def read_grammar(path: str, given: OptionValues) -> Grammar:
    grammar = load_grammar(path, **grammar_options(given))
    warn(grammar.warnings)
    return grammar


def read_corpus(path: str, given: OptionValues) -> Corpus:
    chosen = _picked(given, "tokens", "lexicon", "strip", "normalise", "input", "column")
    return load_corpus(path, encoding=encoding_of("corpus", given), **chosen)


def read_lexicon(given: OptionValues) -> list[str]:
    """The words of `--lexicon`, for a command that has no corpus."""
    if given["lexicon"] is None:
        return []
    return load_lexicon(given["lexicon"], encoding_of("corpus", given), given["tokens"])


def read_settings(given: OptionValues) -> Settings:
    try:
        return Settings(**_picked(given, *(field.name for field in fields(Settings))))
    except GrambitsError as error:
        raise click.UsageError(str(error)) from None


def _picked(given: OptionValues, *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names if given.get(name) is not None}
