"""Turn a PCFG and its input into a problem for the parsing engines.

All the words of a tag become one terminal, so an engine never sees the rules of the lexicon.

To find the probability of a tree, the engine parses its brackets along with its words, under rules
that derive their own brackets. That sums over the derivations which give that tree:

    NP^S -> D^NP N^NP    becomes    NP^S -> "(NP" D^NP N^NP ")"
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import fsum, log2
from typing import Literal, NamedTuple

from grambits.corpus.tokenised import Sentence
from grambits.engines.factory import parser_for
from grambits.engines.problem import Derivation, Tokens, build_problem, indexing
from grambits.engines.protocol import Parser
from grambits.grammar.properties import require_a_sentence
from grambits.grammar.rules import Nonterminal, Symbol
from grambits.grammar.trees.outline import CLOSE, Close, Open, walk
from grambits.grammar.trees.tree import ROOTS, TOP, Tree
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import BITS_PER_LONE_WORD, BITS_PER_PHRASE, Job, ListedModel
from grambits.treebank.models.tagging import Tagger
from grambits.treebank.models.unseen import UNSEEN_SYMBOLS, unseen_rules


class _Word(NamedTuple):
    text: str
    tag: str | None
    """In a sentence, the tag that the user asks for. In a tree, the tag that stands above it."""


class _AnyWord(NamedTuple):
    """A terminal that matches every word, so that any word can stand in a partial parse."""


class _WordOf(NamedTuple):
    """A terminal that matches the words of one tag."""

    tag: Nonterminal


_Bracket = Open[str] | Close
_Token = _Word | _Bracket
_Symbol = Symbol | _WordOf | _AnyWord | _Bracket
_Rule = tuple[Nonterminal, Sequence[_Symbol], float]

RuleSet = Literal["seen", "unseen", "partial"]
"""The rules to parse with. "seen" has only those that the model lists, "unseen" adds unseen
productions and tags, and "partial" also adds a new start symbol above any row of phrases."""

MOST_JOINED_SYMBOLS = 1000
"""Unseen unary productions link every labelled symbol to every other, and an engine lists all such
pairs. So a model with more symbols than this parses sentences without those productions."""


def leaves_out_unary(model: ListedModel) -> bool:
    """Return whether sentences are parsed without unseen unary productions, except at the root."""
    symbols = sum(label is not None for label in model.tree_labels)
    return symbols > MOST_JOINED_SYMBOLS and any(model.unseen)


class ParsingTask:
    """An engine's `problem`, with the input as its token numbers in `sentences`.

    The model's nonterminals keep their numbers. If `bracketed`, the input is the text of trees.
    """

    def __init__(
        self,
        model: ListedModel,
        inputs: Sequence[Sequence[_Token]],
        rule_set: RuleSet,
        bracketed: bool = False,
    ) -> None:
        self.grammar = grammar = model.grammar
        self.labels, start = list(model.tree_labels), grammar.start
        tokens: dict[_Token, int] = {}
        self.sentences = [
            tuple([tokens.setdefault(token, len(tokens)) for token in given]) for given in inputs
        ]
        words = {token.text for token in tokens if isinstance(token, _Word)}
        tagger = Tagger(model, words, new_tags=rule_set != "seen")
        matches: dict[_Symbol, dict[int, float]] = defaultdict(dict)
        for token, number in tokens.items():
            for symbol, cost in _matching(token, tagger, bracketed):
                matches[symbol][number] = cost

        rules = self._phrase_rules(model, tagger, rule_set, bracketed)
        rules += [(tag, [_WordOf(tag)], 0.0) for tags in tagger.tags.values() for tag in tags]
        if rule_set == "partial":
            start = len(self.labels)
            self.labels.append(None)
            rules += self._row_of_phrases(start)
        if bracketed:
            for index, (head, body, cost) in enumerate(rules):
                if (label := self.labels[head]) is not None:
                    rules[index] = head, [Open(label), *body, CLOSE], cost
        self.words = [token.text if isinstance(token, _Word) else "" for token in tokens]
        self.problem, self.terminals = build_problem(
            len(self.labels), start, rules, matches.__getitem__, len(tokens)
        )

    def _phrase_rules(
        self, model: ListedModel, tagger: Tagger, rule_set: RuleSet, bracketed: bool
    ) -> list[_Rule]:
        """Return the rules outside the lexicon, whose heads give up a share to unseen ones."""
        rules: list[_Rule] = []
        given_up: list[_Rule] = []
        reserved: dict[Nonterminal, float] = defaultdict(float)
        unseen = model.unseen
        for index in tagger.phrase_rules:
            (head, body, count), bits = self.grammar.rules[index][:3], tagger.bits[index]
            share = unseen.given_up(count)
            if body and self.labels[head] is not None:
                reserved[head] += share * 2.0**-bits
                bits -= log2(1 - share)
            rules.append((head, body, bits))
            given_up.append((head, body, share * count))
        if rule_set == "seen" or not any(reserved.values()):
            return rules

        hidden = {symbol for symbol, label in enumerate(self.labels) if label is None}
        child = len(self.labels)
        self.labels += [None] * UNSEEN_SYMBOLS
        new = unseen_rules(given_up, reserved, hidden, child)
        if not bracketed and leaves_out_unary(model):
            new = [rule for rule in new if rule[1] != (child,) or rule[0] == self.grammar.start]
        return [*rules, *new]

    def _row_of_phrases(self, row: Nonterminal) -> list[_Rule]:
        """Return the rules by which the new symbol `row` derives any phrases and words."""
        phrases = [
            symbol for symbol, label in enumerate(self.labels) if label not in (None, *ROOTS)
        ]
        rules: list[_Rule] = [(row, [], 0.0), (row, [row, _AnyWord()], BITS_PER_LONE_WORD)]
        return [*rules, *((row, [row, phrase], BITS_PER_PHRASE) for phrase in phrases)]

    def require_a_sentence(self) -> None:
        if self.problem.start in self.problem.unproductive:
            require_a_sentence(self.grammar)

    def parser(self, settings: Settings) -> Parser:
        self.require_a_sentence()
        return parser_for(self.grammar, self.problem, self.terminals, self.words, settings)

    def summed_bits(self, settings: Settings) -> list[float]:
        """Return the bits of each input, summed over its derivations."""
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
        """Return the tree of a derivation, with the treebank's labels and without hidden nodes."""
        problem, rules, rest = self.problem, iter(derivation), iter(words)
        root = [self.labels[problem.start] or TOP]  # The first node always gets a label.

        def branch(symbol: int) -> tuple[str | None, Sequence[int]] | None:
            if symbol >= problem.nonterminals:
                return None
            return root.pop() if root else self.labels[symbol], problem.bodies[next(rules)]

        outline = walk(problem.start, branch)
        return Tree.of(next(rest) if isinstance(piece, int) else piece for piece in outline)


def sentence_task(model: ListedModel, job: Job, rule_set: RuleSet) -> ParsingTask:
    """Return the task of parsing sentences. A word with a given tag matches only that tag."""
    inputs = [[*map(_Word, words, job.tags_of(i))] for i, words in enumerate(job.sentences)]
    return ParsingTask(model, inputs, rule_set)


def tree_task(model: ListedModel, trees: Sequence[Tree]) -> ParsingTask:
    """Return the task of parsing the brackets and words of trees."""
    return ParsingTask(model, [_tokens_of(tree) for tree in trees], "unseen", bracketed=True)


def _tokens_of(tree: Tree) -> list[_Token]:
    tags = iter(tree.tags())
    return [
        _Word(piece, next(tags)) if isinstance(piece, str) else piece for piece in tree.outline()
    ]


def _matching(token: _Token, tagger: Tagger, in_tree: bool) -> Iterator[tuple[_Symbol, float]]:
    """Yield the terminals that match a token, with their costs."""
    if not isinstance(token, _Word):
        yield token, 0.0
        return
    yield _AnyWord(), 0.0
    word, tag = token
    if tag is not None and not in_tree:
        costs = tagger.costs_if_forced(word, tag)
    else:
        yield from ((symbol, log2(1 / share)) for symbol, share in tagger.terminals(word))
        costs = tagger.costs_in_tree(word, tag) if in_tree else tagger.costs(word)
    yield from ((_WordOf(nonterminal), cost) for nonterminal, cost in costs.items())
