"""The size of a Prolog program or a grammar, by the adaptive code or a cruder measure."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import fsum, log2
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, get_args

from grambits.base.codes.events import Event, GammaCounts, Picks, Symbols
from grambits.base.codes.tallies import Tallies, Tally
from grambits.base.files import AnyPath, read_leniently
from grambits.corpus.corpus import Corpus
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Alphabet
from grambits.errors import GrambitsError
from grambits.formats.file import split_start
from grambits.formats.loading import load_grammar, parse_grammar
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, as_corpus, as_grammar, paired
from grambits.prolog.class_goals import goal_class, narrowed_goal, whole_goal
from grambits.prolog.coding_steps import CodingStep, coder_steps
from grambits.prolog.message import program_message
from grambits.prolog.reading import Clause, Program, read_program
from grambits.prolog.symbols import (
    ARROW,
    CLOSE,
    MATCHING,
    ONE_OF,
    OPEN,
    STOP,
    Functor,
    ProgramSymbol,
)
from grambits.prolog.terms import terms
from grambits.prolog.translation import clauses
from grambits.prolog.writing import ClauseWriter, predicate_names

Measure = Literal["adaptive", "counted", "symbols", "characters"]
MEASURES: tuple[Measure, ...] = get_args(Measure)

_PROLOG_SUFFIXES = (".pl", ".pro", ".prolog", ".plt", ".dcg")
_LOOKALIKE_SUFFIXES = (".bnf", ".ebnf")
"""These files are never tried as Prolog, since `digit = "0" | "1".` would pass for a clause."""


@dataclass(frozen=True)
class Complexity:
    """The size of a program, which is the sum of its `parts`.

    `working` has each step of the adaptive code, if that was asked for.
    """

    measure: Measure
    clauses: int
    parts: Mapping[str, float]
    working: Sequence[CodingStep] | None = None

    @property
    def unit(self) -> str:
        return "bits" if self.measure in ("adaptive", "counted") else self.measure

    @property
    def bits(self) -> float:
        """The size in `unit`. It is a plain count under `symbols` and `characters`."""
        sizes = self.parts.values()
        return fsum(sizes) if self.unit == "bits" else sum(sizes)

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        fields = ("bits", "unit", "measure", "clauses", "parts")
        report = {name: getattr(self, name) for name in fields}
        if self.working is not None:
            report["working"] = [vars(step) for step in self.working]
        return report


class _Measured(NamedTuple):
    """The symbols of a program with its classes narrowed, and the text of its clauses."""

    symbols: Sequence[ProgramSymbol]
    lexicon: Lexicon
    text: str


def complexity(
    path: GrammarLike | Program,
    corpus: CorpusLike | None = None,
    *,
    measure: Measure = "adaptive",
    working: bool = False,
    alphabet: Alphabet = "ascii",
    encoding: str | None = None,
) -> Complexity:
    """Return the size of a Prolog program, which is never run, or of a grammar's clauses.

    The lexicon is that of `corpus` with the alphabet, or else the program's own words. With
    `working` the result has each step of the adaptive code.
    """
    if measure not in MEASURES:
        raise GrambitsError(f"there is no measure {measure}", f"use one of {', '.join(MEASURES)}")
    if working and measure != "adaptive":
        raise GrambitsError("only the adaptive measure has a working", "leave the measure out")
    source = program_or_grammar(path, encoding) if isinstance(path, str | os.PathLike) else path
    sentences = None if corpus is None else as_corpus(corpus)
    if isinstance(source, Program):
        measured = _of_program(source, sentences, alphabet)
    else:
        measured = _of_grammar(as_grammar(source), sentences, alphabet)
    steps = list(coder_steps(measured.symbols, measured.lexicon)) if working else None
    return Complexity(measure, measured.symbols.count(STOP), _parts(measured, measure), steps)


def program_or_grammar(
    path: AnyPath, encoding: str | None = None, **reading: Any
) -> Program | Grammar:
    """Return the program in a file if it is Prolog, and else its grammar, read with `reading`."""
    name, start = split_start(os.fspath(path))
    if start or reading.get("format") or name.lower().endswith(_LOOKALIKE_SUFFIXES):
        return load_grammar(path, encoding=encoding, **reading)
    text = read_leniently(path, encoding)
    try:
        return read_program(text, name)
    except GrambitsError as not_prolog:
        if name.lower().endswith(_PROLOG_SUFFIXES):
            raise
        try:
            return parse_grammar(text, path=name, **reading)
        except GrambitsError as not_a_grammar:
            raise (not_a_grammar if PurePath(name).suffix else not_prolog) from None


def _of_program(program: Program, corpus: Corpus | None, alphabet: Alphabet) -> _Measured:
    if corpus is None:
        lexicon = _words(symbol for clause in program.clauses for symbol in clause.symbols)
    else:
        lexicon = corpus.tokenised(corpus.unit or program.unit).with_alphabet(alphabet).lexicon
    classes = {ONE_OF, MATCHING} - {clause.symbols[0] for clause in program.clauses}
    symbols = [part for clause in program.clauses for part in _narrowed(clause, classes, lexicon)]
    return _Measured(symbols, lexicon, "".join(clause.text for clause in program.clauses))


def _of_grammar(grammar: Grammar, corpus: Corpus | None, alphabet: Alphabet) -> _Measured:
    if corpus is None:
        lexicon = _words(clauses(grammar.rules, whole_goal))
    else:
        grammar, tokenised = paired(grammar, corpus)
        lexicon = tokenised.with_alphabet(alphabet).lexicon
    names = [Functor(text, 0) for text in predicate_names(grammar)]
    numbered = clauses(grammar.rules, narrowed_goal(lexicon))
    symbols = [names[symbol] if isinstance(symbol, int) else symbol for symbol in numbered]
    text = ClauseWriter(grammar).clauses(clauses(grammar.rules, whole_goal))
    return _Measured(symbols, lexicon, text)


def _words(symbols: Iterable[ProgramSymbol]) -> Lexicon:
    return Lexicon(word for word in symbols if isinstance(word, str))


def _parts(measured: _Measured, measure: Measure) -> dict[str, float]:
    """Return the size of each part of the program under `measure`."""
    if measure == "characters":
        return {"characters": len("".join(measured.text.split()))}
    events = program_message(measured.symbols, measured.lexicon)._asdict()
    if measure == "symbols":
        return {part: len(events[part].symbols) for part in ("names", "words", "variables")}
    if measure == "counted":
        return {part: _counted_bits(event) for part, event in events.items()}
    return {part: event.bits() for part, event in events.items()}


def _narrowed(
    clause: Clause, classes: Collection[ProgramSymbol], lexicon: Lexicon
) -> Iterator[ProgramSymbol]:
    """Yield the symbols of a clause, with the classes in a DCG rule narrowed to the lexicon.

    `classes` has the names of the goals that stand for a class of tokens.
    """
    symbols, position = clause.symbols, 0
    is_rule = ARROW in symbols
    while position < len(symbols):
        goal = _class_goal(symbols, position) if is_rule and symbols[position] in classes else ()
        token_class = goal_class(terms(goal)[0], clause.place) if goal else None
        if token_class is None:
            yield symbols[position]
            position += 1
        else:
            yield from narrowed_goal(lexicon)(token_class)
            position += len(goal)


def _class_goal(symbols: Sequence[ProgramSymbol], start: int) -> Sequence[ProgramSymbol]:
    """Return the name at `start` with its argument, if that is a word or a list of words."""
    last = start + 1
    if symbols[last] is OPEN:
        last += 1
        while isinstance(symbols[last], str):
            last += 1
    complete = symbols[last] is CLOSE or isinstance(symbols[last], str)
    return symbols[start : last + 1] if complete else ()


def _counted_bits(event: Event) -> float:
    """Return the bits of `event` if stored counts take the place of each add-one model."""
    if isinstance(event, Symbols):
        return _stored_counts_bits(event.size, Tally(Counter(event.symbols)))
    if isinstance(event, Picks):
        tallies = Tallies.of(Counter(event.picks))
        return fsum(_stored_counts_bits(size, tallies[m]) for m, size in enumerate(event.sizes))
    return event.bits()


def _stored_counts_bits(size: int, tally: Tally) -> float:
    """Return the bits of a table of the counts, plus the symbols coded by those counts."""
    counts, total = tally.counts.values(), tally.total
    table = GammaCounts([*map(int, counts), *[0] * (size - len(counts))])
    return table.bits() + fsum(count * log2(total / count) for count in counts)
