"""Write a grammar as a Prolog file that plain SWI-Prolog loads and runs.

The file has a header, the table directives, one clause for each rule, and then what is not
measured: facts about the grammar, and the helpers from `grambits_prolog/helpers`.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files

from grambits.base.algebra.graphs import components, is_cycle
from grambits.errors import GrambitsError, Place
from grambits.grammar.classes import Matching, Unknown
from grambits.grammar.properties import nonterminals_in, shortest_lengths
from grambits.grammar.rules import Grammar, Nonterminal
from grambits.grammar.shapes import SHAPES
from grambits.prolog.class_goals import default_lexicon, whole_goal
from grambits.prolog.symbols import HELPERS, MATCHING, ONE_OF, UNKNOWN, ProgramSymbol
from grambits.prolog.translation import clauses
from grambits.prolog.writing import ClauseWriter, atom, facts

_WIDTH = 100
_TAKEN_MODULES = ("", "user", "system", "prolog", "lists", "pairs", "apply", "error", "pcre")

_RELOADING = """\
% When a file is loaded again, SWI-Prolog may drop the tabling or keep the old answers.
:- initialization(forall(lists:member(Name, [{names}]),
                         ( table(Name//0), functor(Goal, Name, 2), abolish_table_subgoals(Goal) ))).
"""
_ADJOINING = """\
% These are the derivations of a tree-adjoining grammar. What the first goal of a node derives goes
% around that node, which takes the place of the foot. No DCG can do that, so these rules are facts.
:- op(1200, xfx, --->).

{start}(Words, Rest) :- lists:append(First, Rest, Words), gb_refresh, gb_filled(First).
"""


def to_prolog(
    grammar: Grammar, *, plain: bool = False, module: str | None = None, codes: bool = False
) -> str:
    """Return a DCG with one clause for each rule, which reads back with the same score.

    With `plain` it has only the clauses and what they need to run. With `module` it is a module of
    that name, which exports the start symbol. With `codes` a character is its code, not an atom.
    """
    if module in _TAKEN_MODULES:
        raise GrambitsError(f"a module cannot be called {atom(module)}", "choose another name")
    if codes:
        _require_characters(grammar)
    return "\n".join(_Export(grammar, plain, module, codes).sections())


def tabled(grammar: Grammar) -> set[Nonterminal]:
    """Return the left-recursive nonterminals, and those that are mutually recursive with them.

    The former would never end without a table. The latter would be parsed again for each answer
    of a table, which takes exponential time in a grammar of natural language.
    """
    lengths = shortest_lengths(grammar)
    calls: list[set[int]] = [set() for _ in grammar.names]
    first_calls: list[set[int]] = [set() for _ in grammar.names]
    for rule in grammar.rules:
        calls[rule.head].update(nonterminals_in(rule))
        for symbol in rule.body:
            if isinstance(symbol, int):
                first_calls[rule.head].add(symbol)
            if not isinstance(symbol, int) or lengths[symbol] > 0:
                break
    cycles = [part for part in components(first_calls) if is_cycle(first_calls, part)]
    left_recursive = {name for cycle in cycles for name in cycle}
    affected = [part for part in components(calls) if not left_recursive.isdisjoint(part)]
    return {name for part in affected for name in part}


def _recurses_first(grammar: Grammar) -> bool:
    """Return whether always taking the first rule recurses for ever, as on an open list."""
    first_rules = [[grammar.rules[i] for i in indices[:1]] for indices in grammar.alternatives]
    calls = [[name for rule in rules for name in nonterminals_in(rule)] for rules in first_rules]
    return any(is_cycle(calls, part) for part in components(calls))


def _require_characters(grammar: Grammar) -> None:
    has_long_words = any(len(word) != 1 for word in grammar.words)
    if has_long_words or any(isinstance(found, Matching | Unknown) for found in grammar.classes):
        cause = "--codes needs every token to be one character"
        raise GrambitsError(cause, "add --tokens chars, or leave --codes out", Place(grammar.path))


class _Export:
    """The sections of one exported file."""

    def __init__(self, grammar: Grammar, plain: bool, module: str | None, codes: bool) -> None:
        self.grammar, self.module, self.codes = grammar, module, codes
        self.is_adjoining = grammar.foot is not None
        self.plain = plain and not self.is_adjoining  # Its rules cannot run without the helpers.
        self.writer = ClauseWriter(grammar, codes)
        self.start = self.writer.names[grammar.start]
        self.programs = _programs(grammar)
        self.used = {grammar.start}.union(*self.programs.values())
        self.helpers = [name for name in HELPERS if name in self.used]
        self.tabled = set() if self.is_adjoining else tabled(grammar)

    def sections(self) -> Iterator[str]:
        body = [*self.rules(), *self.support()]
        directives = ""
        if self.module is not None:
            directives += f":- module({atom(self.module)}, [{self.start}//0]).\n"
        if not (self.plain and all(map(str.isascii, [directives, *body]))):
            directives = ":- encoding(utf8).\n" + directives
        if self.codes:
            directives += ":- set_prolog_flag(double_quotes, codes).\n"
        return filter(None, [directives, self.header(), self.tabling(), *body])

    def header(self) -> str:
        lines = [] if self.plain else self.usage()
        invents_words = bool(self.used & {MATCHING, UNKNOWN})
        if self.tabled or self.is_adjoining or invents_words or _recurses_first(self.grammar):
            other = "export without --plain, and use" if self.plain else "use"
            lines.append("Give phrase/2 a whole list: with an open one it may not answer here.")
            lines.append(f"To generate or complete sentences, {other} sentence/1.")
        if self.grammar.scanner:
            title = self.grammar.scanner.title
            lines.append(f"These rules may derive more than the grammar: they lack {title}.")
        return "".join(f"% {line}".rstrip() + "\n" for line in lines)

    def usage(self) -> list[str]:
        words = "Words = [some, words]"
        if self.codes:
            words = 'string_codes("some text", Words)'
        elif self.grammar.unit == "chars":
            words = 'string_chars("some text", Words)'
        inside = "" if self.module is None else f"{atom(self.module)}:"
        return [
            "A grammar exported by grambits. Load it with `swipl FILE`, and ask, for example:",
            "",
            f"    ?- {words}, phrase({self.start}, Words).",
            f"    ?- {words}, {inside}derivation(Words, Tree, Bits).",
            f"    ?- {inside}sentence(Words).",
            "",
            "Every token is a character code."
            if self.codes
            else "Every token is an atom, so write the digit 1 as '1'.",
            "phrase/2 searches depth first. sentence/1 finds every sentence, shortest first.",
        ]

    def tabling(self) -> str:
        names = [self.writer.names[head] for head in self.programs if head in self.tabled]
        if not names:
            return ""
        return (
            "% Tabling makes left recursion and cycles end.\n"
            f":- table {_listed([f'{name}//0' for name in names], 9)}.\n"
        ) + _RELOADING.format(names=_listed(names, 45))

    def rules(self) -> Iterator[str]:
        names = self.writer.names
        if self.is_adjoining:
            yield _ADJOINING.format(start=self.start)
        for head, program in self.programs.items():
            written = self.grammar.names[head]
            comment = "" if names[head] == written.lower() else f"% {atom(written)}\n"
            yield comment + self.writer.clauses(program, "--->" if self.is_adjoining else "-->")
        undefined = [n for n in range(len(names)) if n in self.used and n not in self.programs]
        if undefined and not self.is_adjoining:
            failing = "".join(f"{names[number]} --> {{fail}}.\n" for number in undefined)
            yield "% These have no rules, so they derive nothing.\n" + failing

    def support(self) -> Iterator[str]:
        """Yield what follows the rules: the settings, and the helpers that the rules need."""
        grammar, settings = self.grammar, list(self.writer.settings())
        if not self.plain:
            if grammar.classes:
                settings.append(self.writer.lexicon(default_lexicon(grammar)))
            yield "% The rest is not part of the grammar, and is not measured.\n" + facts(settings)
        elif UNKNOWN in self.used:  # Its helper asks which words are known.
            yield facts(settings)
        elif self.helpers or settings[1:] != ["tokens(words)"] or not self.is_all_defined():
            # Without the settings, the file would be read back as a different grammar.
            yield "% grambits reads these comments.\n" + facts(settings, indent="% ")
        for name in self.helpers:
            yield _helper("one_of_codes" if self.codes and name == ONE_OF else name.text)
        if not self.plain:
            source = "adjoining" if self.is_adjoining else "loaded"
            yield from map(_helper, (source, "deriving"))
        if self.tabled or not self.plain:
            yield _helper("untabling")

    def is_all_defined(self) -> bool:
        return all(symbol in self.programs for symbol in self.used if isinstance(symbol, int))


def _programs(grammar: Grammar) -> Mapping[Nonterminal, Sequence[ProgramSymbol]]:
    """Return the clauses of each nonterminal that has any, with the start symbol first."""
    defined = [head for head, indices in enumerate(grammar.alternatives) if indices]
    defined.sort(key=lambda head: (head != grammar.start, grammar.alternatives[head][0]))
    return {
        head: clauses([grammar.rules[index] for index in grammar.alternatives[head]], whole_goal)
        for head in defined
    }


def _listed(items: Sequence[str], indent: int) -> str:
    """Return `items` with commas between them, on lines that start at the column `indent`."""
    text = ", ".join(items)
    lines = textwrap.wrap(text, _WIDTH - indent - 3, break_long_words=False, break_on_hyphens=False)
    return ("\n" + " " * indent).join(lines)


@cache
def _helper(name: str) -> str:
    """Return the text of a helper, with the word endings filled in where it needs them."""
    text = (files("grambits_prolog") / "helpers" / f"{name}.pl").read_text("utf-8")
    shapes = [shape for shape in SHAPES if "-" in shape and not shape.endswith("hyphen")]
    return text.replace("ENDINGS", _listed(shapes, 24))
