"""Break a score down by nonterminal, rule and sentence, so that the user sees what to change."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, NamedTuple, Unpack

from grambits.base.display import Displayed
from grambits.corpus.tokenised import Sentence
from grambits.engines.problem import blaming, indexing
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.adjoining import require_context_free
from grambits.inputs import CorpusLike, GrammarLike, as_corpus, as_grammar, paired
from grambits.judging.comparing.gathering import common_unit
from grambits.judging.comparing.intervals import TIE_BITS
from grambits.judging.explaining.contrast import Contrast, RuledOut, contrast, first_occurrences
from grambits.judging.explaining.usage import Inspector, Usage, nonterminal_usage, rule_usage
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.derivations.derive import DerivationTree
from grambits.scoring.result import Score
from grambits.scoring.score import measure
from grambits.scoring.settings import SettingOptions, Settings

LONGEST_DRAWN = 200
"""No trees are drawn for a longer sentence. They are slow to find, and too large to read."""


class PricedSentence(NamedTuple):
    """A covered sentence with its bits, and its bits if all tokens were equally likely."""

    place: Place
    tokens: Sentence
    bits: float
    spelled_bits: float


class Failure(NamedTuple):
    """A sentence that is not covered, and what the grammar expects after `fails_at` tokens."""

    place: Place
    tokens: Sentence
    bits: float
    fails_at: int
    expected: Sequence[str]


class Waste(NamedTuple):
    """The bits that ambiguity costs: those of the best derivations, less those of the sum.

    `trees` are the two cheapest derivations of the shortest ambiguous sentence.
    """

    bits: float
    sentences: int
    shortest: PricedSentence | None
    trees: Sequence[DerivationTree]


@dataclass(frozen=True)
class Explanation(Displayed):
    """A score, broken down. `nonterminals`, `rules` and `sentences` have the most bits first."""

    score: Score
    nonterminals: Sequence[Usage] = field(repr=False)
    rules: Sequence[Usage] = field(repr=False)
    unused: Sequence[Usage] = field(repr=False)
    """The rules that no best derivation applies."""
    saving_bits: float | None
    """By how much the total falls without the unused rules."""
    sentences: Sequence[PricedSentence] = field(repr=False)
    failures: Sequence[Failure] = field(repr=False)
    waste: Waste | None = field(repr=False)
    """This is None under a free stop, where the sum over derivations can diverge."""
    against: Contrast | None = field(repr=False)
    warnings: Sequence[Notice] = field(repr=False)

    @property
    def badly_predicted(self) -> list[PricedSentence]:
        """The sentences that would need fewer bits without the grammar, with the worst first."""
        worse = (s for s in self.sentences if s.bits > s.spelled_bits + TIE_BITS)
        return sorted(worse, key=lambda sentence: sentence.spelled_bits - sentence.bits)

    def as_dict(self, top: int = 10) -> dict[str, Any]:
        """Return what `--json --top TOP` prints. Like the text, it is made by the report."""
        return dict(import_module("grambits.report.explanation").explanation_json(self, top))


def explain(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    against: GrammarLike | None = None,
    **options: Unpack[SettingOptions],
) -> Explanation:
    """Return the score by nonterminal, rule and sentence, and how it differs from `against`."""
    settings, corpus = Settings(**options), as_corpus(corpus)
    grammar, tokenised = paired(grammar, corpus)
    require_context_free(grammar, "explain")
    other = None if against is None else as_grammar(against, corpus.unit)
    if other:
        require_context_free(other, "explain")
        common_unit([(grammar.path or "one", grammar), (other.path or "the other", other)])
    score = measure(grammar, tokenised, settings)
    inspector = Inspector(score)
    rules = rule_usage(inspector)
    priced = _priced(score)
    warnings: list[Notice] = []
    waste = None if settings.free_stop else _waste(inspector, priced)
    if waste and waste.shortest and len(waste.shortest.tokens) <= LONGEST_DRAWN:
        try:
            waste = waste._replace(trees=inspector.cheapest_trees(waste.shortest.tokens, 2))
        except GrambitsError as error:  # Nothing else here needs SWI-Prolog.
            warnings.append(Notice(f"no trees are drawn: {error.cause}", error.remedy))
    compared = None
    if other:
        compared = contrast(score, rules, measure(other, tokenised, settings))
        try:
            compared = compared._replace(ruled_out=_ruled_out(score, compared.other))
        except GrambitsError as error:
            cause = f"what the grammars rule out is not compared: {error.cause}"
            warnings.append(Notice(cause, error.remedy, error.place))
    return Explanation(
        score=score,
        nonterminals=sorted(nonterminal_usage(grammar, rules), key=lambda usage: -usage.bits),
        rules=sorted(rules, key=lambda usage: -usage.bits),
        unused=[usage for usage in rules if not usage.uses],
        saving_bits=_saving(score, rules),
        sentences=sorted(priced.values(), key=lambda sentence: -sentence.bits),
        failures=_failures(inspector.code, score),
        waste=waste,
        against=compared,
        warnings=warnings,
    )


def _ruled_out(score: Score, other: Score) -> RuledOut | None:
    # This loads the compiled engine, for which a small job should wait only if it must.
    from grambits.judging.explaining.ruled_out import ruled_out

    return None if score.settings.free_stop else ruled_out(score, other)


def _priced(score: Score) -> dict[int, PricedSentence]:
    """Return the distinct covered sentences, by their position in `TokenisedCorpus.distinct`."""
    tokenised = score.tokenised
    covered = [index for index in first_occurrences(score) if score.per_sentence[index].covered]
    token_bits = math.log2(len(tokenised.lexicon) + 1)
    return {
        tokenised.distinct_index[index]: PricedSentence(
            tokenised.places[index],
            tokenised.sentences[index],
            score.per_sentence[index].bits,
            (len(tokenised.sentences[index]) + 1) * token_bits,
        )
        for index in covered
    }


def _waste(inspector: Inspector, priced: dict[int, PricedSentence]) -> Waste:
    tokenised, parser = inspector.score.tokenised, inspector.parser
    sentences = [tokenised.distinct[position] for position in priced]
    costs = zip(priced, parser.parse(sentences), parser.parse(sentences, summed=True), strict=True)
    gaps = {}
    for position, best, summed in costs:
        if best.cost - summed.cost > TIE_BITS:
            gaps[position] = best.cost - summed.cost
    ambiguous = [priced[position] for position in gaps]
    return Waste(
        bits=math.fsum(gap * tokenised.repeats[position] for position, gap in gaps.items()),
        sentences=sum(tokenised.repeats[position] for position in gaps),
        shortest=min(ambiguous, key=lambda sentence: len(sentence.tokens), default=None),
        trees=(),
    )


def _saving(score: Score, usages: Sequence[Usage]) -> float | None:
    """Return by how much the total falls without the unused rules, if some but not all are used."""
    used = tuple(
        rule for rule, usage in zip(score.grammar.rules, usages, strict=True) if usage.uses
    )
    if len(used) in (0, len(usages)):
        return None
    pruned = replace(score.grammar, rules=used)
    return score.total_bits - measure(pruned, score.tokenised, score.settings).total_bits


def _failures(code: ChoiceCode, score: Score) -> list[Failure]:
    tokenised = score.tokenised
    stops = score.failures
    if not stops:
        return []
    # This loads the compiled engine, for which a small job should wait only if it must.
    from grambits.judging.explaining.next_tokens import expected_after

    prefixes = [tokenised.distinct[tokenised.distinct_index[i]][:stop] for i, stop in stops.items()]
    places = [tokenised.places[index] for index in stops]
    with blaming(places.__getitem__), indexing(prefixes):
        expected = expected_after(code, prefixes, score.settings)
    return [
        Failure(
            tokenised.places[i], tokenised.sentences[i], score.per_sentence[i].bits, stop, allowed
        )
        for (i, stop), allowed in zip(stops.items(), expected, strict=True)
    ]
