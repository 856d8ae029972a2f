"""Name each nonterminal for what it derives, and turn the definitions into a `Source`.

? -> SELECT column ("," column)*        is named        select
? -> "+" | "-"                                          operator
? -> statement+                                         statements
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from grambits.errors import NOWHERE
from grambits.learning.spelling.ebnf import (
    Choice,
    Definitions,
    Literal,
    Regex,
    Star,
    Term,
    Terms,
    choice,
    leaves,
    substituted,
)
from grambits.names import Names
from grambits.source.expressions import Expression, Group, Pattern, Production, Repeat, Text

SHORTEST_STATEMENT = 4
"""An alternative of so many terms that begins with a keyword gets a rule of its own."""

ASSIGNMENTS, SEPARATORS = ("=", ":", ":="), (",", ";")


def named(
    definitions: Definitions, start: str, kept: Collection[str], keywords: Collection[str]
) -> Definitions:
    """Return the definitions in reading order, with a name for each that is not `kept`."""
    definitions = _with_statements(definitions, kept, keywords)
    order = [start]
    for head in order:
        used = dict.fromkeys(leaves(definitions[head]))
        order += [
            name
            for name in used
            if isinstance(name, str) and name in definitions and name not in order
        ]
    namer = _Namer(definitions, keywords)
    fresh = Names(*kept).fresh
    names = {head: head if head in kept else fresh(namer.wish(head)) for head in order}
    meanings: dict[str, Terms] = {head: (name,) for head, name in names.items()}
    return {names[head]: substituted(definitions[head], meanings) for head in order}


def _with_statements(
    definitions: Definitions, kept: Collection[str], keywords: Collection[str]
) -> Definitions:
    result: Definitions = {}
    for head, options in definitions.items():
        alternatives = list(options.alternatives)
        for index, terms in enumerate(
            alternatives if len(alternatives) > 2 and head not in kept else ()
        ):
            if len(terms) >= SHORTEST_STATEMENT and _keyword(terms[0], keywords):
                result[f"{head} {index}"] = Choice((terms,))
                alternatives[index] = (f"{head} {index}",)
        result[head] = choice(alternatives)
    return result


def _keyword(term: Term, keywords: Collection[str]) -> str:
    """Return the term's word as a part of a name, or "" if it is no keyword."""
    text = term.text if isinstance(term, Literal) else term if term in keywords else ""
    word = re.sub("[^a-z0-9]+", "_", str(text).lower()).strip("_")
    return word if word[:1].isalpha() else ""


class _Namer:
    def __init__(self, definitions: Definitions, keywords: Collection[str]) -> None:
        self.definitions, self.keywords = definitions, keywords

    def wish(self, head: str) -> str:
        alternatives = [terms for terms in self.definitions[head].alternatives if terms]
        if (
            len(alternatives) == 1
            and alternatives[0][1:]
            and isinstance(loop := alternatives[0][1], Star)
            and len(alternatives[0]) == 2
        ):
            item = alternatives[0][0]
            if self._is_arithmetic(loop):
                return "expression"
            if isinstance(item, str) and item != head and item in self.definitions:
                return self._plain_wish(item) + "s"
            return "items"
        return self._plain_wish(head)

    def _is_arithmetic(self, loop: Star) -> bool:
        symbols = [*leaves(loop)]
        symbols += [
            leaf
            for name in symbols
            if isinstance(name, str) and self._is_operator(name)
            for leaf in leaves(self.definitions[name])
        ]
        return any(
            isinstance(leaf, Literal) and leaf.text.strip() in ("+", "*", "&", "&&", "==")
            for leaf in symbols
        )

    def _is_operator(self, name: str) -> bool:
        if name not in self.definitions:
            return False
        alternatives = self.definitions[name].alternatives
        signs = [
            len(terms) == 1 and isinstance(terms[0], Literal) and not _keyword(terms[0], ())
            for terms in alternatives
        ]
        return 2 * sum(signs) > len(signs)

    def _plain_wish(self, head: str) -> str:
        alternatives = [terms for terms in self.definitions[head].alternatives if terms]
        words = [_keyword(terms[0], self.keywords) for terms in alternatives]
        if self._is_operator(head):
            return "operator"
        if all(words) and len(set(words)) <= 2:
            return "_or_".join(dict.fromkeys(words)) + (
                "_clause" if len(alternatives[0]) > 1 else ""
            )
        if all(words) and all(len(terms) == 1 for terms in alternatives):
            return "keyword"
        if any(self._is_repeated_bare(head, options) for options in self.definitions.values()):
            return "statement"
        if all(_has(terms[1:-1], ASSIGNMENTS) for terms in alternatives):
            return "pair"
        if any(
            len(terms) == 1 and isinstance(terms[0], str) and terms[0] not in self.definitions
            for terms in alternatives
        ):
            return "value"
        return "block" if all(_has(terms[:1], ("{",)) for terms in alternatives) else "item"

    def _is_repeated_bare(self, head: str, options: Choice) -> bool:
        """Whether the nonterminal is repeated with no comma between."""
        terms = [term for terms in options.alternatives for term in terms]
        loops = [list(leaves(term)) for term in terms if isinstance(term, Star)]
        is_here = any(
            loop[-1] == head
            and not _has(loop, (",", "+"))
            and len(loop) <= 2
            and not any(self._is_operator(str(leaf)) for leaf in loop[:-1])
            for loop in loops
        )
        return is_here or any(
            self._is_repeated_bare(head, t) for t in terms if isinstance(t, Choice)
        )


def _has(terms: Sequence[Term], signs: Collection[str]) -> bool:
    return any(isinstance(term, Literal) and term.text.strip() in signs for term in terms)


def productions(definitions: Definitions) -> list[Production]:
    return [
        Production(head, _expressions(terms), NOWHERE)
        for head, options in definitions.items()
        for terms in (
            options.alternatives
            if len(options.alternatives) != 2 or all(options.alternatives)
            else [(options,)]
        )
    ]


def _expressions(terms: Terms) -> list[Expression]:
    """`x x*` becomes `x+`."""
    items: list[Expression] = []
    for index, term in enumerate(terms):
        if isinstance(term, Star):
            repeated = (
                term.item.alternatives[0] if len(term.item.alternatives) == 1 else (term.item,)
            )
            is_plus = terms[:index][-len(repeated) :] == repeated
            if is_plus:
                del items[-len(repeated) :]
            items.append(Repeat(_group(term.item.alternatives), int(is_plus), None))
        elif isinstance(term, Choice):
            inner = _group([terms for terms in term.alternatives if terms])
            if () not in term.alternatives:
                items.append(inner)
            elif isinstance(inner, Repeat) and inner.most is None:
                items.append(Repeat(inner.item, 0, None))
            else:
                items.append(Repeat(inner, 0, 1))
        elif isinstance(term, Literal):
            items.append(Text(term.text, whole=True))
        else:
            items.append(Pattern(term.regex) if isinstance(term, Regex) else term)
    return items


def _group(alternatives: Sequence[Terms]) -> Expression:
    inner = [_expressions(terms) for terms in alternatives]
    return inner[0][0] if len(inner) == 1 == len(inner[0]) else Group(inner)
