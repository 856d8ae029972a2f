"""Find the evident reason why sentences are not covered, and the option that mends it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError, Notice, Place
from grambits.files import BYTE_ORDER_MARK
from grambits.grammar.rules import Grammar
from grambits.inputs import as_grammar
from grambits.scoring.result import Score
from grambits.scoring.score import measure
from grambits.scoring.settings import Choices, Settings
from grambits.tokens import Unit, normalise, normalised, tokenise

SENTENCES_TRIED = 10
CHARACTERS_TRIED = 2000
LONGEST_TRIED = 50_000
"""One sentence of up to this length is tried, even if it passes `CHARACTERS_TRIED`."""


class _Suspect(NamedTuple):
    """A cause, and how to mend a text that may have it."""

    cause: str
    remedy: str
    unit: Unit
    mend: Callable[[str], str] = str


def hints(
    grammar: Grammar, corpus: Corpus, covered: Iterable[bool], settings: Settings
) -> list[Notice]:
    """Each remedy is tried on the shortest failures, and is offered only if it covers some."""
    failures: dict[str, Place] = {}
    for text, place, is_covered in zip(corpus.texts, corpus.places, covered, strict=True):
        if not is_covered and isinstance(text, str) and len(text) <= LONGEST_TRIED:
            failures.setdefault(text, place)
    texts = sorted(failures, key=len)
    choices: Choices = "weights" if grammar.weighted else "uniform"
    settings = replace(settings, choices=choices, ambiguity="best", scheduler=None)
    for suspect, suspected in chain(_odd_texts(grammar, texts), _other_units(grammar, _few(texts))):
        tried = _few(suspected)
        helped = _covered(grammar, suspect.unit, list(map(suspect.mend, tried)), settings)
        if any(helped):
            return [Notice(suspect.cause, suspect.remedy, failures[tried[helped.index(True)]])]
    return []


def score_hints(score: Score, corpus: Corpus) -> list[Notice]:
    covered = (index not in score.failures for index in range(score.sentences))
    return hints(score.grammar, corpus, covered, score.settings)


def _few(texts: Sequence[str]) -> Sequence[str]:
    """Of texts in order of length, the first, and the next few that are short."""
    return [*texts[:1], *(t for t in texts[1:SENTENCES_TRIED] if len(t) <= CHARACTERS_TRIED)]


def _odd_texts(grammar: Grammar, texts: Sequence[str]) -> Iterator[tuple[_Suspect, Sequence[str]]]:
    """What editors and systems do to text unseen, each with the texts that show it."""
    unit = grammar.unit
    odd = [text for text in texts if normalised(text) != text]
    if unit != "chars":
        odd = [text for text in odd if BYTE_ORDER_MARK in text]  # Splitting mends the rest.
    elif padded := [text for text in texts if text.strip() != text]:
        cause = "a final newline or other white space is in the way"
        yield _Suspect(cause, "try --strip", unit, str.strip), padded
    if odd:
        cause = _oddities(_few(odd))
        yield _Suspect(cause, "try --normalise", unit, normalised), odd
        both = _Suspect(cause, "try --normalise --strip", unit, lambda t: normalised(t).strip())
        yield both, [text for text in odd if both.mend(text) != normalised(text)]
    if unit != "chars":
        return
    if any(map(unicodedata.combining, "".join(grammar.words))):
        cause, decomposed = (
            "the grammar's accents are decomposed",
            partial(unicodedata.normalize, "NFD"),
        )
        suspect = _Suspect(cause, "save it in the form NFC", unit, decomposed)
        yield suspect, [text for text in texts if decomposed(text) != text]
    if "\r" in grammar.words:
        cause, remedy = "the grammar wants CRLF line ends", "give the corpus those, or allow LF"
        suspect = _Suspect(cause, remedy, unit, lambda text: text.replace("\n", "\r\n"))
        yield suspect, [text for text in texts if "\n" in text and "\r" not in text]


def _oddities(texts: Sequence[str]) -> str:
    text = " ".join(texts)
    shown = {
        "CRLF line ends": "\r" in text,
        "decomposed accents": not unicodedata.is_normalized("NFC", text),
        "stray byte-order marks": BYTE_ORDER_MARK in text,
    }
    return " and ".join(name for name, is_shown in shown.items() if is_shown) + " are in the way"


def _other_units(
    grammar: Grammar, texts: Sequence[str]
) -> Iterator[tuple[_Suspect, Sequence[str]]]:
    """Units that pass a quick test, since trying one reads the grammar again."""
    if grammar.unit == "chars":
        if any(" " in text.strip() for text in texts) and not grammar.knows(" "):
            cause = "the corpus has spaces between its tokens"
            yield _Suspect(cause, "try --tokens words", "words"), texts
        return
    if not texts:
        return
    strange = [text for text in texts if not all(map(grammar.knows, tokenise(text, grammar.unit)))]
    if grammar.unit == "words":
        lowered = {normalise(word, "text") for word in grammar.words}
        if any(lowered.issuperset(tokenise(text, "text")) for text in strange):
            cause = "letter case, or punctuation stuck to a word, is in the way"
            yield _Suspect(cause, "try --tokens text", "text"), texts
    letters = set("".join(grammar.words))
    if any(all(char in letters or grammar.knows(char) for char in text) for text in strange):
        cause = "the grammar seems to be over characters"
        yield _Suspect(cause, "try --tokens chars", "chars"), texts


def _covered(grammar: Grammar, unit: Unit, texts: Sequence[str], settings: Settings) -> list[bool]:
    if not texts:
        return []
    try:
        grammar = as_grammar(grammar, unit)
        result = measure(grammar, Corpus(texts).tokenised(grammar.unit), settings)
    except GrambitsError:
        return []  # The grammar makes no sense in that unit, so it is no remedy.
    return [index not in result.failures for index in range(result.sentences)]
