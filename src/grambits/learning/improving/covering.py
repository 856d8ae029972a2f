"""Find a few small new rules with which a user's grammar derives some sentences.

`patched` proposes the rules, and they are then fitted to their uses. With `term: ID | INT`:

    "!" ID   and   "!" INT      become      "!" term
    ID expr ";"                 becomes     "print" expr ";"      if that ID is always `print`
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from grambits.grammar.source.expressions import Text
from grambits.learning.brackets import Brackets
from grambits.learning.budget import Budget
from grambits.learning.improving.reading import TokenReader
from grambits.learning.lexing.lexer import END, Token
from grambits.learning.parsing import ParseTree, Slot, TokenParser
from grambits.learning.rules import ROOT, RuleCounts, RuleString, is_circular, is_nonterminal
from grambits.learning.search.patching import LONGEST_SHORT_GOAL, patched
from grambits.learning.writing.observations import Observations

USES = 1000
"""Each of the user's rules counts as used this often, so that a parse prefers it to a new one."""

NEAR = 4
"""An excerpt keeps this many tokens on each side of a failure."""


def excerpt(sentence: str, failure: int, brackets: Brackets) -> str:
    """Return a long sentence without the items of its lists that are far from the failure.

    Two positions are alike if they lie on the same side of the failure, inside the same kinds of
    brackets, and among the same tokens. What lies between two such positions is left out.
    """
    if len(sentence) <= LONGEST_SHORT_GOAL:
        return sentence
    contexts, unclosed = [], ""
    for index, symbol in enumerate(sentence):
        is_near = abs(index - failure) <= NEAR  # Such a position is like no other.
        around = sentence[max(index - 2, 0) : index + 2]
        contexts.append(index if is_near else (index < failure, unclosed, around))
        unclosed = unclosed.removesuffix(symbol) + brackets.get(symbol, "")
    last_index = {context: index for index, context in enumerate(contexts)}
    kept, index = [], 0
    while index < len(sentence):
        index = last_index[contexts[index]]
        kept.append(sentence[index])
        index += 1
    return "".join(kept)


def _reached(symbol: str, steps: Sequence[tuple[str, str]]) -> list[str]:
    """Return the other symbols that the steps lead to, the nearest first."""
    found = [symbol]
    for current in found:  # The list grows as symbols are met.
        for start, end in steps:
            if start == current and end not in found:
                found.append(end)
    return found[1:]


class Cover:
    """A search for new rules. `added` always holds the work so far, in case of an interrupt."""

    def __init__(self, reading: TokenReader) -> None:
        self.reading, self.rules = reading, reading.rules
        self.added: list[RuleString] = []
        without_optional = {ord(rule): None for rule in self.rules.rules if len(rule) == 1}
        bodies = ((rule[0], rule[1:].translate(without_optional)) for rule in self.rules.rules)
        self.unit_steps = [(head, body) for head, body in bodies if len(body) == 1 and head != ROOT]
        """Each nonterminal with a symbol that it can derive alone, in one step."""

    def search(self, budget: Budget) -> None:
        self._patch(budget)
        self._drop_needless(budget)
        self._inline_literals()
        self._find_keywords()

    def trees(
        self, added: Sequence[RuleString], sentences: Sequence[str]
    ) -> list[ParseTree | None]:
        """Return each sentence's tree under the user's rules and the `added` ones, or None."""
        return TokenParser(self._counts(added), self.reading.matches()).trees(sentences)

    def _counts(self, added: Sequence[RuleString]) -> RuleCounts:
        counts = dict.fromkeys(added, 1) | dict.fromkeys(self.rules.rules, USES)
        return {rule: uses for rule, uses in counts.items() if not is_circular(rule)}

    def _missed(self, added: Sequence[RuleString], sentences: Sequence[str]) -> list[str]:
        trees = self.trees(added, sentences)
        return [sentence for sentence, tree in zip(sentences, trees, strict=True) if not tree]

    def _patch(self, budget: Budget) -> None:
        """Add rules for the missed sentences, a few sentences at a time.

        The shortest come first, since a new rule can serve later ones. A long sentence is mended
        one failure after the other, each in an excerpt.
        """
        matches, brackets = self.reading.matches(), self.reading.brackets()
        waiting = sorted(dict.fromkeys(self.reading.sentences), key=len)
        tried, batch_size = set[str](), 1.0
        while waiting and not budget.is_over:
            counts, batch = self._counts(self.added), waiting[: math.ceil(batch_size)]
            goals, waiting = [], waiting[len(batch) :]
            analyses = TokenParser(counts, matches).analyses(batch)
            for sentence, (tree, reached) in zip(batch, analyses, strict=True):
                if not tree:
                    goal = excerpt(sentence, reached, brackets)
                    if goal in tried:
                        goal = sentence
                    goals.append(goal)
                    if goal != sentence:  # It may fail again further on.
                        waiting.insert(0, sentence)
            tried.update(goals)
            left = {self.rules.start + goal: 1 for goal in self._widen(goals)}
            counts = self._counts(self.added)
            for rule in patched(counts, left, matches, brackets):
                if rule in counts:
                    continue
                new = self.rules.moved_to_item(self.reading.with_terminals(rule))
                if new not in counts and new not in self.added:
                    self.added.append(new)
            batch_size = 1.0 if goals and len(batch[-1]) > LONGEST_SHORT_GOAL else 1.3 * batch_size

    def _drop_needless(self, budget: Budget) -> None:
        """Remove each new rule without which its sentences are still derived, the longest first."""
        sentences = self.reading.sentences
        users: dict[RuleString, set[str]] = defaultdict(set)
        for sentence, tree in zip(sentences, self.trees(self.added, sentences), strict=True):
            for node in tree or ():
                users[node.rule].add(sentence)
        freed: set[str] = set()  # These sentences have lost a rule, and may now use any other.
        for rule in sorted(self.added, key=len, reverse=True):
            others = [other for other in self.added if other != rule]
            if not budget.is_over and not self._missed(others, sorted(users[rule] | freed)):
                self.added, freed = others, freed | users[rule]

    def _widen(self, goals: Sequence[str]) -> list[str]:
        """Add the wider forms of new rules that derive some goals, and return the other goals."""
        with_literals = filter(self._has_literal, self.added)
        wider = [form for rule in with_literals for form in self._wider_forms(rule)]
        trees = self.trees([*self.added, *wider], goals)
        used = {node.rule for tree in trees for node in tree or ()}
        known = {*self.added, *self.rules.rules}
        self.added += [rule for rule in dict.fromkeys(wider) if rule in used - known]
        return [goal for goal, tree in zip(goals, trees, strict=True) if not tree]

    def _wider_forms(self, rule: RuleString) -> Iterator[RuleString]:
        """Yield the rules that are more general than this one in one symbol.

        With `sum -> term`, a head `sum` can become `term`, and `term` in a body can become `sum`.
        """
        for lower in _reached(rule[0], self.unit_steps):
            if is_nonterminal(lower):
                yield self.rules.moved_to_item(lower + rule[1:])
        if len(rule) <= 2:
            return
        upwards = [(lower, higher) for higher, lower in self.unit_steps]
        for position in range(1, len(rule)):
            for higher in _reached(rule[position], upwards):
                yield rule[:position] + higher + rule[position + 1 :]

    def _has_literal(self, rule: RuleString) -> bool:
        """Return whether the rule has a literal. A rule without one derives far too much."""
        return not self.rules.fixed.isdisjoint(rule)

    def _inline_literals(self) -> None:
        """Give a new rule a literal, by inlining a nonterminal whose only used rule has one."""
        children: dict[Slot, set[RuleString]] = defaultdict(set)
        for tree in filter(None, self.trees(self.added, self.reading.sentences)):
            for node in tree[1:]:
                children[tree[node.parent].rule, node.position].add(node.rule)
        for index, rule in enumerate(self.added):
            for position in range(1, len(rule)):
                used = list(children[rule, position])
                if not self._has_literal(rule) and len(used) == 1 and self._has_literal(used[0]):
                    self.added[index] = rule[:position] + used[0][1:] + rule[position + 1 :]

    def _find_keywords(self) -> None:
        """Replace a token such as ID by a keyword, where it is always the same word.

        That takes several uses, or the first position of a rule that has no literal.
        """
        seen = Observations({})
        trees = self.trees(self.added, self.reading.sentences)
        for tree, texts in zip(trees, self.reading.texts, strict=True):
            if tree:
                seen.add(tree, [*(Token("", text, "") for text in texts), Token(END, "", "")])

        def narrowed(rule: RuleString, position: int) -> str:
            symbol, values = rule[position], seen.values[rule, position]
            is_likely = values.total() > 1 or (position == 1 and not self._has_literal(rule))
            if is_likely and len(values) == 1 and symbol not in self.rules.fixed:
                (word,) = values
                if word.isidentifier() and len(word) > 1:
                    return self.rules.terminal(Text(word, whole=True))
            return symbol

        self.added = ["".join(narrowed(rule, i) for i in range(len(rule))) for rule in self.added]
