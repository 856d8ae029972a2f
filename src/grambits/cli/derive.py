"""The command `grambits derive`."""

from __future__ import annotations

import sys
from typing import Literal

import click

from grambits.base.files import SURROGATE
from grambits.base.tokens import normalised
from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json, warn
from grambits.corpus.corpus import Corpus
from grambits.corpus.tokenised import Alphabet
from grambits.errors import GrambitsError, Place
from grambits.inputs import Reader
from grambits.report.trees import derived_json, derived_text
from grambits.scoring.derivations.derive import derive as derive_sentences
from grambits.scoring.hints import hints
from grambits.scoring.settings import Settings


@click.command(cls=options.Command)
@click.argument("grammar", type=options.PATH)
@click.argument("corpus", type=options.PATH, required=False)
@click.option(
    "-s", "--sentence", "typed", multiple=True, help="Derive this sentence, in place of a CORPUS."
)
@click.option(
    "-n",
    type=click.IntRange(min=0),
    default=1,
    show_default=True,
    metavar="N",
    help="Draw the N cheapest trees of each sentence.",
)
@inputs.reading
@options.scoring_option(
    "--choices",
    type=click.Choice(["auto", "uniform", "weights"]),
    default="auto",
    help=options.CHOICES_HELP.format("uniform"),
)
@options.alphabet
@options.free_stop
@options.as_json
@options.output
def derive(
    grammar: str,
    corpus: str | None,
    typed: tuple[str, ...],
    n: int,
    reader: Reader,
    choices: Literal["auto", "uniform", "weights"],
    alphabet: Alphabet,
    free_stop: bool,
    as_json: bool,
    output: str | None,
) -> None:
    """Count the derivations of sentences, and draw the cheapest.

    \b
    Examples:
      grambits derive english.cfg -s "the cat saw a dog" -n 3
      grambits derive english.cfg sentences.txt -n 0 --json
    """
    if (corpus is None) == (not typed):
        raise click.UsageError("give either CORPUS or -s SENTENCE")
    rules = inputs.read_grammar(grammar, reader)
    sentences = _typed_corpus(typed, reader) if corpus is None else reader.corpus(corpus)
    found = derive_sentences(
        rules, sentences, n, choices=choices, alphabet=alphabet, free_stop=free_stop
    )
    settings = Settings(choices, alphabet=alphabet, free_stop=free_stop)
    warn(hints(rules, sentences, (sentence.count != 0 for sentence in found), settings))
    sys.set_int_max_str_digits(0)  # A count of derivations can have any number of digits.
    if as_json:
        emit_json(derived_json(found), output)
    else:
        emit(derived_text(found, rules), output)


def _typed_corpus(typed: tuple[str, ...], reader: Reader) -> Corpus:
    places = [Place(f"sentence {number}") for number in range(1, len(typed) + 1)]
    if SURROGATE.search("".join(typed)):
        raise GrambitsError(
            "the sentence after -s is not valid text", "put it in a file, and use --corpus-encoding"
        )
    texts = list(map(normalised, typed) if reader.normalise else typed)
    if reader.strip:
        texts = [text.strip() for text in texts]
    return Corpus(texts, None, reader.words(reader.tokens), places)
