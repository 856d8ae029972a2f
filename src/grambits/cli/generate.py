"""The command `grambits generate`."""

from __future__ import annotations

import sys

import click

from grambits.base.files import STANDARD_STREAM
from grambits.cli import inputs, options
from grambits.cli.output import emit, emit_json, warn
from grambits.corpus.corpus import Corpus
from grambits.corpus.tokenised import Alphabet
from grambits.corpus.writing import corpus_text, what_is_lost
from grambits.errors import Notice, Place
from grambits.inputs import Reader
from grambits.scoring.derivations import generate as generator
from grambits.scoring.derivations import sampling


def _keys(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(key) for key in text.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter('keys are whole numbers, as in "0 1 1"') from None


@click.command(cls=options.Command)
@click.argument("grammar", type=options.PATH)
@click.option(
    "--keys",
    callback=_keys,
    metavar='"0 1"',
    help="Make the choices that these numbers stand for, as `derive` prints them.",
)
@click.option(
    "--shortest", type=click.IntRange(min=0), metavar="N", help="List the N shortest sentences."
)
@click.option("--sample", type=click.IntRange(min=0), metavar="N", help="Draw N random sentences.")
@options.seed
@click.option(
    "--corpus",
    "corpus_path",
    type=options.PATH,
    help="Let token classes, such as %any, choose among the tokens of this corpus.",
)
@inputs.reading
@options.alphabet
@options.free_stop
@options.as_json
@options.output
def generate(
    grammar: str,
    keys: list[int] | None,
    shortest: int | None,
    sample: int | None,
    seed: int,
    corpus_path: str | None,
    reader: Reader,
    alphabet: Alphabet,
    free_stop: bool,
    as_json: bool,
    output: str | None,
) -> None:
    """Generate sentences: random ones, the shortest, or those that keys choose.

    \b
    Examples:
      grambits generate english.cfg --keys "0 1 1 1 0 0"
      grambits generate english.cfg --sample 10 --seed 1
    """
    if [keys, shortest, sample].count(None) != 2:
        raise click.UsageError("give one of --keys, --shortest and --sample")
    if sample is not None and free_stop:
        raise click.UsageError(
            "--free-stop gives stopping no probability, so --sample cannot use it"
        )
    rules = inputs.read_grammar(grammar, reader)
    corpus = _corpus(corpus_path, reader)
    if keys is not None:
        sentences = generator.replay(rules, keys, corpus, alphabet=alphabet, free_stop=free_stop)
    elif shortest is not None:
        sentences = generator.shortest(rules, shortest, corpus, free_stop=free_stop)
    else:
        sentences = sampling.sample(rules, sample or 0, corpus, seed=seed)
    if corpus is None and rules.classes and rules.unit != "chars":
        cause = "its classes have only the grammar's own tokens to choose from"
        warn([Notice(cause, generator.NO_LEXICON, Place(grammar))])
    if as_json:
        emit_json({"sentences": sentences}, output)
        return
    path = output or STANDARD_STREAM
    is_shown = path == STANDARD_STREAM and sys.stdout is not None and sys.stdout.isatty()
    if not is_shown and (loss := what_is_lost(sentences, rules.unit, path)):
        warn([Notice(f"this output cannot be read back as a corpus: {loss}", "use -o FILE.jsonl")])
    emit(corpus_text(sentences, rules.unit, path), path)


def _corpus(path: str | None, reader: Reader) -> Corpus | None:
    """Return the corpus whose tokens the classes choose among, if the options give one."""
    if path:
        return reader.corpus(path)
    return Corpus([reader.words(reader.tokens)]) if reader.lexicon else None
