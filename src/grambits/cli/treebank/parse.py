"""grambits treebank parse"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

import click

from grambits import treebank
from grambits.base.parallel import EngineName
from grambits.base.progress import announce
from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.cli.treebank import common
from grambits.corpus.corpus import Corpus
from grambits.corpus.reading import BlankLine
from grambits.errors import Notice
from grambits.report.treebank import parses_json, parses_text, rankings_text
from grambits.treebank.data import Data, read_data
from grambits.treebank.models.dop.model import PRUNE, Dop
from grambits.treebank.splitting import SPLITS, Split

_search_option = options.under("For DOP and latent models")


@click.command(cls=options.Command)
@click.argument("model_path", metavar="MODEL", type=options.PATH)
@click.argument("input_path", metavar="INPUT", type=options.PATH)
@click.option("--gold-tags", is_flag=True, help="INPUT is trees: keep their parts of speech.")
@click.option(
    "--split",
    type=click.Choice(SPLITS),
    default="auto",
    help="The words are set off by spaces, are raw text to split as the Penn Treebank does, or are"
    " word/TAG.  [default: detected]",
)
@click.option(
    "-k", type=click.IntRange(min=1), help="List the K most probable trees, with probabilities."
)
@_search_option(
    "--objective",
    type=click.Choice([*Dop.objectives, "rules"]),
    help="Fragments: the most expected correct brackets, the most probable parse or derivation, or"
    " the shortest derivation. latent: brackets, or the max-rule product.  [default: brackets]",
)
@_search_option(
    "--prune",
    type=float,
    metavar="P",
    help="Fragments and latent: skip what the PCFG under them finds less likely than P."
    f"  [default: {PRUNE:g}, or 0 for a small model; latent: 0.0003]",
)
@common.max_length
@common.applying
def parse(
    model_path: str,
    input_path: str,
    gold_tags: bool,
    split: Split,
    k: int | None,
    objective: str | None,
    prune: float | None,
    max_length: int | None,
    engine: EngineName,
    jobs: int | None,
    output: str | None,
    as_json: bool,
    **inputs: Unpack[common.Inputs],
) -> None:
    """Parse sentences, or the words of trees.

    Each line, or each tree, gets one line. Where there is no parse, it has the best row of
    phrases under TOP-PARTIAL. The tree of a sentence that is left out is flat.

    \b
    Examples:
      grambits treebank parse model.pcfg test.mrg --gold-tags --max-length 40 -o parsed.mrg
      echo "The dog didn't bark." | grambits treebank parse model.pcfg - -k 3
    """
    model = common.read_model(model_path, inputs)
    reading = common.corpus_options(inputs, model)._replace(blank_lines=True)
    data, numbers, lines = _numbered(read_data([input_path], reading))
    parses = treebank.parse(
        model,
        data,
        gold_tags=gold_tags,
        split=split,
        k=k,
        max_length=max_length,
        engine=engine,
        jobs=jobs,
        objective=objective,
        prune=prune,
    )
    method = model.method(k=k, objective=objective, prune=prune)
    if method:
        announce(method)
    warn([answer.failure for answer in parses if answer.failure])
    if too_long := sum(not answer.parsed and not answer.failure for answer in parses):
        warn([Notice(f"{too_long:,} of {len(parses):,} trees are flat because of --max-length")])
    numbered = dict(zip(numbers, parses, strict=True))
    if as_json:
        emit_json({"trees": parses_json(numbered), "method": method or "exact"}, output)
    else:
        emit(parses_text(numbered, lines) if k is None else rankings_text(numbered), output)


def _numbered(data: Data) -> tuple[Data, Sequence[int], int]:
    """Return the input without blank lines, the line number of each item, and the line count."""
    if not isinstance(data, Corpus):
        return data, range(1, len(data) + 1), len(data)
    kept = [index for index, text in enumerate(data.texts) if not isinstance(text, BlankLine)]
    corpus = Corpus([data.texts[i] for i in kept], places=[data.places[i] for i in kept])
    return corpus, [index + 1 for index in kept], len(data)
