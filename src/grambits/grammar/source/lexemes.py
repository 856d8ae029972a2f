r"""Turn a named token into a single pattern, where its parts cannot be expanded one by one.

Over characters, that is so if a lazy repeat or a lookaround makes one part depend on the next. Over
words, it is so whenever several parts together make up one word.

    COMMENT: "/*" /.*?/ "*/"      becomes      COMMENT: /\/\*.*?\*\//
    NUMBER: DIGIT+                becomes      NUMBER: /[0-9]+/        (over words)
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from grambits.base.tokens import Unit
from grambits.errors import GrambitsError, Notice, at
from grambits.grammar.classes import ANY, Characters, as_characters
from grambits.grammar.regular.charsets import class_regex, escaped
from grambits.grammar.regular.dfa import Dfa
from grambits.grammar.regular.operations import difference, regex_of
from grambits.grammar.regular.patterns import Traits, automaton_of, check_length, grouped, traits
from grambits.grammar.source.builder import check_counts
from grambits.grammar.source.expressions import (
    CycleError,
    End,
    Expression,
    Group,
    Name,
    Pattern,
    Production,
    Repeat,
    Source,
    Text,
    Without,
    evaluate,
    expressions_in,
    parts,
)
from grambits.grammar.source.pattern_rules import in_any_case

Definitions = Mapping[Name, Sequence[Production]]


def with_whole_tokens(source: Source, unit: Unit) -> Source:
    """Return the source with each such token defined by one pattern."""
    definitions = source.definitions()
    tokens = {name: rules for name, rules in definitions.items() if name in source.tokens}
    regexes = TokenRegexes(tokens)
    needs_pattern = regexes.has_dependent_parts if unit == "chars" else regexes.has_several_parts
    whole: dict[Name, Production] = {}
    warnings = list(source.warnings)
    for name, (first, *_) in tokens.items():
        if name in source.unions and unit == "chars":
            continue
        try:
            with at(first.place):
                if needs_pattern(name):
                    whole[name] = first._replace(items=[Pattern(regexes.regex(name))])
        except CycleError as cycle:
            regexes.recursive.update(*cycle.args)
            inside = expressions_in(tokens[name])
            if any(isinstance(node, Repeat) and node.lazy for node in inside):
                cause = f"{name} is recursive, so its lazy repeat is read as a plain one"
                effect = "it may match more than a scanner"
                warnings.append(Notice(cause, effect, first.place, "reading"))
    # A token that was copied into a pattern costs bits there. Its rules count only if still used.
    used = expressions_in(rule for rules in tokens.values() for rule in rules)
    inlined = {node for node in used if isinstance(node, Name) and node in regexes.regexes}
    productions = [
        whole.get(rule.head, rule)
        for rule in source.productions
        if rule.head not in whole or rule is tokens[rule.head][0]
    ]
    library = source.library | inlined
    return replace(source, productions=productions, library=library, warnings=warnings)


def remainder(node: Without, definitions: Definitions) -> Characters | Dfa:
    """Return what a difference matches: a set if both sides are sets, and else an automaton."""
    if node.item is ANY:
        return characters_of(node, definitions)
    with suppress(GrambitsError):
        return characters_of(node, definitions)
    regexes = TokenRegexes(definitions)
    try:
        sides = [automaton_of(regexes.regex(side)) for side in (node.item, node.excluded)]
    except CycleError:
        cause = "a side of a difference is recursive, so what is left may not be context-free"
        raise GrambitsError(
            cause, "write it with repeats, or say what is left with rules"
        ) from None
    return difference(*sides)


def characters_of(root: Expression, definitions: Definitions) -> Characters:
    """Return the set of characters of an expression that matches exactly one character."""
    sets: dict[Expression, Characters] = {}

    def characters(node: Expression) -> Characters:
        if isinstance(node, Without):
            return sets[node.item].without(sets[node.excluded])
        if isinstance(node, Name | Group):
            alternatives = _alternatives(node, definitions)
            if alternatives and all(len(items) == 1 for items in alternatives):
                return Characters.of(span for (item,) in alternatives for span in sets[item].ranges)
        elif isinstance(node, Text) and node.flags and len(node.text) == 1:
            return as_characters(in_any_case(node.text, node.flags)) or Characters(())
        elif found := as_characters(node.text if isinstance(node, Text) else node):
            return found
        raise CycleError  # It is no set. That gets the same message as a recursive name.

    try:
        return evaluate(root, sets, characters, partial(_needs, definitions))
    except CycleError:
        raise GrambitsError(
            "only single characters can be negated", "say what is left with rules"
        ) from None


class TokenRegexes:
    """Writes tokens as regular expressions. For a recursive token it raises `CycleError`."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.recursive: set[Expression] = set()
        self.traits: dict[Expression, Traits] = {}
        self.regexes: dict[Expression, str] = {}

    def needs(self, node: Expression) -> Sequence[Expression]:
        if node in self.recursive:
            raise CycleError
        return _needs(self.definitions, node)

    def has_dependent_parts(self, name: Name) -> bool:
        return evaluate(name, self.traits, self._traits, self.needs).needs_neighbours

    def has_several_parts(self, name: Name) -> bool:
        compound = (Group, Repeat)
        return any(
            len(rule.items) > 1 or any(isinstance(item, compound) for item in rule.items)
            for rule in self.definitions[name]
        )

    def regex(self, node: Expression) -> str:
        return evaluate(node, self.regexes, self._regex, self.needs)

    def _traits(self, node: Expression) -> Traits:
        if isinstance(node, Pattern):
            return traits(node.regex)
        # A named token that ends with a character is complete, and need not be joined to its user.
        needs_neighbours = any(
            self.traits[part].needs_neighbours
            and not (isinstance(part, Name) and self.traits[part].ends_with_character)
            for part in self.needs(node)
        )
        if isinstance(node, Repeat):
            return Traits(needs_neighbours or node.lazy, ends_with_character=False)
        alternatives = _alternatives(node, self.definitions)
        ends = (items and self.traits[items[-1]].ends_with_character for items in alternatives)
        return Traits(needs_neighbours, all(ends))

    def _regex(self, node: Expression) -> str:
        if isinstance(node, Pattern):
            return grouped(node.regex)
        if isinstance(node, End):
            return r"(?:\Z)"
        if isinstance(node, Text):
            return f"(?{node.flags}:{escaped(node.text)})"
        if isinstance(node, Repeat):
            check_counts(node.least, node.most)
            if node.lazy and (node.least, node.most) == (1, None):
                # In ANTLR, the first x of `x+?` is not lazy.
                return "(?:{0})(?:{0})*?".format(self.regexes[node.item])
            counts = f"{{{node.least},{'' if node.most is None else node.most}}}"
            return f"(?:{self.regexes.get(node.item, '')}){counts}{'?' if node.lazy else ''}"
        if isinstance(node, Without):
            left = remainder(node, self.definitions)
            return class_regex(left) if isinstance(left, Characters) else regex_of(left)
        if not isinstance(node, Name | Group):
            return class_regex(characters_of(node, self.definitions))
        if isinstance(node, Name) and node not in self.definitions:
            cause = f"{node} is part of a token or a difference, but is not defined as text"
            raise GrambitsError(cause, "define it, in a token as a token")
        branches = _alternatives(node, self.definitions)
        return self.union(["".join(self.regexes[item] for item in items) for items in branches])

    def union(self, branches: list[str]) -> str:
        joined = "|".join(branches)
        return check_length(f"(?:{joined})" if len(branches) > 1 else joined)


def _alternatives(node: Expression, definitions: Definitions) -> Sequence[Sequence[Expression]]:
    if isinstance(node, Name):
        return [rule.items for rule in definitions.get(node, ())]
    return node.alternatives if isinstance(node, Group) else ()


def _needs(definitions: Definitions, node: Expression) -> Sequence[Expression]:
    return parts(Group(_alternatives(node, definitions)) if isinstance(node, Name) else node)
