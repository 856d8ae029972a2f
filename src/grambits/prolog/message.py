"""The code for a Prolog program, whose length is the size of a grammar in bits.

Each symbol's kind is sent given the kind before it. Names, words and variables then each have an
adaptive model of their own. So `np --> [the], n.` is sent as

    kinds    name  -->  [  word  ]  name  .  end
    names    np, n
    words    the

A header gives the number of names and their arities. Words outside the lexicon are spelled out.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from grambits.base.codes.events import GammaCounts, Picks, SpelledWords, Symbols, total_bits
from grambits.corpus.lexicon import Lexicon
from grambits.grammar.rules import Grammar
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


def program_message(
    program: Sequence[ProgramSymbol], lexicon: Lexicon, start: int | None = None
) -> ProgramMessage:
    """Return the events that send a program. Names are numbered by first use, but `start` is 0."""
    kinds = [STOP.kind]  # The first symbol is sent as if a clause had just ended.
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
            kinds.append(symbol.kind)
            if isinstance(symbol, Functor):
                names.append(symbol)
            elif isinstance(symbol, Variable):
                variables.append(symbol.number)

    distinct = dict.fromkeys([start, *names] if start in names else names)
    name_numbers = {name: number for number, name in enumerate(distinct)}
    arities = [name.arity if isinstance(name, Functor) else 0 for name in distinct]
    most_variables = max(variables, default=-1) + 1
    ids, known = lexicon.ids, len(lexicon)
    extra: dict[str, int] = {}
    word_numbers = [
        ids[word] if word in ids else extra.setdefault(word, known + len(extra)) for word in words
    ]
    return ProgramMessage(
        GammaCounts([len(distinct), *arities, most_variables, len(extra)]),
        SpelledWords(extra),
        Picks([KINDS] * KINDS, list(pairwise([*kinds, END.kind]))),
        Symbols(len(distinct), [name_numbers[name] for name in names]),
        Symbols(known + len(extra), word_numbers),
        Symbols(most_variables, variables),
    )


def grammar_message(grammar: Grammar, lexicon: Lexicon) -> ProgramMessage:
    """Return the events that send a grammar's clauses, with its classes narrowed to the lexicon."""
    program = clauses(grammar.rules, narrowed_goal(lexicon))
    return program_message(program, lexicon, grammar.start)


def grammar_bits(grammar: Grammar, lexicon: Lexicon) -> float:
    """Return the bits of the clauses, which do not depend on names or on the order of rules."""
    return total_bits(grammar_message(grammar, lexicon))
