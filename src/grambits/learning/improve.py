"""Improve a grammar: the same search as in `infer`, from the user's rules."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple, Unpack

from grambits import limits
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.problem import Tokens
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, paired
from grambits.learning.budget import Budget
from grambits.learning.ebnf.writing import as_lines
from grambits.learning.editing.conversion import Converted
from grambits.learning.editing.names import with_names_of
from grambits.learning.infer import distinct_texts, searched
from grambits.learning.learner import Learner
from grambits.learning.result import Change, Inference, Written
from grambits.learning.scaling import LAST_TOKENS
from grambits.learning.search.descent import Search
from grambits.learning.search.drafts import TOP, Draft, summed
from grambits.learning.search.objective import Objective
from grambits.learning.search.patching import patched
from grambits.learning.search.perturbing import perturbed
from grambits.progress import track
from grambits.scoring.result import Score
from grambits.scoring.score import Scorer
from grambits.scoring.settings import SettingOptions, Settings

WORK, PERTURBATIONS = 600_000, 20
"""At an effort of 1, editing the user's rules ends after so much work, or so many tries."""

REWRITING_GAIN = 0.03
"""A grammar that is inferred anew replaces the user's only if it saves this share of the bits."""


def improve(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    weight: float = 1.0,
    effort: float = 1.0,
    seed: int = 0,
    seconds: float | None = None,
    rewrite: bool = True,
    **settings: Unpack[SettingOptions],
) -> Inference:
    """Cover what `grammar` misses of `corpus`, and drop what it does not need.

    Each change lowers the total, and the result lists them. Unless `rewrite` is off, the last may
    be a grammar that is inferred anew, with the user's names for the nonterminals that match.
    """
    scoring = Settings(**settings)
    budget = Budget(weight, effort, seed, seconds, scoring)
    given, tokenised = paired(grammar, corpus)
    require_context_free(given, "improve")
    texts = distinct_texts(tokenised)
    log = _Log(Converted(given, tokenised.lexicon), Scorer(tokenised, scoring))
    stopped = None
    try:
        _edit(log, tokenised, budget)
    except KeyboardInterrupt:
        stopped = "interrupted"
    if rewrite and not stopped and not budget.is_over:
        anew, stopped = searched(Learner(texts, tokenised.unit, budget))
        log.offer("rewrite", with_names_of(given, anew, tokenised), REWRITING_GAIN)
    stopped = stopped or ("seconds" if budget.is_over else None)
    first, last = log.versions[0], log.versions[-1]
    warnings = _losses(given) if last.written else []
    return Inference(last.score, last.written, 0, stopped, first.score, log.changes(), warnings)


class _Version(NamedTuple):
    score: Score
    lines: dict[str, None]
    written: Written | None = None
    what: str = ""


class _Log:
    """The grammars that each lowered the real score, which the search only follows roughly."""

    def __init__(self, converted: Converted, scorer: Scorer) -> None:
        self.converted, self.scorer = converted, scorer
        given = converted.written(converted.draft)
        self.versions = [_Version(scorer.score(converted.grammar), _lines(given))]

    def offer(self, what: str, written: Written, least_gain: float = 0.0) -> None:
        """One that covers more may use up what earlier changes saved, and then includes them."""
        try:
            score = self.scorer.score(written.grammar)
        except GrambitsError:  # It is too ambiguous to score.
            return
        last = self.versions[-1].score
        if score.covered > last.covered:
            kept = [each for each in self.versions if each.score.total_bits > score.total_bits]
            what = what if what == "rewrite" else "cover"
        else:
            bar = last.total_bits * (1 - least_gain)
            kept = self.versions if score.covered == last.covered and score.total_bits < bar else []
        if kept:
            self.versions = [*kept, _Version(score, _lines(written), written, what)]

    def changes(self) -> list[Change]:
        return [
            Change(
                new.what,
                [line for line in old.lines if line not in new.lines],
                [line for line in new.lines if line not in old.lines],
                old.score.total_bits - new.score.total_bits,
            )
            for old, new in pairwise(self.versions)
        ]


def _lines(written: Written) -> dict[str, None]:
    return dict.fromkeys(as_lines(written.rules, written.unit))


def _edit(log: _Log, tokenised: TokenisedCorpus, budget: Budget) -> None:
    """Drop rules, add rules and then search, and offer each result to the log."""
    converted, random = log.converted, Random(budget.seed)
    sentences: list[Tokens] = sorted(tokenised.distinct, key=len)
    objective = Objective(converted.evidence(sentences), budget.weight)
    rules = list(converted.draft)
    found = objective.derive(objective.costs(converted.draft, shared=False), sentences)
    used = summed((rules[index], 1) for derivation in found for index in derivation or ())
    missed = [tokens for tokens, derivation in zip(sentences, found, strict=True) if not derivation]
    if not missed:
        log.offer("drop", converted.written(used))
    draft = _covering(summed([*converted.draft.items(), *used.items()]), missed, objective)
    if draft is None:
        return
    evidence = converted.evidence(_sample(draft, sentences, objective, random))
    best = Search(Objective(evidence, budget.weight), random).settled(draft)
    if best is None:
        return
    log.offer("simplify", converted.written(best.draft))
    if sum(len(body) for _, body in best.draft) > limits.EDITED_SYMBOLS:
        return
    rounds, spent = budget.scaled(PERTURBATIONS), 0
    for number in track(range(rounds), rounds, "Editing the rules"):
        if budget.is_over or spent > budget.scaled(WORK):
            return
        search = Search(Objective(evidence, budget.weight), random, budget.deadline)
        start, banned = perturbed(search, best) if number else (best, [])
        for state in search.descent(start, best.bits, banned):
            if state.bits < best.bits:
                best = state
                log.offer("simplify", converted.written(best.draft))
        spent += search.objective.work


def _covering(draft: Draft, missed: list[Tokens], objective: Objective) -> Draft | None:
    """Patched for a few of the missed sentences at a time, since each patch serves later ones."""
    if missed and not missed[0]:
        draft[next(body for head, body in draft if head == TOP), ""] = 1
        del missed[0]
    at_once = 1.0
    while missed:
        if (wider := patched(draft, missed[: math.ceil(at_once)], objective)) is None:
            return None
        draft, at_once = wider, 1.3 * at_once
        found = objective.derive(objective.costs(draft), missed)
        missed = [tokens for tokens, each in zip(missed, found, strict=True) if not each]
    return draft


def _sample(
    draft: Draft, sentences: Sequence[Tokens], objective: Objective, random: Random
) -> list[Tokens]:
    """The shortest sentence for each rule, and others at random up to the size of a sample."""
    seen: set[int] = set()
    chosen, others = list[Tokens](), list[Tokens]()
    derivations = objective.derive(objective.costs(draft), sentences)
    for tokens, rules in zip(sentences, derivations, strict=True):
        (others if seen.issuperset(rules or ()) else chosen).append(tokens)
        seen.update(rules or ())
    room = LAST_TOKENS - sum(map(len, chosen))
    for tokens in random.sample(others, len(others)):
        if len(tokens) <= room:
            chosen.append(tokens)
            room -= len(tokens)
    return chosen


def _losses(given: Grammar) -> list[Notice]:
    lost = {"weights": given.weighted, "scanner": given.scanner is not None}
    return [
        Notice(f"the improved grammar has no {what}", "", Place(given.path))
        for what, had in lost.items()
        if had
    ]
