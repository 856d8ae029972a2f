"""The size of any Prolog program, by the adaptive code or by one of the paper's cruder measures."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import fsum, log2
from typing import Any, Literal, get_args

from grambits.codes.events import Counts, Event, Picks, Symbols
from grambits.codes.tallies import Tallies, Tally
from grambits.corpus.corpus import Corpus
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Alphabet
from grambits.errors import GrambitsError
from grambits.files import AnyPath, read_leniently
from grambits.program.class_goals import goal_class, narrowed_goal
from grambits.program.message import program_message
from grambits.program.reading import Clause, Program, read_program
from grambits.program.symbols import ARROW, CLOSE, MATCHING, ONE_OF, OPEN, ProgramSymbol
from grambits.program.terms import terms

Measure = Literal["adaptive", "counted", "symbols", "characters"]
MEASURES: tuple[Measure, ...] = get_args(Measure)


@dataclass(frozen=True)
class Complexity:
    """The size of a program, which is the sum of its `parts`."""

    measure: Measure
    clauses: int
    parts: Mapping[str, float]

    @property
    def unit(self) -> str:
        return "bits" if self.measure in ("adaptive", "counted") else self.measure

    @property
    def bits(self) -> float:
        """The size in `unit`: the two crudest measures are counts."""
        sizes = self.parts.values()
        return fsum(sizes) if self.unit == "bits" else sum(sizes)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        fields = ("bits", "unit", "measure", "clauses", "parts")
        return {name: getattr(self, name) for name in fields}


def complexity(
    path: AnyPath,
    corpus: Corpus | None = None,
    *,
    measure: Measure = "adaptive",
    alphabet: Alphabet = "ascii",
    encoding: str | None = None,
) -> Complexity:
    """The size of the Prolog program in a file, which is read and never run.

    The lexicon is that of `corpus` with the alphabet, or else the program's own words.
    """
    if measure not in MEASURES:
        raise GrambitsError(f"there is no measure {measure}", f"use one of {', '.join(MEASURES)}")
    program = read_program(read_leniently(path, encoding), os.fspath(path))
    return Complexity(measure, len(program.clauses), _parts(program, corpus, measure, alphabet))


def _parts(
    program: Program, corpus: Corpus | None, measure: Measure, alphabet: Alphabet
) -> dict[str, float]:
    if measure == "characters":
        return {"characters": sum(len("".join(text.split())) for _, _, text in program.clauses)}
    if corpus is None:
        written = (symbol for clause in program.clauses for symbol in clause.symbols)
        lexicon = Lexicon(word for word in written if isinstance(word, str))
    else:
        lexicon = corpus.tokenised(corpus.unit or program.unit).with_alphabet(alphabet).lexicon
    classes = {ONE_OF, MATCHING} - {clause.symbols[0] for clause in program.clauses}
    symbols = [part for clause in program.clauses for part in _narrowed(clause, classes, lexicon)]
    events = program_message(symbols, lexicon)._asdict()
    if measure == "symbols":
        return {part: len(events[part].symbols) for part in ("names", "words", "variables")}
    if measure == "counted":
        return {part: _counted_bits(event) for part, event in events.items()}
    return {part: event.bits() for part, event in events.items()}


def _narrowed(
    clause: Clause, classes: Collection[ProgramSymbol], lexicon: Lexicon
) -> Iterator[ProgramSymbol]:
    """The symbols of a clause. In a DCG rule, each goal named in `classes` is narrowed."""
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
    """The name at `start` with its argument, if that is a word or a list of words."""
    last = start + 1
    if symbols[last] is OPEN:
        last += 1
        while isinstance(symbols[last], str):
            last += 1
    complete = symbols[last] is CLOSE or isinstance(symbols[last], str)
    return symbols[start : last + 1] if complete else ()


def _counted_bits(event: Event) -> float:
    """The bits of `event` if stored counts take the place of each add-one model."""
    if isinstance(event, Symbols):
        return _stored_counts_bits(event.size, Tally(Counter(event.symbols)))
    if isinstance(event, Picks):
        tallies = Tallies.of(Counter(event.picks))
        return fsum(_stored_counts_bits(size, tallies[m]) for m, size in enumerate(event.sizes))
    return event.bits()


def _stored_counts_bits(size: int, tally: Tally) -> float:
    counts, total = tally.counts.values(), tally.total
    table = Counts([*map(int, counts), *[0] * (size - len(counts))])
    return table.bits() + fsum(count * log2(total / count) for count in counts)
