"""Convert a user's grammar to the search's rules. Tokens, literals and patterns become terminals.

Each group and each repeat gets a nonterminal, which remembers the node that it stands for:

    list: "[" (NAME | INT)* "]"        list -> [ R ]      R -> ε | R G      G -> NAME | INT
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import count

from grambits import limits
from grambits.base.tokens import normalise, tokenise
from grambits.errors import GrambitsError
from grambits.grammar.classes import Characters, Matching, TokenClass
from grambits.grammar.regular.charsets import class_regex, escaped
from grambits.grammar.regular.patterns import python_pattern
from grambits.grammar.source.expressions import (
    CycleError,
    Expression,
    Group,
    Name,
    Pattern,
    Repeat,
    Source,
    Text,
)
from grambits.grammar.source.lark_tokens import LarkRegexes
from grambits.grammar.source.layout import with_tokens_from_code
from grambits.learning.rules import ROOT, RuleString

FIRST_CODE = 0x400
"""The search takes lower codes for its written nonterminals, so none of them gets a user's name."""

MOST_COUNTS = 16
"""Of a counted repeat, only this many of the smallest counts get a rule."""

NOTHING = r"[^\s\S]"
"""A regular expression that matches no text."""

_VARIES = re.compile(r"[\\\[.*+?{|]")
_PLAIN_SYNTAX = re.compile(r"\\[\Wb]|\(\?[a-z]*:")
"""A pattern is a literal if nothing in it varies once its escapes and flags are taken out."""


def is_list_or_option(node: Repeat) -> bool:
    """Return whether the repeat is like `x?`, `x*` or `x+`, and not like `x{2,5}`."""
    return node.least <= 1 and node.most in (1, None)


class UserTokens:
    """A user's grammar as the search's `rules`, with the means to convert them back."""

    def __init__(self, source: Source) -> None:
        start = source.start or "start"
        self.source = with_tokens_from_code(source, start) if source.unit == "chars" else source
        self.definitions = self.source.definitions()
        self.regexes = LarkRegexes(self.definitions)
        self.rules: dict[RuleString, None] = {}
        self.nodes: dict[str, Expression] = {}
        """What each symbol stands for."""
        self.patterns: dict[str, re.Pattern[str]] = {}
        """What each terminal matches."""
        self.fixed: set[str] = set()
        """The terminals that are keywords or punctuation, whether they have a name or not."""
        self.symbols: dict[Expression, str] = {}
        """The nonterminal of each name, group and repeat."""
        self._terminals: dict[str, str] = {}
        self._codes = count(FIRST_CODE, 2)
        self._waiting: list[Expression] = []
        self.start = self._nonterminal(start)
        self.rules[ROOT + self.start] = None
        for node in self._waiting:  # The list grows as nodes are met.
            head = self.symbols[node]
            self.rules |= dict.fromkeys(head + body for body in self._bodies(node))

    def body(self, items: Iterable[Expression]) -> str:
        return "".join(map(self._symbols_of, items))

    def terminal(self, node: Expression) -> str:
        """Return the terminal for a node. Equal literals and equal patterns share one."""
        regex = self._regex(node)
        key = f"name {node}" if isinstance(node, Name) else f"pattern {regex}"
        if key not in self._terminals:
            self._terminals[key] = symbol = self.new_terminal(node)
            self.patterns[symbol] = python_pattern(regex)
            if not _VARIES.search(_PLAIN_SYNTAX.sub("", regex)):
                self.fixed.add(symbol)
        return self._terminals[key]

    def new_terminal(self, node: Expression) -> str:
        symbol = chr(self._next_code() + 1)
        self.nodes[symbol] = node
        return symbol

    def moved_to_item(self, rule: RuleString) -> RuleString:
        """Return a new rule of a list or an option as a rule of its item, if that has rules.

        With `block: statement*`, a new kind of statement belongs to `statement`, not to the list.
        """
        node = self.nodes[rule[0]]
        written = self.definitions.get(node, []) if isinstance(node, Name) else []
        items = written[0].items if len(written) == 1 else []
        if len(items) == 1 and isinstance(repeat := items[0], Repeat):
            body = rule[1:]
            if body and rule[0] not in body and is_list_or_option(repeat):
                return self.moved_to_item(self.symbols[repeat] + body)
            return rule
        if not isinstance(node, Repeat) or not is_list_or_option(node):
            return rule
        has_rules = isinstance(node.item, Group) or (node.most is None and self.is_rule(node.item))
        return self.symbols[node.item] + self.step(rule) if has_rules else rule

    def step(self, rule: RuleString) -> str:
        """Return the rule's body. If the rule continues a list, return only what it appends."""
        node = self.nodes[rule[0]]
        is_list = isinstance(node, Repeat) and node.least <= 1 and node.most is None
        return rule[1:].removeprefix(rule[0]) if is_list else rule[1:]

    def _next_code(self) -> int:
        if len(self.nodes) >= limits.IMPROVED_SYMBOLS:
            cause = f"the grammar has over {limits.IMPROVED_SYMBOLS:,} names, groups and literals"
            raise GrambitsError(cause, "improve a part of it, with --start")
        return next(self._codes)

    def _nonterminal(self, node: Expression) -> str:
        if node not in self.symbols:
            self.symbols[node] = symbol = chr(self._next_code())
            self.nodes[symbol] = node
            self._waiting.append(node)
        return self.symbols[node]

    def _symbols_of(self, node: Expression) -> str:
        unit = self.source.unit
        if isinstance(node, Name) and unit != "chars" and node in self.source.declared:
            node = Text(node, whole=True)
        if isinstance(node, Text):
            words = [node.text] if node.whole or unit == "chars" else tokenise(node.text, unit)
            texts = (Text(normalise(word, unit), whole=True, flags=node.flags) for word in words)
            return "".join(self.terminal(text) for text in texts if text.text)
        if isinstance(node, Group | Repeat) or self.is_rule(node):
            return self._nonterminal(node)
        terminal = self.terminal(node)
        return self._nonterminal(node) if self._may_be_empty(terminal) else terminal

    def is_rule(self, node: Expression) -> bool:
        """Return whether the node names rules. A name for just a pattern counts as a token."""
        if not isinstance(node, Name) or node in self.source.tokens:
            return False
        written = self.definitions.get(node, [])
        is_pattern = [len(r.items) == 1 and isinstance(r.items[0], Pattern) for r in written]
        return not written or not all(is_pattern) or node == self.source.start

    def _may_be_empty(self, terminal: str) -> bool:
        return self.source.unit == "chars" and bool(self.patterns[terminal].fullmatch(""))

    def _bodies(self, node: Expression) -> list[str]:
        if isinstance(node, Name) and self.is_rule(node):
            rules = self.definitions.get(node, [])
            return [self.body(rule.items) for rule in rules if rule.weight != 0]
        if isinstance(node, Group):
            return [self.body(items) for items in node.alternatives]
        if not isinstance(node, Repeat):
            terminal = self.terminal(node)
            return [terminal, ""] if self._may_be_empty(terminal) else [terminal]
        item = self.body([node.item])
        if node.most is None:
            return [item * node.least, self.symbols[node] + item]
        return [item * times for times in range(node.least, node.most + 1)[:MOST_COUNTS]]

    def _regex(self, node: Expression) -> str:
        if isinstance(node, Text):
            return f"(?{node.flags}:{escaped(node.text)})" if node.flags else escaped(node.text)
        if isinstance(node, Characters):
            return class_regex(node)
        if isinstance(node, Matching):
            return node.regex
        if isinstance(node, TokenClass):
            return "(?s:.)" if self.source.unit == "chars" else ".+"
        with suppress(CycleError, GrambitsError):  # A recursive token is no regular expression.
            return self.regexes.regex(node)
        return NOTHING
