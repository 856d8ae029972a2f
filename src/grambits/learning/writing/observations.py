"""What the text looks like at each position of each rule.

Such a position is called a *slot*, and the white space or comment before a token is its *gap*. For
`S -> NAME "=" NUMBER` and the texts `x = 1` and `y =2`, the slot of NAME has the values `x` and
`y`, and the slot of NUMBER has the gaps " " and "".

A rule that is seldom used shows too little. So its slots borrow what was seen between the same
terminals anywhere in the corpus.

As everywhere in the learner, a rule is a string of its head and then its body: see rules.py.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from grambits.learning.lexing.lexer import Token
from grambits.learning.parsing import ParseTree, Slot
from grambits.learning.rules import ROOT, RuleCounts, is_nonterminal
from grambits.learning.thresholds import MANY


class Texts(dict[Slot, Counter[str]]):
    """The texts seen in each slot. A context is a string of the terminals around a text."""

    def __init__(self) -> None:
        self.contexts: dict[Slot, set[str]] = defaultdict(set)
        self._by_context: dict[str, Counter[str]] = defaultdict(Counter)

    def __missing__(self, slot: Slot) -> Counter[str]:
        return self.setdefault(slot, Counter())

    def add(self, slot: Slot, context: str, text: str) -> None:
        self[slot][text] += 1
        self.contexts[slot].add(context)
        self._by_context[context][text] += 1

    def around(self, slot: Slot) -> Counter[str]:
        """Return the texts of a slot or, if they are few, all those seen in its contexts."""
        if self[slot].total() >= MANY:
            return self[slot]
        return sum(
            (self._by_context[context] for context in sorted(self.contexts[slot])), Counter()
        )


class Observations:
    def __init__(self, counts: RuleCounts) -> None:
        self.counts = counts
        """The uses of each rule. A rule that no sample uses has 0."""
        self._optional = {rule[0] for rule in counts if not rule[1:]}
        """The nonterminals that have an empty rule."""
        self.values = Texts()
        self.gaps = Texts()
        """The gaps before each slot. A text's last gap is in an extra slot after the root rule."""
        self.before, self.after = Texts(), Texts()
        """The nearest character of the token on each side, with a space for any gap between."""
        self.kinds: dict[tuple[str, str], str] = {}
        """The lexer's rule for each terminal and value."""
        self.gaps_between: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        """The gaps between two tokens, by their signs or kinds."""
        self.samples = 0

    def add(self, tree: ParseTree, tokens: Sequence[Token]) -> None:
        """Record one sample. Its last token is an empty end mark, which also precedes the first.

        A token's context is its terminal and one on each side. A gap's context is the two terminals
        before it and the one after.
        """
        self.samples += 1
        slots = list(_slots_in_order(tree))
        terminals = [
            rule[at] for rule, at in slots if at < len(rule) and not is_nonterminal(rule[at])
        ]
        padded = "".join([ROOT, ROOT, *terminals, ROOT])
        index, is_gap_taken, counted = 0, False, set()
        for slot in slots:
            rule, position = slot
            token = tokens[index]
            if self._takes_gap(slot):
                if is_gap_taken:
                    self.gaps.add(slot, "", "")
                else:
                    self.gaps.add(slot, padded[index : index + 3], token.gap)
                is_gap_taken = True
            if position < len(rule) and not is_nonterminal(rule[position]):
                context = padded[index + 1 : index + 4]
                # What one sample repeats counts once.
                if (sighting := (slot, context, token, tokens[index + 1].gap)) not in counted:
                    counted.add(sighting)
                    self._add_token(slot, context, tokens[index - 1], token, tokens[index + 1])
                index, is_gap_taken = index + 1, False

    def stand_in(self, slot: Slot) -> Slot:
        """Return the slot itself, or the most similar one if no sample uses its rule."""
        rule, position = slot
        if self.counts[rule]:
            return slot

        def similarity(other: Slot) -> tuple[bool, bool, int]:
            other_rule, other_position = other
            has_same_gap = self._takes_gap(other) == self._takes_gap(slot)
            is_after_same = other_rule[other_position - 1] == rule[position - 1]
            return has_same_gap, is_after_same, self.counts[other_rule]

        return max(self._used_slots[rule[position]], key=similarity, default=slot)

    @cached_property
    def _used_slots(self) -> dict[str, list[Slot]]:
        """For each symbol, its slots in the rules that some sample uses."""
        slots: dict[str, list[Slot]] = defaultdict(list)
        for rule in filter(self.counts.get, self.counts):
            for position in range(1, len(rule)):
                slots[rule[position]].append((rule, position))
        return slots

    def _add_token(self, slot: Slot, context: str, left: Token, token: Token, right: Token) -> None:
        rule, position = slot
        self.values.add(slot, context, token.text)
        self.before.add(slot, context, left.text[-1:] + (" " if token.gap else ""))
        self.after.add(slot, context, (" " if right.gap else "") + right.text[:1])
        self.kinds[rule[position], token.text] = token.kind
        if right.text:
            self.gaps_between[token.kind or token.text, right.kind or right.text][right.gap] += 1

    def _takes_gap(self, slot: Slot) -> bool:
        """Return whether the gap before the next token is written in this slot.

        A gap belongs to the highest rule that has it inside. The gap before an optional part
        belongs to that part, so that it is left out with it.
        """
        rule, position = slot
        if rule[0] == ROOT:
            return True
        if position == 1:
            return rule[0] in self._optional and rule[1] != rule[0]
        return rule[position] not in self._optional


def _slots_in_order(tree: ParseTree) -> Iterator[Slot]:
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
