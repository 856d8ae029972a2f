r"""Find the regular expressions that Lark makes of a grammar's tokens and of its ignored text.

Lark joins a token's parts into one expression, with the longest alternatives first, and takes the
one match that Python finds for it:

    %ignore "#" | "#" /.+/        skips the match of        /#.+|#/
"""

from __future__ import annotations

from contextlib import suppress

from grambits.errors import GrambitsError
from grambits.grammar.classes import Characters
from grambits.grammar.regular.patterns import in_any_context, widths
from grambits.grammar.scanner import PlainRule
from grambits.grammar.source.expander import Expander
from grambits.grammar.source.expressions import (
    CycleError,
    Expression,
    Group,
    Name,
    Pattern,
    Source,
    Text,
    expressions_in,
)
from grambits.grammar.source.lexemes import TokenRegexes

_UNNAMED_TOKENS = (Text, Pattern, Characters)


class LarkRegexes(TokenRegexes):
    def union(self, branches: list[str]) -> str:
        def length(branch: str) -> tuple[int, int, int]:
            least, most = widths(branch)
            return most, least, len(branch)

        if len(branches) > 1:
            branches = sorted(branches, key=length, reverse=True)
        return super().union(branches)

    def of(self, node: Expression) -> str | None:
        """Return the regular expression, or None if Lark would refuse it, as it does recursion."""
        with suppress(CycleError, GrambitsError):
            regex = self.regex(node)
            widths(regex)  # This raises if the expression is not valid.
            return regex
        return None


def ignored_rules(expander: Expander, source: Source) -> tuple[tuple[PlainRule, str], ...]:
    """Return the rules for ignored text that could end in several places, with their patterns."""
    builder, regexes = expander.builder, LarkRegexes(source.definitions())
    if builder.skip is None or not source.ignores_as_lark:
        return ()
    found = []
    for pattern in ignored_patterns(source):
        regex = regexes.of(pattern)
        if regex is not None and not _ends_in_one_place(regex):
            for items in pattern.alternatives:
                body = (*builder.wrapped(expander.body(items)), builder.skip)
                found.append(((builder.skip, body), regex))
    return tuple(found)


def token_patterns(source: Source) -> tuple[str, ...]:
    """Return the patterns of all that Lark's lexer looks for, or none for another format."""
    if not source.ignores_as_lark:
        return ()
    rules = (rule for rule in source.productions if rule.head not in source.tokens)
    nodes = expressions_in(rules)
    tokens = [node for node in nodes if node in source.tokens or isinstance(node, _UNNAMED_TOKENS)]
    regexes = map(LarkRegexes(source.definitions()).of, [*tokens, *ignored_patterns(source)])
    return tuple(dict.fromkeys(filter(None, regexes)))


def ignored_patterns(source: Source) -> list[Group]:
    """Return one group of alternatives for each pattern of ignored text."""
    alternatives: dict[Name | int, list[list[Expression]]] = {}
    for number, production in enumerate(source.ignored):
        alternatives.setdefault(production.head or number, []).append(list(production.items))
    return list(map(Group, alternatives.values()))


def _ends_in_one_place(regex: str) -> bool:
    with suppress(GrambitsError):  # The automaton may be too large, though the plain rules are not.
        return in_any_context(regex)[0].is_prefix_free
    return False
