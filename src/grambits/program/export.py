"""Write a grammar as a Prolog file that plain SWI-Prolog loads and runs."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from importlib.resources import files

from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError
from grambits.grammar.classes import Unknown
from grambits.grammar.columns import Columns
from grambits.grammar.rules import Grammar
from grambits.grammar.shapes import SHAPES
from grambits.names import Names
from grambits.program.class_goals import own_lexicon, runs_goal, whole_goal
from grambits.program.symbols import COMMA, HELPERS, Name, ProgramSymbol, Variable
from grambits.program.terms import Term, clause_terms
from grambits.program.translation import clauses

_WIDTH = 100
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

    atomic_list_concat char_type end_of_file load_files memberchk prolog_load_context re_match
    string_chars use_grammar use_module
    """.split()  # noqa: SIM905
)
"""Names that a nonterminal, which is a predicate of two arguments, must not take: ISO's built-ins,
SWI-Prolog's hooks, and what the export itself calls. Other built-ins may be redefined."""


def to_prolog(grammar: Grammar) -> str:
    """A DCG with one clause a rule. Reading it back gives the same language and score."""
    names = list(map(atom, predicate_names(grammar)))
    defined = [head for head, indices in enumerate(grammar.alternatives) if indices]
    defined.sort(key=lambda head: (head != grammar.start, grammar.alternatives[head][0]))
    programs = {
        head: clauses([grammar.rules[index] for index in grammar.alternatives[head]], whole_goal)
        for head in defined
    }
    used = {grammar.start}.union(*programs.values())
    undefined = [name for n, name in enumerate(names) if n in used and n not in programs]
    listing = []
    for head, program in programs.items():
        renamed = names[head] != grammar.names[head].lower()
        comment = f"% {atom(grammar.names[head])}\n" if renamed else ""
        listing.append(comment + "".join(_written(program, names)))
    sections = [_header(grammar, names[grammar.start])]
    if grammar.foot is None:
        sections += [*_declarations([names[head] for head in defined], undefined), *listing]
    else:
        frame = _carried("helpers/adjoining")
        sections.append(frame.format(clauses="\n".join(listing), start=names[grammar.start]))
    lexicon = own_lexicon(grammar) if grammar.classes else None
    sections.append(
        "% The rest is not part of the grammar, and is not measured.\n"
        + _facts(_settings(grammar, names, lexicon))
    )
    sections += [_helper(name) for name in HELPERS if name in used]
    sections.append(_carried("helpers/module").format(module=_carried("grambits_dcg")))
    return "\n".join(sections)


def narrowed_program(grammar: Grammar, lexicon: Lexicon, free_stop: bool) -> str:
    """The clauses as they are measured, with their settings: what program.pl derives from."""
    names = list(map(atom, predicate_names(grammar)))
    program = clauses(grammar.rules, cache(partial(runs_goal, Columns(sorted(lexicon.words)))))
    settings = [*_settings(grammar, names, lexicon)]
    if free_stop:
        settings.append("free_stop")
    return "".join(_written(program, names)) + _facts(settings)


def atom(text: str) -> str:
    """`text` as an atom that stands for nothing else."""
    if _PLAIN_ATOM.fullmatch(text) and text not in _OPERATORS:
        return text
    return "'" + "".join(map(_quoted_character, text)) + "'"


def _quoted_character(char: str) -> str:
    if "\ud800" <= char <= "\udfff":
        raise GrambitsError("a word holds half a surrogate pair, which Prolog cannot")
    if char in "\\'\n\r\t":
        return "\\'" if char == "'" else repr(char)[1:-1]
    return char if char.isprintable() else f"\\x{ord(char):x}\\"


def predicate_names(grammar: Grammar) -> list[str]:
    """Distinct names that are safe as predicates: `NP` is `np`, and `length` is `length_2`."""
    taken = Names(*_RESERVED)
    stems = (re.sub(r"\W+", "_", name.lower()).strip("_") for name in grammar.names)
    return [taken.fresh(stem or "symbol") for stem in stems]


def _header(grammar: Grammar, start: str) -> str:
    words = 'string_chars("some text", Words)'
    if grammar.unit != "chars":
        words = "Words = [some, words]"
    header = _carried("helpers/header").format(words=words, start=start)
    if grammar.scanner:
        header += (
            f"% These rules may derive more than the grammar: they lack {grammar.scanner.title}.\n"
        )
    return header


def _declarations(defined: Sequence[str], undefined: Sequence[str]) -> Iterator[str]:
    yield "% Tabling makes left recursion and cycles end.\n" + _declared("table", defined)
    if undefined:
        yield "% These have no rules, so they derive nothing.\n" + _declared("dynamic", undefined)


def _declared(property: str, names: Sequence[str]) -> str:
    listed = ", ".join(f"{name}//0" for name in names)
    lines = textwrap.wrap(listed, _WIDTH - len(f":- {property} ."), break_long_words=False)
    return "".join(f":- {property} {line.removesuffix(',')}.\n" for line in lines)


def _written(program: Iterable[ProgramSymbol], names: Sequence[str]) -> Iterator[str]:
    """The text of clauses, in pieces."""
    for head, _, *goals in clause_terms(program):
        waiting: list[Term | str] = [".\n", *reversed(_separated(goals)), " --> ", head]
        while waiting:
            piece = waiting.pop()
            if isinstance(piece, str):
                yield piece
            else:
                waiting += reversed(_pieces(piece, names))


def _pieces(term: Term, names: Sequence[str]) -> list[Term | str]:
    symbol, arguments = term.symbol, term.arguments
    if isinstance(symbol, int):
        return [names[symbol]]
    if isinstance(symbol, str):
        return [atom(symbol)]
    if isinstance(symbol, Variable):
        return ["_"]
    if not isinstance(symbol, Name):
        return ["[", *_separated(arguments), "]"]
    if symbol != COMMA:
        return [f"{symbol.text}(", *_separated(arguments), ")"]
    goals = []
    while term.symbol == COMMA:
        goal, term = term.arguments
        goals.append(goal)
    return ["(", *_separated([*goals, term]), ")"]


def _separated(items: Sequence[Term | str]) -> list[Term | str]:
    return [piece for item in items for piece in (", ", item)][1:]


def _facts(settings: Iterable[str]) -> str:
    return "".join(f"grambits({setting}).\n" for setting in settings)


def _settings(grammar: Grammar, names: Sequence[str], lexicon: Lexicon | None) -> Iterator[str]:
    yield f"start({names[grammar.start]})"
    yield f"tokens({grammar.unit})"
    if grammar.foot is not None:
        yield f"foot({names[grammar.foot]})"
    if grammar.as_written:
        yield "as_written"
    for name, indices in zip(names, grammar.alternatives, strict=True):
        if grammar.weighted and indices:
            weights = [_number(grammar.rules[index].weight) for index in indices]
            yield f"weights({name}, [{', '.join(weights)}])"
    if lexicon is not None:
        yield f"lexicon([{', '.join(map(atom, lexicon.words))}])"
    unknowns = {found.known for found in grammar.classes if isinstance(found, Unknown)}
    for word in sorted(frozenset().union(*unknowns)):
        yield f"known({atom(word)})"


def _number(weight: float) -> str:
    """Standard Prolog needs a fraction before an exponent."""
    text = repr(float(weight)).removesuffix(".0")
    return text if "." in text else text.replace("e", ".0e")


def _helper(name: Name) -> str:
    endings = (shape.partition("-") for shape in SHAPES if not shape.endswith("hyphen"))
    listed = ", ".join(f"{case}-{ending}" for case, _, ending in endings if ending)
    wrapped = textwrap.fill(listed, _WIDTH, initial_indent=" " * 24, subsequent_indent=" " * 24)
    return _carried(f"helpers/{name.text}").replace("ENDINGS", wrapped.lstrip())


@cache
def _carried(name: str) -> str:
    return (files("grambits_prolog") / f"{name}.pl").read_text("utf-8")
