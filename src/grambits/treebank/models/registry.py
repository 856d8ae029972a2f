"""The kinds of model: which function estimates each, and which class runs it."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypedDict, Unpack

from grambits.base.files import AnyPath, path_name
from grambits.base.tokens import Unit
from grambits.errors import GrambitsError
from grambits.formats.file import GrammarFile
from grambits.formats.guessing.detection import has_adjunction
from grambits.formats.loading import parse_grammar
from grambits.formats.model_file import format_of
from grambits.formats.stsg import is_stsg
from grambits.grammar.fragments import stsg_of
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.markovise import Labels
from grambits.inputs import GrammarLike, as_grammar
from grambits.treebank.data import DataLike, as_data
from grambits.treebank.models.base import Model
from grambits.treebank.models.dop.model import Dop, read_dop
from grambits.treebank.models.header import Header, read_header
from grambits.treebank.models.ngram import Ngram
from grambits.treebank.models.pcfg import Pcfg, ScannedPcfg
from grambits.treebank.models.smoothing import Smoothing
from grambits.treebank.models.stag import Stag

ModelLike = Model | GrammarLike


class ModelKind(NamedTuple):
    """Its functions are named as "module:function" and imported on use, since some need Numba."""

    estimator: str
    reader: str = "registry:read_grammar"
    may_be_tried: bool = True
    """Whether it gives trees a probability without smoothing, as `experiment` needs."""
    in_experiments: bool = True
    """Whether `experiment` tries it by default."""


KINDS = {
    "pcfg": ModelKind("relative_frequency:estimate_pcfg"),
    "markov-pcfg": ModelKind("relative_frequency:estimate_markov_pcfg", in_experiments=False),
    "ngram": ModelKind("ngram:estimate_ngram", may_be_tried=False, in_experiments=False),
    "dop1": ModelKind("dop.estimators:estimate_dop1"),
    "dop-equal": ModelKind("dop.estimators:estimate_dop_equal"),
    "dop-star": ModelKind("dop.star:estimate_dop_star"),
    "double-dop": ModelKind("dop.estimators:estimate_double_dop"),
    "latent": ModelKind(
        "latent.estimator:estimate_latent", "latent.model:read_latent", False, False
    ),
}


class EstimatorOptions(TypedDict, total=False):
    """Each kind of model takes some of these, as keyword-only parameters of its estimator."""

    smoothing: Smoothing
    horizontal: int
    vertical: int
    split_tags: bool
    max_depth: int
    order: int
    tokens: Unit
    rounds: int
    grammars: int
    seed: int
    jobs: int | None


def estimate(data: DataLike, model: str = "pcfg", **options: Unpack[EstimatorOptions]) -> Model:
    """Read a model off trees or, for `ngram`, sentences. `options` are those of its kind."""
    if model not in KINDS:
        raise GrambitsError(f"there is no model {model}", f"use one of {', '.join(KINDS)}")
    if not len(data := as_data(data)):
        raise GrambitsError("there is nothing to estimate from", "give at least one tree")
    estimator: Callable[..., Model] = resolve_name(f"{__package__}.{KINDS[model].estimator}")
    if "jobs" not in inspect.signature(estimator).parameters:
        options.pop("jobs", None)  # Counting is too quick to be worth sharing out.
    require_options(estimator, options, model)
    return estimator(data, **options)


def load_model(
    path: AnyPath,
    *,
    tokens: Unit | None = None,
    format: str | None = None,
    start: str | None = None,
    encoding: str | None = None,
) -> Model:
    """Read a model file. Any other grammar serves too, with its weights or else uniformly."""
    file = GrammarFile.read(path_name(path), encoding)
    header = read_header(file)
    reader: Callable[..., Model] = read_grammar
    if header and header.kind not in ("stsg", "stag"):
        if header.kind not in KINDS:
            cause = f"there is no model {header.kind}"
            raise GrambitsError(cause, "upgrade grambits", header.place)
        reader = resolve_name(f"{__package__}.{KINDS[header.kind].reader}")
    return reader(file, header, tokens=tokens, format=format, start=start)


def read_grammar(file: GrammarFile, header: Header | None, **reading: Any) -> Model:
    has_fragments = format_of(file) == "stsg" or is_stsg(file.text)
    if reading["format"] in (None, "stsg") and has_fragments and not has_adjunction(file):
        return read_dop(file, header, reading["tokens"], reading["start"])
    grammar = parse_grammar(file.text, path=file.path, **reading)
    if header is None:
        return model_of(grammar)
    if header.kind == "ngram":
        return Ngram.of(header.kind, grammar, header.options, {})
    return replace(model_of(grammar, header.options, header.labels), kind=header.kind)


def as_model(source: ModelLike) -> Model:
    """Return the model that a caller means. Any grammar is one, as for `load_model`."""
    if isinstance(source, str | os.PathLike):
        return load_model(source)
    model = getattr(source, "model", source)  # `inside_outside` returns a fit that has one.
    return model if isinstance(model, Model) else model_of(as_grammar(source))


def model_of(
    grammar: Grammar, options: dict[str, Any] | None = None, labels: Labels | None = None
) -> Model:
    """Return a grammar as a model. The nonterminals that stand for its EBNF are hidden."""
    hidden = dict.fromkeys(grammar.names[helper] for helper in sorted(grammar.helpers))
    options, labels = options or {}, {**hidden, **(labels or {})}
    if grammar.foot is not None:
        return Stag.of("stag", grammar, options, {})
    if grammar.scanner:
        return ScannedPcfg.of("pcfg", grammar, options, labels)
    if not any(rule.inner for rule in grammar.rules):
        return Pcfg.of("pcfg", grammar, options, labels)
    stsg, path, unit, warnings = stsg_of(grammar), grammar.path, grammar.unit, grammar.warnings
    return Dop("stsg", options, labels, stsg=stsg, path=path, unit=unit, warnings=warnings)


def require_options(function: Callable[..., object], options: Iterable[str], kind: str) -> None:
    """Refuse an option that is not one of the function's keyword-only parameters."""
    parameters = inspect.signature(function).parameters
    for name in options:
        if name not in parameters or parameters[name].kind != inspect.Parameter.KEYWORD_ONLY:
            option = name.replace("_", "-")
            raise GrambitsError(f"--{option} does not apply to the model {kind}", "leave it out")
