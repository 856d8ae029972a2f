"""grambits treebank parse"""

from __future__ import annotations

from typing import Any

import click

from grambits import treebank
from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.cli.treebank import common
from grambits.errors import Notice
from grambits.progress import announce
from grambits.treebank.models.dop.model import OBJECTIVES, PRUNE

_FOR_EVERY_MODEL = {"gold_tags", "max_length", "engine", "jobs"}


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.PATH)
@click.argument("input_path", metavar="INPUT", type=options.PATH)
@click.option("--gold-tags", is_flag=True, help="INPUT is trees: keep their parts of speech.")
@click.option(
    "--objective",
    type=click.Choice(OBJECTIVES),
    help="Fragments: the most expected correct brackets, the most probable parse or derivation, or"
    " the shortest derivation.  [default: brackets]",
)
@click.option(
    "--prune",
    type=float,
    metavar="P",
    help="Fragments: skip what the PCFG under them finds less likely than P."
    f"  [default: {PRUNE:g}, or 0 for a small model]",
)
@common.max_length
@common.applying
def parse(
    model_path: str, input_path: str, output: str | None, as_json: bool, **given: Any
) -> None:
    """Parse sentences, or the words of trees.

    Each gets one line. Where there is no parse, or the sentence is left out, the tree is flat.

    \b
    Example:
      grambits treebank parse model.pcfg test.mrg --gold-tags --max-length 40 -o parsed.mrg
    """
    model = common.take_model(model_path, given)
    data = common.take_data([input_path], given)
    parses = treebank.parse(model, data, **common.stated(given))
    chosen = {name: given[name] for name in given.keys() - _FOR_EVERY_MODEL}
    if method := model.method(**common.stated(chosen)):
        announce(method)
    warn([failure for _, _, failure in parses if failure])
    if too_long := sum(not parsed and not failure for _, parsed, failure in parses):
        warn([Notice(f"{too_long:,} of {len(parses):,} trees are flat because of --max-length")])
    if as_json:
        trees = [{"tree": str(tree), "parsed": parsed} for tree, parsed, _ in parses]
        emit_json({"trees": trees, "method": method or "exact"}, output)
    else:
        emit("\n".join(str(answer.tree) for answer in parses), output)
