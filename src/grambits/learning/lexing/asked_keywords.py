"""Ask the oracle which words are keywords. A sample stays valid if a name in it is misspelled.

    goto done        gotq done   is invalid, so `goto` is a keyword
                     goto donq   is valid, so `done` is a name

The guess from the samples alone takes each keyword that only one sample has for a name.
"""

from __future__ import annotations

import re
from collections import defaultdict

from grambits.learning.lexing.lexer import Key, is_name
from grambits.learning.lexing.terminals import Sample, Terminals
from grambits.learning.oracle import Questions
from grambits.learning.thresholds import VERY_RARE

SAMPLES_PER_WORD = 3


def misspelled(word: str) -> str:
    """Return the word with another last letter, in the same case."""

    def other(letter: re.Match[str]) -> str:
        replacement = "x" if letter[0] in "qQ" else "q"
        return replacement.upper() if letter[0].isupper() else replacement

    return re.sub("[A-Za-z](?=[^A-Za-z]*$)", other, word)


def asked_keywords(terminals: Terminals, questions: Questions) -> set[Key]:
    """Return the words that were taken for names, but are keywords."""
    holders: dict[Key, list[Sample]] = defaultdict(list)
    for sample in sorted(terminals.samples, key=lambda sample: len(sample.tokens)):
        for word in dict.fromkeys(map(terminals.literal_key, sample.tokens)):
            if is_name(word[0]) and word not in terminals.keywords:
                holders[word].append(sample)

    def with_misspelling(sample: Sample, word: Key | None) -> str:
        return "".join(
            token.gap
            + (misspelled(token.text) if terminals.literal_key(token) == word else token.text)
            for token in sample.tokens
        )

    keywords = set()
    with questions.spending(VERY_RARE):
        for word in sorted(holders, key=lambda word: -len(holders[word])):
            samples = holders[word][:SAMPLES_PER_WORD]
            verdicts = questions.ask_all([with_misspelling(sample, word) for sample in samples])
            refused = [sample for sample, ok in zip(samples, verdicts, strict=True) if ok is False]
            if any(questions.ask_all([with_misspelling(sample, None) for sample in refused])):
                keywords.add(word)
    return keywords
