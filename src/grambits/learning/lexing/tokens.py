"""Finish the tokens that a lexer has cut: join signs into operators, and sort out the line ends.

    a  <  =  (  ⏎  b  )  ⏎  c           becomes         a  <=  (  b  )  ⏎  c

A line end that separates no two items is layout, so it moves into the gap before the next token.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from grambits.learning.lexing.lexer import DEDENT, INDENT, NEWLINE, SIGN, Token

OPERATORS = (
    "<= >= == != <> ~= =~ !~ := :: -> => <- && || ++ -- += -= *= /= ** // .. ... << "
    "/> <! === !== ::="
)
BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("[[", "]]"), ("{{", "}}"), ("<", ">"))

BEFORE_BREAKS, AFTER_BREAKS = frozenset("([{,;\\"), frozenset(")]}{,")
CONTINUING = frozenset(("+", "..", "&&", "||", "|", "and", "or"))
"""A line goes on after one of these, if it stands apart like an operator."""

_DEPTH_CHANGES = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def find_operators(lexed: Iterable[Sequence[Token]]) -> re.Pattern[str]:
    """Return a pattern for the usual operators, and those that the texts set between spaces."""
    operators, signs = set(OPERATORS.split()), Counter[str]()
    for tokens in lexed:
        for run, following in pairwise(_runs(tokens)):
            if len(run) > 1:
                signs[text := "".join(token.text for token in run)] += 1
                if run[0].gap and following[0].gap and re.fullmatch(r"[-+*/<>=!&|^%~?:.]+", text):
                    operators.add(text)
    if any("<<" in text for text in signs):
        operators.add(">>")  # Otherwise it is more likely to close two pairs of angle brackets.
    for opener, closer in BRACKETS:
        opened = sum(times * text.count(opener) for text, times in signs.items())
        closed = sum(times * text.count(closer) for text, times in signs.items())
        is_tripled = any(opener + opener[0] in text or closer + closer[0] in text for text in signs)
        if len(opener) > 1 and opened == closed > 0 and not is_tripled:
            operators |= {opener, closer}
    longest_first = sorted(operators, key=lambda operator: (-len(operator), operator))
    return re.compile("|".join([*map(re.escape, longest_first), "."]), re.S)


def with_operators(tokens: Iterable[Token], operators: re.Pattern[str]) -> list[Token]:
    """Return the tokens with each run of signs cut into the longest operators."""
    joined = []
    for run in _runs(tokens):
        if len(run) == 1:
            joined += run
            continue
        gap = run[0].gap
        for operator in operators.findall("".join(token.text for token in run)):
            joined.append(Token(SIGN, operator, gap))
            gap = ""
    return joined


def _runs(tokens: Iterable[Token]) -> list[list[Token]]:
    """Return each run of signs that touch, and each other token on its own."""
    runs: list[list[Token]] = []
    for token in tokens:
        if runs and token.kind == SIGN == runs[-1][-1].kind and not token.gap:
            runs[-1].append(token)
        else:
            runs.append([token])
    return runs


def without_outer_line_ends(tokens: list[Token]) -> list[Token]:
    """Return the tokens without a line end at either end, where one may always stand."""
    if tokens[0].kind == NEWLINE:
        tokens = tokens[1:]
    if len(tokens) > 1 and tokens[-2].kind == NEWLINE:
        *rest, line_end, end = tokens
        tokens = [*rest, end._replace(gap=line_end.gap)]
    return tokens


def without_line_breaks(tokens: list[Token]) -> list[Token]:
    """Return the tokens with each line end that separates no two items moved into a gap."""
    kept = tokens[:1]
    for token in tokens[1:]:
        if len(kept) > 1 and kept[-1].kind == NEWLINE and _is_break(kept[-2], token):
            line_end = kept.pop()
            kept.append(token._replace(gap=line_end.gap + line_end.text + token.gap))
        else:
            kept.append(token)
    return kept


def _is_break(before: Token, after: Token) -> bool:
    is_operator = before.text in CONTINUING and before.gap != ""
    return is_operator or before.text in BEFORE_BREAKS or after.text in AFTER_BREAKS


def with_indentation(tokens: list[Token]) -> list[Token]:
    """Return the tokens with the indentation in each line end, and brackets around deeper lines."""
    result, widths = tokens[:1], [len(tokens[0].gap.rpartition("\n")[2])]
    open_brackets = 0  # Inside brackets, indentation means nothing.
    for token in tokens[1:]:
        if result[-1].kind == SIGN:
            open_brackets += _DEPTH_CHANGES.get(result[-1].text, 0)
        if result[-1].kind == NEWLINE and open_brackets <= 0:
            line_end, gap = result.pop(), token.gap.lstrip(" \t")
            indentation = token.gap.removesuffix(gap)
            while len(widths) > 1 and len(indentation) < widths[-1]:
                widths.pop()
                result.append(Token(DEDENT, "", ""))
            if is_deeper := len(indentation) > widths[-1]:
                widths.append(len(indentation))
            kind = INDENT if is_deeper else NEWLINE
            result.append(Token(kind, line_end.text + indentation, line_end.gap))
            result.append(token._replace(gap=gap))
        else:
            result.append(token)
    *lines, end = result
    return [*lines, *(Token(DEDENT, "", "") for _ in widths[1:]), end]
