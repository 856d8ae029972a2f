"""What the text has at each place of each rule: the tokens, and the white space between them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from grambits.learning.search.drafts import TOP, is_nonterminal
from grambits.learning.search.trees import Place, Trees
from grambits.learning.spelling.lexing import Lexed


class Gap(NamedTuple):
    """`place` comes after it, in the one rule in which the tokens at `left` and `right` meet."""

    text: str
    place: Place
    left: Place | None
    right: Place | None


class Places:
    """`trees` has a derivation for each sentence. Those that are not natural were made up for an
    oracle, so they say nothing of how often a spelling comes again.
    """

    def __init__(
        self, trees: Trees, sentences: Sequence[Lexed], are_natural: Sequence[bool]
    ) -> None:
        self.trees, self.sentences = trees, sentences
        self.texts: dict[Place, Counter[str]] = defaultdict(Counter)
        self.repeats: dict[Place, Counter[str]] = defaultdict(Counter)
        """The same, for the natural sentences alone."""
        self.gaps = Counter[Gap]()
        self.between_words: set[Place] = set()
        """The gaps without which two tokens would have run together."""
        self.bounds: list[tuple[Lexed, list[int]]] = []
        """By node: its sentence, and the token at which each symbol starts, and then its end."""
        self.by_token: list[list[Place]] = []
        """By sentence, the place of each token."""
        for root, sentence, is_natural in zip(trees.roots, sentences, are_natural, strict=True):
            self._walk(root, sentence)
            if is_natural:
                for place, text in zip(self.by_token[-1], sentence.texts, strict=True):
                    self.repeats[place][text] += 1

    def _walk(self, root: int, sentence: Lexed) -> None:
        trees, texts, gaps = self.trees, sentence.texts, sentence.gaps
        own: list[Place] = []
        meetings: list[Place] = []
        waiting = [(root, 0)]
        while waiting:
            node, position = waiting.pop()
            rule, at = trees.rules[node], len(own)
            if not position:
                self.bounds.append((sentence, []))
            self.bounds[node][1].append(at)
            if position == len(rule[1]):
                continue
            place = (rule, position)
            if position or rule[0] == TOP:
                meetings.append(place)
                if at and texts[at - 1][-1].isalnum() and texts[at][0].isalnum():
                    self.between_words.add(place)
            waiting.append((node, position + 1))
            if is_nonterminal(rule[1][position]):
                waiting.append((trees.children[node][position], 0))
            else:
                self.texts[place][texts[at]] += 1
                own.append(place)
        top = trees.rules[root]
        meetings.append((top, len(top[1])))
        self.gaps.update(map(Gap, gaps, meetings, [None, *own], [*own, None]))
        self.by_token.append(own)
