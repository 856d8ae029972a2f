"""The command `grambits improve`."""

from __future__ import annotations

from functools import partial

import click

from grambits.cli import inputs, options, searching
from grambits.inputs import Reader
from grambits.learning import improve as library
from grambits.scoring.settings import Settings


@click.command(cls=options.Command)
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH)
@searching.search
@click.option(
    "--prune",
    is_flag=True,
    help="Also drop the rules that the corpus does not need, and simplify the others.",
)
@click.option(
    "--rewrite/--no-rewrite",
    default=True,
    help="With --prune, let a newly inferred grammar replace yours if it needs fewer bits.",
)
@inputs.reading
@searching.scoring
def improve(
    grammar: str,
    corpus: str,
    prune: bool,
    rewrite: bool,
    search: searching.SearchOptions,
    reader: Reader,
    settings: Settings,
) -> None:
    """Extend a grammar until it covers a corpus, and list the changes.

    By default it only adds alternatives. With --prune it also removes rules, and the total bits
    never rise.

    \b
    Examples:
      grambits improve draft.bnf samples/ -o better.lark
      grambits improve mine.cfg sentences.txt --prune --no-rewrite -o smaller.cfg
    """
    rules, sentences = inputs.read_grammar(grammar, reader), reader.corpus(corpus)
    learn = partial(library.improve, rules, sentences, prune=prune, rewrite=rewrite)
    searching.run(learn, search, settings)
