"""`grambits pack`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from typing import Any

import click

from grambits.base.files import write_whole
from grambits.cli import options
from grambits.cli.inputs import read_corpus, read_grammar, read_settings
from grambits.cli.output import emit, emit_json


@click.command()
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH)
@click.option("-o", "--output", type=options.OUTPUT, required=True, help="The packed file.")
@options.reading
@options.scoring
@options.as_json
def pack(grammar: str, corpus: str, output: str, as_json: bool, **given: Any) -> None:
    """Write the message whose length is the score, as a file that `unpack` opens.

    \b
    Examples:
      grambits pack english.cfg sentences.txt -o english.gbz
      grambits pack json.lark samples/ --choices adaptive -o json.gbz
    """
    from grambits.scoring.packing.pack import pack

    if output == "-" and (as_json or sys.stdout.isatty()):
        raise click.UsageError("with -o - the output is binary; redirect it, and drop --json")
    settings = asdict(read_settings(given))
    packed = pack(read_grammar(grammar, given), read_corpus(corpus, given), **settings)
    if output == "-":
        click.echo(packed.data, nl=False)
        return
    write_whole(output, packed.data)
    if as_json:
        emit_json(packed.as_dict())
    else:
        emit(
            f"{len(packed.data)} bytes for a message of {packed.message_bits:.3f} bits "
            f"({packed.message_bits / 8:.1f} bytes)\n"
            f"{packed.covered} of {packed.sentences} sentences covered, {packed.choices} choices"
        )
