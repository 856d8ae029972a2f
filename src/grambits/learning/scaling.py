"""From a small sample to the whole corpus.

The search works on a few thousand tokens. The sentences that its draft misses then join them.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from grambits.learning.budget import Budget
from grambits.learning.lexed_corpus import LexedCorpus
from grambits.learning.search.descent import Search
from grambits.learning.search.drafts import TOP, Draft, nonterminal, summed, terminal
from grambits.learning.search.objective import Objective
from grambits.learning.search.patching import patched
from grambits.learning.search.tightening import tightened

FIRST_TOKENS, FIRST_SENTENCES = 1500, 100
ADDED_TOKENS, MOST_ADDITIONS = 800, 8
LAST_TOKENS = 6000
"""The sample at the start, what joins it at once, and the sample for the last moves."""

LONGEST_SENTENCE = 300
ABRIDGED_TOKENS, ABRIDGEMENTS = 60, 25

MOST_PATCHED_TOKENS = 20_000
"""Where more than this is still missed at the end, the draft has not found the language."""

NEGATIVE_PRICES = (50.0, 150.0, 500.0)
"""In bits, for each search that is needed to rule out the negatives."""

ODDS_BITS = 7.0
TIGHT_WEIGHT = 0.2
"""A regularity that the sample never breaks, against such odds, is kept unless it is very long."""


def some(corpus: LexedCorpus, texts: Iterable[str], tokens: int, random: Random) -> list[str]:
    """The first texts, up to about so many tokens. Long ones are abridged."""
    chosen = []
    for text in texts:
        if len(corpus.tokens(text)) > LONGEST_SENTENCE:
            parts = abridged(corpus, text, random)
        else:
            parts = [text]
        for part in parts:
            chosen.append(part)
            tokens -= len(corpus.tokens(part))
            if tokens <= 0:
                return chosen
    return chosen


def abridged(corpus: LexedCorpus, text: str, random: Random) -> list[str]:
    """Short texts that are likely valid too. Each skips from some tokens to later ones that have
    the same neighbours, inside the same brackets.
    """
    lexed, outline = corpus.lexed(text), corpus.outline(text)
    keys = list(zip(corpus.brackets.nests(outline), " " + outline, outline, strict=False))
    alike = defaultdict(list)
    for position, key in enumerate(keys):
        alike[key].append(position)
    found = []
    for _ in range(ABRIDGEMENTS):
        parts, position = list[str](), 0
        while position < len(keys) and len(parts) <= LONGEST_SENTENCE:
            later = alike[keys[position]]
            if len(parts) > ABRIDGED_TOKENS:
                position = later[-1]
            elif random.random() < 0.1:
                position = later[random.randrange(bisect_right(later, position) - 1, len(later))]
            parts.append(lexed.gaps[position] + lexed.texts[position])
            position += 1
        if position == len(keys):
            found.append("".join(parts) + lexed.gaps[-1])
    return list(dict.fromkeys(found))


def covering(corpus: LexedCorpus, draft: Draft, texts: Sequence[str]) -> Draft | None:
    """The draft with the smallest rules that make it derive all the texts, if few are needed."""
    missed = corpus.missed(draft, texts)
    sentences = list(dict.fromkeys(map(corpus.tokens, missed)))
    if not sentences:
        return draft
    if sum(map(len, sentences)) > MOST_PATCHED_TOKENS:
        return None
    if max(map(len, sentences)) > 4 * LONGEST_SENTENCE:
        return None
    corpus.brackets = corpus.brackets.nesting_in(list(map(corpus.outline, missed)))
    return patched(draft, sentences, Objective(corpus.evidence(), weight=1))


def grown(
    corpus: LexedCorpus,
    draft: Draft,
    texts: Sequence[str],
    budget: Budget,
    negatives: Sequence[str] = (),
) -> Draft:
    """After more search with the shortest texts that it misses, for as long as that helps."""
    random, before = Random(budget.seed), math.inf
    for number in range(MOST_ADDITIONS):
        missed = sorted(corpus.missed(draft, texts), key=len)
        is_hopeless = len(missed) > max(len(texts) / 2, 0.9 * before) and number > 1
        if not missed or is_hopeless or budget.is_over:
            break
        before = len(missed)
        corpus.add(some(corpus, missed, ADDED_TOKENS, random))
        if start := covering(corpus, draft, corpus.sample):
            draft = budget.improved(
                corpus.evidence(negatives), start, f"{len(missed):,} sentences left to cover"
            )
    return draft


def polished(corpus: LexedCorpus, draft: Draft, texts: Sequence[str], budget: Budget) -> Draft:
    """With the last moves on a larger sample, and every regularity that it never breaks.

    More sentences show more that is only true of the sample, such as a limit on their length. So
    the grammar weighs more as the sample grows.
    """
    random, seen = Random(budget.seed), set(corpus.sample)
    before = sum(len(corpus.tokens(text)) for text in corpus.sample)
    missed = set(corpus.missed(draft, texts))
    more = (text for text in texts if text not in seen and text not in missed)
    short = [text for text in more if len(corpus.tokens(text)) <= LONGEST_SENTENCE]
    corpus.add(some(corpus, short, LAST_TOKENS - before, random))
    growth = sum(len(corpus.tokens(text)) for text in corpus.sample) / max(1, before)
    for _ in range(3):
        evidence, scale = corpus.evidence(), budget.weight * math.sqrt(growth)
        search = Search(Objective(evidence, scale), random, budget.deadline)
        tight = Search(Objective(evidence, scale * TIGHT_WEIGHT), random, budget.deadline)
        state = search.settled(draft)
        if state and growth > 1:
            state = search.descended(state)
        if not (state := state and tight.settled(state.draft)):
            break
        result = tightened(tight, state, ODDS_BITS * scale * math.sqrt(growth)).draft
        lost = [text for text in corpus.missed(result, texts) if text not in missed]
        if not lost:
            return result
        corpus.add(some(corpus, sorted(lost, key=len), ADDED_TOKENS, random))
    return draft


def consistent(corpus: LexedCorpus, draft: Draft, texts: Sequence[str], budget: Budget) -> Draft:
    """After more search while it derives negatives, whose price rises each time."""
    random, negatives = Random(budget.seed), corpus.ungrammatical()
    in_view: list[str] = []
    for price in NEGATIVE_PRICES:
        derived = corpus.not_missed(draft, negatives)
        if not derived or budget.is_over:
            break
        in_view = some(corpus, dict.fromkeys(derived + in_view + negatives), FIRST_TOKENS, random)
        if start := covering(corpus, draft, corpus.sample):
            evidence = replace(corpus.evidence(in_view), negative_bits=price)
            draft = budget.improved(evidence, start, f"{len(derived):,} negatives left")
            draft = grown(corpus, draft, texts, budget, in_view)
    return draft


def any_tokens(corpus: LexedCorpus, texts: Sequence[str]) -> Draft:
    """The draft that derives every row of tokens. It is the last resort."""
    row, token = nonterminal(1), nonterminal(2)
    rules = [((TOP, row), len(texts)), ((row, token), len(texts)), ((row, row + token), 1)]
    rules += [((token, terminal(n)), 1) for text in texts for n in corpus.tokens(text)]
    return summed(rules)
