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
    "--prune",
    is_flag=True,
    help="Also drop the rules that the corpus does not need, and simplify the others.",
)
@click.option(
    "--rewrite/--no-rewrite",
    default=True,
    help="With --prune, whether a grammar that is inferred anew may take the place of yours.",
)
@options.reading
@searching.scoring
@options.as_json
def improve(grammar: str, corpus: str, prune: bool, rewrite: bool, **given: Any) -> None:
    """Make a grammar cover a corpus, and list the changes.

    It only adds alternatives. With --prune it removes rules too, and the total never rises.

    \b
    Examples:
      grambits improve draft.bnf samples/ -o better.lark
      grambits improve mine.cfg sentences.txt --prune --no-rewrite -o smaller.cfg
    """
    rules, sentences = read_grammar(grammar, given), read_corpus(corpus, given)
    searching.run(partial(library.improve, rules, sentences, prune=prune, rewrite=rewrite), given)
