"""Find the grammars of a comparison in files, folders and objects, and name them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grambits.base.files import note_input, visible_files
from grambits.base.parallel import PROCESSES, parallel_map
from grambits.base.tokens import Unit
from grambits.errors import GrambitsError, Place
from grambits.formats.file import split_start
from grambits.grammar.rules import Grammar
from grambits.inputs import GrammarLike, Reader
from grambits.judging.comparing.contenders import GivenGrammar, Listing, NoGrammar
from grambits.scoring.settings import Settings

Grammars = GrammarLike | Iterable[GrammarLike] | Mapping[str, GrammarLike]

READERS = PROCESSES._replace(least_seconds=2.0)
"""A process that only reads grammars loads no engine, so it starts sooner."""


class Unranked(NamedTuple):
    """A grammar that could not be read or scored."""

    name: str
    error: GrambitsError


def _attempt(reader: Reader, named: tuple[str, GrammarLike]) -> GivenGrammar | Unranked:
    name, source = named
    try:
        if isinstance(source, str | os.PathLike) and Path(source).is_dir():
            cause = "this is a folder" if visible_files(source) else "the folder has no files"
            raise GrambitsError(cause, "name a grammar file", Place(name))
        return GivenGrammar(name, reader.grammar(source))
    except GrambitsError as error:
        return Unranked(name, error)


def gather(grammars: Grammars, reader: Reader, settings: Settings) -> list[GivenGrammar | Unranked]:
    """Return each grammar that is named or lies in a named folder, or why it cannot be read."""
    sources = list(_distinct(_named(grammars)).items())
    # The files are on this machine, so a cluster cannot read them.
    here = replace(settings, scheduler=None)
    return parallel_map(partial(_attempt, reader), sources, here, "Reading grammars", READERS)


def common_unit(named: Iterable[tuple[str, Grammar]]) -> Unit:
    """Return the token unit of these grammars, or raise an error if their units differ."""
    examples: dict[Unit, str] = {}
    for name, grammar in named:
        examples.setdefault(grammar.unit, name)
    if len(examples) > 1:
        units = " and ".join(f"{name} is over {unit}" for unit, name in examples.items())
        raise GrambitsError(f"the grammars' tokens differ: {units}", "choose one with --tokens")
    return next(iter(examples))


def _named(grammars: Grammars) -> Iterator[tuple[str, GrammarLike]]:
    """Yield each grammar with its name: its key in a mapping, its path, or its number."""
    if isinstance(grammars, Mapping):
        yield from ((str(name), source) for name, source in grammars.items())
        return
    if isinstance(grammars, str) or not isinstance(grammars, Iterable):
        grammars = [grammars]
    for number, source in enumerate(grammars, 1):
        if isinstance(source, str | os.PathLike):
            for path in _files(os.fspath(source)):
                note_input(split_start(path)[0])  # Here, since a worker may be the one to read it.
                yield path, path
        else:
            yield getattr(source, "path", "") or f"grammar {number}", source


def _files(path: str) -> list[str]:
    """Return a folder's files, each with the folder's path as it was given, or else `[path]`."""
    files = visible_files(path) if Path(path).is_dir() else []
    prefix = path.rstrip(os.sep) + os.sep
    return [prefix + str(file.relative_to(path)) for file in files] or [path]


def _distinct(named: Iterable[tuple[str, GrammarLike]]) -> dict[str, GrammarLike]:
    """Return the sources by name. A file named twice counts once, and other clashes get numbers."""
    sources: dict[str, GrammarLike] = {}
    for name, source in named:
        unique, number = name, 1
        while sources.get(unique, source) != source or unique in (Listing.name, NoGrammar.name):
            number += 1
            unique = f"{name} ({number})"
        sources[unique] = source
    return sources
