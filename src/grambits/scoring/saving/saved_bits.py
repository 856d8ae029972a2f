"""Measure how many bits a grammar saves a shared model of the text, by ruling tokens out.

Each token of a covered sentence, and its end, is sent with the model's probabilities renormalised
over the tokens that the grammar leaves possible there. So the saving depends only on the language:
it is 0 for a grammar of any string, and the same for any two grammars of one language.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from grambits.base.arrays import Bools, Float64s, Int32s
from grambits.base.jit.decorators import kernel
from grambits.base.parallel import Execution, parallel_map
from grambits.corpus.tokenised import Sentence
from grambits.engines.factory import parser_for
from grambits.engines.possible.finder import Finder, Sentences
from grambits.engines.scanning.cuts import LexerCuts
from grambits.engines.scanning.token_rules import token_rules
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Scanner
from grambits.inputs import located
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.framing import which_bits
from grambits.scoring.pricing import resolve
from grambits.scoring.saving.text_model import BigramCounts, TextModel, saved_at
from grambits.scoring.settings import Settings


@dataclass(frozen=True)
class Saving:
    """What one grammar saves on a corpus. Both lists are in the corpus's order, with repeats."""

    sentence_bits: Sequence[float]
    """A sentence that is not covered saves 0."""
    covered: Sequence[bool]
    which_bits: float
    """The bits that say which sentences are not covered."""
    model_bits: float
    """The bits of the corpus under the shared model alone."""

    @property
    def bits(self) -> float:
        """The saved bits."""
        return math.fsum(self.sentence_bits) - self.which_bits

    @property
    def test_bits(self) -> float:
        """The bits of the corpus with the grammar's help."""
        return self.model_bits - self.bits


def has_saved_bits(grammar: Grammar, settings: Settings) -> bool:
    """Return whether saved bits are defined: not for tree-adjoining grammars, nor a free stop."""
    return grammar.foot is None and not settings.free_stop


def saving(
    grammar: Grammar,
    model: TextModel,
    execution: Execution,
    covered: Sequence[bool] | None = None,
) -> Saving:
    """Return what a context-free grammar saves on the corpus of `model`.

    If the grammar has a scanner, the corpus is first parsed as `score` parses it, to find the
    sentences that are covered. A caller who knows them can pass `covered`, and save that time.
    """
    code = language_code(grammar, model)
    is_wanted = np.ones(len(model.tokenised.distinct), bool)
    with located(model.tokenised):
        if covered is not None:
            is_wanted[model.distinct_index] = covered
        elif grammar.scanner:
            is_wanted[:] = _covered(code, model, execution)
        tasks = model.sentences.chosen(is_wanted).tasks()
        measure = partial(_sentence_bits, finder_of(code), model.counts)
        parts = parallel_map(measure, tasks, execution, "Ruling out")
    distinct_bits = np.full(len(is_wanted), math.nan)
    distinct_bits[is_wanted] = np.concatenate([[], *parts])
    return _saving_of(model, distinct_bits)


def listing_saving(listed: Iterable[Sentence], model: TextModel) -> Saving:
    """Return what a grammar with one rule for each listed sentence saves. Nothing is parsed."""
    return _saving_of(model, np.array(_bits_by_listing(listed, model)))


def _saving_of(model: TextModel, distinct_bits: Float64s) -> Saving:
    """Return the saving from the bits that each distinct sentence saves: NaN if not covered."""
    bits = distinct_bits[model.distinct_index]
    covered = np.isfinite(bits)
    which = which_bits(model.tokenised, len(bits) - int(covered.sum()))
    return Saving(np.where(covered, bits, 0).tolist(), covered.tolist(), which, model.bits)


def language_code(grammar: Grammar, model: TextModel) -> ChoiceCode:
    """Return the grammar over the model's lexicon, with its rules of weight 0 forbidden."""
    return ChoiceCode(grammar, model.tokenised.lexicon, resolve("auto", grammar))


def finder_of(code: ChoiceCode) -> Finder:
    """Return the finder of the tokens that are possible under the rules and ANTLR's lexer."""
    scanner = code.grammar.scanner
    if not isinstance(scanner, Scanner):
        return Finder(code.problem)
    problem, types, most_ends = token_rules(code.grammar, scanner, code.problem, code.terminals)
    return Finder(problem, LexerCuts(scanner.network, code.lexicon, types, most_ends))


def _covered(code: ChoiceCode, model: TextModel, execution: Execution) -> list[bool]:
    """Return for each distinct sentence whether the grammar's parser derives it."""
    compiled = Execution(engine="compiled", jobs=execution.jobs, scheduler=execution.scheduler)
    parser = parser_for(code.grammar, code.problem, code.terminals, code.lexicon.words, compiled)
    return [outcome.cost < math.inf for outcome in parser.parse(model.tokenised.distinct)]


def _sentence_bits(finder: Finder, counts: BigramCounts, sentences: Sentences) -> Float64s:
    """Return what each sentence saves, or NaN if it is not covered."""
    possible = finder.find(sentences)
    bits = np.add.reduceat(saved_at(counts, sentences, possible), possible.starts[:-1])
    return np.where(possible.covered(), bits, math.nan)


def _bits_by_listing(listed: Iterable[Sentence], model: TextModel) -> list[float]:
    """Return what each distinct sentence of the corpus saves, or NaN if it is not listed.

    The tokens that are possible after a prefix are the edges below it in the trie of the listed
    sentences.
    """
    tokenised = model.tokenised
    ids, end = tokenised.lexicon.ids, len(tokenised.lexicon)
    numbered = dict(zip(dict.fromkeys(tokenised.sentences), tokenised.distinct, strict=True))
    listed = set(listed)
    if listed.isdisjoint(numbered):
        return [math.nan] * len(numbered)
    in_order = sorted(
        numbered.get(sentence) or tuple(map(ids.__getitem__, sentence))
        for sentence in listed
        if sentence in numbered or ids.keys() >= set(sentence)
    )
    sentences = Sentences.of(in_order)
    before, after = sentences.tokens_before(end), sentences.tokens_after(end)
    starts = sentences.position_starts()
    node_at, is_new_edge = _trie(after, starts)
    probabilities = model.probabilities(before[is_new_edge], after[is_new_edge])
    possible = np.bincount(node_at[is_new_edge], probabilities)
    bits = np.add.reduceat(-np.log2(possible[node_at]), starts[:-1])
    bits_of = dict(zip(in_order, bits.tolist(), strict=True))
    return [bits_of.get(sentence, math.nan) for sentence in tokenised.distinct]


@kernel
def _trie(tokens: Int32s, starts: Int32s) -> tuple[Int32s, Bools]:
    """Return the trie's node before each token, and whether no earlier sentence has that edge.

    The sentences are distinct and sorted, and each ends with the end symbol. So each shares a path
    with the one before it, up to the first token in which they differ.
    """
    node_at, is_new_edge = np.arange(len(tokens), dtype=np.int32), np.ones(len(tokens), np.bool_)
    for sentence in range(1, len(starts) - 1):
        position, earlier = starts[sentence], starts[sentence - 1]
        node_at[position] = node_at[earlier]
        while tokens[position] == tokens[earlier]:
            is_new_edge[position] = False
            position += 1
            earlier += 1
            node_at[position] = node_at[earlier]
    return node_at, is_new_edge
