"""The sets of shared options that reach a command as a `Reader` or as `Settings`."""

from __future__ import annotations

from grambits.cli import options
from grambits.cli.output import warn
from grambits.grammar.rules import Grammar
from grambits.inputs import Reader
from grambits.scoring.settings import Settings

as_reader = options.gathered("reader", Reader)
as_settings = options.gathered("settings", Settings)

_notation = options.together(
    options.tokens,
    options.format,
    options.start,
    options.scanner,
    options.as_written,
    options.ignore,
)
grammar_reading = options.together(_notation, options.encoding, as_reader)
"""These give `reader` to a command that reads only grammars."""

reading = options.together(
    _notation, options.encodings, options.corpus_form, options.normalise, options.lexicon, as_reader
)
"""These give `reader` to a command that reads a grammar and a corpus."""

scoring = options.together(
    options.choices,
    options.ambiguity,
    options.alphabet,
    options.free_stop,
    options.engine,
    options.jobs,
    options.scheduler,
    as_settings,
)
"""These give a command its `settings`."""


def read_grammar(path: str, reader: Reader) -> Grammar:
    """Return the grammar in a file, and print its warnings."""
    grammar = reader.grammar(path)
    warn(grammar.warnings)
    return grammar
