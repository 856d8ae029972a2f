"""`grambits derive`."""

from __future__ import annotations

import sys
from typing import Any

import click

from grambits.base.files import SURROGATE
from grambits.base.tokens import normalised
from grambits.cli import options
from grambits.cli.inputs import read_corpus, read_grammar, read_lexicon, read_settings
from grambits.cli.output import emit, emit_json, warn
from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError, Place
from grambits.report.trees import derived_json, derived_text
from grambits.scoring.derivations.derive import derive as derive_sentences
from grambits.scoring.hints import hints


@click.command()
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH, required=False)
@click.option("-s", "--sentence", "typed", multiple=True, help="A sentence, in place of CORPUS.")
@click.option(
    "-n", type=click.IntRange(min=0), default=1, show_default=True, help="Trees for each sentence."
)
@options.reading
@click.option(
    "--choices",
    type=click.Choice(["auto", "uniform", "weights"]),
    default="auto",
    help=options.CHOICES_HELP.format("uniform"),
)
@options.alphabet
@options.free_stop
@options.as_json
@options.output
def derive(grammar: str, corpus: str | None, typed: tuple[str, ...], n: int, **given: Any) -> None:
    """Count the derivations of sentences, and draw the cheapest.

    \b
    Examples:
      grambits derive english.cfg -s "the cat saw a dog" -n 3
      grambits derive english.cfg sentences.txt -n 0 --json
    """
    if (corpus is None) == (not typed):
        raise click.UsageError("give either CORPUS or -s SENTENCE")
    rules = read_grammar(grammar, given)
    sentences = _typed_corpus(typed, given) if corpus is None else read_corpus(corpus, given)
    found = derive_sentences(
        rules,
        sentences,
        n,
        choices=given["choices"],
        alphabet=given["alphabet"],
        free_stop=given["free_stop"],
    )
    warn(hints(rules, sentences, (each.count != 0 for each in found), read_settings(given)))
    sys.set_int_max_str_digits(0)  # Counts have any size.
    if given["as_json"]:
        emit_json(derived_json(found), given["output"])
    else:
        emit(derived_text(found, rules), given["output"])


def _typed_corpus(typed: tuple[str, ...], given: dict[str, Any]) -> Corpus:
    places = [Place(f"sentence {number}") for number in range(1, len(typed) + 1)]
    if SURROGATE.search("".join(typed)):
        raise GrambitsError("-s is not valid text", "put it in a file, and use --corpus-encoding")
    words = read_lexicon(given)
    texts = map(normalised, typed) if given["normalise"] else typed
    return Corpus([text.strip() if given["strip"] else text for text in texts], None, words, places)
