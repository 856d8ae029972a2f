"""Read the grammar of a packed message. This is the reverse of `prolog.message.grammar_message`.

The grammar was sent as the symbols of its Prolog clauses: first the kind of each symbol, then all
the names, all the words and all the variables.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from grambits import limits
from grambits.base.tokens import Unit
from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError
from grambits.grammar.classes import ANY, Characters, Matching, TokenClass, Unknown
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.grammar.trees.outline import Inner
from grambits.prolog import symbols
from grambits.prolog.class_goals import goal_bounds
from grambits.prolog.symbols import ProgramSymbol, Variable
from grambits.prolog.terms import Term, clause_terms, frontier
from grambits.scoring.packing.coder import Decoder, Undecodable

Members = dict[TokenClass, tuple[str, ...]]
"""The words of each class, in lexicon order."""


class Budget:
    """A limit on the number of symbols that a packed file may stand for.

    Forced steps cost no bits, so a few bytes could otherwise stand for a corpus of any size.
    Symbols are spent as soon as a choice makes them certain, so that a refusal comes early.
    """

    def __init__(self) -> None:
        self.left = float(limits.PACKED_SYMBOLS)

    def spend(self, symbols: float) -> None:
        self.left -= symbols
        if self.left < 0:
            cause = f"the corpus takes more than {limits.PACKED_SYMBOLS:,} symbols to derive"
            raise GrambitsError(cause, "pack it in parts")


def read_grammar(
    decoder: Decoder, lexicon: Lexicon, unit: Unit, budget: Budget
) -> tuple[Grammar, Members]:
    """Return the grammar, with the names N0, N1 and so on, and the members of its classes.

    Finding the members takes time, so it is charged to the budget.
    """
    program, nonterminals = _read_program(decoder, lexicon)
    clauses = []
    for head, neck, *goals in clause_terms(program):
        if neck.symbol is not symbols.ARROW:
            raise Undecodable
        clauses.append((head, *frontier(goals)))
    listed = (leaf.symbol for _, leaves, _ in clauses for leaf, in_list in leaves if in_list)
    reader = _Symbols(lexicon, frozenset(word for word in listed if isinstance(word, str)), budget)
    rules = tuple(
        Rule(
            _nonterminal(head),
            tuple(reader.symbol(*leaf) for leaf in leaves),
            inner=tuple(Inner(_nonterminal(label), *position) for label, *position in spans),
        )
        for head, leaves, spans in clauses
    )
    names = tuple(f"N{number}" for number in range(nonterminals))
    return Grammar(names, rules, 0, unit, as_written=unit == "chars"), reader.members


def _read_program(decoder: Decoder, lexicon: Lexicon) -> tuple[list[ProgramSymbol], int]:
    """Return the symbols of the clauses, and the number of nonterminals among their names."""
    arities = [decoder.count() for _ in range(decoder.count())]
    most_variables = decoder.count()
    words = [*lexicon.words, *(decoder.word() for _ in range(decoder.count()))]
    kinds = _read_kinds(decoder)
    if arities[:1] != [0] or max(arities) > 2 or max(len(arities), most_variables) > len(kinds):
        raise Undecodable

    def column(kind: int, size: int) -> Callable[[], int]:
        """Read all the symbols of one kind, and return a function that hands them out in turn."""
        read = decoder.model(size)
        return iter([read() for _ in range(kinds.count(kind))]).__next__

    next_name = column(symbols.NAME, len(arities))
    next_word = column(symbols.WORD, len(words))
    next_variable = column(symbols.VARIABLE, most_variables)
    plain = (name for name, arity in enumerate(arities) if arity == 0)
    nonterminals = {name: number for number, name in enumerate(plain)}
    first_binary = arities.index(2) if 2 in arities else None
    program: list[ProgramSymbol] = []
    for kind, following in zip(kinds, [*kinds[1:], None], strict=True):
        if kind == symbols.WORD:
            program.append(words[next_word()])
        elif kind == symbols.VARIABLE:
            program.append(Variable(next_variable()))
        elif kind != symbols.NAME:
            program.append(symbols.MARKS[kind])
        elif (name := next_name()) in nonterminals:
            program.append(nonterminals[name])
        elif arities[name] == 1:
            program.append(symbols.UNKNOWN if following == symbols.WORD else symbols.ONE_OF)
        else:
            # A comma is sent only inside `inner`, which therefore has the lower number.
            program.append(symbols.INNER if name == first_binary else symbols.COMMA)
    return program, len(nonterminals)


def _read_kinds(decoder: Decoder) -> bytearray:
    """Return the kind of each symbol. A kind is sent by the model of the kind before it."""
    models = [decoder.model(symbols.KINDS) for _ in range(symbols.KINDS)]
    kinds, kind = bytearray(), symbols.STOP.kind
    while (kind := models[kind]()) != symbols.END.kind:
        kinds.append(kind)
        if len(kinds) > limits.PACKED_GRAMMAR_SYMBOLS:
            most = limits.PACKED_GRAMMAR_SYMBOLS
            raise GrambitsError(f"a packed grammar cannot have more than {most:,} symbols")
    return kinds


def _nonterminal(term: Term) -> int:
    if not isinstance(term.symbol, int):
        raise Undecodable
    return term.symbol


class _Symbols:
    """Turns the terms in the body of a clause into grammar symbols.

    Equal goals become the same class. `known` has the words that the rules name.
    """

    def __init__(self, lexicon: Lexicon, known: frozenset[str], budget: Budget) -> None:
        self.lexicon, self.known, self.budget = lexicon, known, budget
        self.ordered = sorted(lexicon.words)
        self.members: Members = {ANY: lexicon.words}
        self.by_bounds: dict[Sequence[tuple[str, str]], TokenClass] = {}

    def symbol(self, leaf: Term, in_list: bool) -> Symbol:
        if in_list and isinstance(leaf.symbol, str | Variable):
            return leaf.symbol if isinstance(leaf.symbol, str) else ANY
        if leaf.symbol == symbols.UNKNOWN:
            return self.unknown(str(leaf.arguments[0].symbol))
        if leaf.symbol == symbols.ONE_OF and (bounds := goal_bounds(leaf)) is not None:
            return self.one_of(tuple(bounds))
        return _nonterminal(leaf)

    def unknown(self, shape: str) -> TokenClass:
        """Return the class of the words of this shape that no rule names."""
        token_class = Unknown(shape, self.known)
        if token_class not in self.members:
            self.budget.spend(sum(map(len, self.ordered)) + len(self.ordered))
            self.members[token_class] = tuple(filter(token_class.__contains__, self.lexicon.words))
        return token_class

    def one_of(self, bounds: Sequence[tuple[str, str]]) -> TokenClass:
        """Return the class of the lexicon's words that lie within these (lowest, highest) pairs."""
        if bounds not in self.by_bounds:
            words: list[str] = []
            for low, high in bounds:
                first, end = bisect_left(self.ordered, low), bisect_right(self.ordered, high)
                run = self.ordered[first:end]
                self.budget.spend(sum(map(len, run)) + len(run))
                words += run
            self.by_bounds[bounds] = token_class = _class_of(words)
            self.members[token_class] = tuple(sorted(words, key=self.lexicon.ids.__getitem__))
        return self.by_bounds[bounds]


def _class_of(words: Sequence[str]) -> TokenClass:
    if all(len(word) == 1 for word in words):
        return Characters.of((ord(word), ord(word)) for word in words)
    return Matching("|".join(map(re.escape, words)), frozenset(words))
