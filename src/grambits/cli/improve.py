"""`grambits improve`."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from grambits.cli import options, searching
from grambits.cli.inputs import read_corpus, read_grammar
from grambits.learning import improve as library


@click.command()
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH)
@searching.search
@click.option(
    "--rewrite/--no-rewrite",
    default=True,
    help="Whether a grammar that is inferred anew may take the place of the edited one.",
)
@options.reading
@searching.scoring
@options.as_json
def improve(grammar: str, corpus: str, rewrite: bool, **given: Any) -> None:
    """Make a grammar cover a corpus in fewer bits, and list the changes.

    Rules that the corpus does not need are dropped. The total never rises.

    \b
    Examples:
      grambits improve draft.bnf samples/ -o better.lark
      grambits improve mine.cfg sentences.txt --no-rewrite -o edited.cfg
    """
    rules, sentences = read_grammar(grammar, given), read_corpus(corpus, given)
    searching.run(partial(library.improve, rules, sentences, rewrite=rewrite), given)
