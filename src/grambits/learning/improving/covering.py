"""Find few and small new rules with which a user's grammar derives some sentences.

`patched` proposes them, and they are then fitted to their uses. With `term: ID | INT`:

    "!" ID   and   "!" INT      become      "!" term
    ID expr ";"                 becomes     "print" expr ";"      if that ID is always `print`
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from grambits.learning.budget import Budget
from grambits.learning.improving.reading import Reading
from grambits.learning.lexing.lexer import END, Token
from grambits.learning.search.brackets import Brackets
from grambits.learning.search.parsing import Slot, TokenParser, Tree
from grambits.learning.search.patching import LONGEST_FREE, patched
from grambits.learning.search.rules import Counts, Rule, is_circular
from grambits.learning.spelling.observations import Observations
from grambits.source.expressions import Text

USES = 1000
"""Each of the user's rules counts as used so often, so that a parse prefers it to a new one."""

NEAR = 4
"""An excerpt keeps so many tokens on each side of a failure."""


def excerpt(sentence: str, failure: int, brackets: Brackets) -> str:
    """Return a long sentence without the items of its lists that are far from the failure.

    A stretch is left out if the same brackets are open at both ends, between the same tokens.
    """
    if len(sentence) <= LONGEST_FREE:
        return sentence
    places, unclosed = [], ""
    for index, symbol in enumerate(sentence):
        is_near = abs(index - failure) <= NEAR
        context = sentence[max(index - 2, 0) : index + 2]
        places.append(index if is_near else (index < failure, unclosed, context))
        unclosed = unclosed.removesuffix(symbol) + brackets.get(symbol, "")
    last = {place: index for index, place in enumerate(places)}
    kept, index = [], 0
    while index < len(sentence):
        index = last[places[index]]
        kept.append(sentence[index])
        index += 1
    return "".join(kept)


class Cover:
    """`added` always holds the work so far, in case that the search is interrupted."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.rules = reading, reading.rules
        self.added: list[Rule] = []

    def search(self, budget: Budget) -> None:
        self._patch(budget)
        self._drop_needless(budget)
        self._join_alike()
        self._drop_needless(budget)
        self._anchor()
        self._find_keywords()

    def trees(self, added: Sequence[Rule], sentences: Sequence[str]) -> list[Tree | None]:
        return TokenParser(self._counts(added), self.reading.matches()).trees(sentences)

    def _counts(self, added: Sequence[Rule]) -> Counts:
        counts = dict.fromkeys(added, 1) | dict.fromkeys(self.rules.rules, USES)
        return {rule: uses for rule, uses in counts.items() if not is_circular(rule)}

    def _missed(self, added: Sequence[Rule], sentences: Sequence[str]) -> list[str]:
        trees = self.trees(added, sentences)
        return [sentence for sentence, tree in zip(sentences, trees, strict=True) if not tree]

    def _patch(self, budget: Budget) -> None:
        """Take a few sentences at a time, the shortest first, since a rule can serve later ones.

        A long sentence is mended one failure after the other, each in an excerpt.
        """
        matches, brackets = self.reading.matches(), self.reading.brackets()
        waiting = sorted(dict.fromkeys(self.reading.sentences), key=len)
        tried, at_once = set[str](), 1.0
        while waiting and not budget.is_over:
            counts, batch = self._counts(self.added), waiting[: math.ceil(at_once)]
            goals, waiting = {}, waiting[len(batch) :]
            analyses = TokenParser(counts, matches).analyses(batch)
            for sentence, (tree, reached) in zip(batch, analyses, strict=True):
                if not tree:
                    goal = excerpt(sentence, reached, brackets)
                    goal = sentence if goal in tried else goal
                    goals[self.rules.start + goal] = 1
                    waiting[:0] = [] if goal == sentence else [sentence]
            tried.update(goal[1:] for goal in goals)
            wider = patched(counts, goals, matches, brackets)
            for rule in (rule for rule in wider if rule not in counts):
                new = self.rules.in_its_owner(self.reading.with_terminals(rule))
                if new not in counts and new not in self.added:
                    self.added.append(new)
            at_once = 1.0 if goals and len(batch[-1]) > LONGEST_FREE else 1.3 * at_once

    def _drop_needless(self, budget: Budget) -> None:
        sentences = self.reading.sentences
        users: dict[Rule, set[str]] = defaultdict(set)
        for sentence, tree in zip(sentences, self.trees(self.added, sentences), strict=True):
            for node in tree or ():
                users[node.rule].add(sentence)
        freed: set[str] = set()
        for rule in sorted(self.added, key=len, reverse=True):
            others = [other for other in self.added if other != rule]
            if not budget.is_over and not self._missed(others, sorted(users[rule] | freed)):
                self.added, freed = others, freed | users[rule]

    def _join_alike(self) -> None:
        """Two rules that differ in one symbol become one, if a nonterminal derives both symbols."""
        for first, second in combinations(list(self.added), 2):
            if len(first) == len(second) > 2 and first[0] == second[0]:
                differing = [i for i in range(len(first)) if first[i] != second[i]]
                if len(differing) != 1:
                    continue
                position = differing[0]
                above = self._above(second[position])
                if common := [each for each in self._above(first[position]) if each in above]:
                    joined = first[:position] + common[0] + first[position + 1 :]
                    self.added = [
                        rule for rule in self.added if rule not in (first, second, joined)
                    ]
                    self.added.append(joined)

    def _above(self, symbol: str) -> list[str]:
        """Return the symbol and the nonterminals that have it as an alternative, nearest first."""
        found = [symbol]
        for below in found:
            found += [r[0] for r in self.rules.rules if r[1:] == below and r[0] not in found]
        return [each for each in found if each in self.rules.nodes]

    def _is_anchored(self, rule: Rule) -> bool:
        """A rule without a keyword or a sign derives far more than the sentences show."""
        return not self.rules.fixed.isdisjoint(rule)

    def _anchor(self) -> None:
        """Write out a nonterminal whose only used rule has the sign that a new rule lacks."""
        children: dict[Slot, set[Rule]] = defaultdict(set)
        for tree in filter(None, self.trees(self.added, self.reading.sentences)):
            for node in tree[1:]:
                children[tree[node.parent].rule, node.position].add(node.rule)
        for index, rule in enumerate(self.added):
            for position in range(1, len(rule)):
                used = list(children[rule, position])
                if not self._is_anchored(rule) and len(used) == 1 and self._is_anchored(used[0]):
                    self.added[index] = rule[:position] + used[0][1:] + rule[position + 1 :]

    def _find_keywords(self) -> None:
        """Put a literal for a name that is always one word, in several uses or as a beginning."""
        seen = Observations({})
        trees = self.trees(self.added, self.reading.sentences)
        for tree, texts in zip(trees, self.reading.texts, strict=True):
            if tree:
                seen.add(tree, [*(Token("", text, "") for text in texts), Token(END, "", "")])

        def narrowed(rule: Rule, position: int) -> str:
            symbol, values = rule[position], seen.values[rule, position]
            is_likely = values.total() > 1 or (position == 1 and not self._is_anchored(rule))
            if is_likely and len(values) == 1 and symbol not in self.rules.fixed:
                (word,) = values
                if word.isidentifier() and len(word) > 1:
                    return self.rules.terminal(Text(word, whole=True))
            return symbol

        self.added = ["".join(narrowed(rule, i) for i in range(len(rule))) for rule in self.added]
