"""`grambits infer`."""

from __future__ import annotations

from functools import partial
from typing import Any, get_args

import click

from grambits.base.tokens import UNITS
from grambits.cli import options, searching
from grambits.cli.inputs import read_corpus, read_grammar
from grambits.judging.comparing.oracle import ORACLE_SECONDS
from grambits.learning import infer as library


@click.command()
@click.argument("corpus", type=options.PATH)
@searching.search
@click.option("--lexer", type=options.PATH, help="A grammar file whose tokens to use.")
@click.option("--negatives", type=options.PATH, help="Sentences that are known to be invalid.")
@click.option("--golden", type=options.PATH, help="The true grammar. It is asked only yes or no.")
@click.option("--oracle", metavar='"CMD {file}"', help="A command that exits with 0 on valid text.")
@click.option(
    "--oracle-timeout",
    metavar="SECONDS",
    type=searching.POSITIVE,
    default=ORACLE_SECONDS,
    show_default=True,
    help="A longer run is counted, and teaches nothing.",
)
@click.option(
    "--max-queries",
    type=click.IntRange(min=0),
    default=library.QUERIES,
    show_default=True,
    help="Ask the oracle about at most so many sentences.",
)
@click.option(
    "--method",
    type=click.Choice(get_args(library.Method)),
    default="search",
    show_default=True,
    help="Our search, or one of the classic engines.",
)
@click.option(
    "-k", type=click.IntRange(min=0), default=1, show_default=True, help="For --method reversible."
)
@click.option("--tokens", type=click.Choice(UNITS), help="The token unit.  [default: chars]")
@options.together(options.corpus_encoding, options.corpus_form, options.normalise)
@searching.scoring
@options.as_json
def infer(corpus: str, negatives: str | None, golden: str | None, **given: Any) -> None:
    """Infer a grammar from samples, by searching for a short message.

    Ctrl-C ends the search, and writes the best grammar so far.

    \b
    Examples:
      grambits infer samples/ -o inferred.lark
      grambits infer sentences.txt --tokens words -o english.cfg
      grambits infer samples/ --oracle "xmllint {file}" -o xml.cfg
    """
    if golden is not None and given["oracle"] is not None:
        raise click.UsageError("give only one of --golden and --oracle")
    passed = ("tokens", "method", "oracle", "oracle_timeout", "max_queries", "k", "lexer")
    learn = partial(
        library.infer,
        read_corpus(corpus, given),
        negatives=None if negatives is None else read_corpus(negatives, given),
        golden=None if golden is None else read_grammar(golden, {"tokens": given["tokens"]}),
        **{name: given[name] for name in passed},
    )
    searching.run(learn, given)
