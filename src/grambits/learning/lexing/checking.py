"""Let the oracle check what was guessed about the tokens: the keywords and the white space.

A sample stays valid if a name in it is misspelled.

    goto done        gotq done   is invalid, so `goto` is a keyword
                     goto donq   is valid, so `done` is a name

The guess from the samples alone takes each keyword that only one sample has for a name.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grambits.learning.lexing.lexer import SPACE, Key, Lexer, is_name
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


def with_asked_space(lexer: Lexer, samples: Sequence[Sample], questions: Questions) -> Lexer:
    """Return the lexer without the kinds of white space that are unseen and refused."""
    gaps = "".join({token.gap for sample in samples for token in sample.tokens})
    spaced = (tokens for tokens, _ in samples if any(token.gap == " " for token in tokens))
    tokens, regex = min(spaced, key=len, default=()), lexer.regexes.get(SPACE, "")
    with questions.spending(VERY_RARE):
        for blank, escape in (("\t", r"\t"), ("\r", r"\r")):
            if tokens and blank not in gaps and lexer.is_guessed:
                text = "".join(token.gap.replace(" ", blank) + token.text for token in tokens)
                if questions.ask_all([text]) == [False]:
                    regex = regex.replace(escape, "")
    rules = [rule._replace(regex=regex) if rule.name == SPACE else rule for rule in lexer.rules]
    return replace(lexer, rules=rules)
