"""The options that the treebank commands share, and reading by them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial, wraps
from operator import or_
from typing import Any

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


@dataclass(frozen=True)
class Inputs:
    """The options that say how a command reads its model and its trees or sentences."""

    tokens: Unit | None = None
    format: str | None = None
    start: str | None = None
    encoding: str | None = None
    grammar_encoding: str | None = None
    corpus_encoding: str | None = None
    keep_empty: bool = False
    keep_function_tags: bool = False
    drop_indices: bool = False
    input: Input = "auto"
    column: str | None = None
    strip: bool = False

    def model(self, path: str) -> Model:
        encoding = self.grammar_encoding or self.encoding
        model = load_model(
            path, tokens=self.tokens, format=self.format, start=self.start, encoding=encoding
        )
        warnings = model.warnings
        if self.tokens == "text" and model.options:  # Its words were given, and are now merged.
            remedy = "`treebank parse` splits raw text without it"
            warnings = [notice for notice in warnings if notice.kind != "duplicate"]
            if len(warnings) < len(model.warnings):
                warnings.append(Notice("--tokens text lower-cases the model", remedy, Place(path)))
        warn(warnings)
        return model

    def reading(self, model: Model | None = None) -> CorpusOptions:
        """Return how the input is read. It is cleaned as the trees of the `model` were."""
        cleaning = Cleaning(self.keep_empty, self.keep_function_tags, self.drop_indices)
        if model:
            cleaning = Cleaning(*map(or_, cleaning, model.cleaning))
        encoding = self.corpus_encoding or self.encoding
        return CorpusOptions(self.input, self.column, encoding, self.strip, cleaning)


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Hand a command those of its options that are fields of `Inputs` as one argument."""
    names = {field.name for field in fields(Inputs)}

    @wraps(command)
    def gathered(**given: Any) -> None:
        inputs = Inputs(**{name: given[name] for name in given.keys() & names})
        command(inputs=inputs, **{name: given[name] for name in given.keys() - names})

    return gathered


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
