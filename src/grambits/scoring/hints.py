"""Find the evident reason why sentences are not covered, and the option that mends it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from grambits.base.files import BYTE_ORDER_MARK
from grambits.base.tokens import Unit, normalise, normalised, tokenise
from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.rules import Grammar
from grambits.inputs import as_grammar
from grambits.scoring.result import Score
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Choices, Settings

SENTENCES_TRIED = 10
CHARACTERS_TRIED = 2000
LONGEST_TRIED = 50_000
"""One sentence of up to this length is tried, even if it passes `CHARACTERS_TRIED`."""


class _Suspect(NamedTuple):
    """A cause, and how to test it: by mending the text, or by reading the grammar another way."""

    cause: str
    remedy: str
    unit: Unit
    mend: Callable[[str], str] = str
    ignore: str = ""


def hints(
    grammar: Grammar, corpus: Corpus, covered: Iterable[bool], settings: Settings
) -> list[Notice]:
    """Return at most one remedy, which covered more when it was tried on a few sentences."""
    failures: dict[str, Place] = {}
    successes: dict[str, Place] = {}
    for text, place, is_covered in zip(corpus.texts, corpus.places, covered, strict=True):
        if isinstance(text, str) and len(text) <= LONGEST_TRIED:
            (successes if is_covered else failures).setdefault(text, place)
    if not failures:
        return []
    choices: Choices = "weights" if grammar.weighted else "uniform"
    settings = replace(settings, choices=choices, ambiguity="best", scheduler=None)
    texts = sorted(failures, key=len)
    for suspect, suspected in _odd_texts(grammar, texts):
        if helped := _covered(grammar, suspect, _few(suspected), settings):
            return [Notice(suspect.cause, suspect.remedy, failures[helped[0]])]

    # Another unit can lose sentences too, so each of these is weighed by what it gains in all.
    tried, kept = _few(texts), _few(sorted(successes, key=len))
    best, most_gained = [], 0.0
    for suspect in _other_readings(grammar, texts, settings):
        now_covered = set(_covered(grammar, suspect, [*tried, *kept], settings))
        helped = [text for text in tried if text in now_covered]
        gained = len(helped) / len(tried) * len(failures)
        if kept:
            gained -= len(set(kept) - now_covered) / len(kept) * len(successes)
        if gained > most_gained:
            best, most_gained = [Notice(suspect.cause, suspect.remedy, failures[helped[0]])], gained
    return best


def score_hints(score: Score, corpus: Corpus) -> list[Notice]:
    covered = (index not in score.failures for index in range(score.sentences))
    return hints(score.grammar, corpus, covered, score.settings)


def _few(texts: Sequence[str]) -> Sequence[str]:
    """Return the first text, and those of the next few that are short."""
    return [*texts[:1], *(t for t in texts[1:SENTENCES_TRIED] if len(t) <= CHARACTERS_TRIED)]


def _odd_texts(grammar: Grammar, texts: Sequence[str]) -> Iterator[tuple[_Suspect, Sequence[str]]]:
    """Yield what editors and systems do to text unseen, each with the texts that show it."""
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


def _other_readings(
    grammar: Grammar, failures: Sequence[str], settings: Settings
) -> Iterator[_Suspect]:
    """Yield the options that pass a quick test, since trying one reads the grammar again."""
    texts, spaces = _few(failures), set(filter(str.isspace, "".join(failures)))
    pattern = " " if spaces == {" "} else r"\s"
    spacing = "the corpus has white space where the grammar allows none"
    if grammar.unit == "chars":
        if spaces and _fails_at_a_space(grammar, texts, settings):
            yield _Suspect(spacing, f"try --ignore '{pattern}'", "chars", ignore=pattern)
            if not grammar.knows(" "):
                yield _Suspect(spacing, "try --tokens words", "words")
        return
    strange = [text for text in texts if not all(map(grammar.knows, tokenise(text, grammar.unit)))]
    letters = set("".join(grammar.words))

    def is_spelled(text: str) -> bool:
        return all(char in letters or grammar.knows(char) for char in text)

    cause = "the grammar seems to be over characters"
    if any(map(is_spelled, strange)):
        yield _Suspect(cause, "try --tokens chars", "chars")
    if grammar.unit == "words":
        lowered = {normalise(word, "text") for word in grammar.words}
        if any(lowered.issuperset(tokenise(text, "text")) for text in strange):
            stuck = "letter case, or punctuation stuck to a word, is in the way"
            yield _Suspect(stuck, "try --tokens text", "text")
    if spaces and any(is_spelled("".join(text.split())) for text in strange):
        yield _Suspect(cause, f"try --tokens chars --ignore '{pattern}'", "chars", ignore=pattern)


def _fails_at_a_space(grammar: Grammar, texts: Sequence[str], settings: Settings) -> bool:
    spaced = [text for text in texts if any(map(str.isspace, text))]
    failures = _failures(grammar, spaced, settings) if spaced else {}
    return any(spaced[index][at : at + 1].isspace() for index, at in failures.items())


def _covered(
    grammar: Grammar, suspect: _Suspect, texts: Sequence[str], settings: Settings
) -> list[str]:
    """Return the texts that are covered once the suspect's remedy is applied."""
    if not texts:
        return []
    try:
        if suspect.ignore and grammar.origin:
            grammar = grammar.origin.read(suspect.unit, ignore=suspect.ignore)
        grammar = as_grammar(grammar, suspect.unit)
        failures = _failures(grammar, list(map(suspect.mend, texts)), settings)
    except GrambitsError:
        return []  # The grammar makes no sense when it is read so, so this is no remedy.
    return [text for index, text in enumerate(texts) if index not in failures]


def _failures(grammar: Grammar, texts: Sequence[str], settings: Settings) -> Mapping[int, int]:
    """Return the token at which each text fails that is not covered, by the text's index."""
    scorer = Scorer(Corpus(texts).tokenised(grammar.unit), settings)
    return scorer.score(grammar).failures
