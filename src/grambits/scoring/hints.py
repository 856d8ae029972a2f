"""Find a simple reason why a grammar fails on sentences, and suggest the option that mends it.

For example, a corpus with CRLF line ends needs `--normalise`. A suggestion is made only after it
has been tried on a few sentences, and has worked.
"""

from __future__ import annotations

import heapq
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from grambits.base.files import BYTE_ORDER_MARK
from grambits.base.tokens import Unit, normalise, normalised, tokenise
from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError, Notice
from grambits.grammar.rules import Grammar
from grambits.inputs import as_grammar
from grambits.scoring.result import Score
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Choices, Settings

SENTENCES_TRIED = 10
CHARACTERS_TRIED = 2000
"""A remedy is tried on the shortest few sentences that have at most this many characters."""
LONGEST_TRIED = 50_000
"""The very shortest sentence is tried even if it is longer than that, up to this length."""


class _Suspect(NamedTuple):
    """A possible cause of the failures, with the way to test it.

    The test applies `mend` to the text, and reads the grammar with `unit` and `ignore`.
    """

    cause: str
    remedy: str
    unit: Unit
    mend: Callable[[str], str] = str
    ignore: str = ""


def hints(
    grammar: Grammar, corpus: Corpus, covered: Iterable[bool], settings: Settings
) -> list[Notice]:
    """Return at most one remedy, which covered more when it was tried on a few sentences."""
    covered = list(covered)
    if all(covered):
        return []
    # Each maps a text to its first position in the corpus.
    failures: dict[str, int] = {}
    successes: dict[str, int] = {}
    for index, (text, is_covered) in enumerate(zip(corpus.texts, covered, strict=True)):
        if isinstance(text, str) and len(text) <= LONGEST_TRIED:
            (successes if is_covered else failures).setdefault(text, index)
    if not failures:
        return []

    def notice(suspect: _Suspect, mended_text: str) -> Notice:
        return Notice(suspect.cause, suspect.remedy, corpus.places[failures[mended_text]])

    choices: Choices = "weights" if grammar.weighted else "uniform"
    settings = replace(settings, choices=choices, ambiguity="best", scheduler=None)
    texts = sorted(failures, key=len)
    for suspect, suspected in _faults_of_the_text(grammar, texts):
        if helped := _covered(grammar, suspect, _few(suspected), settings):
            return [notice(suspect, helped[0])]

    # Another token unit can also lose sentences, so the remedy with the best net gain is chosen.
    failing, passing = _few(texts), _few(heapq.nsmallest(SENTENCES_TRIED, successes, key=len))
    best, most_gained = [], 0.0
    for suspect in _other_readings(grammar, texts, settings):
        now_covered = set(_covered(grammar, suspect, [*failing, *passing], settings))
        helped = [text for text in failing if text in now_covered]
        gained = len(helped) / len(failing) * len(failures)
        if passing:
            gained -= len(set(passing) - now_covered) / len(passing) * len(successes)
        if gained > most_gained:
            best, most_gained = [notice(suspect, helped[0])], gained
    return best


def score_hints(score: Score, corpus: Corpus) -> list[Notice]:
    covered = (index not in score.failures for index in range(score.sentences))
    return hints(score.grammar, corpus, covered, score.settings)


def _few(texts: Sequence[str]) -> Sequence[str]:
    """Return the first text, and those of the next few that are short."""
    return [*texts[:1], *(t for t in texts[1:SENTENCES_TRIED] if len(t) <= CHARACTERS_TRIED)]


def _faults_of_the_text(
    grammar: Grammar, texts: Sequence[str]
) -> Iterator[tuple[_Suspect, Sequence[str]]]:
    """Yield each invisible fault, such as CRLF line ends, with the texts that have it."""
    unit = grammar.unit
    odd = [text for text in texts if normalised(text) != text]
    if unit != "chars":
        odd = [text for text in odd if BYTE_ORDER_MARK in text]  # Tokenising mends the rest.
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
        cause = "the grammar's accents are decomposed"
        decomposed = partial(unicodedata.normalize, "NFD")
        suspect = _Suspect(cause, "save it in the form NFC", unit, decomposed)
        yield suspect, [text for text in texts if decomposed(text) != text]
    if "\r" in grammar.words:
        cause, remedy = "the grammar wants CRLF line ends", "give the corpus those, or allow LF"
        suspect = _Suspect(cause, remedy, unit, lambda text: text.replace("\n", "\r\n"))
        yield suspect, [text for text in texts if "\n" in text and "\r" not in text]


def _oddities(texts: Sequence[str]) -> str:
    """Return the message that names what `--normalise` would change in these texts."""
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
    """Yield the values of `--tokens` and `--ignore` that might cover more.

    Trying one means reading the grammar again, so each must first pass a quick test.
    """
    texts, spaces = _few(failures), set(filter(str.isspace, "".join(failures)))
    pattern = " " if spaces == {" "} else r"\s"
    spacing = "the corpus has white space where the grammar allows none"
    if grammar.unit == "chars":
        if spaces and _fails_at_a_space(grammar, texts, settings):
            yield _Suspect(spacing, f"try --ignore '{pattern}'", "chars", ignore=pattern)
            if not grammar.knows(" "):
                yield _Suspect(spacing, "try --tokens words", "words")
        return
    # These texts have a token that the grammar does not know.
    unknown = [text for text in texts if not all(map(grammar.knows, tokenise(text, grammar.unit)))]
    letters = set("".join(grammar.words))

    def has_known_chars(text: str) -> bool:
        return all(char in letters or grammar.knows(char) for char in text)

    cause = "the grammar seems to be over characters"
    if any(map(has_known_chars, unknown)):
        yield _Suspect(cause, "try --tokens chars", "chars")
    if grammar.unit == "words":
        lowered = {normalise(word, "text") for word in grammar.words}
        if any(lowered.issuperset(tokenise(text, "text")) for text in unknown):
            stuck = "letter case, or punctuation stuck to a word, is in the way"
            yield _Suspect(stuck, "try --tokens text", "text")
    if spaces and any(has_known_chars("".join(text.split())) for text in unknown):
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
        return []  # The grammar cannot be read in this way, so this is no remedy.
    return [text for index, text in enumerate(texts) if index not in failures]


def _failures(grammar: Grammar, texts: Sequence[str], settings: Settings) -> Mapping[int, int]:
    """Return the index of each text that is not covered, with the token at which it fails."""
    scorer = Scorer(Corpus(texts).tokenised(grammar.unit), settings)
    return scorer.score(grammar).failures
