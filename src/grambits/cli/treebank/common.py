"""The options that the treebank commands share, and reading by them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import encoding_of
from grambits.cli.output import emit, emit_json, warn
from grambits.errors import Notice, Place
from grambits.report.pictures import is_picture, save_picture
from grambits.treebank import Model, load_model
from grambits.treebank.data import Data, read_data

CLEANING = ("keep_empty", "keep_function_tags", "drop_indices")

cleaning = options.together(
    click.option("--keep-empty", is_flag=True, help="Keep empty elements, as words."),
    click.option("--keep-function-tags", is_flag=True, help="Do not cut NP-SBJ-1 to NP."),
    click.option(
        "--drop-indices", is_flag=True, help="With those two: cut NP-SBJ-1 to NP-SBJ, *T*-1 to *T*."
    ),
)
reading = options.together(cleaning, options.corpus_form)
"""What `take_data` takes."""

model_reading = options.together(options.tokens, options.format, options.start, options.encodings)
"""What `take_model` takes."""

applying = options.together(
    model_reading, reading, options.engine, options.jobs, options.output, options.as_json
)
"""For a command that applies a model to input."""

max_length = click.option(
    "--max-length",
    type=click.IntRange(min=1),
    metavar="N",
    help="Leave out sentences of more than N words, punctuation included.",
)

plot = click.option(
    "--plot", type=options.OUTPUT, help="Also draw to this .svg, .png or .pdf file."
)


def take_model(path: str, given: dict[str, Any]) -> Model:
    """Read a model, and take its options out of `given`. Input is cleaned as its trees were."""
    chosen = {name: given.pop(name) for name in ("tokens", "format", "start")}
    model = load_model(path, encoding=encoding_of("grammar", given), **chosen)
    warnings = model.warnings
    if chosen["tokens"] == "text" and model.options:  # Its words were given, and are now merged.
        remedy = "`treebank parse` splits raw text without it"
        warnings = [notice for notice in warnings if notice.kind != "duplicate"]
        if len(warnings) < len(model.warnings):
            warnings.append(Notice("--tokens text lower-cases the model", remedy, Place(path)))
    warn(warnings)
    given.update({name: True for name in CLEANING if model.options.get(name)})
    return model


def take_data(paths: Sequence[str], given: dict[str, Any], **more: Any) -> Data:
    """Read trees or sentences, and take the options for that out of `given`."""
    encoding = encoding_of("corpus", given)
    for name in ("encoding", "grammar_encoding", "corpus_encoding"):
        given.pop(name, None)
    chosen = {name: given.pop(name) for name in (*CLEANING, "input", "column", "strip")}
    return read_data(*paths, encoding=encoding, **chosen, **more)


def stated(given: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave. The library has the defaults."""
    return {name: value for name, value in given.items() if value is not None}


def deliver(
    result: Any,
    text: Callable[[Any], str],
    draw: Callable[[Any, Any], None],
    plot: str | None,
    output: str | None,
    as_json: bool,
) -> None:
    """A table or JSON, and a picture where `--plot` or `-o` names one."""
    if plot is None and output and is_picture(output):
        plot, output = output, None
    if plot is not None:
        save_picture(plot, partial(draw, result))
    if as_json:
        emit_json(result.as_dict(), output)
    else:
        emit(text(result), output)
