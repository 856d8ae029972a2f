"""The body of a rule while its arguments are expanded: expressions, tokens and undecided tests.

A test stays in the body until its values are known. If it is about a token that nothing binds,
they never are, and the token becomes a class: `[C], {C >= 0'a, C =< 0'f}` is `%[a-f]`.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import Any

from grambits.errors import GrambitsError
from grambits.grammar.classes import LAST_CHARACTER, Characters
from grambits.grammar.source.features.rules import (
    Constant,
    Unbound,
    Value,
    ValueCheck,
    variables_in,
)

_ALL_CHARACTERS = Characters(()).complement()
_CODE = re.compile("[0-9]{1,7}")


class BodyItem(Enum):
    EXPRESSION = auto()
    TOKEN = auto()
    TEST = auto()


FeatureBody = tuple[tuple[BodyItem, Any], ...]
"""Each item's kind and value. A token may be a variable, and a test is `(check, *values)`."""


def has_tests(body: FeatureBody) -> bool:
    return any(item is BodyItem.TEST for item, _ in body)


def tested(before: FeatureBody, after: FeatureBody) -> FeatureBody | None:
    """Return `after` without the tests that now pass, or None if one fails.

    `after` is `before` with one more goal, and with whatever that goal has bound.
    """
    tokens_before, tokens_after = _tokens(before), _tokens(after)
    for (item, old), (_, new) in zip(before, after, strict=False):
        if item is BodyItem.TEST and not old[0].waits:
            unknown = set(variables_in(old)).difference(tokens_before)
            if len(set(variables_in(new)).difference(tokens_after)) < len(unknown):
                raise _not_known()  # Prolog would have tested the variable, and not its value.
    left = []
    for item, value in after:
        if item is not BodyItem.TEST or variables_in(value):
            left.append((item, value))
        elif not _holds(*value):
            return None
    return tuple(left)


def classes_of(body: FeatureBody, over_characters: bool) -> dict[Unbound, Characters]:
    """Return the characters that the tests of a finished body allow to each token."""
    tokens = _tokens(body)
    if len(set(tokens)) < len(tokens):
        cause = "a variable that is any token is used twice, which is not context-free"
        raise GrambitsError(cause, "write _ for any one token, or list its values in facts")
    classes: dict[Unbound, Characters] = {}
    for check, *values in (value for item, value in body if item is BodyItem.TEST):
        token, *others = sorted(values, key=lambda value: value not in tokens)
        if token not in tokens:
            raise _not_known()
        if check.members is not None:
            excluded = check.members.complement()
        elif over_characters and (code := _code(others[0])) is not None:
            excluded = Characters(((code, code),))
        else:
            raise _not_known()
        classes[token] = classes.get(token, _ALL_CHARACTERS).without(excluded)
    return classes


def _tokens(body: FeatureBody) -> list[Unbound]:
    return variables_in(tuple(value for item, value in body if item is BodyItem.TOKEN))


def _holds(check: ValueCheck, *values: Value) -> bool:
    if check.members is None:
        return values[0] != values[1]
    code = _code(values[0])
    if code is None:
        raise GrambitsError("a test for one character meets another value", "list its values")
    return chr(code) in check.members


def _code(value: Value) -> int | None:
    """Return the code of a value that is one character, or that is a code itself."""
    if isinstance(value, str) and len(value) == 1:
        return ord(value)
    if isinstance(value, Constant) and value.kind == "number" and _CODE.fullmatch(value.text):
        return int(value.text) if int(value.text) <= LAST_CHARACTER else None
    return None


def _not_known() -> GrambitsError:
    cause = "a goal tests a value that is not known yet"
    return GrambitsError(cause, "put a goal that binds it first")
