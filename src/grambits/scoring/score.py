"""The score: the bits of a grammar, plus the bits that make it generate a corpus."""

from __future__ import annotations

import math
from typing import Unpack

from grambits.corpus.tokenised import TokenisedCorpus
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, located, paired
from grambits.program.message import grammar_bits
from grambits.scoring.choices import ChoiceCode, resolve, weight_bits
from grambits.scoring.framing import escape_bits, header_bits
from grambits.scoring.result import Score, SentenceScore
from grambits.scoring.settings import SettingOptions, Settings


def score(grammar: GrammarLike, corpus: CorpusLike, **settings: Unpack[SettingOptions]) -> Score:
    """The length in bits of a message from which `corpus` can be rebuilt (Smith et al. 1994)."""
    return measure(*paired(grammar, corpus), Settings(**settings))


def measure(grammar: Grammar, tokenised: TokenisedCorpus, settings: Settings) -> Score:
    choices = resolve(settings.choices, grammar)
    code = ChoiceCode(grammar, tokenised.lexicon, choices, settings.free_stop)
    parser = code.parser(settings)
    with located(tokenised):
        outcomes = parser.parse(tokenised.distinct, summed=settings.ambiguity == "sum")
    # Rounding can take a certain sentence a hair below no bits at all.
    distinct = [SentenceScore(max(0.0, cost), cost < math.inf) for cost, _ in outcomes]
    sentences = [distinct[index] for index in tokenised.distinct_index]
    if choices == "adaptive":
        from grambits.scoring.adaptive import adapt

        adapted = zip(adapt(code, tokenised, settings).sentence_bits, sentences, strict=True)
        sentences = [SentenceScore(bits, sentence.covered) for bits, sentence in adapted]

    escaped = [index for index, sentence in enumerate(sentences) if not sentence.covered]
    which_bits, spelled_bits = escape_bits(tokenised, escaped, adaptive=choices == "adaptive")
    for index, bits in zip(escaped, spelled_bits, strict=True):
        fails_at = outcomes[tokenised.distinct_index[index]].reached
        sentences[index] = SentenceScore(bits, False, fails_at)

    return Score(
        grammar_bits=grammar_bits(grammar, tokenised.lexicon),
        weight_bits=weight_bits(grammar, tokenised.tokens) if choices == "weights" else 0.0,
        disambiguation_bits=math.fsum(bits for bits, covered, _ in sentences if covered),
        escape_bits=math.fsum([which_bits, *spelled_bits]),
        header_bits=header_bits(tokenised),
        choices=choices,
        engine=parser.engine,
        per_sentence=sentences,
        grammar=grammar,
        tokenised=tokenised,
        settings=settings,
    )
