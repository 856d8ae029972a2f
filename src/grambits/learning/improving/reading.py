"""Cut sentences into the tokens of a user's grammar.

The longest match wins among the terminals that the rules let follow the token before. So with
`version: INT ("rc" INT)?`, the text `1rc2` is three tokens, though WORD would match all of it.
Text that no terminal matches becomes a new literal: a word or a punctuation mark.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from grambits.grammar.regular.patterns import python_pattern
from grambits.grammar.source.expressions import Text
from grambits.grammar.source.lark_tokens import ignored_patterns
from grambits.learning.brackets import Brackets, find_brackets, nests
from grambits.learning.improving.token_rules import UserTokens
from grambits.learning.lexing.tokens import BRACKETS
from grambits.learning.parsing import Slot
from grambits.learning.rules import ROOT, RuleString, is_nonterminal

NAME_BITS = 3.0
"""The price of any token that is not a fixed word, so that a parse prefers a keyword to a name."""

BEGINNING = (ROOT, 0)
_WORD = re.compile(r"\w+")
_INSIDE_A_WORD = re.compile(r"(?<=\w)\w")


class TokenReader:
    """Sentences as tokens. `texts` has the text of each token, and `sentences` its symbol.

    A token that several terminals match gets a new symbol, which all of them match.
    """

    def __init__(self, rules: UserTokens, sentences: Sequence[Sequence[str]]) -> None:
        self.rules, self.followers = rules, _followers(rules.rules)
        self.known = dict(rules.patterns)
        regexes = map(rules.regexes.of, ignored_patterns(rules.source))
        self.ignored = [python_pattern(regex) for regex in regexes if regex]
        self.kinds: dict[tuple[str, ...], str] = {}
        """The symbol of the tokens that just these terminals match. The likeliest is first."""
        cut = self._in_text if rules.source.unit == "chars" else self._in_words
        lexed = [cut(sentence) for sentence in sentences]
        self.texts = [[text for text, _ in tokens] for tokens in lexed]
        self.sentences = ["".join(symbol for _, symbol in tokens) for tokens in lexed]
        self._symbol_of = {text: symbol for tokens in lexed for text, symbol in tokens}

    def matches(self) -> dict[str, dict[str, float]]:
        """Return, for each terminal, the symbols of the tokens that it matches, and their bits."""
        matches: dict[str, dict[str, float]] = {symbol: {} for symbol in self.rules.patterns}
        for terminals, symbol in self.kinds.items():
            for terminal in terminals:
                matches[terminal][symbol] = 0.0 if terminal in self.rules.fixed else NAME_BITS
        for terminal, tokens in matches.items():
            tokens.setdefault(terminal, 0.0)
        return matches | {symbol: matches[kind[0]] for kind, symbol in self.kinds.items()}

    def brackets(self) -> Brackets:
        """Return the usual brackets that nest in the sentences, and any keywords that do."""
        found: dict[str, str] = {}
        for opener, closer in BRACKETS:
            if opener in self._symbol_of and closer in self._symbol_of:
                pair = {self._symbol_of[opener]: self._symbol_of[closer]}
                if nests(self.sentences, found, pair):
                    found |= pair
        fixed = [symbol for kind, symbol in self.kinds.items() if kind[0] in self.rules.fixed]
        return find_brackets(self.sentences, found, fixed)

    def with_terminals(self, rule: RuleString) -> RuleString:
        """Return the rule with the likeliest terminal in place of each token's symbol."""
        return rule.translate({ord(symbol): kind[0] for kind, symbol in self.kinds.items()})

    def _in_words(self, words: Sequence[str]) -> list[tuple[str, str]]:
        """Return each word with its symbol."""
        tokens = []
        for word in words:
            terminals = [name for name, pattern in self.known.items() if pattern.fullmatch(word)]
            tokens.append((word, self._symbol(word, terminals)))
        return tokens

    def _in_text(self, characters: Sequence[str]) -> list[tuple[str, str]]:
        """Return the text and the symbol of each token. Ignored text is skipped."""
        text, position = "".join(characters), 0
        tokens, slots = [], self.followers[BEGINNING]
        while position < len(text):
            expected = {rule[index] for rule, index in slots}
            ends = {}
            for terminal, pattern in self.known.items():
                if (match := pattern.match(text, position)) and match[0]:
                    ends[terminal] = match.end()
            end = max((ends[terminal] for terminal in expected & ends.keys()), default=0)
            gaps = (pattern.match(text, position) for pattern in self.ignored)
            gap_end = max((gap.end() for gap in gaps if gap and gap[0]), default=0)
            if gap_end > end:
                position = gap_end
                continue
            if not end or (self.ignored and _INSIDE_A_WORD.match(text, end)):
                # A keyword must not be cut out of a longer word that is new.
                end = max([position + 1, *ends.values()])
                word = _WORD.match(text, position)
                if word and all(terminal in self.rules.fixed for terminal in ends):
                    end = max(end, word.end())
            terminals = [terminal for terminal in ends if ends[terminal] == end]
            terminals.sort(key=lambda terminal: terminal not in expected)
            tokens.append((text[position:end], self._symbol(text[position:end], terminals)))
            # After a token that was not expected, go on from any slot that it could fill.
            possible = self.followers if expected.isdisjoint(terminals) else slots
            filled = ((rule, index) for rule, index in possible if rule[index] in terminals)
            slots = set().union(*(self.followers[slot] for slot in filled))
            position = end
        return tokens

    def _symbol(self, text: str, terminals: list[str]) -> str:
        """Return the symbol of a token that the terminals match. If none does, add a literal."""
        kind = tuple(sorted(terminals, key=lambda terminal: terminal not in self.rules.fixed))
        kind = kind or (self.rules.terminal(Text(text, whole=True)),)
        if kind not in self.kinds:
            node = self.rules.nodes[kind[0]]
            self.kinds[kind] = kind[0] if len(kind) == 1 else self.rules.new_terminal(node)
        return self.kinds[kind]


def _followers(rules: Collection[RuleString]) -> dict[Slot, set[Slot]]:
    """Return the slots of terminals that can follow each slot. `BEGINNING` is before the first.

    This is the usual fixed point of FIRST and FOLLOW sets, with slots in place of terminals.
    """
    nullable: set[str] = set()
    firsts: dict[str, set[Slot]] = defaultdict(set)
    after_heads: dict[str, set[Slot]] = defaultdict(set)
    followers: dict[Slot, set[Slot]] = {}
    old_size, size = -1, 0
    while size > old_size:
        for rule in rules:
            beginnings, may_end = set[Slot](), True
            for position in reversed(range(1, len(rule))):
                symbol, slot = rule[position], (rule, position)
                following = beginnings | after_heads[rule[0]] if may_end else beginnings
                if is_nonterminal(symbol):
                    after_heads[symbol] |= following
                else:
                    followers[slot] = following
                first = firsts[symbol] if is_nonterminal(symbol) else {slot}
                beginnings = first | beginnings if symbol in nullable else first
                may_end &= symbol in nullable
            firsts[rule[0]] |= beginnings
            if may_end:
                nullable.add(rule[0])
        old_size = size
        size = len(nullable) + sum(map(len, [*firsts.values(), *after_heads.values()]))
    return followers | {BEGINNING: firsts[ROOT]}
