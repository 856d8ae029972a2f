"""Name each nonterminal for what it derives, and turn the definitions into productions.

? -> SELECT column ("," column)*        is named        select_clause
? -> "+" | "-"                                          operator
? -> statement+                                         statements
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from grambits.base.names import Names
from grambits.errors import NOWHERE
from grambits.grammar.source.expressions import Expression, Group, Pattern, Production, Repeat, Text
from grambits.learning.writing.ebnf import (
    Choice,
    EbnfRules,
    EbnfTerm,
    EbnfTerms,
    Literal,
    Regex,
    Star,
    as_terms,
    choice,
    leaves,
    renamed,
)

SHORTEST_STATEMENT = 4
"""An alternative of so many terms that begins with a keyword gets a rule of its own."""

ASSIGNMENTS, ARITHMETIC = ("=", ":", ":="), ("+", "*", "&", "&&", "==")


def named(
    definitions: EbnfRules, start: str, kept: Collection[str], keywords: Collection[str]
) -> EbnfRules:
    """Return the definitions in reading order, with a name for each that is not `kept`."""
    definitions = _with_statements(definitions, kept, keywords)
    order = [start]
    for head in order:
        for leaf in leaves(definitions[head]):
            if isinstance(leaf, str) and leaf in definitions and leaf not in order:
                order.append(leaf)
    namer = _Namer(definitions, keywords)
    fresh = Names(*kept).fresh
    names = {head: head if head in kept else fresh(namer.preferred_name(head)) for head in order}
    return renamed({head: definitions[head] for head in order}, names)


def _with_statements(
    definitions: EbnfRules, kept: Collection[str], keywords: Collection[str]
) -> EbnfRules:
    result: EbnfRules = {}
    for head, options in definitions.items():
        alternatives = list(options.alternatives)
        is_long_choice = len(alternatives) > 2 and head not in kept
        for index, terms in enumerate(options.alternatives):
            if is_long_choice and len(terms) >= SHORTEST_STATEMENT and _keyword(terms[0], keywords):
                result[f"{head} {index}"] = Choice((terms,))
                alternatives[index] = (f"{head} {index}",)
        result[head] = choice(alternatives)
    return result


def _keyword(term: EbnfTerm, keywords: Collection[str]) -> str:
    """Return the term's word as a part of a name, or "" if it is no keyword."""
    text = term.text if isinstance(term, Literal) else term if term in keywords else ""
    word = re.sub("[^a-z0-9]+", "_", str(text).lower()).strip("_")
    return word if word[:1].isalpha() else ""


class _Namer:
    def __init__(self, definitions: EbnfRules, keywords: Collection[str]) -> None:
        self.definitions, self.keywords = definitions, keywords

    def preferred_name(self, head: str) -> str:
        match [terms for terms in self.definitions[head].alternatives if terms]:
            case [(item, Star() as loop)]:
                if self._is_arithmetic(loop):
                    return "expression"
                if isinstance(item, str) and item != head and item in self.definitions:
                    return self._name_by_content(item) + "s"
                return "items"
        return self._name_by_content(head)

    def _is_arithmetic(self, loop: Star) -> bool:
        symbols = list(leaves(loop))
        for leaf in leaves(loop):
            if isinstance(leaf, str) and self._is_operator(leaf):
                symbols += leaves(self.definitions[leaf])
        return _has(symbols, ARITHMETIC)

    def _is_operator(self, name: str) -> bool:
        if name not in self.definitions:
            return False
        alternatives = self.definitions[name].alternatives
        signs = [
            len(terms) == 1 and isinstance(terms[0], Literal) and not _keyword(terms[0], ())
            for terms in alternatives
        ]
        return 2 * sum(signs) > len(signs)

    def _name_by_content(self, head: str) -> str:
        alternatives = [terms for terms in self.definitions[head].alternatives if terms]
        words = [_keyword(terms[0], self.keywords) for terms in alternatives]
        if self._is_operator(head):
            return "operator"
        if all(words) and len(set(words)) in (1, 2):
            suffix = "_clause" if len(alternatives[0]) > 1 else ""
            return "_or_".join(dict.fromkeys(words)) + suffix
        if all(words) and all(len(terms) == 1 for terms in alternatives):
            return "keyword"
        if any(self._is_repeated_bare(head, options) for options in self.definitions.values()):
            return "statement"
        if all(_has(terms[1:-1], ASSIGNMENTS) for terms in alternatives):
            return "pair"
        lone_terms = [terms[0] for terms in alternatives if len(terms) == 1]
        if any(isinstance(term, str) and term not in self.definitions for term in lone_terms):
            return "value"
        return "block" if all(_has(terms[:1], ("{",)) for terms in alternatives) else "item"

    def _is_repeated_bare(self, head: str, options: Choice) -> bool:
        """Return whether the nonterminal is repeated with no comma between."""
        for term in (term for terms in options.alternatives for term in terms):
            if isinstance(term, Choice) and self._is_repeated_bare(head, term):
                return True
            if isinstance(term, Star) and (loop := list(leaves(term)))[-1:] == [head]:
                between = loop[:-1]
                has_operator = any(self._is_operator(str(leaf)) for leaf in between)
                if len(between) <= 1 and not has_operator and not _has(between, (",", "+")):
                    return True
        return False


def _has(terms: Sequence[EbnfTerm], signs: Collection[str]) -> bool:
    return any(isinstance(term, Literal) and term.text.strip() in signs for term in terms)


def productions(definitions: EbnfRules) -> list[Production]:
    """Return a production for each alternative, but only one for an option."""
    result = []
    for head, options in definitions.items():
        is_option = len(options.alternatives) == 2 and () in options.alternatives
        bodies = [(options,)] if is_option else options.alternatives
        result += [Production(head, _expressions(terms), NOWHERE) for terms in bodies]
    return result


def _expressions(terms: EbnfTerms) -> list[Expression]:
    """Return the terms as expressions, with `x+` for `x x*`."""
    backwards: list[Expression] = []
    waiting = list(terms)
    while waiting:
        term = waiting.pop()
        if isinstance(term, Star):
            repeated = list(as_terms(term.item))
            is_plus = waiting[-len(repeated) :] == repeated
            if is_plus:
                del waiting[-len(repeated) :]
            backwards.append(Repeat(_group(term.item.alternatives), int(is_plus), None))
        elif isinstance(term, Choice):
            backwards.append(_choice_expression(term))
        elif isinstance(term, Literal):
            backwards.append(Text(term.text, whole=True))
        else:
            backwards.append(Pattern(term.regex) if isinstance(term, Regex) else term)
    return backwards[::-1]


def _choice_expression(options: Choice) -> Expression:
    inner = _group([terms for terms in options.alternatives if terms])
    if () not in options.alternatives:
        return inner
    if isinstance(inner, Repeat) and inner.most is None:
        return Repeat(inner.item, 0, None)
    return Repeat(inner, 0, 1)


def _group(alternatives: Sequence[EbnfTerms]) -> Expression:
    inner = [_expressions(terms) for terms in alternatives]
    return inner[0][0] if len(inner) == 1 == len(inner[0]) else Group(inner)
