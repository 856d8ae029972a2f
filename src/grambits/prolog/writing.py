"""Write the clauses and the settings of a grammar as Prolog text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from grambits.base.names import Names
from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError
from grambits.grammar.classes import Unknown
from grambits.grammar.columns import Columns
from grambits.grammar.rules import Grammar
from grambits.prolog.class_goals import runs_goal
from grambits.prolog.symbols import (
    COMMA,
    ONE_OF,
    SUPPORT_PREFIX,
    Functor,
    ProgramSymbol,
    Variable,
)
from grambits.prolog.terms import Term, clause_terms
from grambits.prolog.translation import clauses

_PLAIN_ATOM = re.compile("[a-z][a-zA-Z0-9_]*")
_OPERATORS = frozenset(
    """as discontiguous div divmod dynamic initialization is meta_predicate mod module_transparent
    multifile public rdiv rem table tdiv thread_initialization thread_local tnot volatile xor
    """.split()  # noqa: SIM905
)
_RESERVED = _OPERATORS | frozenset(
    """atom_chars atom_codes atom_length call char_code char_conversion clause close copy_term
    current_char_conversion current_prolog_flag get_byte get_char get_code keysort length
    message_queue_create message_queue_property mutex_create mutex_property number_chars
    number_codes peek_byte peek_char peek_code phrase predicate_property put_byte put_char put_code
    read read_term set_prolog_flag set_stream_position sort stream_property subsumes_term
    term_variables thread_get_message thread_peek_message thread_property thread_send_message
    thread_signal unify_with_occurs_check with_mutex write write_canonical write_term writeq

    expand_answer file_search_path goal_expansion message_property prolog_file_type
    prolog_load_file resource term_expansion

    atomic_list_concat char_type dcg_translate_rule end_of_file forall memberchk re_match
    module_property same_term string_chars string_codes use_module
    """.split()  # noqa: SIM905
)
"""Names that a nonterminal, which is a predicate of two arguments, must not take: ISO's built-ins,
SWI-Prolog's hooks, and what the export itself calls. Other built-ins may be redefined."""


def narrowed_program(grammar: Grammar, lexicon: Lexicon, free_stop: bool) -> str:
    """Return the clauses as they are measured, and their settings, as text for program.pl."""
    writer = ClauseWriter(grammar)
    program = clauses(grammar.rules, cache(partial(runs_goal, Columns(sorted(lexicon.words)))))
    settings = [*writer.settings(), writer.lexicon(lexicon)]
    if free_stop:
        settings.append("free_stop")
    return writer.clauses(program) + facts(settings)


def facts(settings: Iterable[str], indent: str = "") -> str:
    """Return a line `grambits(setting).` for each setting."""
    return "".join(f"{indent}grambits({setting}).\n" for setting in settings)


def atom(text: str) -> str:
    """Return `text` as an atom, in quotes wherever Prolog could read it as something else."""
    if _PLAIN_ATOM.fullmatch(text) and text not in _OPERATORS:
        return text
    return _quoted(text, "'")


def _quoted(text: str, quote: str) -> str:
    return quote + "".join(_escaped(char, quote) for char in text) + quote


def _escaped(char: str, quote: str) -> str:
    if "\ud800" <= char <= "\udfff":
        raise GrambitsError("a word holds half a surrogate pair, which Prolog cannot")
    if char == quote:
        return "\\" + quote
    if char in "\\\n\r\t":
        return repr(char)[1:-1]
    return char if char.isprintable() else f"\\x{ord(char):x}\\"


def _code(char: str) -> str:
    """Return a character's code, as `0'a` where that is readable."""
    is_plain = "!" <= char <= "~" and char not in "'\\"
    return f"0'{char}" if is_plain else str(ord(char))


def predicate_names(grammar: Grammar) -> list[str]:
    """Return distinct names that are safe as predicates: `NP` is `np`, and `length` `length_2`."""
    taken = Names(*_RESERVED)
    stems = (re.sub(r"\W+", "_", name.lower()).strip("_") or "symbol" for name in grammar.names)
    return [taken.fresh(f"a_{stem}" if stem.startswith(SUPPORT_PREFIX) else stem) for stem in stems]


class ClauseWriter:
    """This writes a grammar's clauses. A token is an atom or, with `codes`, a character code."""

    def __init__(self, grammar: Grammar, codes: bool = False) -> None:
        self.grammar, self.codes = grammar, codes
        self.names = list(map(atom, predicate_names(grammar)))
        self.token = _code if codes else atom

    def clauses(self, program: Iterable[ProgramSymbol], arrow: str = "-->") -> str:
        """Return the text of the clauses. It uses a stack, since fragments may be very deep."""
        text = []
        for head, _, *goals in clause_terms(program):
            waiting: list[Term | str] = [".\n", *reversed(_separated(goals)), f" {arrow} ", head]
            while waiting:
                piece = waiting.pop()
                if isinstance(piece, str):
                    text.append(piece)
                else:
                    waiting += reversed(self._pieces(piece))
        return "".join(text)

    def _pieces(self, term: Term) -> list[Term | str]:
        """Return one level of a term: pieces of text, and the arguments between them."""
        symbol, arguments = term.symbol, term.arguments
        if isinstance(symbol, int):
            return [self.names[symbol]]
        if isinstance(symbol, str):
            return [self.token(symbol)]
        if isinstance(symbol, Variable):
            return ["_"]
        if symbol == ONE_OF:
            return ["one_of([", *_separated(arguments[0].arguments), "])"]
        if not isinstance(symbol, Functor):
            words = [element.symbol for element in arguments if isinstance(element.symbol, str)]
            if self.codes and words and len(words) == len(arguments):
                return [_quoted("".join(words), '"')]
            return ["[", *_separated(arguments), "]"]
        if symbol != COMMA:
            return [f"{symbol.text}(", *_separated(arguments), ")"]
        goals = []
        while term.symbol == COMMA:
            goal, term = term.arguments
            goals.append(goal)
        return ["(", *_separated([*goals, term]), ")"]

    def settings(self) -> Iterator[str]:
        """Yield what the clauses do not say of the grammar, as arguments of `grambits/1`."""
        grammar, names = self.grammar, self.names
        yield f"start({names[grammar.start]})"
        yield f"tokens({grammar.unit})"
        if self.codes:
            yield "codes"
        if grammar.foot is not None:
            yield f"foot({names[grammar.foot]})"
            sites = {rule.head for rule in grammar.rules if grammar.foot in rule.body}
            yield from (f"site({names[site]})" for site in sorted(sites))
        if grammar.as_written:
            yield "as_written"
        for name, indices in zip(names, grammar.alternatives, strict=True):
            if grammar.weighted and indices:
                weights = [_number(grammar.rules[index].weight) for index in indices]
                yield f"weights({name}, [{', '.join(weights)}])"
        unknowns = {found.known for found in grammar.classes if isinstance(found, Unknown)}
        for word in sorted(frozenset().union(*unknowns)):
            yield f"known({atom(word)})"

    def lexicon(self, lexicon: Lexicon) -> str:
        return f"lexicon([{', '.join(map(self.token, lexicon.words))}])"


def _separated(items: Sequence[Term | str]) -> list[Term | str]:
    """Return the items with a comma between each two."""
    return [piece for item in items for piece in (", ", item)][1:]


def _number(weight: float) -> str:
    """Return a weight as a Prolog number, which needs a fraction before any exponent."""
    text = repr(float(weight)).removesuffix(".0")
    return text if "." in text else text.replace("e", ".0e")
