"""Make a first grammar for the search, in which all that looks like an expression is one already.

    while a + 1 < f ( b ) do        S -> while E do        E -> a | 1 | f ( A ) | E O E

Without it, a language with many operators shows each of them too seldom for any single move to pay.
Expressions are found by regular expressions over the roles of `lexing/roles.py`: `n` is a name, `v`
a value, `p` a prefix operator, and `+` and `|` are infix operators.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from grambits.learning.lexing import roles as role
from grambits.learning.lexing.roles import REST_OF_GROUP, Roles
from grambits.learning.rules import RuleCounts, RuleString, summed, unused_nonterminals

_MEMBER_OR_CALL = rf"(?:\.n|\({REST_OF_GROUP})"
_OPERAND = rf"(?:n{_MEMBER_OR_CALL}*|v|[(\[]{REST_OF_GROUP}(?:\.n{_MEMBER_OR_CALL}*)?)"
_EXPRESSION = re.compile(rf"(?:(?<![nv)}}])[p+]*|p*){_OPERAND}(?:[|+][p+]*{_OPERAND})*")
_PIECE = re.compile(rf"(?P<operand>{_OPERAND})|(?<=[nv)}}])(?P<infix>[|+])|.")


def with_expressions(counts: RuleCounts, roles: Roles) -> RuleCounts:
    """Return the grammar with one nonterminal for expressions. `counts` must be cut at brackets."""
    names = unused_nonterminals(counts)
    expression, operator = next(names), next(names)
    table = str.maketrans({rule[0]: role.INSIDE for rule in counts} | dict(roles))

    def rules_for(rule: RuleString) -> Iterator[RuleString]:
        body, written, position = rule[1:], rule[0], 0
        for match in _EXPRESSION.finditer(body.translate(table)):
            if _is_no_expression(match):
                continue
            written += body[position : match.start()] + expression
            position = match.end()
            for piece in _PIECE.finditer(match[0]):
                text = body[match.start() + piece.start() : match.start() + piece.end()]
                if piece["operand"]:
                    yield expression + text
                elif piece["infix"]:
                    yield expression + expression + operator + expression
                    yield operator + text
                else:
                    yield expression + text + expression
        yield written + body[position:]

    return summed((new, uses) for rule, uses in counts.items() for new in rules_for(rule))


def _is_no_expression(match: re.Match[str]) -> bool:
    """Return whether a match is a lone name that is not an assigned value, or like `if (...)`."""
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    if match[0] == role.NAME:
        return before != role.ASSIGNMENT or after == role.ASSIGNMENT
    return before == role.KEYWORD and match[0][0] == role.ARGUMENTS
