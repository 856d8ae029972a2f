"""Read a Prolog DCG, whether grambits exported it or a person wrote it. Nothing in it is run."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from grambits.errors import GrambitsError, Notice, Place, at
from grambits.formats.dcg.arguments import NOT_PLAIN, ArgumentReader
from grambits.formats.dcg.characters import NEGATION
from grambits.formats.dcg.conditions import ConditionReader
from grambits.formats.dcg.directives import loaded
from grambits.formats.dcg.library import CALLS, library_rules
from grambits.formats.file import GrammarFile
from grambits.grammar.classes import ANY, Characters, Matching
from grambits.grammar.source.cuts.lookahead import without_guards
from grambits.grammar.source.expressions import Expression, Group, Pattern, Production, Source, Text
from grambits.grammar.trees.outline import Inner
from grambits.prolog.class_goals import goal_class
from grambits.prolog.reading import Clause, Codes, Number, Program, String, character, read_program
from grambits.prolog.symbols import (
    ARROW,
    BAR,
    CLOSE,
    COMMA,
    OPEN,
    OR,
    STOP,
    Functor,
    ProgramSymbol,
    Variable,
)
from grambits.prolog.terms import Term, alternatives, clause_terms, frontier

_CHARACTER_CODE = re.compile(r"(?<![\w'])0'")
_TWO_EMPTY_LISTS = [OPEN, CLOSE, OPEN, CLOSE, STOP]
_NO_TOKEN_FOLLOWS: list[ProgramSymbol] = [ARROW, NEGATION, OPEN, Variable(0), CLOSE, STOP]
_CODE_TYPE = Functor("code_type", 2)
_PLAIN = "use only nonterminals, lists, strings, `,`, `;` and facts in braces"
_CONTROLS = {"phrase": "a call", "!": "a cut inside brackets"}


def read(file: GrammarFile) -> Source:
    program = read_program(file.text, file.path, as_loaded=True)
    clauses, has_libraries, warnings = loaded(program)
    clauses = _with_ends_as_rules(clauses)
    rules = [clause for clause in clauses if ARROW in clause.symbols]
    for rule in rules:
        _check_head(rule)
    uses_libraries = has_libraries and _may_call_a_library(rules)
    has_codes = any(map(_is_over_codes, clauses)) or _tests_codes(clauses, rules)
    reader = _Reader(over_codes=uses_libraries or has_codes)
    if uses_libraries or any(map(_has_arguments, rules)):
        conditions = ConditionReader(clauses, reader.over_codes or file.unit == "chars")
        arguments = ArgumentReader(rules, conditions, uses_libraries, reader.goal, reader.word)
        expansion = arguments.expansion(conditions.over_codes)
        source, consulted = expansion.source(), {*conditions.called, *conditions.tests.known}
        is_greedy = reader.over_codes and bool(uses_libraries or arguments.committing)
        has_only_characters = all(len(word) == 1 for word in reader.words)
        is_text = has_only_characters and (is_greedy or _has_classes(source))
        source.unit = "chars" if is_text and not program.settings else program.unit
        if arguments.committing:
            source = without_guards(source, file.unit or source.unit, expansion.unordered())
    else:
        productions = [production for rule in rules for production in reader.productions(rule)]
        source, consulted = Source(productions, unit=program.unit), set()
    source.warnings += warnings + _other_clauses(clauses, rules, consulted)
    source.as_written = bool(program.setting("as_written", 0))
    source.usual_start = None
    for (start,), place in program.setting("start", 1):
        source.start = _setting_name(start, place)
    for (foot,), place in program.setting("foot", 1):
        source.foot = _setting_name(foot, place)
    _add_weights(source, program)
    return source


def _check_head(rule: Clause) -> None:
    head = rule.symbols[0]
    if head == COMMA:
        raise GrambitsError("the rule pushes tokens back", _PLAIN, rule.place)
    if not isinstance(head, Functor):
        raise _no_nonterminal(head, rule.place)


def _has_arguments(rule: Clause) -> bool:
    return rule.symbols[1] is not ARROW or not NOT_PLAIN.isdisjoint(rule.symbols)


def _has_classes(source: Source) -> bool:
    return any(isinstance(item, Characters) for rule in source.productions for item in rule.items)


def _with_ends_as_rules(clauses: list[Clause]) -> list[Clause]:
    """Return `clauses` with the idiom `eos([], []).` as a rule, if a rule has `call(eos)`."""
    closures = {
        second
        for clause in clauses
        if ARROW in clause.symbols
        for first, second in pairwise(clause.symbols)
        if first in CALLS
    }
    others, ends = [], []
    for clause in clauses:
        head, *rest = clause.symbols
        if isinstance(head, Functor) and head.text in closures and rest == _TWO_EMPTY_LISTS:
            ends.append(clause._replace(symbols=[Functor(head.text, 0), *_NO_TOKEN_FOLLOWS]))
        else:
            others.append(clause)
    return others + ends


def _may_call_a_library(rules: Sequence[Clause]) -> bool:
    named = {symbol for rule in rules for symbol in rule.symbols}
    undefined = named.difference(rule.symbols[0] for rule in rules)
    return not undefined.isdisjoint([*library_rules(), *CALLS])


def _tests_codes(clauses: Sequence[Clause], rules: Sequence[Clause]) -> bool:
    """Return whether a rule, or a predicate that one calls, has `code_type/2` or quoted codes."""
    named = {symbol for rule in rules for symbol in rule.symbols}
    symbols = (
        symbol for clause in clauses if clause.symbols[0] in named for symbol in clause.symbols
    )
    return any(symbol == _CODE_TYPE or isinstance(symbol, Codes) for symbol in symbols)


def _is_over_codes(rule: Clause) -> bool:
    """Return whether a clause shows that numbers are character codes: it has "text" or `0'c`.

    Prolog matches a string in a rule against character codes.
    """
    if ARROW in rule.symbols and any(isinstance(symbol, String) for symbol in rule.symbols):
        return True
    numbered = any(isinstance(symbol, Number) for symbol in rule.symbols)
    return numbered and _CHARACTER_CODE.search(rule.text) is not None


@dataclass
class _Reader:
    """Translates rules and goals that have no arguments. `words` collects the tokens in them."""

    over_codes: bool
    words: dict[str, Text] = field(default_factory=dict)

    def productions(self, rule: Clause) -> Iterator[Production]:
        place = rule.place
        head, _, *goals = next(clause_terms(rule.symbols))
        name = _nonterminal(head, place)
        variables = [symbol for symbol in rule.symbols if isinstance(symbol, Variable)]
        bodies = [[goal] for goal in alternatives(goals[0])] if len(goals) == 1 else [goals]
        for body in bodies:
            leaves, spans = frontier(body)
            inner = [Inner(_nonterminal(label, place), *position) for label, *position in spans]
            yield Production(name, self.items(leaves, place), place, inner=inner)
        if len(set(variables)) < len(variables):
            raise GrambitsError("a variable is used twice", "write _ for any one token", place)

    def goal(self, goal: Term, place: Place) -> list[Expression]:
        return self.items(_group_leaves(goal, place), place)

    def items(self, leaves: Sequence[tuple[Term, bool]], place: Place) -> list[Expression]:
        """Return the items for some leaves, each paired with whether it is in a token list."""
        items: list[Expression] = []
        waiting = [(leaves, items)]
        for leaves, filled in waiting:
            for leaf, listed in leaves:
                if listed:
                    filled.append(self.token(leaf, place))
                elif leaf.symbol != OR:
                    filled.append(_goal(leaf, place))
                else:
                    options = [_group_leaves(goal, place) for goal in alternatives(leaf)]
                    bodies: list[list[Expression]] = [[] for _ in options]
                    filled.append(Group(bodies))
                    waiting += zip(options, bodies, strict=True)
        return items

    def token(self, element: Term, place: Place) -> Expression:
        word = element.symbol
        if isinstance(word, Variable):
            return ANY
        if word is BAR:
            raise GrambitsError("a list has an open tail", "write out its tokens", place)
        if not isinstance(word, str):
            raise GrambitsError("a token is a compound term", "write an atom", place)
        with at(place):
            return self.word(word)

    def word(self, word: str) -> Expression:
        if self.over_codes and isinstance(word, Number):
            word = character(word)
        if word not in self.words:
            self.words[word] = Text(str(word), whole=True)
        return self.words[word]


def _group_leaves(goal: Term, place: Place) -> Sequence[tuple[Term, bool]]:
    leaves, spans = frontier([goal])
    if spans:
        raise GrambitsError("a fragment has alternatives", "write a clause for each", place)
    return leaves


def _goal(goal: Term, place: Place) -> Expression:
    if isinstance(goal.symbol, String):
        return Text(str(goal.symbol))
    token_class = goal_class(goal, place)
    if isinstance(token_class, Matching):
        return Pattern(token_class.regex)
    return token_class or _nonterminal(goal, place)


def _nonterminal(term: Term, place: Place) -> str:
    name = term.symbol
    if not isinstance(name, Functor):
        raise _no_nonterminal(name, place)
    if name.text in _CONTROLS:
        raise GrambitsError(f"the rule has {_CONTROLS[name.text]}", _PLAIN, place)
    if name.arity:
        cause = f"{name.text} has arguments here, but no rule defines {name.text}//{name.arity}"
        raise GrambitsError(cause, "define it in this file with -->", place)
    return name.text


def _no_nonterminal(symbol: object, place: Place) -> GrambitsError:
    found = "a variable" if isinstance(symbol, Variable) else "a list, a string or a number"
    return GrambitsError(f"{found} stands where a nonterminal should", _PLAIN, place)


def _other_clauses(
    clauses: Sequence[Clause], rules: Sequence[Clause], consulted: Collection[object]
) -> list[Notice]:
    """Return a warning about the ordinary clauses that no condition has `consulted`.

    Raise an error if Prolog would take one of them for a rule of a nonterminal.
    """
    names = {symbol for rule in rules for symbol in rule.symbols if isinstance(symbol, Functor)}
    others = [clause for clause in clauses if ARROW not in clause.symbols]
    others = [clause for clause in others if clause.symbols[0] not in consulted]
    for (head, *_), place, _ in others:
        if isinstance(head, Functor) and Functor(head.text, head.arity - 2) in names:
            cause = f"{head.text} is defined by an ordinary clause"
            raise GrambitsError(cause, "write it with -->", place)
    cause = f"clauses without --> are not part of the grammar ({len(others)}, from here on)"
    return [Notice(cause, "", clause.place, "reading") for clause in others[:1]]


def _add_weights(source: Source, program: Program) -> None:
    counts = Counter(production.head for production in source.productions)
    weights: dict[str, Iterator[float]] = {}
    for (head, listed), place in program.setting("weights", 2):
        name = _setting_name(head, place)
        if name in weights or len(listed.arguments) != counts[name]:
            cause = f"the weights of {name} do not match its {counts[name]} alternatives"
            raise GrambitsError(cause, "give one weight for each, in their order", place)
        weights[name] = iter([_weight(term, place) for term in listed.arguments])
    source.productions = [
        rule._replace(weight=next(weights[rule.head])) if rule.head in weights else rule
        for rule in source.productions
    ]


def _weight(term: Term, place: Place) -> float:
    text = term.symbol if isinstance(term.symbol, Number) else ""
    if not re.fullmatch(r"[\d.]+(e[-+]?\d+)?", text) or not math.isfinite(float(text)):
        raise GrambitsError("a weight is not a plain number", "write one such as 0.25", place)
    return float(text)


def _setting_name(term: Term, place: Place) -> str:
    if not isinstance(term.symbol, str):
        raise GrambitsError("the setting names no nonterminal", "write an atom there", place)
    return str(term.symbol)
