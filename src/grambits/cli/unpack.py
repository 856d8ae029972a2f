"""`grambits unpack`."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

import click

from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.corpus.tokenised import Sentence
from grambits.errors import Notice
from grambits.tokens import Unit, joined, tokenise

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ufeff]")


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--rules", type=options.PATH, help="Also write the grammar, as a DCG, to this file.")
@options.as_json
@options.output
def unpack(file: str, rules: str | None, as_json: bool, output: str | None) -> None:
    """Print the corpus in a packed file, one sentence a line.

    Where plain lines cannot hold the sentences, or the output is named *.jsonl, the lines are JSON.

    \b
    Examples:
      grambits unpack english.gbz
      grambits unpack json.gbz -o samples.jsonl --rules json.pl
    """
    from grambits.packing.unpack import unpack
    from grambits.program.export import to_prolog

    unpacked = unpack(file)
    sentences, unit = unpacked.sentences, unpacked.grammar.unit
    if rules is not None:
        emit(to_prolog(unpacked.grammar), rules)
    if as_json:
        emit_json({"sentences": sentences}, output)
    elif output is not None and output.lower().endswith(".jsonl"):
        emit(_json_lines(sentences, unit), output)
    elif all(_fits_a_line(sentence, unit) for sentence in set(sentences)):
        emit("".join(joined(sentence, unit) + "\n" for sentence in sentences), output)
    else:
        warn([Notice("plain lines would change the sentences, so these are JSON lines")])
        emit(_json_lines(sentences, unit), output)


def _fits_a_line(sentence: Sentence, unit: Unit) -> bool:
    line = joined(sentence, unit)
    return bool(line.strip()) and not _CONTROL.search(line) and tokenise(line, unit) == sentence


def _json_lines(sentences: Sequence[Sentence], unit: Unit) -> str:
    values = map("".join, sentences) if unit == "chars" else sentences
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)
