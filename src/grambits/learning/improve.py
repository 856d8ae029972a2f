"""Improve a user's grammar: add what the corpus needs and, if asked, prune the rest.

    value: NUMBER | "[" value* "]"     with `[1 null]`     gains     value: "null"

The modules of `improving` convert the grammar to the search's rules, and convert the result back.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple, Unpack

from grambits.base.wording import counted
from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.loading import source_of
from grambits.formats.writers.native import NativeWriter
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Scanner
from grambits.grammar.source.expressions import Source
from grambits.grammar.spaced_words import split_unless_in
from grambits.inputs import CorpusLike, GrammarLike, as_corpus, as_grammar, paired
from grambits.learning.budget import Budget, surviving_ctrl_c
from grambits.learning.improving.covering import Cover
from grambits.learning.improving.reading import TokenReader
from grambits.learning.improving.rewriting import as_source, with_added, without_unused
from grambits.learning.improving.token_rules import UserTokens
from grambits.learning.infer import distinct_texts
from grambits.learning.learner import Learner
from grambits.learning.result import Change, EbnfGrammar, Inference
from grambits.learning.rules import summed
from grambits.learning.search.descent import TrainingSet
from grambits.learning.search.runs import SearchRun
from grambits.scoring.result import Score
from grambits.scoring.score import Scorer
from grambits.scoring.settings import SettingOptions, Settings

WORK = 10_000_000
"""At an effort of 1, the search from the user's rules ends after this much work."""

REWRITING_GAIN = 0.03
"""A grammar that is inferred anew replaces the user's only if it saves this share of the bits."""


@surviving_ctrl_c()
def improve(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    prune: bool = False,
    rewrite: bool = True,
    weight: float = 1.0,
    effort: float = 1.0,
    seed: int = 0,
    seconds: float | None = None,
    **settings: Unpack[SettingOptions],
) -> Inference:
    """Return `grammar` with the smallest new alternatives that cover what it misses of `corpus`.

    With `prune`, rules that the corpus does not need are dropped, the others are simplified, and
    the total never rises. Unless `rewrite` is off, a grammar that is inferred anew may then win.
    """
    scoring = Settings(**settings)
    budget = Budget(weight, effort, seed, seconds, scoring)
    corpus = as_corpus(corpus)
    as_read = as_grammar(grammar, corpus.unit)
    given, tokenised = paired(as_read, corpus)
    require_context_free(given, "improve")
    if any(rule.inner for rule in given.rules):
        cause = "improve cannot keep the inner nodes of tree fragments"
        raise GrambitsError(cause, "give it a context-free grammar", Place(given.path))
    texts = distinct_texts(tokenised)
    editor = _Editor(Scorer(tokenised, scoring), budget, given, source_of(as_read))
    with budget.interruptible():
        editor.cover()
    with budget.interruptible():
        if prune and not budget.is_over:
            editor.prune()
    if prune and rewrite and not budget.is_over:
        learner = Learner(texts, given.unit, budget)
        learner.run()
        editor.offer("rewrite", learner.source(), REWRITING_GAIN)
    return editor.result(may_rise=not prune)


class _Version(NamedTuple):
    """The grammar after one step. `what` is "given", "cover", "drop", "simplify" or "rewrite"."""

    what: str
    written: EbnfGrammar
    score: Score


class _Editor:
    """The steps of `improve`. Each may add a version, which is checked by its real score."""

    def __init__(self, scorer: Scorer, budget: Budget, given: Grammar, source: Source) -> None:
        self.scorer, self.budget, self.given = scorer, budget, given
        self.versions = [_Version("given", EbnfGrammar(source), scorer.score(given))]

    def cover(self) -> None:
        """Add rules for the sentences that the grammar misses."""
        last = self.versions[-1]
        if last.score.failures:
            version = self._covering("cover", last.written.source)
            if version.score.covered > last.score.covered:
                self.versions.append(version)

    def prune(self) -> None:
        """Drop the unused rules, and then search for a simpler grammar from those that are left."""
        rules = UserTokens(self.versions[-1].written.source)
        distinct = list(dict.fromkeys(self.versions[0].score.tokenised.sentences))
        reading = TokenReader(rules, distinct)
        trees = Cover(reading).trees([], reading.sentences)
        sentences = list(compress(reading.sentences, trees))
        used = summed((node.rule, 1) for tree in trees for node in tree or ())
        if not sentences:
            return
        self.offer("drop", without_unused(rules, used))
        budget = self.budget
        evidence = TrainingSet(reading.matches(), reading.brackets(), sentences)
        run = SearchRun(
            evidence, budget.weight, str(budget.seed), budget.deadline, used, budget.scaled(WORK)
        )
        if found := run.result():
            counts = summed((reading.with_terminals(r), n) for r, n in found.counts.items())
            self.offer("simplify", as_source(rules, counts, used))

    def offer(self, what: str, source: Source, least_gain: float = 0.0) -> None:
        """Take the grammar if it covers as much as the last one, in fewer bits."""
        try:
            version = self._covering(what, source)
        except GrambitsError:  # It is too ambiguous to score.
            return
        new, old = version.score, self.versions[-1].score
        if new.covered >= old.covered and new.total_bits < old.total_bits * (1 - least_gain):
            self.versions.append(version)

    def result(self, *, may_rise: bool) -> Inference:
        """Return the last version. If it costs more than the first, that needs `may_rise`."""
        first, warnings = self.versions[0], []
        if not may_rise and self.versions[-1].score.total_bits > first.score.total_bits:
            self.versions = [first]
        last, place = self.versions[-1], Place(self.given.path)
        if missed := len(last.score.failures):
            cause = f"the grammar still misses {counted(missed, 'sentence')}"
            remedy = "`explain` shows where" if may_rise else "try it without --prune"
            warnings.append(Notice(cause, remedy, place))
        if isinstance(self.given.scanner, Scanner):
            cause = "the result keeps the tokens of ANTLR's lexer, but not its choice among them"
            warnings.append(Notice(cause, "copy the listed changes into your file", place))
        changes = [_change(old, new) for old, new in pairwise(self.versions)]
        stopped = self.budget.stopped
        return Inference(last.score, last.written, 0, stopped, first.score, changes, warnings)

    def _scored(self, what: str, source: Source) -> _Version:
        written, words = EbnfGrammar(source), self.versions[0].score.tokenised.lexicon.ids
        return _Version(what, written, self.scorer.score(split_unless_in(written.grammar, words)))

    def _covering(self, what: str, source: Source) -> _Version:
        """Return the grammar with new rules for what it misses, as far as they help."""
        version = self._scored(what, source)
        while version.score.failures and not self.budget.is_over:
            sentences = version.score.tokenised.sentences
            missed = dict.fromkeys(sentences[index] for index in version.score.failures)
            wider = self._scored(what, self._widened(version.written.source, list(missed)))
            if wider.score.covered <= version.score.covered:
                break
            version = wider
        return version

    def _widened(self, source: Source, missed: Sequence[Sentence]) -> Source:
        cover = Cover(TokenReader(UserTokens(source), missed))
        with self.budget.interruptible():
            cover.search(self.budget)
        return with_added(cover.rules, cover.added)


def _change(old: _Version, new: _Version) -> Change:
    before, after = _lines(old.written.source), _lines(new.written.source)
    removed = [line for line in before if line not in after]
    added = [line for line in after if line not in before]
    return Change(new.what, removed, added, old.score.total_bits - new.score.total_bits)


def _lines(source: Source) -> dict[str, None]:
    """Return each alternative as a rule of the native format."""
    writer = NativeWriter(source)
    return dict.fromkeys(
        f"{writer.name(head)} -> {body or 'ε'}"
        for head in writer.rules
        for body in writer.alternatives(head)
    )
