"""The command `grambits unpack`."""

from __future__ import annotations

import click

from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.corpus.writing import corpus_text, json_lines, what_is_lost
from grambits.errors import Notice


@click.command(cls=options.Command)
@click.argument("file", type=options.PATH)
@click.option(
    "--rules", type=options.OUTPUT, help="Also write the grammar, as a DCG, to this file."
)
@options.as_json
@options.output
def unpack(file: str, rules: str | None, as_json: bool, output: str | None) -> None:
    """Print the corpus in a packed file, with one sentence on each line.

    The name after -o can ask for .jsonl, .json, .csv or .tsv. If plain lines cannot hold the
    sentences, each line is written as JSON.

    \b
    Examples:
      grambits unpack english.gbz
      grambits unpack json.gbz -o samples.jsonl --rules json.pl
    """
    from grambits.prolog.export import to_prolog
    from grambits.scoring.packing.unpack import unpack

    unpacked = unpack(file)
    sentences, unit = unpacked.sentences, unpacked.grammar.unit
    if rules is not None:
        emit(to_prolog(unpacked.grammar), rules)
    if as_json:
        emit_json({"sentences": sentences}, output)
    elif loss := what_is_lost(sentences, unit, output or ""):
        warn([Notice(f"{loss}, so these are JSON lines", "to read them back, use -o FILE.jsonl")])
        emit(json_lines(sentences, unit), output)
    else:
        emit(corpus_text(sentences, unit, output or ""), output)
