"""The kinds of model, and how to estimate or load each."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypedDict, Unpack

from grambits.base.collector import collector_paused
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
from grambits.treebank.models.base import ListedModel, Model
from grambits.treebank.models.coarse_to_fine import CoarseToFine
from grambits.treebank.models.dop.model import Dop, read_dop
from grambits.treebank.models.header import read_header
from grambits.treebank.models.ngram import Ngram
from grambits.treebank.models.pcfg import Pcfg, ScannedPcfg
from grambits.treebank.models.smoothing import Smoothing
from grambits.treebank.models.stag import Stag

ModelLike = Model | GrammarLike


class ModelKind(NamedTuple):
    estimator: str
    """Its function, as "module:function". It is imported on use, since some need Numba."""
    options: tuple[str, ...]
    """The keys of `EstimatorOptions` that the function takes."""


_MARKOV = ("smoothing", "horizontal", "vertical")

KINDS = {
    "pcfg": ModelKind("relative_frequency:estimate_pcfg", ("smoothing",)),
    "markov-pcfg": ModelKind("relative_frequency:estimate_markov_pcfg", (*_MARKOV, "split_tags")),
    "ngram": ModelKind("ngram:estimate_ngram", ("smoothing", "order", "tokens")),
    "dop1": ModelKind("dop.estimators:estimate_dop1", (*_MARKOV, "max_depth")),
    "dop-equal": ModelKind("dop.estimators:estimate_dop_equal", (*_MARKOV, "max_depth")),
    "dop-star": ModelKind("dop.star:estimate_dop_star", (*_MARKOV, "seed")),
    "double-dop": ModelKind("dop.estimators:estimate_double_dop", _MARKOV),
    "latent": ModelKind("latent.estimator:estimate_latent", ("rounds", "grammars", "seed", "jobs")),
}


class EstimatorOptions(TypedDict, total=False):
    """`KINDS` says which of these each kind of model takes. None stands for its default."""

    smoothing: Smoothing | None
    horizontal: int | None
    vertical: int | None
    split_tags: bool | None
    max_depth: int | None
    order: int | None
    tokens: Unit | None
    rounds: int | None
    grammars: int | None
    seed: int | None
    jobs: int | None


def estimate(data: DataLike, model: str = "pcfg", **options: Unpack[EstimatorOptions]) -> Model:
    """Estimate a model of the kind `model` from trees or, for `ngram`, from sentences."""
    if model not in KINDS:
        raise GrambitsError(f"there is no model {model}", f"use one of {', '.join(KINDS)}")
    kind = KINDS[model]
    if "jobs" not in kind.options:
        options.pop("jobs", None)  # Counting is too quick to be worth several cores.
    refuse_options(options, model, allowed=kind.options)
    given = {name: value for name, value in options.items() if value is not None}
    estimator: Callable[..., Model] = resolve_name(f"{__package__}.{kind.estimator}")
    with collector_paused():
        if not len(data := as_data(data)):
            raise GrambitsError("there is nothing to estimate from", "give at least one tree")
        return estimator(data, **given)


def load_model(
    path: AnyPath,
    *,
    tokens: Unit | None = None,
    format: str | None = None,
    start: str | None = None,
    encoding: str | None = None,
) -> Model:
    """Read a model file. Any other grammar file will do too, with its weights or equal ones."""
    file = GrammarFile.read(path_name(path), encoding)
    header = read_header(file)
    if header and header.kind not in (*KINDS, "stsg", "stag"):
        raise GrambitsError(f"there is no model {header.kind}", "upgrade grambits", header.place)
    if header and header.kind == "latent":
        from grambits.treebank.models.latent.model import read_latent  # It loads Numba.

        return read_latent(file, header, tokens, format, start)
    has_fragments = format_of(file) == "stsg" or is_stsg(file.text)
    if format in (None, "stsg") and has_fragments and not has_adjunction(file):
        return read_dop(file, header, tokens, start)
    grammar = parse_grammar(file.text, tokens=tokens, format=format, start=start, path=file.path)
    if header is None:
        return model_of(grammar)
    if header.kind == "ngram":
        return Ngram.of(header.kind, grammar, header.options, {})
    return replace(model_of(grammar, header.options, header.labels), kind=header.kind)


def as_model(source: ModelLike) -> Model:
    """Return a model for a model, a path, a grammar, or the result of `inside_outside`."""
    if isinstance(source, str | os.PathLike):
        return load_model(source)
    model = getattr(source, "model", source)
    return model if isinstance(model, ListedModel | CoarseToFine) else model_of(as_grammar(source))


def model_of(
    grammar: Grammar, options: dict[str, Any] | None = None, labels: Labels | None = None
) -> ListedModel | Dop:
    """Return a grammar as a model. The helper nonterminals of its EBNF are hidden in trees."""
    hidden = dict.fromkeys(grammar.names[helper] for helper in sorted(grammar.helpers))
    options, labels = options or {}, {**hidden, **(labels or {})}
    if grammar.foot is not None:
        return Stag.of("stag", grammar, options, {})
    if grammar.scanner:
        return ScannedPcfg.of("pcfg", grammar, options, labels)
    if not any(rule.inner for rule in grammar.rules):
        return Pcfg.of("pcfg", grammar, options, labels)
    stsg = stsg_of(grammar)
    return Dop("stsg", stsg, options, labels, grammar.unit, grammar.path, grammar.warnings)


def refuse_options(options: Mapping[str, object], kind: str, allowed: Collection[str] = ()) -> None:
    """Raise an error if any option but the `allowed` ones is not None."""
    for name, value in options.items():
        if value is not None and name not in allowed:
            option = name.replace("_", "-")
            raise GrambitsError(f"--{option} does not apply to the model {kind}", "leave it out")
