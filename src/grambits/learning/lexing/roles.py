"""The role that each terminal plays, by the conventions that many languages share.

A role is one character, so a regular expression over the roles can find the parts of a sentence:

    if ( a + 1 ) { b = true ; }
    k  ( n + v ) { n = n    ; }
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from grambits.learning.brackets import Brackets
from grambits.learning.lexing.lexer import INDENT, NEWLINE, Key, is_name
from grambits.learning.rules import ROOT
from grambits.learning.thresholds import MAJORITY, USUAL, VERY_RARE

NAME, VALUE, KEYWORD, SIGN = "n", "v", "k", "s"
PREFIX, OPERATOR, LOGICAL, ASSIGNMENT, MEMBER = "p", "+", "|", "=", "."
COMMA, TERMINATOR, LINE_END = ",", ";", "\n"

ARGUMENTS, BRACKETED_VALUE, BLOCK, DEEPER_LINES = OPENERS = "(", "[", "{", ">"
"""Openers: of what may follow a name, of any other value, of statements, and of indented lines."""

MIDDLE, CLOSER, BLOCK_END = "m", ")", "}"
"""A middle, such as `then`, closes one pair of brackets and opens the next."""

INSIDE = "_"
"""This stands for all that a pair of brackets encloses."""

REST_OF_GROUP = r"_?(?:m_?)*[)}]"
"""A regular expression for what follows an opener, up to its last closer."""

CONVENTIONS = {
    ASSIGNMENT: "= : := ::= => += -= *= /= |= &= <-",
    LOGICAL: "and or xor && ||",
    OPERATOR: "< > <= >= == != <> ~= =~ !~ === !== + - * / % ^ ** // .. & | << >> ~ ->",
    MEMBER: ". ::",
    COMMA: ",",
    TERMINATOR: ";",
}

INFIXES = ASSIGNMENT + LOGICAL + OPERATOR

Roles = Mapping[str, str]


def find_roles(keys: Mapping[str, Key], sentences: Sequence[str], brackets: Brackets) -> Roles:
    """Return the role of each terminal. It is first read off its text, and then its neighbours."""
    roles = _by_text(keys) | _of_brackets(keys, brackets) | {ROOT: TERMINATOR}
    lefts: dict[str, Counter[str]] = defaultdict(Counter)
    rights: dict[str, Counter[str]] = defaultdict(Counter)
    pairs = Counter(pair for sentence in sentences for pair in pairwise(ROOT + sentence + ROOT))
    for (left, right), times in pairs.items():
        lefts[right][roles[left]] += times
        rights[left][roles[right]] += times
    blocks = _openers_of_statements(sentences, roles)
    for symbol, key in keys.items():
        roles[symbol] = _by_neighbours(roles[symbol], key, lefts[symbol], rights[symbol])
    for opener in blocks:
        roles[opener] = BLOCK
    for opener, closer in brackets.items():
        if roles[opener] == BLOCK and roles[closer] == CLOSER:
            roles[closer] = BLOCK_END
    return roles


def _by_text(keys: Mapping[str, Key]) -> dict[str, str]:
    usual = {text: role for role, texts in CONVENTIONS.items() for text in texts.split()}
    texts = {text for _, text in keys.values()}
    if texts.isdisjoint(("==", ":=")) and not texts.isdisjoint(("and", "or")):
        usual["="] = OPERATOR  # It compares, as in SQL.
    roles = {}
    for symbol, (kind, text) in keys.items():
        if kind == NEWLINE:
            roles[symbol] = LINE_END
        elif text:
            roles[symbol] = usual.get(text, KEYWORD if kind else SIGN)
        else:
            roles[symbol] = NAME if is_name(kind) else VALUE
    return roles


def _of_brackets(keys: Mapping[str, Key], brackets: Brackets) -> dict[str, str]:
    roles = dict.fromkeys(brackets.values(), CLOSER)
    for opener in brackets:
        kind, text = keys[opener]
        if opener in roles:
            roles[opener] = MIDDLE
        elif kind == INDENT:
            roles[opener] = DEEPER_LINES
        elif kind:
            roles[opener] = BLOCK
        else:
            roles[opener] = BRACKETED_VALUE if text == "{" else ARGUMENTS
    return roles


def _openers_of_statements(sentences: Sequence[str], roles: Roles) -> set[str]:
    """Return the braces that somewhere hold a terminator or a line end."""
    found = set()
    for sentence in sentences:
        unclosed = [ROOT]
        for symbol in sentence:
            role = roles[symbol]
            if role in OPENERS:
                unclosed.append(symbol)
            elif role == CLOSER:
                unclosed.pop()
            elif role in TERMINATOR + LINE_END and roles[unclosed[-1]] == BRACKETED_VALUE:
                found.add(unclosed[-1])
    return found


def _by_neighbours(role: str, key: Key, lefts: Counter[str], rights: Counter[str]) -> str:
    """Return a terminal's role, given how often each role stands to its left and to its right."""
    kind, text = key
    if role == BLOCK and _share(lefts, INFIXES + COMMA + ARGUMENTS) > VERY_RARE:
        return BRACKETED_VALUE  # Such as `function ... end`.
    if role == MEMBER and min(_share(lefts, "nk)"), _share(rights, "nk")) < USUAL:
        return TERMINATOR if text == "." else SIGN
    if role not in KEYWORD + SIGN:
        return role
    if _share(lefts, INFIXES) + _share(rights, INFIXES) > VERY_RARE:
        if _share(rights, INFIXES + COMMA + TERMINATOR + LINE_END + CLOSER) > VERY_RARE:
            return NAME if kind else VALUE  # Such as `true`.
        if kind and _share(rights, ARGUMENTS) > MAJORITY and _share(lefts, "nv)") < VERY_RARE:
            return NAME  # Such as `count`.
        if _share(lefts, INFIXES) > VERY_RARE:
            return PREFIX  # Such as `not`.
    is_function = _share(rights, ARGUMENTS) > USUAL and _share(lefts, "nv);\n[") < MAJORITY
    return NAME if kind and is_function else role


def _share(neighbours: Counter[str], roles: Collection[str]) -> float:
    return sum(neighbours[role] for role in roles) / max(neighbours.total(), 1)
