r"""Read a named token as one pattern where its parts cannot be read one by one.

At character level that is where a lazy repeat or a lookaround ties the parts together. At word
level it is wherever the parts would spell one word.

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
    parts,
    walk,
)
from grambits.grammar.source.pattern_rules import in_any_case

Definitions = Mapping[Name, Sequence[Production]]


def with_whole_tokens(source: Source, unit: Unit) -> Source:
    definitions = source.definitions()
    tokens = {name: rules for name, rules in definitions.items() if name in source.tokens}
    reader = TokenRegexes(tokens)
    whole: dict[Name, Production] = {}
    warnings = list(source.warnings)
    for name, (first, *_) in tokens.items():
        if name in source.unions and unit == "chars":
            continue
        try:
            with at(first.place):
                if reader.is_entangled(name) if unit == "chars" else reader.spells_a_word(name):
                    whole[name] = first._replace(items=[Pattern(reader.regex(name))])
        except CycleError as cycle:
            reader.recursive.update(*cycle.args)
            if any(isinstance(node, Repeat) and node.lazy for node in _inside(tokens[name])):
                cause = f"{name} is recursive, so its lazy repeat is read as a plain one"
                effect = "it may match more than a scanner"
                warnings.append(Notice(cause, effect, first.place, "reading"))
    # A token that went into a pattern is paid for there.
    inlined = {node for node in reader.regexes if isinstance(node, Name)} & {
        node for rules in tokens.values() for node in _inside(rules)
    }
    productions = [
        whole.get(rule.head, rule)
        for rule in source.productions
        if rule.head not in whole or rule is tokens[rule.head][0]
    ]
    library = source.library | inlined
    return replace(source, productions=productions, library=library, warnings=warnings)


def left_of(node: Without, definitions: Definitions) -> Characters | Dfa:
    """What a difference leaves: a set if both sides are sets, as is usual."""
    if node.item is ANY:
        return characters_of(node, definitions)
    with suppress(GrambitsError):
        return characters_of(node, definitions)
    reader = TokenRegexes(definitions)
    try:
        sides = [automaton_of(reader.regex(side)) for side in (node.item, node.excluded)]
    except CycleError:
        cause = "a side of a difference is recursive, so what is left may not be context-free"
        raise GrambitsError(
            cause, "write it with repeats, or say what is left with rules"
        ) from None
    return difference(*sides)


def characters_of(root: Expression, definitions: Definitions) -> Characters:
    """The set that an expression matches one character of."""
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
        raise CycleError

    try:
        return evaluate(root, sets, characters, partial(_needs, definitions))
    except CycleError:
        raise GrambitsError(
            "only single characters can be negated", "say what is left with rules"
        ) from None


class TokenRegexes:
    """Each method raises `CycleError` for a token that is recursive, and so is no pattern."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.recursive: set[Expression] = set()
        self.traits: dict[Expression, Traits] = {}
        self.regexes: dict[Expression, str] = {}

    def needs(self, node: Expression) -> Sequence[Expression]:
        if node in self.recursive:
            raise CycleError
        return _needs(self.definitions, node)

    def is_entangled(self, name: Name) -> bool:
        return evaluate(name, self.traits, self._traits, self.needs).entangled

    def spells_a_word(self, name: Name) -> bool:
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
        # A named token that ends with a character is complete: a user of it adds nothing to it.
        entangled = any(
            self.traits[part].entangled
            and not (isinstance(part, Name) and self.traits[part].closed)
            for part in self.needs(node)
        )
        if isinstance(node, Repeat):
            return Traits(entangled or node.lazy, closed=False)
        alternatives = _alternatives(node, self.definitions)
        return Traits(entangled, all(i and self.traits[i[-1]].closed for i in alternatives))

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
                # To ANTLR, `x+?` is not yet lazy in its first x.
                return "(?:{0})(?:{0})*?".format(self.regexes[node.item])
            counts = f"{{{node.least},{'' if node.most is None else node.most}}}"
            return f"(?:{self.regexes.get(node.item, '')}){counts}{'?' if node.lazy else ''}"
        if isinstance(node, Without):
            left = left_of(node, self.definitions)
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


def _inside(productions: Sequence[Production]) -> list[Expression]:
    return walk(item for production in productions for item in production.items)
