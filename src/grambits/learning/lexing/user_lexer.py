r"""Make a lexer of the tokens in a user's grammar file, which needs no other rules.

    NAME: /[a-z]+/              NAME -> %/[a-z]+/
    SPACE: /\s+/                SPACE -> %/\s+/
    %ignore SPACE               %token NAME
                                %ignore SPACE

The learner seeks keywords among the matches of the token `NAME`, so a token for one of those
words is left out. Any other fixed word wins against a pattern that matches just as much.
"""

from __future__ import annotations

import re

from grambits.base.files import AnyPath, path_name
from grambits.base.names import Names
from grambits.errors import GrambitsError, Place, at
from grambits.formats.file import GrammarFile
from grambits.formats.loading import read_source
from grambits.grammar.regular.patterns import python_pattern
from grambits.grammar.source.expressions import (
    CycleError,
    Expression,
    Group,
    Name,
    Pattern,
    Source,
    walk,
)
from grambits.grammar.source.lark_tokens import LarkRegexes, ignored_patterns
from grambits.learning.lexing.lexer import NAME, Lexer, TokenRule

_FIXED = re.compile(r"(?:\(\?a?i?:)*((?:\w|\\\W)+)\)*(?:\\b)?\)*")


def load_lexer(path: AnyPath) -> Lexer:
    """Return the lexer that the tokens and the ignored text of a grammar file describe."""
    file = GrammarFile.read(path_name(path), None)
    source = read_source(file)
    rules = _token_rules(source) + _ignored_rules(source)
    if not rules:
        remedy = "write lines such as NAME: /[a-z]+/ for Lark, or mark native rules with %token"
        raise GrambitsError("the file has no tokens and no ignored text", remedy, Place(file.path))
    rules = _with_names(rules)
    names = next(python_pattern(rule.regex) for rule in rules if rule.name == NAME)
    kept = [rule for rule in rules if not (text := _fixed_text(rule)) or not names.fullmatch(text)]
    return Lexer(sorted(kept, key=lambda rule: not _fixed_text(rule)))


def _with_names(rules: list[TokenRule]) -> list[TokenRule]:
    """Return the rules with one called `NAME`: the first that matches a word, or else a new one."""
    if any(rule.name == NAME for rule in rules):
        return rules
    for index, rule in enumerate(rules):
        if not rule.ignored and python_pattern(rule.regex).fullmatch("word"):
            return [*rules[:index], rule._replace(name=NAME), *rules[index + 1 :]]
    return [*rules, TokenRule(NAME, r"[^\W\d]\w*")]


def _token_rules(source: Source) -> list[TokenRule]:
    """Return the tokens in the file's order, without those that are only parts of others."""
    in_rules: set[Expression] = set()
    in_tokens = set(walk(item for rule in source.ignored for item in rule.items))
    for rule in source.productions:
        (in_tokens if rule.head in source.tokens else in_rules).update(walk(rule.items))
    ignored = {item for rule in source.ignored for item in rule.items}
    return [
        TokenRule(name, _regex(name, name, source, rules[0].place))
        for name, rules in source.definitions().items()
        if name in source.tokens and name not in ignored
        if name in in_rules or not (name in in_tokens or ("__" in name and name in source.library))
    ]


def _ignored_rules(source: Source) -> list[TokenRule]:
    fresh, rules = Names().fresh, []
    for pattern in ignored_patterns(source):
        first, *others = (item for items in pattern.alternatives for item in items)
        node = Group(pattern.alternatives) if others else first
        name = fresh(node if isinstance(node, Name) and node.isidentifier() else "IGNORED")
        place = next(rule.place for rule in source.ignored if first in rule.items)
        rules.append(TokenRule(name, _regex(node, name, source, place), ignored=True))
    return rules


def _regex(node: Expression, name: str, source: Source, place: Place) -> str:
    """Return a token's regular expression. One that is a single pattern stays as it was written."""
    definitions = source.definitions()
    rules = definitions.get(node, []) if isinstance(node, Name) else []
    if len(rules) == 1 and len(rules[0].items) == 1 and not isinstance(rules[0].items[0], Name):
        node = rules[0].items[0]
    try:
        with at(place):
            regexes = LarkRegexes(definitions)
            regex = node.regex if isinstance(node, Pattern) else regexes.regex(node)
            matches_no_text = python_pattern(regex).fullmatch("")
    except CycleError:
        cause = f"the token {name} is recursive"
        raise GrambitsError(cause, "write it as a regular expression", place) from None
    if matches_no_text:
        raise GrambitsError(f"the token {name} matches the empty string", "use + for *", place)
    return regex


def _fixed_text(rule: TokenRule) -> str:
    """Return the text of a keyword or a sign, and "" for any other token."""
    fixed = None if rule.ignored or rule.name == NAME else _FIXED.fullmatch(rule.regex)
    return re.sub(r"\\(\W)", r"\1", fixed[1]) if fixed else ""
