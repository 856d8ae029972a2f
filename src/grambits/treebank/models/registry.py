"""The kinds of model: which function estimates each, and which class runs it."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, NamedTuple

from grambits.errors import GrambitsError
from grambits.files import AnyPath
from grambits.formats.detection import has_adjunction
from grambits.formats.file import GrammarFile
from grambits.formats.loading import parse_grammar
from grambits.formats.stsg import is_stsg
from grambits.grammar.fragments import stsg_of
from grambits.grammar.rules import Grammar
from grambits.tokens import Unit
from grambits.treebank.data import Data
from grambits.treebank.models.base import Model
from grambits.treebank.models.dop.model import Dop, read_dop
from grambits.treebank.models.header import Header, read_header
from grambits.treebank.models.ngram import Ngram
from grambits.treebank.models.pcfg import Pcfg, ScannedPcfg
from grambits.treebank.models.stag import Stag
from grambits.trees.markovise import Labels


class Kind(NamedTuple):
    """Its functions are named as "module:function" and imported on use, since some need Numba."""

    estimator: str
    reader: str = "registry:read_grammar"
    may_be_tried: bool = True
    """Whether it gives trees a probability without smoothing, as `experiment` needs."""
    in_experiments: bool = True
    """Whether `experiment` tries it by default."""


KINDS = {
    "pcfg": Kind("relative_frequency:estimate_pcfg"),
    "markov-pcfg": Kind("relative_frequency:estimate_markov_pcfg", in_experiments=False),
    "ngram": Kind("ngram:estimate_ngram", "registry:read_ngram", False, in_experiments=False),
    "dop1": Kind("dop.estimators:estimate_dop1"),
    "dop-equal": Kind("dop.estimators:estimate_dop_equal"),
    "dop-star": Kind("dop.star:estimate_dop_star"),
    "double-dop": Kind("dop.estimators:estimate_double_dop"),
    "latent": Kind("latent.estimator:estimate_latent", "latent.model:read_latent", False, False),
}


def estimate(data: Data, model: str = "pcfg", **options: Any) -> Model:
    """Read a model off trees or, for `ngram`, sentences. `options` are those of its kind."""
    if model not in KINDS:
        raise GrambitsError(f"there is no model {model}", f"use one of {', '.join(KINDS)}")
    if not len(data):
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
    file = GrammarFile.read(os.fspath(path), encoding)
    header = read_header(file)
    reader: Callable[..., Model] = read_grammar
    if header and header.kind not in ("stsg", "stag"):
        if header.kind not in KINDS:
            cause = f"there is no model {header.kind}"
            raise GrambitsError(cause, "upgrade grambits", header.place)
        reader = resolve_name(f"{__package__}.{KINDS[header.kind].reader}")
    return reader(file, header, tokens=tokens, format=format, start=start)


def read_grammar(file: GrammarFile, header: Header | None, **reading: Any) -> Model:
    if reading["format"] in (None, "stsg") and is_stsg(file.text) and not has_adjunction(file):
        return read_dop(file, header, reading["tokens"], reading["start"])
    grammar = parse_grammar(file.text, path=file.path, **reading)
    if header is None:
        return as_model(grammar)
    return replace(as_model(grammar, header.options, header.labels), kind=header.kind)


def read_ngram(file: GrammarFile, header: Header, **reading: Any) -> Model:
    grammar = parse_grammar(file.text, path=file.path, **reading)
    return Ngram.of(header.kind, grammar, header.options, {})


def as_model(
    grammar: Grammar, options: dict[str, Any] | None = None, labels: Labels | None = None
) -> Model:
    """A grammar as a model. The nonterminals that stand for its EBNF are hidden."""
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
