"""The options that the treebank commands share, and the functions that read input by them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypedDict

import click

from grambits.base.tokens import Unit
from grambits.cli import options
from grambits.cli.output import emit, emit_json, warn
from grambits.corpus.forms import Input
from grambits.corpus.reading import CorpusOptions
from grambits.errors import Notice, Place
from grambits.grammar.trees.penn import Cleaning
from grambits.report.pictures import is_picture, save_picture
from grambits.treebank import Model, load_model

cleaning = options.together(
    options.corpus_option("--keep-empty", is_flag=True, help="Keep empty elements, as words."),
    options.corpus_option("--keep-function-tags", is_flag=True, help="Do not cut NP-SBJ-1 to NP."),
    options.corpus_option(
        "--drop-indices", is_flag=True, help="With those two: cut NP-SBJ-1 to NP-SBJ, *T*-1 to *T*."
    ),
)
reading = options.together(cleaning, options.corpus_form)
model_reading = options.together(options.tokens, options.format, options.start, options.encodings)
applying = options.together(
    model_reading, reading, options.engine, options.jobs, options.output, options.as_json
)
"""The options of a command that applies a model to input."""

max_length = click.option(
    "--max-length",
    type=click.IntRange(min=1),
    metavar="N",
    help="Leave out sentences of more than N words, punctuation included.",
)

plot = click.option(
    "--plot", type=options.OUTPUT, help="Also draw to this .svg, .png or .pdf file."
)


class Inputs(TypedDict, total=False):
    """The options that say how to read a model and trees or sentences. A command has only some."""

    tokens: Unit | None
    format: str | None
    start: str | None
    encoding: str | None
    grammar_encoding: str | None
    corpus_encoding: str | None
    keep_empty: bool
    keep_function_tags: bool
    drop_indices: bool
    input: Input
    column: str | None
    strip: bool


def read_model(path: str, inputs: Inputs) -> Model:
    """Load a model, and print its warnings."""
    model = load_model(
        path,
        tokens=inputs["tokens"],
        format=inputs["format"],
        start=inputs["start"],
        encoding=inputs.get("grammar_encoding") or inputs["encoding"],
    )
    warnings = model.warnings
    if inputs["tokens"] == "text" and model.options:
        # Lower-casing an estimated model makes many rules equal. One warning says it for them all.
        remedy = "`treebank parse` splits raw text without it"
        warnings = [notice for notice in warnings if notice.kind != "duplicate"]
        if len(warnings) < len(model.warnings):
            warnings.append(Notice("--tokens text lower-cases the model", remedy, Place(path)))
    warn(warnings)
    return model


def corpus_options(inputs: Inputs, model: Model | None = None) -> CorpusOptions:
    """Return how to read the input. It is cleaned as the training trees of `model` were."""
    trained = model.cleaning if model else Cleaning()
    cleaning = Cleaning(
        keep_empty=inputs["keep_empty"] or trained.keep_empty,
        keep_function_tags=inputs["keep_function_tags"] or trained.keep_function_tags,
        drop_indices=inputs["drop_indices"] or trained.drop_indices,
    )
    return CorpusOptions(
        input=inputs.get("input", "auto"),
        column=inputs.get("column"),
        encoding=inputs.get("corpus_encoding") or inputs["encoding"],
        strip=inputs.get("strip", False),
        cleaning=cleaning,
    )


def deliver(
    result: Any,
    text: Callable[[Any], str],
    draw: Callable[[Any, Any], None],
    plot: str | None,
    output: str | None,
    as_json: bool,
) -> None:
    """Print a result as a table or as JSON, and draw it if `--plot` or `-o` names a picture."""
    if plot is None and output and is_picture(output):
        plot, output = output, None
    if plot is not None:
        save_picture(plot, partial(draw, result))
    if as_json:
        emit_json(result.as_dict(), output)
    else:
        emit(text(result), output)
