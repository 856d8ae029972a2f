"""Name each nonterminal by its keywords, or else by its shape."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping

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


def named(rules: Rules, kept: Collection[Name] = ()) -> Rules:
    """With a new name for each nonterminal that is not `kept`."""
    wishes = {name: name for name in rules if name in kept}
    for name in reversed(rules):  # A list is named after its items, which come later.
        if name not in wishes:
            wishes[name] = _wish(name, rules, wishes)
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


def _wish(name: Name, rules: Rules, names: dict[Name, Name]) -> Name:
    bodies = rules[name]
    parts = [leaf for body in bodies for leaf in leaves(body)]
    others = [part for part in parts if isinstance(part, Name) and not _is_blank(rules[part])]
    texts = [part.text for part in parts if isinstance(part, Literal) and not is_space(part)]
    if len(parts) == 1 and isinstance(parts[0], Regex):
        return parts[0].role
    if _is_blank(bodies):
        return "space"
    is_list = len(bodies) == 1 and any(isinstance(term, Loop) for term in bodies[0])
    if is_list and len(set(others)) == 1 and isinstance(bodies[0][0], Name | Loop):
        return f"{names.get(others[0], 'item').removesuffix('_list')}_list"
    if keywords := _keywords(bodies):
        return "_".join(keywords[:MOST_KEYWORDS])
    if not others and texts:
        return "operator"
    if name == next(iter(rules)):
        return "sentence"
    if any(_has_infix(body) for body in bodies) and texts:
        return f"{_sign_name(texts[0])}_expression"
    return "term" if len(bodies) > 1 else "group" if texts else "item"


def _is_blank(bodies: Collection[Body]) -> bool:
    parts = [leaf for body in bodies for leaf in leaves(body)]
    return all(is_space(p) or (isinstance(p, Regex) and p.role == "space") for p in parts)


def _keywords(bodies: Collection[Body]) -> list[str]:
    """The first word of each alternative."""
    found = []
    for body in bodies:
        text = " ".join(leaf.text for leaf in leaves(body) if isinstance(leaf, Literal))
        found += re.findall("[a-z][a-z0-9]*", text.lower())[:1]
    return list(dict.fromkeys(found))


def _has_infix(body: Body) -> bool:
    return len(body) > 1 and isinstance(body[0], Name)


def _sign_name(text: str) -> str:
    """The most telling word of the character's Unicode name, such as `plus` or `comma`."""
    words = re.findall("[a-z]+", unicodedata.name(text.strip()[0], "").lower())
    return next((word for word in words if word not in ("left", "right")), "sign")
