"""What the text has at each place of each rule: the tokens, and the white space between them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from grambits.learning.search.drafts import TOP, is_nonterminal
from grambits.learning.search.trees import Place, Trees
from grambits.learning.spelling.lexing import Lexed


class Places:
    """A gap belongs to the one rule in which its two tokens meet, and to the place after it.

    `trees` has a derivation for each sentence. Those that are not natural were made up for an
    oracle, so they say nothing of how often a spelling comes again.
    """

    def __init__(
        self, trees: Trees, sentences: Sequence[Lexed], are_natural: Sequence[bool]
    ) -> None:
        self.trees, self.sentences = trees, sentences
        self.texts: dict[Place, Counter[str]] = defaultdict(Counter)
        self.repeats: dict[Place, Counter[str]] = defaultdict(Counter)
        """The same, for the natural sentences alone."""
        self.gaps: dict[Place, Counter[str]] = defaultdict(Counter)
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
                self.gaps[place][gaps[at]] += 1
                if at and texts[at - 1][-1].isalnum() and texts[at][0].isalnum():
                    self.between_words.add(place)
            waiting.append((node, position + 1))
            if is_nonterminal(rule[1][position]):
                waiting.append((trees.children[node][position], 0))
            else:
                self.texts[place][texts[at]] += 1
                own.append(place)
        top = trees.rules[root]
        self.gaps[top, len(top[1])][gaps[-1]] += 1
        self.by_token.append(own)
