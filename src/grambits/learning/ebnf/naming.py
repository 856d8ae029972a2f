"""Name each nonterminal by its keywords, or else by its shape."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from grambits.learning.ebnf.terms import (
    Body,
    Literal,
    Loop,
    Name,
    Regex,
    Rules,
    is_space,
    leaves,
    substituted,
)
from grambits.names import Names

MOST_KEYWORDS = 2
"""In one name."""


def named(rules: Rules, kept: Collection[Name] = ()) -> Rules:
    """With a new name for each nonterminal that is not `kept`."""
    wishes = {name: name for name in rules if name in kept}
    wishes.setdefault(next(iter(rules)), "start")
    for name in reversed(rules):  # A list is named after its items, which come later.
        if name not in wishes:
            wishes[name] = _wish(rules[name], wishes)
    fresh = Names(*kept).fresh
    return renamed(rules, {name: name if name in kept else fresh(wishes[name]) for name in rules})


def renamed(rules: Rules, names: Mapping[Name, Name]) -> Rules:
    """The others keep their names, or get a number where that is taken."""
    fresh = Names(*names.values()).fresh
    new = {name: names[name] if name in names else fresh(name) for name in rules}
    return {
        new[name]: [substituted(body, lambda other: (new[other],)) for body in bodies]
        for name, bodies in rules.items()
    }


def _wish(bodies: Sequence[Body], names: Mapping[Name, Name]) -> Name:
    everything = [leaf for body in bodies for leaf in leaves(body)]
    parts = [leaf for leaf in everything if not is_space(leaf)]
    others = list(dict.fromkeys(part for part in parts if isinstance(part, Name)))
    texts = [part.text for part in parts if isinstance(part, Literal)]
    keywords = _keywords(bodies)
    if not parts:
        return "space" if all(_is_solid(body) for body in bodies) else "gap"
    if len(parts) == 1 and isinstance(parts[0], Regex):
        return parts[0].role
    if not others:
        return "_or_".join(keywords[:MOST_KEYWORDS]) or _plain_name(texts)
    if _is_list(bodies) and len(others) == 1 and not keywords:
        return f"{names.get(others[0], 'item').removesuffix('_list')}_list"
    leading = [word for word in _keywords(list(filter(_is_phrase, bodies))) if len(word) > 1]
    if 2 * len(leading) >= len(bodies):
        return "_or_".join(leading[:MOST_KEYWORDS]) + ("_clause" if len(leading) == 1 else "")
    if any(_is_phrase(body) and isinstance(body[0], Name) for body in bodies):
        return "expression"
    if len(bodies) > 1:
        return "value"
    return "group" if texts else "sequence"


def _plain_name(texts: Sequence[str]) -> Name:
    return "number" if "".join(texts).isdigit() else "operator"


def _is_solid(body: Body) -> bool:
    return bool(body) and all(not isinstance(term, Loop) or term.least for term in body)


def _is_list(bodies: Sequence[Body]) -> bool:
    return len(bodies) == 1 and any(isinstance(term, Loop) for term in bodies[0])


def _is_phrase(body: Body) -> bool:
    """Whether it has both fixed text and a nonterminal."""
    return {type(leaf) for leaf in leaves(body) if not is_space(leaf)} >= {Literal, Name}


def _keywords(bodies: Collection[Body]) -> list[str]:
    """The first word of each alternative."""
    found = []
    for body in bodies:
        text = " ".join(leaf.text for leaf in leaves(body) if isinstance(leaf, Literal))
        found += re.findall(r"[^\W\d_][^\W_]*", text.lower())[:1]
    return list(dict.fromkeys(found))
