"""Find where one grammar allows tokens that another rules out, in sentences that both cover.

Take `S -> a b` and the looser `S -> a b | a a b`. After the `a` of the sentence `a b`, only the
looser grammar allows another `a`. Positions with the same extra tokens are reported together, with
the bits that the looser grammar would save if it ruled those tokens out too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from grambits.base.arrays import Float64s, Int64s
from grambits.base.parallel import parallel_map
from grambits.engines.possible.finder import Finder, Possible, Sentences, members
from grambits.inputs import located
from grambits.judging.explaining.contrast import Looseness, RuledOut, Side, first_occurrences
from grambits.scoring.result import Score
from grambits.scoring.saving.saved_bits import finder_of, language_code, saving
from grambits.scoring.saving.text_model import BigramCounts, TextModel, saved_at


class _Group(NamedTuple):
    """The positions of a task at which the `looser` grammar allows the same extra `tokens`."""

    looser: Side
    tokens: bytes
    bits: float
    positions: int
    sentence: int
    position: int
    """With `sentence`, the first of those positions."""


def ruled_out(score: Score, other: Score) -> RuledOut:
    """Return what each grammar saves, and where one of them allows more than the other."""
    model = TextModel(score.tokenised, score.settings.alphabet)
    grammars = score.grammar, other.grammar
    savings = [saving(grammar, model, score.settings) for grammar in grammars]
    firsts = np.array(first_occurrences(score), np.intp)
    is_shared = np.logical_and(*(np.array(saved.covered, bool)[firsts] for saved in savings))
    tasks = model.sentences.chosen(is_shared).tasks()
    bounds = np.cumsum([0, *(len(task.starts) - 1 for task in tasks)])
    repeats = np.split(np.array(model.tokenised.repeats)[is_shared], bounds[1:-1])
    finders = [finder_of(language_code(grammar, model)) for grammar in grammars]
    compare = partial(_groups, finders, model.counts)
    with located(model.tokenised):
        parts = parallel_map(
            compare, list(zip(tasks, repeats, strict=False)), score.settings, "Ruling out"
        )

    indices = firsts[is_shared].tolist()
    found: dict[tuple[Side, bytes], Looseness] = {}
    for first, groups in zip(bounds, parts, strict=False):
        for group in groups:
            if known := found.get(key := (group.looser, group.tokens)):
                bits, positions = known.bits + group.bits, known.positions + group.positions
                found[key] = known._replace(bits=bits, positions=positions)
            else:
                found[key] = _with_example(model, group, indices[first + group.sentence])
    widest_first = sorted(found.values(), key=lambda looseness: -looseness.bits)
    return RuledOut(savings[0].bits, savings[1].bits, widest_first)


def _groups(
    finders: Sequence[Finder], counts: BigramCounts, task: tuple[Sentences, Int64s]
) -> list[_Group]:
    """Return the groups of positions in one batch of sentences, given how often each one occurs."""
    sentences, repeats = task
    this, other = (finder.find(sentences) for finder in finders)
    # Each position has a set of possible tokens under each grammar. Few pairs of sets occur, so the
    # pairs are numbered, and the sets are compared once for each pair.
    pairs = this.row_at.astype(np.int64) * len(other.sets) + other.row_at
    pairs, pair_at = np.unique(pairs, return_inverse=True)
    ours, theirs = this.sets[pairs // len(other.sets)], other.sets[pairs % len(other.sets)]
    both = replace(this, row_at=pair_at.astype(np.int32), sets=ours & theirs)
    saved_by_both = saved_at(counts, sentences, both)
    times = repeats.repeat(np.diff(this.starts))

    def groups_of(looser: Side, possible: Possible, extra: Int64s) -> Iterator[_Group]:
        bits: Float64s = times * (saved_by_both - saved_at(counts, sentences, possible))
        sets, set_of_pair = np.unique(extra, axis=0, return_inverse=True)
        set_at = set_of_pair.ravel()[pair_at]
        _, firsts = np.unique(set_at, return_index=True)
        rows = zip(sets, np.bincount(set_at, bits), np.bincount(set_at, times), firsts, strict=True)
        for tokens, group_bits, positions, first in rows:
            if tokens.any():
                sentence = int(np.searchsorted(this.starts, first, side="right")) - 1
                where = sentence, int(first - this.starts[sentence])
                yield _Group(looser, tokens.tobytes(), float(group_bits), int(positions), *where)

    return [*groups_of("this", this, ours & ~theirs), *groups_of("other", other, theirs & ~ours)]


def _with_example(model: TextModel, group: _Group, index: int) -> Looseness:
    """Return the group with an example: the likeliest extra token at its first position."""
    tokenised = model.tokenised
    words, ids = tokenised.lexicon.words, tokenised.lexicon.ids
    before = tokenised.sentences[index][: group.position]
    tokens = members(np.frombuffer(group.tokens, np.int64))
    previous = np.full_like(tokens, ids[before[-1]] if before else len(words))
    token = tokens[model.probabilities(previous, tokens).argmax()]
    return Looseness(
        looser=group.looser,
        bits=group.bits,
        positions=group.positions,
        extra_tokens=len(tokens),
        sentence=index,
        position=group.position,
        example=words[token] if token < len(words) else None,
    )
