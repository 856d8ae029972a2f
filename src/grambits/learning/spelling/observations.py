"""What the text looks like at each position of each rule.

For `S -> NAME "=" NUMBER` and the texts `x = 1` and `y =2`, the slot of NAME has the values `x` and
`y`, and the slot of NUMBER has the gaps " " and "".
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from grambits.learning.lexing.lexer import Token
from grambits.learning.search.parsing import Slot, Tree
from grambits.learning.search.rules import ROOT, Counts, is_nonterminal


class Observations:
    def __init__(self, counts: Counts) -> None:
        self.optional = {rule for rule in counts if len(rule) == 1}
        self.values: dict[Slot, Counter[str]] = defaultdict(Counter)
        self.gaps: dict[Slot, Counter[str]] = defaultdict(Counter)
        """The ignored text before each slot. That at the end of a text is after the root's rule."""
        self.apart_from_next: set[Slot] = set()
        """The slots whose token was not always followed by a word or number without a gap."""
        self.apart_from_previous: set[Slot] = set()
        self.has_words_in_a_row = False
        self.has_touching_words = False
        """Whether two words in a row had no gap. Only a user's lexer cuts a text in this way."""
        self.gaps_between: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        """The gaps between two tokens, by their signs or kinds."""
        self.kinds: dict[tuple[str, str], str] = {}
        """The lexer's rule for each terminal and value."""
        self.samples = 0

    def add(self, tree: Tree, tokens: Sequence[Token]) -> None:
        index, is_gap_taken = 0, False
        self.samples += 1
        for slot in _slots_in_order(tree):
            rule, position = slot
            token = tokens[index]
            if self._takes_gap(slot):
                self.gaps[slot]["" if is_gap_taken else token.gap] += 1
                is_gap_taken = True
            if position < len(rule) and not is_nonterminal(rule[position]):
                self._add_token(slot, tokens[index - 1], token, tokens[index + 1])
                index, is_gap_taken = index + 1, False

    def _add_token(self, slot: Slot, previous: Token, token: Token, following: Token) -> None:
        rule, position = slot
        self.values[slot][token.text] += 1
        self.kinds[rule[position], token.text] = token.kind
        if following.text:
            pair = token.kind or token.text, following.kind or following.text
            self.gaps_between[pair][following.gap] += 1
        is_before_word = _is_word(following.text[:1])
        if following.gap or not is_before_word:
            self.apart_from_next.add(slot)
        if token.gap or not _is_word(previous.text[-1:]):
            self.apart_from_previous.add(slot)
        if is_before_word and _is_word(token.text[-1:]):
            self.has_words_in_a_row = True
            self.has_touching_words |= not following.gap

    def _takes_gap(self, slot: Slot) -> bool:
        """A gap belongs to the highest rule that has it inside. An option keeps its own."""
        rule, position = slot
        if rule[0] == ROOT:
            return True
        if position == 1:
            return rule[0] in self.optional and rule[1] != rule[0]
        return rule[position] not in self.optional


def _is_word(text: str) -> bool:
    return text.replace("_", "a").isalnum()


def _slots_in_order(tree: Tree) -> Iterator[Slot]:
    """Yield every slot of every node, as a walk from left to right meets them."""
    nodes = iter(tree)
    root = next(nodes).rule
    waiting = [(root, 1)]
    while waiting:
        rule, position = slot = waiting.pop()
        if position < len(rule):
            yield slot
            waiting.append((rule, position + 1))
            if is_nonterminal(rule[position]):
                waiting.append((next(nodes).rule, 1))
    yield root, len(root)
