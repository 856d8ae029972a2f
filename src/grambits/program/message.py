"""The code for a Prolog program: the symbols of each kind go by a model of their own."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from grambits.codes.events import Counts, Picks, Spellings, Symbols, total_bits
from grambits.corpus.lexicon import Lexicon
from grambits.grammar.rules import Grammar
from grambits.program.class_goals import narrowed_goal
from grambits.program.symbols import END, KINDS, NAME, STOP, WORD, Name, ProgramSymbol, Variable
from grambits.program.translation import clauses


class ProgramMessage(NamedTuple):
    """The events that send a program, in order."""

    header: Counts
    extra_words: Spellings
    kinds: Picks
    names: Symbols
    words: Symbols
    variables: Symbols


def program_message(
    program: Sequence[ProgramSymbol], lexicon: Lexicon, start: int | None = None
) -> ProgramMessage:
    """Names are numbered by first appearance, but `start` is number 0."""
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
    kinds.append(END.kind)

    distinct = dict.fromkeys(chain([start], names) if start in names else names)
    numbers = {name: number for number, name in enumerate(distinct)}
    arities = [name.arity if isinstance(name, Name) else 0 for name in numbers]
    most_variables = max(variables, default=-1) + 1

    ids, known = lexicon.ids, len(lexicon)
    extra: dict[str, int] = {}
    pointers = [
        ids[word] if word in ids else extra.setdefault(word, known + len(extra)) for word in words
    ]
    return ProgramMessage(
        Counts([len(numbers), *arities, most_variables, len(extra)]),
        Spellings(extra),
        Picks([KINDS] * KINDS, pairwise(kinds)),
        Symbols(len(numbers), [numbers[name] for name in names]),
        Symbols(known + len(extra), pointers),
        Symbols(most_variables, variables),
    )


def grammar_message(grammar: Grammar, lexicon: Lexicon) -> ProgramMessage:
    program = clauses(grammar.rules, narrowed_goal(lexicon))
    return program_message(program, lexicon, grammar.start)


def grammar_bits(grammar: Grammar, lexicon: Lexicon) -> float:
    """The same to the last bit under any names and in any order of the rules."""
    return total_bits(grammar_message(grammar, lexicon))
