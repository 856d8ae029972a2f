"""The command `grambits pack`."""

from __future__ import annotations

import sys
from dataclasses import asdict

import click

from grambits.base.files import write_whole
from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json
from grambits.inputs import Reader
from grambits.scoring.settings import Settings


@click.command(cls=options.Command)
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH)
@click.option(
    "-o", "--output", type=options.OUTPUT, required=True, help="Write the packed file here."
)
@inputs.reading
@inputs.scoring
@options.as_json
def pack(
    grammar: str, corpus: str, output: str, as_json: bool, reader: Reader, settings: Settings
) -> None:
    """Compress a corpus with a grammar, into a file that `unpack` opens.

    The file holds the message whose length `score` measures.

    \b
    Examples:
      grambits pack english.cfg sentences.txt -o english.gbz
      grambits pack json.lark samples/ --choices adaptive -o json.gbz
    """
    from grambits.scoring.packing.pack import pack

    if output == "-" and (as_json or sys.stdout.isatty()):
        raise click.UsageError("with -o - the output is binary; redirect it, and drop --json")
    packed = pack(inputs.read_grammar(grammar, reader), reader.corpus(corpus), **asdict(settings))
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
