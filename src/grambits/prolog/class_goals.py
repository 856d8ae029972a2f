"""Write a token class as a Prolog goal, and read such a goal back.

An export has the *whole* class. A score uses the class *narrowed* to the corpus's lexicon, as the
first and last word of each run of members in the sorted lexicon. With the lexicon `a b c x`:

    %[a-f]        whole: one_of([a, f])        narrowed: one_of([a, c])
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from weakref import WeakKeyDictionary

from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError, Place, at
from grambits.grammar.classes import SURROGATES, Characters, Matching, TokenClass, Unknown
from grambits.grammar.columns import Columns
from grambits.grammar.rules import Grammar
from grambits.prolog.symbols import CLOSE, MATCHING, ONE_OF, OPEN, UNKNOWN, ProgramSymbol
from grambits.prolog.terms import Term
from grambits.prolog.translation import ClassGoal

PRINTABLE_ASCII = tuple(map(chr, range(0x20, 0x7F)))

_REMEMBERED_CLASSES = 4096
_narrowed: WeakKeyDictionary[Lexicon, ClassGoal] = WeakKeyDictionary()


def whole_goal(token_class: TokenClass) -> Sequence[ProgramSymbol]:
    """Return the goal that matches every token of the class, whatever the lexicon."""
    if isinstance(token_class, Unknown):
        return UNKNOWN, token_class.shape
    if isinstance(token_class, Matching):
        return MATCHING, token_class.regex
    if isinstance(token_class, Characters):
        ranges = token_class.ranges
        if any(chr(end) in SURROGATES for span in ranges for end in span):
            ranges = token_class.without(SURROGATES).ranges  # Prolog has no atoms for them.
        return ONE_OF, OPEN, *(chr(end) for span in ranges for end in span), CLOSE
    raise GrambitsError(f"{token_class!r} cannot be written in Prolog")


def narrowed_goal(lexicon: Lexicon) -> ClassGoal:
    """Return a function that writes a class narrowed to the lexicon.

    The goals are cached, since the grammars that are scored on one corpus often share classes.
    """
    if lexicon not in _narrowed:
        ordered = Columns(sorted(lexicon.words))

        @lru_cache(_REMEMBERED_CLASSES)
        def goal(token_class: TokenClass) -> Sequence[ProgramSymbol]:
            if isinstance(token_class, Unknown):
                return whole_goal(token_class)
            return runs_goal(ordered, token_class)

        _narrowed[lexicon] = goal
    return _narrowed[lexicon]


def runs_goal(ordered: Columns, token_class: TokenClass) -> Sequence[ProgramSymbol]:
    """Return `one_of` with the first and last word of each run of the class in `ordered`."""
    members = token_class.among(ordered)
    inside = set(members)
    firsts = [ordered.words[number] for number in members if number - 1 not in inside]
    lasts = [ordered.words[number] for number in members if number + 1 not in inside]
    return ONE_OF, OPEN, *chain.from_iterable(zip(firsts, lasts, strict=True)), CLOSE


def default_lexicon(grammar: Grammar) -> Lexicon:
    """Return the lexicon to use without a corpus: the grammar's words and its classes' characters.

    A class adds its printable ASCII characters or, if it has none, its first few characters.
    """
    extra: list[str] = []
    for members in grammar.classes:
        if grammar.unit == "chars" or isinstance(members, Characters):
            plain = [char for char in PRINTABLE_ASCII if char in members]
            extra += plain or islice(_characters(members), len(PRINTABLE_ASCII))
    return Lexicon(chain(grammar.words, sorted(extra)))


def _characters(members: TokenClass) -> Iterable[str]:
    ranges = members.without(SURROGATES).ranges if isinstance(members, Characters) else ()
    return (chr(point) for low, high in ranges for point in range(low, high + 1))


def goal_class(goal: Term, place: Place) -> TokenClass | None:
    """Return the class that `goal` stands for in an export, or None if it is another goal."""
    if goal.symbol == ONE_OF:
        pairs = goal_bounds(goal)
        if pairs is not None and all(len(low) == len(high) == 1 for low, high in pairs):
            return Characters.of((ord(low), ord(high)) for low, high in pairs)
    elif goal.symbol in (UNKNOWN, MATCHING) and isinstance(text := goal.arguments[0].symbol, str):
        with at(place):
            return Unknown(str(text)) if goal.symbol == UNKNOWN else _matching(str(text))
    return None


def _matching(regex: str) -> Matching:
    from grambits.grammar.regular.patterns import automaton_of  # Slow to import, and seldom needed.

    return Matching(regex, automaton_of(regex))


def goal_bounds(goal: Term) -> list[tuple[str, str]] | None:
    """Return the first and last word of each run of `one_of`, or None if it is malformed."""
    listed = goal.arguments[0]
    words = [bound.symbol for bound in listed.arguments if isinstance(bound.symbol, str)]
    if listed.symbol is not OPEN or len(words) != len(listed.arguments) or len(words) % 2:
        return None
    pairs = list(zip(words[::2], words[1::2], strict=True))
    return pairs if all(low <= high for low, high in pairs) else None
