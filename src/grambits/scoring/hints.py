"""Find the evident reason why sentences are not covered, and the option that mends it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError, Notice
from grambits.grammar.rules import Grammar
from grambits.inputs import as_grammar
from grambits.scoring.result import Score
from grambits.scoring.score import measure
from grambits.scoring.settings import Settings
from grambits.tokens import Unit, normalise, tokenise

SENTENCES_TRIED = 10
LONGEST_TRIED = 2000


def hints(
    grammar: Grammar, corpus: Corpus, covered: Iterable[bool], settings: Settings
) -> list[Notice]:
    """Each remedy is tried on the shortest failures, and is offered only if it covers some."""
    failures = [
        (text, place)
        for text, place, is_covered in zip(corpus.texts, corpus.places, covered, strict=True)
        if not is_covered and isinstance(text, str) and len(text) <= LONGEST_TRIED
    ]
    failures = sorted(failures, key=lambda failure: len(failure[0]))[:SENTENCES_TRIED]
    texts = [text for text, _ in failures]
    settings = replace(settings, choices="uniform", ambiguity="best", scheduler=None)
    for unit, mended, cause, option in _suspects(grammar, texts):
        helped = _covered(grammar, unit, mended, settings)
        if any(helped):
            return [Notice(cause, f"try {option}", failures[helped.index(True)][1])]
    return []


def score_hints(score: Score, corpus: Corpus) -> list[Notice]:
    covered = (index not in score.failures for index in range(score.sentences))
    return hints(score.grammar, corpus, covered, score.settings)


def _suspects(grammar: Grammar, texts: list[str]) -> Iterator[tuple[Unit, list[str], str, str]]:
    """Remedies that pass a quick test, since trying one reads the grammar again."""
    if not texts:
        return
    if grammar.unit == "chars":
        if (stripped := [text.strip() for text in texts]) != texts:
            yield "chars", stripped, "a final newline or other white space is in the way", "--strip"
        if not grammar.knows(" ") and any(" " in text for text in stripped):
            yield "words", texts, "the corpus has spaces between its tokens", "--tokens words"
        return
    strange = [text for text in texts if not all(map(grammar.knows, tokenise(text, grammar.unit)))]
    if grammar.unit == "words":
        lowered = {normalise(word, "text") for word in grammar.words}
        if any(lowered.issuperset(tokenise(text, "text")) for text in strange):
            cause = "letter case, or punctuation stuck to a word, is in the way"
            yield "text", texts, cause, "--tokens text"
    letters = set("".join(grammar.words))
    if any(all(char in letters or grammar.knows(char) for char in text) for text in strange):
        yield "chars", texts, "the grammar seems to be over characters", "--tokens chars"


def _covered(grammar: Grammar, unit: Unit, texts: Sequence[str], settings: Settings) -> list[bool]:
    try:
        grammar = as_grammar(grammar, unit)
        result = measure(grammar, Corpus(texts).tokenised(grammar.unit), settings)
    except GrambitsError:
        return []  # The grammar makes no sense in that unit, so it is no remedy.
    return [index not in result.failures for index in range(result.sentences)]
