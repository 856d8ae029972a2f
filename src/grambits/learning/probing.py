"""Generate the texts that an oracle is asked about.

With `L -> "[" V ("," V)* "]"` and the valid text `[1,2]`:

    samples of the grammar, which may be invalid:      [2]    [1,1,2]
    neighbours that it lacks, which may be valid:      []     [1,]     [[1,2],2]

As everywhere in the learner, a rule is a string of its head and then its body: see rules.py.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from random import Random

from grambits.learning.lexing.markup import END_TAG, OPEN_TAG
from grambits.learning.lexing.terminals import Sample, Terminals
from grambits.learning.oracle import SampleText
from grambits.learning.parsing import ParseTree, Slot, TokenParser
from grambits.learning.rules import ROOT, RuleCounts, RuleString, by_head, is_nonterminal
from grambits.learning.writing.observations import Observations

TRIES, SHORTLIST = 10, 4
"""For each text that is wanted, `TRIES` are generated, and `SHORTLIST` of them are offered."""

FREE_CHOICES = 6
"""A sample takes the shortest rule everywhere, except in up to so many places."""

KEPT_EXAMPLES = 10
"""Texts are built around the first so many uses of a rule, from the shortest samples."""

ProbeToken = tuple[str, str]
"""A terminal and its text."""

ProbeText = Sequence[ProbeToken]


class Probes:
    """Generates texts from the tokens and the white space that the `valid` samples have."""

    def __init__(
        self, counts: RuleCounts, terminals: Terminals, valid: Sequence[Sample], random: Random
    ) -> None:
        self.terminals, self.random, self.keys = terminals, random, terminals.keys
        self.parser = TokenParser(counts, terminals.matches())
        self.known = {sample.sentence for sample in valid}
        self.seen = Observations(counts)
        self.gaps: dict[str, Counter[str]] = defaultdict(Counter)
        """The ignored text between two terminals, and before one. The ends count as `ROOT`."""
        self.examples: dict[RuleString, list[list[ProbeText]]] = defaultdict(list)
        """The uses of each rule, in the shortest texts first.

        A use is a list of the text before it, the text of each symbol, and the text after it.
        """
        valid = sorted(valid, key=lambda sample: len(sample.sentence))
        for sample, tree in zip(valid, self.parser.trees([s.sentence for s in valid]), strict=True):
            if tree:
                self._observe(sample, tree)
        self.rules = by_head({rule: counts[rule] for rule in self.examples})

    def samples(self, wanted: int) -> list[SampleText]:
        """Return short texts of the grammar. Each is built around one rule, drawn evenly."""
        shortest, texts = self._shortest_rules(), []
        for _ in range(TRIES * wanted):
            rule = self.random.choice(list(self.examples))
            before, *_parts, after = self._example(rule)
            choices = [self.random.randint(1, FREE_CHOICES)]
            phrase = [*before, *self._expanded(rule, shortest, choices), *after]
            if "".join(symbol for symbol, _text in phrase) not in self.known:
                texts.append(self._text(phrase))
        # Short texts cost the search less, and say more exactly which rule is wrong.
        return sorted(list(dict.fromkeys(texts))[: SHORTLIST * wanted], key=len)

    def neighbours(self, wanted: int) -> list[SampleText]:
        """Change valid texts in one place each, and return those that the grammar now refuses.

        Those that are likeliest to be valid come first.
        """
        changed = [self._changed() for _ in range(TRIES * wanted)]
        phrases = {"".join(symbol for symbol, _ in phrase): phrase for phrase in changed}
        likely = sorted(phrases, key=self._unlikeliness)[: SHORTLIST * wanted]
        trees = self.parser.trees(likely)
        return [self._text(phrases[s]) for s, tree in zip(likely, trees, strict=True) if not tree]

    def _observe(self, sample: Sample, tree: ParseTree) -> None:
        """Record the sample's white space, and cut out an example of each rule that it uses."""
        self.seen.add(tree, sample.tokens)
        pairs = pairwise(ROOT + sample.sentence + ROOT)
        for (left, right), token in zip(pairs, sample.tokens, strict=True):
            self.gaps[left + right][token.gap] += 1
            self.gaps[right][token.gap] += 1
        phrase = list(zip(sample.sentence, (token.text for token in sample.tokens), strict=False))
        # From the leaves up, find how many tokens each symbol of each node covers.
        widths = [[1] * len(node.rule) for node in tree]
        for index in reversed(range(1, len(tree))):
            widths[tree[index].parent][tree[index].position] = sum(widths[index][1:])
        # From the root down, find the token at which each of those symbols begins.
        starts: list[list[int]] = []
        for node, symbol_widths in zip(tree, widths, strict=True):
            start = starts[node.parent][node.position - 1] if starts else 0
            starts.append(list(accumulate(symbol_widths[1:], initial=start)))
            if len(self.examples[node.rule]) < KEPT_EXAMPLES:
                cuts = pairwise([0, *starts[-1], len(phrase)])
                self.examples[node.rule].append([phrase[first:last] for first, last in cuts])

    def _example(self, rule: RuleString) -> list[ProbeText]:
        """Return the parts of one of the rule's uses, most often of the shortest."""
        examples = self.examples[rule]
        return list(examples[int(len(examples) * self.random.random() ** 3)])

    def _shortest_rules(self) -> dict[str, RuleString]:
        """Return for each nonterminal the rule that begins its smallest tree."""
        sizes: dict[str, float] = defaultdict(lambda: math.inf)
        shortest, has_changed = {}, True
        while has_changed:
            has_changed = False
            for rule in self.examples:
                size = 1 + sum(sizes[s] if is_nonterminal(s) else 1 for s in rule[1:])
                if size < sizes[rule[0]]:
                    sizes[rule[0]], shortest[rule[0]], has_changed = size, rule, True
        return shortest

    def _expanded(
        self, rule: RuleString, shortest: dict[str, RuleString], choices: list[int]
    ) -> ProbeText:
        """Return a random text for a rule. `choices[0]` counts the random choices that are left."""
        parts: dict[int, ProbeText] = {}
        for position in self.random.sample(range(1, len(rule)), len(rule) - 1):
            symbol = rule[position]
            if not is_nonterminal(symbol):
                parts[position] = [(symbol, self._value((rule, position)))]
                continue
            choices[0] -= 1
            is_free = choices[0] >= 0
            child = self.random.choice(list(self.rules[symbol])) if is_free else shortest[symbol]
            parts[position] = self._expanded(child, shortest, choices)
        return [piece for position in sorted(parts) for piece in parts[position]]

    def _value(self, slot: Slot) -> str:
        return self.random.choice(list(self.seen.values[slot]))

    def _changed(self) -> ProbeText:
        """Return a valid text with a token or subtree swapped, inserted, dropped or doubled."""
        random, rules = self.random, list(self.examples)
        parts, source = self._example(random.choice(rules)), self._example(random.choice(rules))
        children = source[1:-1]
        whole = [piece for child in children for piece in child]
        other = random.choice([*children, whole])
        first = random.randint(1, max(len(parts) - 2, 1))
        last = random.choice([first + 1, random.randint(first, len(parts) - 1)])
        original = parts[first:last]
        parts[first:last] = random.choice(
            [[other], [other], [other, *original], [*original, other], [], original * 2]
        )
        return [piece for part in parts for piece in part]

    def _unlikeliness(self, sentence: str) -> float:
        """Return a partly random rank that grows with length and with unseen pairs of terminals."""
        unseen = sum(
            left + right not in self.gaps for left, right in pairwise(ROOT + sentence + ROOT)
        )
        return unseen + 2 * self.random.random() + len(sentence) / 10

    def _text(self, phrase: ProbeText) -> SampleText:
        """Return the tokens as text, with the usual gaps and with end tags that match."""
        if self.terminals.lexer is None:
            return tuple(text for _, text in phrase)
        written, left, open_tags = [""], ROOT, []
        for right, text in phrase:
            kind = self.keys[right][0]
            if kind == OPEN_TAG:
                open_tags.append(text)
            elif kind == END_TAG and open_tags:
                text = open_tags.pop().replace("<", "</", 1)
            gap = self._gap(left, right)
            is_run_together = re.fullmatch(r"\w+", written[-1][-1:] + text[:1])
            if not gap and left != ROOT and left + right not in self.gaps and is_run_together:
                gap = " "
            written += [gap, text]
            left = right
        return "".join([*written, self._gap(left, ROOT)])

    def _gap(self, left: str, right: str) -> str:
        gaps = self.gaps.get(left + right) or self.gaps.get(right)
        return gaps.most_common(1)[0][0] if gaps else ""
