"""The command `grambits infer`."""

from __future__ import annotations

from functools import partial
from typing import get_args

import click

from grambits.base.tokens import UNITS
from grambits.cli import inputs, options, searching
from grambits.inputs import Reader
from grambits.judging.comparing.oracle import ORACLE_SECONDS
from grambits.learning import infer as library
from grambits.scoring.settings import Settings

validity_option = options.under("Telling valid text from invalid")
method_option = options.under("Other methods")


@click.command(cls=options.Command)
@click.argument("corpus", type=options.PATH)
@searching.search
@click.option(
    "--tokens", type=click.Choice(UNITS), help="Split text into these tokens.  [default: chars]"
)
@click.option("--lexer", type=options.PATH, help="Use the tokens that this grammar file defines.")
@validity_option(
    "--negatives", type=options.PATH, help="Avoid deriving the invalid sentences in this file."
)
@validity_option(
    "--golden",
    type=options.PATH,
    help="Ask this true grammar whether sentences are valid. Its rules are not copied.",
)
@validity_option(
    "--oracle",
    metavar='"CMD {file}"',
    help="Ask this command whether sentences are valid. It must exit with 0 on valid text.",
)
@validity_option(
    "--oracle-timeout",
    metavar="SECONDS",
    type=options.POSITIVE,
    default=ORACLE_SECONDS,
    show_default=True,
    help="Stop a run of the oracle after this time. It counts as a query, but gives no answer.",
)
@validity_option(
    "--max-queries",
    type=click.IntRange(min=0),
    default=library.QUERIES,
    show_default=True,
    metavar="N",
    help="Ask the oracle about at most N sentences.",
)
@method_option(
    "--method",
    type=click.Choice(get_args(library.Method)),
    default="search",
    show_default=True,
    help="Use the search for the fewest bits, or a classic inference algorithm.",
)
@method_option(
    "-k",
    type=click.IntRange(min=0),
    default=1,
    show_default=True,
    metavar="K",
    help="With --method reversible, learn a K-reversible language.",
)
@options.together(options.corpus_encoding, options.corpus_form, options.normalise, inputs.as_reader)
@searching.scoring
def infer(
    corpus: str,
    lexer: str | None,
    negatives: str | None,
    golden: str | None,
    oracle: str | None,
    oracle_timeout: float,
    max_queries: int,
    method: library.Method,
    k: int,
    search: searching.SearchOptions,
    reader: Reader,
    settings: Settings,
) -> None:
    """Infer a grammar from sample sentences.

    It searches for a grammar that describes itself and the samples in few bits. Ctrl-C ends the
    search, and writes the best grammar so far.

    \b
    Examples:
      grambits infer samples/ -o inferred.lark
      grambits infer sentences.txt --tokens words -o english.cfg
      grambits infer samples/ --oracle "xmllint {file}" -o xml.cfg
    """
    if golden is not None and oracle is not None:
        raise click.UsageError("give only one of --golden and --oracle")
    learn = partial(
        library.infer,
        reader.corpus(corpus),
        negatives=None if negatives is None else reader.corpus(negatives),
        golden=None if golden is None else inputs.read_grammar(golden, Reader(reader.tokens)),
        tokens=reader.tokens,
        method=method,
        oracle=oracle,
        oracle_timeout=oracle_timeout,
        max_queries=max_queries,
        k=k,
        lexer=lexer,
    )
    searching.run(learn, search, settings)
