"""`grambits generate`."""

from __future__ import annotations

import sys
from typing import Any

import click

from grambits.base.files import STANDARD_STREAM
from grambits.cli import options
from grambits.cli.inputs import read_corpus, read_grammar, read_lexicon
from grambits.cli.output import emit, emit_json, warn
from grambits.corpus.corpus import Corpus
from grambits.corpus.writing import corpus_text, what_is_lost
from grambits.errors import Notice, Place
from grambits.scoring.derivations import generate as generator
from grambits.scoring.derivations import sampling


def _keys(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(key) for key in text.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter('keys are whole numbers, as in "0 1 1"') from None


@click.command()
@click.argument("grammar", type=options.PATH)
@click.option("--keys", callback=_keys, metavar='"0 1"', help="Replay these choices.")
@click.option("--shortest", type=click.IntRange(min=0), metavar="N", help="The N shortest.")
@click.option("--sample", type=click.IntRange(min=0), metavar="N", help="N random sentences.")
@options.seed
@click.option("--corpus", type=options.PATH, help="Its tokens fill in the classes.")
@options.reading
@options.alphabet
@options.free_stop
@options.as_json
@options.output
def generate(
    grammar: str, keys: list[int] | None, shortest: int | None, sample: int | None, **given: Any
) -> None:
    """Make sentences: from keys, shortest first, or at random.

    \b
    Examples:
      grambits generate english.cfg --keys "0 1 1 1 0 0"
      grambits generate english.cfg --sample 10 --seed 1
    """
    if [keys, shortest, sample].count(None) != 2:
        raise click.UsageError("give one of --keys, --shortest and --sample")
    if sample is not None and given["free_stop"]:
        raise click.UsageError("a free stop has no probability, so it cannot be sampled")
    rules = read_grammar(grammar, given)
    corpus = _corpus(given)
    if keys is not None:
        sentences = generator.replay(
            rules, keys, corpus, alphabet=given["alphabet"], free_stop=given["free_stop"]
        )
    elif shortest is not None:
        sentences = generator.shortest(rules, shortest, corpus, free_stop=given["free_stop"])
    else:
        sentences = sampling.sample(rules, sample or 0, corpus, seed=given["seed"])
    if corpus is None and rules.classes and rules.unit != "chars":
        cause = "its classes have only the grammar's own tokens to choose from"
        warn([Notice(cause, generator.NO_LEXICON, Place(grammar))])
    if given["as_json"]:
        emit_json({"sentences": sentences}, given["output"])
        return
    path = given["output"] or STANDARD_STREAM
    is_shown = path == STANDARD_STREAM and sys.stdout is not None and sys.stdout.isatty()
    if not is_shown and (loss := what_is_lost(sentences, rules.unit, path)):
        warn([Notice(f"this cannot be read back as it is: {loss}", "use -o FILE.jsonl")])
    emit(corpus_text(sentences, rules.unit, path), path)


def _corpus(given: dict[str, Any]) -> Corpus | None:
    if given["corpus"]:
        return read_corpus(given["corpus"], given)
    return Corpus([read_lexicon(given)]) if given["lexicon"] else None
