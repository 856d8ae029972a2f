"""Parse with a PCFG, and price sentences and trees.

All the words of a tag are one terminal, so an engine never sees the rules of the lexicon.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log2
from typing import NamedTuple

from grambits.corpus.tokenised import Sentence
from grambits.engines.parser import Parser
from grambits.engines.problem import Derivation, build_problem, indexing
from grambits.grammar.properties import require_a_sentence
from grambits.grammar.rules import Nonterminal, Symbol
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import Model, Tags
from grambits.treebank.models.tagging import Tagger
from grambits.trees.markovise import restore
from grambits.trees.outline import CLOSE, Close, Open, walk
from grambits.trees.tree import Tree


class _Word(NamedTuple):
    text: str
    tag: str | None = None


class _WordOf(NamedTuple):
    tag: Nonterminal


_Bracket = Open[str] | Close
_Token = _Word | _Bracket
_Symbol = Symbol | _WordOf | _Bracket


class Pcfg(Model):
    def best_trees(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Tree | None]:
        """The most probable tree of each sentence."""

        task = sentence_task(self, sentences, tags)
        with indexing(task.sentences):
            derivations = task.parser(settings).best_derivations(task.sentences)
        return [
            None if derivation is None else restore(task.tree(derivation, words), self.labels)
            for derivation, words in zip(derivations, sentences, strict=True)
        ]

    def sentence_bits(self, sentences: Sequence[Sentence], settings: Settings) -> list[float]:

        return sentence_task(self, sentences).summed_bits(settings)

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        """Each shown node derives its own brackets, so a tree's text has just its derivations."""
        inputs = [[_Word(p) if isinstance(p, str) else p for p in tree.outline()] for tree in trees]
        return Task(self, inputs, bracketed=True).summed_bits(settings)


class Task:
    """`problem` has the model's nonterminals, and `sentences` is the input in its tokens."""

    def __init__(self, model: Model, inputs: Sequence[Sequence[_Token]], bracketed: bool) -> None:
        self.grammar = grammar = model.grammar
        tokens: dict[_Token, int] = {}
        self.sentences = [
            tuple([tokens.setdefault(token, len(tokens)) for token in given]) for given in inputs
        ]
        tagger = Tagger(model, {token.text for token in tokens if isinstance(token, _Word)})
        matches: dict[_Symbol, dict[int, float]] = defaultdict(dict)
        for token, number in tokens.items():
            for symbol, cost in _matching(token, tagger):
                matches[symbol][number] = cost

        rules: list[tuple[Nonterminal, Sequence[_Symbol], float]] = [
            (*grammar.rules[index][:2], tagger.bits[index]) for index in tagger.phrase_rules
        ]
        rules += [(tag, [_WordOf(tag)], 0.0) for tags in tagger.tags.values() for tag in tags]
        if bracketed:
            for index, (head, body, cost) in enumerate(rules):
                if (label := model.shown[head]) is not None:
                    rules[index] = head, [Open(label), *body, CLOSE], cost
        self.problem, _ = build_problem(
            len(grammar.names), grammar.start, rules, matches.__getitem__, len(tokens)
        )

    def parser(self, settings: Settings) -> Parser:
        parser = Parser(self.problem, settings.engine, settings.jobs, settings.scheduler)
        if not parser.finishes:
            require_a_sentence(self.grammar)
        return parser

    def summed_bits(self, settings: Settings) -> list[float]:
        distinct = list(dict.fromkeys(self.sentences))
        with indexing(self.sentences):
            outcomes = self.parser(settings).parse(distinct, summed=True)
        bits = {tokens: outcome.cost for tokens, outcome in zip(distinct, outcomes, strict=True)}
        return [bits[tokens] for tokens in self.sentences]

    def tree(self, derivation: Derivation, words: Sentence) -> Tree:
        """A derivation as a tree of the model's names."""
        problem, rules, rest = self.problem, iter(derivation), iter(words)

        def branch(symbol: int) -> tuple[str, Sequence[int]] | None:
            if symbol >= problem.nonterminals:
                return None
            return self.grammar.names[symbol], problem.bodies[next(rules)]

        outline = walk(problem.start, branch)
        return Tree.of(next(rest) if isinstance(piece, int) else piece for piece in outline)


def sentence_task(
    model: Model, sentences: Sequence[Sentence], tags: Sequence[Tags] | None = None
) -> Task:
    """Where tags are given, a word matches only the nonterminals that have its tag as label."""
    if tags is None:
        inputs = [[*map(_Word, words)] for words in sentences]
    else:
        inputs = [[*map(_Word, *given)] for given in zip(sentences, tags, strict=True)]
    return Task(model, inputs, bracketed=False)


def _matching(token: _Token, tagger: Tagger) -> Iterator[tuple[_Symbol, float]]:
    if not isinstance(token, _Word):
        yield token, 0.0
        return
    if token.tag is None:
        yield from ((symbol, log2(1 / share)) for symbol, share in tagger.terminals(token.text))
        costs = tagger.costs(token.text)
    else:
        costs = tagger.costs_under(token.tag, token.text)
    yield from ((_WordOf(tag), cost) for tag, cost in costs.items())
