"""A PCFG and its input as a problem for the engines.

All the words of a tag are one terminal, so an engine never sees the rules of the lexicon.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import fsum, log2
from typing import Any, Literal, NamedTuple

from grambits.corpus.tokenised import Sentence
from grambits.engines.factory import parser_for
from grambits.engines.problem import Derivation, Tokens, build_problem, indexing
from grambits.engines.protocol import Parser
from grambits.grammar.properties import require_a_sentence
from grambits.grammar.rules import Nonterminal, Symbol
from grambits.grammar.trees.outline import CLOSE, Close, Open, walk
from grambits.grammar.trees.tree import ROOTS, TOP, Tree
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import BITS_A_LONE_WORD, BITS_A_PHRASE, Job, Model
from grambits.treebank.models.tagging import Tagger
from grambits.treebank.models.unseen import unseen_rules


class _Word(NamedTuple):
    text: str
    tag: str | None = None


class _AnyWord(NamedTuple):
    """Matches each word, so that one without a tag can stand among phrases."""


class _WordOf(NamedTuple):
    tag: Nonterminal


_Bracket = Open[str] | Close
_Token = _Word | _Bracket
_Symbol = Symbol | _WordOf | _AnyWord | _Bracket
_Rule = tuple[Nonterminal, Sequence[_Symbol], float]

Reach = Literal["seen", "unseen", "phrases"]
"""Only the listed rules; unseen events too; or those below any row of phrases."""

MOST_JOINED_SYMBOLS = 1000
"""Unseen productions with one child join each symbol to all, and an engine lists those pairs."""


def leaves_out_unary(model: Model) -> bool:
    """Whether a sentence is parsed without unseen productions of one child, but for the root's."""
    symbols = sum(label is not None for label in model.shown)
    return symbols > MOST_JOINED_SYMBOLS and any(model.unseen)


class ParsingTask:
    """`problem` has the model's nonterminals, and `sentences` is the input in its tokens."""

    def __init__(
        self,
        model: Model,
        inputs: Sequence[Sequence[_Token]],
        reach: Reach,
        bracketed: bool = False,
    ) -> None:
        self.grammar = grammar = model.grammar
        self.shown, start = list(model.shown), grammar.start
        tokens: dict[_Token, int] = {}
        self.sentences = [
            tuple([tokens.setdefault(token, len(tokens)) for token in given]) for given in inputs
        ]
        words = {token.text for token in tokens if isinstance(token, _Word)}
        tagger = Tagger(model, words, new_tags=reach != "seen")
        matches: dict[_Symbol, dict[int, float]] = defaultdict(dict)
        for token, number in tokens.items():
            for symbol, cost in _matching(token, tagger):
                matches[symbol][number] = cost

        rules = self._phrase_rules(model, tagger, reach, bracketed)
        rules += [(tag, [_WordOf(tag)], 0.0) for tags in tagger.tags.values() for tag in tags]
        if reach == "phrases":
            start = self._new_symbol()
            rules += self._row_of_phrases(start)
        if bracketed:
            for index, (head, body, cost) in enumerate(rules):
                if (label := self.shown[head]) is not None:
                    rules[index] = head, [Open(label), *body, CLOSE], cost
        self.words = [token.text if isinstance(token, _Word) else "" for token in tokens]
        self.problem, self.terminals = build_problem(
            len(self.shown), start, rules, matches.__getitem__, len(tokens)
        )

    def _phrase_rules(
        self, model: Model, tagger: Tagger, reach: Reach, bracketed: bool
    ) -> list[_Rule]:
        rules: list[_Rule] = []
        given_up: list[_Rule] = []
        reserved: dict[Any, float] = defaultdict(float)
        unseen = model.unseen
        for index in tagger.phrase_rules:
            (head, body, count), bits = self.grammar.rules[index][:3], tagger.bits[index]
            share = unseen.given_up(count)
            if body and self.shown[head] is not None:
                reserved[head] += share * 2.0**-bits
                bits -= log2(1 - share)
            rules.append((head, body, bits))
            given_up.append((head, body, share * count))
        if reach == "seen" or not any(reserved.values()):
            return rules

        def is_hidden(symbol: Any) -> bool:
            return isinstance(symbol, int) and self.shown[symbol] is None

        child, more = self._new_symbol(), self._new_symbol()
        new = unseen_rules(given_up, reserved, is_hidden, child, more)
        if not bracketed and leaves_out_unary(model):
            new = [rule for rule in new if rule[1] != (child,) or rule[0] == self.grammar.start]
        return [*rules, *new]

    def _row_of_phrases(self, row: Nonterminal) -> list[_Rule]:
        phrases = [symbol for symbol, label in enumerate(self.shown) if label not in (None, *ROOTS)]
        rules: list[_Rule] = [(row, [], 0.0), (row, [row, _AnyWord()], BITS_A_LONE_WORD)]
        return [*rules, *((row, [row, phrase], BITS_A_PHRASE) for phrase in phrases)]

    def _new_symbol(self) -> Nonterminal:
        self.shown.append(None)
        return len(self.shown) - 1

    def require_a_sentence(self) -> None:
        if self.problem.start in self.problem.unproductive:
            require_a_sentence(self.grammar)

    def parser(self, settings: Settings) -> Parser:
        self.require_a_sentence()
        return parser_for(self.grammar, self.problem, self.terminals, self.words, settings)

    def summed_bits(self, settings: Settings) -> list[float]:
        distinct = list(dict.fromkeys(self.sentences))
        with indexing(self.sentences):
            outcomes = self.parser(settings).parse(distinct, summed=True)
        bits = {tokens: outcome.cost for tokens, outcome in zip(distinct, outcomes, strict=True)}
        return [bits[tokens] for tokens in self.sentences]

    def best_trees(self, job: Job) -> list[Tree | None]:
        with indexing(self.sentences):
            derivations = self.parser(job.settings).best_derivations(self.sentences)
        return [
            None if derivation is None else self.tree(derivation, words)
            for derivation, words in zip(derivations, job.sentences, strict=True)
        ]

    def bits(self, derivation: Derivation, tokens: Tokens) -> float:
        """Return the cost of one derivation of these tokens."""
        problem, rest = self.problem, iter(tokens)
        return fsum(
            problem.terminals[symbol - problem.nonterminals][next(rest)]
            if rule is None
            else problem.costs[rule]
            for symbol, rule in problem.walk(derivation)
        )

    def tree(self, derivation: Derivation, words: Sentence) -> Tree:
        """A derivation as a tree in the treebank's shape."""
        problem, rules, rest = self.problem, iter(derivation), iter(words)
        root = [self.shown[problem.start] or TOP]

        def branch(symbol: int) -> tuple[str | None, Sequence[int]] | None:
            if symbol >= problem.nonterminals:
                return None
            return root.pop() if root else self.shown[symbol], problem.bodies[next(rules)]

        outline = walk(problem.start, branch)
        return Tree.of(next(rest) if isinstance(piece, int) else piece for piece in outline)


def sentence_task(model: Model, job: Job, reach: Reach) -> ParsingTask:
    """Where tags are given, a word matches only the nonterminals that have its tag as label."""
    inputs = [[*map(_Word, words, job.tags_of(i))] for i, words in enumerate(job.sentences)]
    return ParsingTask(model, inputs, reach)


def tree_task(model: Model, trees: Sequence[Tree]) -> ParsingTask:
    """Each shown node derives its own brackets, so a tree's text has just its derivations."""
    inputs = [[_Word(p) if isinstance(p, str) else p for p in tree.outline()] for tree in trees]
    return ParsingTask(model, inputs, "unseen", bracketed=True)


def _matching(token: _Token, tagger: Tagger) -> Iterator[tuple[_Symbol, float]]:
    if not isinstance(token, _Word):
        yield token, 0.0
        return
    yield _AnyWord(), 0.0
    if token.tag is None:
        yield from ((symbol, log2(1 / share)) for symbol, share in tagger.terminals(token.text))
        costs = tagger.costs(token.text)
    else:
        costs = tagger.costs_under(token.tag, token.text)
    yield from ((_WordOf(tag), cost) for tag, cost in costs.items())
