"""Give the samples of a golden grammar the spacing that the corpus has.

A grammar that ignores white space draws it at random, as in `begina=m;  end`. No grammar with
spaces in its rules derives that, so recall on such samples says nothing. Here the corpus and the
samples are both parsed, and each gap of a sample gets the text of a similar gap in the corpus:

    corpus   begin⏎  x = y;⏎end
    sample   begina=m;  end       becomes   begin⏎  a = m;⏎end

A gap is the ignored text after a token, or a nonterminal that derives nothing but white space.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from grambits.base.algebra.graphs import reachable
from grambits.corpus.tokenised import Sentence
from grambits.engines.problem import Derivation, Problem
from grambits.grammar.classes import TokenClass, as_characters
from grambits.grammar.properties import ignored_text, nonterminals_in
from grambits.grammar.rules import Grammar, Symbol
from grambits.inputs import located
from grambits.judging.comparing.accuracy import derives, questions
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.settings import Settings

MOST_CORPUS_TOKENS = 100_000
"""The spacing is learned from the first sentences, up to about this many characters."""

ATTEMPTS = 4
"""New spacing can let two tokens run together. Such a sample is spaced again, or dropped."""

_Sited = tuple[int, tuple[int, ...] | None]
"""A symbol of a rule's body, with its `Gap.site` if it is a gap."""


class Gap(NamedTuple):
    """The white space `sentence[start:stop]`, which the nonterminal `symbol` derives.

    `site` says where it stands in its rule: it has the rule's symbols from the previous gap up to
    this one.
    """

    symbol: int
    site: tuple[int, ...]
    start: int
    stop: int


class Spacing:
    """The text of each gap in `corpus`, as `golden` parses it, filed by the gap's contexts."""

    def __init__(self, golden: Grammar, corpus: Sequence[Sentence], settings: Settings) -> None:
        self.golden, self.settings, self.symbols = golden, settings, gap_symbols(golden)
        self.texts: dict[Hashable, list[Sentence]] = defaultdict(list)
        examples, size = [], 0
        for sentence in corpus:
            if size >= MOST_CORPUS_TOKENS:
                break
            examples.append(sentence)
            size += len(sentence)
        for sentence, gaps in self._gaps(examples).items():
            for index, gap in enumerate(gaps):
                for context in _contexts(sentence, gaps, index):
                    self.texts[context].append(sentence[gap.start : gap.stop])

    def respaced(self, samples: Sequence[Sentence], seed: int) -> list[Sentence]:
        """Return the samples with new spacing, less repeats and any that became invalid."""
        if not self.texts:
            return list(samples)
        generator, waiting = random.Random(seed), self._gaps(samples)
        done: dict[Sentence, Sentence] = {}
        for _ in range(ATTEMPTS):
            tried = {old: self._filled(old, gaps, generator) for old, gaps in waiting.items()}
            asked = questions(tried.values(), self.golden.unit)
            is_valid = derives(self.golden, asked, self.settings)
            done |= {old: new for old, new in tried.items() if is_valid[new]}
            waiting = {old: gaps for old, gaps in waiting.items() if old not in done}
        return list(dict.fromkeys(done[old] for old in samples if old in done))

    def _filled(self, sample: Sentence, gaps: Sequence[Gap], generator: random.Random) -> Sentence:
        """Return the sample with each gap redrawn from the most similar gaps of the corpus."""
        pieces, position = [], 0
        for index, gap in enumerate(gaps):
            texts = [sample[gap.start : gap.stop]]
            for context in _contexts(sample, gaps, index):
                if context in self.texts:
                    texts = self.texts[context]
                    break
            pieces += [sample[position : gap.start], texts[int(generator.random() * len(texts))]]
            position = gap.stop
        return (*chain.from_iterable(pieces), *sample[position:])

    def _gaps(self, sentences: Sequence[Sentence]) -> dict[Sentence, list[Gap]]:
        """Return the gaps of each sentence that the golden grammar derives."""
        if not self.symbols or not sentences:
            return {}
        asked = questions(sentences, self.golden.unit)
        code = ChoiceCode(self.golden, asked.lexicon)
        with located(asked):
            found = code.parser(self.settings, may_be_empty=True).best_derivations(asked.distinct)
        bodies = [list(_with_sites(body, self.symbols)) for body in code.problem.bodies]
        return {
            sentence: list(_gaps_in(derivation, code.problem, bodies))
            for sentence, derivation in zip(asked.sentences, found, strict=True)
            if derivation
        }


def gap_symbols(grammar: Grammar) -> set[int]:
    """Return the nonterminal of the ignored text, and those that derive only white space."""
    if grammar.unit != "chars" or grammar.foot is not None:
        return set()
    users: list[list[int]] = [[] for _ in grammar.names]
    for rule in grammar.rules:
        for symbol in nonterminals_in(rule):
            users[symbol].append(rule.head)
    visible = {rule.head for rule in grammar.rules if any(map(_is_visible, rule.body))}
    with_terminal = {
        rule.head
        for rule in grammar.rules
        if not all(isinstance(symbol, int) for symbol in rule.body)
    }
    # These derive some terminal, but never a visible one.
    symbols = reachable(users, with_terminal) - reachable(users, visible) - {grammar.start}
    ignored = ignored_text(grammar)
    return symbols if ignored is None else symbols | {ignored}


def _is_visible(symbol: Symbol) -> bool:
    """Return whether a symbol is a terminal that matches anything but white space."""
    if not isinstance(symbol, TokenClass):
        return isinstance(symbol, str) and not symbol.isspace()
    characters = as_characters(symbol)
    return characters is None or not all(
        chr(point).isspace() for low, high in characters.ranges for point in range(low, high + 1)
    )


def _with_sites(body: Sequence[int], symbols: set[int]) -> Iterator[_Sited]:
    """Yield the symbols of a rule's body, and give a site to those that are gap `symbols`."""
    since = 0
    for position, symbol in enumerate(body):
        if symbol in symbols:
            yield symbol, tuple(body[since : position + 1])
            since = position + 1
        else:
            yield symbol, None


def _gaps_in(
    derivation: Derivation, problem: Problem, bodies: Sequence[Sequence[_Sited]]
) -> Iterator[Gap]:
    """Yield the outermost gaps, from left to right."""
    rules, position = iter(derivation), 0
    agenda: list[_Sited] = [(problem.start, None)]
    while agenda:
        symbol, site = agenda.pop()
        if symbol >= problem.nonterminals:
            position += 1
        elif site is None:
            agenda += bodies[next(rules)][::-1]
        else:
            start, inside = position, [symbol]
            while inside:
                if inside.pop() >= problem.nonterminals:
                    position += 1
                else:
                    inside += problem.bodies[next(rules)][::-1]
            yield Gap(symbol, site, start, position)


def _contexts(sentence: Sentence, gaps: Sequence[Gap], index: int) -> list[Hashable]:
    """Return descriptions of where a gap stands, from the most exact to the least.

    A gap's site tells which token comes before it, so the next gap's tells which comes after.
    """
    symbol, site, start, stop = gaps[index]
    next_site = gaps[index + 1].site if index + 1 < len(gaps) else None
    neighbours = sentence[max(0, start - 1) : start], sentence[stop : stop + 1]
    # All letters and digits count as the same neighbour.
    before, after = ("a" if "".join(side).isalnum() else side for side in neighbours)
    return [
        ("sites and characters", site, next_site, before, after),
        ("sites", site, next_site),
        ("site and next character", site, after),
        ("characters", symbol, before, after),
        ("site", site),
        ("symbol", symbol),
    ]
