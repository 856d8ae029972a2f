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
        self.touches_next: dict[Slot, Counter[bool]] = defaultdict(Counter)
        """Whether a word or number followed the slot's token without a gap."""
        self.touches_previous: dict[Slot, Counter[bool]] = defaultdict(Counter)
        self.has_words_in_a_row = False
        self.gaps_between: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        """The gaps between two tokens, by their signs or kinds."""
        self.kinds: dict[str, str] = {}
        """The lexer's rule for each value."""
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
                following, previous = tokens[index + 1], tokens[index - 1]
                self.values[slot][token.text] += 1
                self.kinds[token.text] = token.kind
                if following.text:
                    pair = token.kind or token.text, following.kind or following.text
                    self.gaps_between[pair][following.gap] += 1
                self.touches_next[slot][not following.gap and _is_word(following.text[:1])] += 1
                self.touches_previous[slot][not token.gap and _is_word(previous.text[-1:])] += 1
                self.has_words_in_a_row |= _is_word(token.text[-1] + following.text[:1]) and bool(
                    following.text
                )
                index, is_gap_taken = index + 1, False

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
