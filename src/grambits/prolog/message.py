"""The code for a Prolog program: the symbols of each kind go by a model of their own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, pairwise
from math import fsum
from typing import NamedTuple

from grambits.base.codes.events import GammaCounts, Picks, SpelledWords, Symbols
from grambits.base.codes.tallies import Tallies, Tally
from grambits.corpus.lexicon import Lexicon
from grambits.grammar.rules import Grammar, Rule
from grambits.prolog.class_goals import narrowed_goal
from grambits.prolog.symbols import END, KINDS, NAME, STOP, WORD, Functor, ProgramSymbol, Variable
from grambits.prolog.translation import clauses


class ProgramMessage(NamedTuple):
    """The events that send a program, in order."""

    header: GammaCounts
    extra_words: SpelledWords
    kinds: Picks
    names: Symbols
    words: Symbols
    variables: Symbols


class _Columns(NamedTuple):
    """The kind of each symbol, after a first stop, and the symbols of three kinds."""

    kinds: list[int]
    names: list[ProgramSymbol]
    words: list[str]
    variables: list[int]


def _columns(program: Sequence[ProgramSymbol]) -> _Columns:
    kinds = [STOP.kind]
    names: list[ProgramSymbol] = []
    words: list[str] = []
    variables: list[int] = []
    for symbol in program:
        if isinstance(symbol, int):
            kinds.append(NAME)
            names.append(symbol)
        elif isinstance(symbol, str):
            kinds.append(WORD)
            words.append(symbol)
        else:
            kinds.append(kind := symbol.kind)
            if kind == NAME:
                names.append(symbol)
            elif isinstance(symbol, Variable):
                variables.append(symbol.number)
    return _Columns(kinds, names, words, variables)


def _header(names: Collection[ProgramSymbol], most_variables: int, extra_words: int) -> GammaCounts:
    arities = [name.arity if isinstance(name, Functor) else 0 for name in names]
    return GammaCounts([len(names), *arities, most_variables, extra_words])


def program_message(
    program: Sequence[ProgramSymbol], lexicon: Lexicon, start: int | None = None
) -> ProgramMessage:
    """Names are numbered by first appearance, but `start` is number 0."""
    kinds, names, words, variables = _columns(program)
    distinct = dict.fromkeys(chain([start], names) if start in names else names)
    numbers = {name: number for number, name in enumerate(distinct)}
    most_variables = max(variables, default=-1) + 1
    ids, known = lexicon.ids, len(lexicon)
    extra: dict[str, int] = {}
    pointers = [
        ids[word] if word in ids else extra.setdefault(word, known + len(extra)) for word in words
    ]
    return ProgramMessage(
        _header(numbers, most_variables, len(extra)),
        SpelledWords(extra),
        Picks([KINDS] * KINDS, list(pairwise([*kinds, END.kind]))),
        Symbols(len(numbers), [numbers[name] for name in names]),
        Symbols(known + len(extra), pointers),
        Symbols(most_variables, variables),
    )


def grammar_message(grammar: Grammar, lexicon: Lexicon) -> ProgramMessage:
    program = clauses(grammar.rules, narrowed_goal(lexicon))
    return program_message(program, lexicon, grammar.start)


def clause_counts(rules: Iterable[Rule], lexicon: Lexicon) -> Tallies:
    """Count the symbols of the clauses by model. A kind's model is the kind before it."""
    kinds, names, words, variables = _columns(clauses(rules, narrowed_goal(lexicon)))
    extra = [word for word in words if word not in lexicon.ids]
    tallies = Tallies.of(Counter(pairwise(kinds)))
    columns: dict[str, Sequence[object]] = {
        "names": names,
        "words": words,
        "variables": variables,
        "extra words": extra,
    }
    for model, symbols in columns.items():
        if symbols:
            tallies[model] = Tally(Counter(symbols))
    return tallies


_LAST_KIND = Tallies.of({(STOP.kind, END.kind): 1})


def program_bits(counts: Tallies, lexicon: Lexicon) -> float:
    """Return the length of `program_message`, from counts alone."""
    counts = counts.plus(_LAST_KIND)
    names, extra = counts["names"].counts, counts["extra words"].counts
    most_variables = max(counts["variables"].counts, default=-1) + 1
    return fsum(
        [
            _header(names, most_variables, len(extra)).bits(),
            SpelledWords(extra).bits(),
            fsum([counts[kind].add_one_bits(KINDS) for kind in range(KINDS)]),
            counts["names"].add_one_bits(len(names)),
            counts["words"].add_one_bits(len(lexicon) + len(extra)),
            counts["variables"].add_one_bits(most_variables),
        ]
    )


def grammar_bits(grammar: Grammar, lexicon: Lexicon) -> float:
    """Return the bits of the clauses, which do not depend on names or on the order of rules."""
    return program_bits(clause_counts(grammar.rules, lexicon), lexicon)
