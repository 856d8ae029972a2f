"""Tell keywords from names. A keyword is a word that stands where rare words do not.

    select NAME from NAME           Rare words stand between `select` and `from`, so a frequent
                                    word there is a name too. None stands between two names.

A word is rare if only one sample has it, so what a single file repeats is never taken for syntax.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from grambits.learning.brackets import find_brackets
from grambits.learning.lexing.lexer import END, NAME, Key, Token, is_name
from grambits.learning.rules import terminal
from grambits.learning.thresholds import MAJORITY, RARE, VERY_RARE, share

MOST_KEYWORDS = 400

FEWEST_NAMES = 5
"""With fewer rare words, the language is taken to have no names."""

COMMON_CONTEXT_SAMPLES = 4
"""If so many samples have a context, a single rare word in it is not yet taken for a name."""

VARIABLE_SIGILS = ("$", "?")
"""A word after one of these is never a keyword."""

Neighbours = tuple[Key, ...]


class _Use(NamedTuple):
    """`narrow` has the tokens on both sides of the word, and `wide` has one more on the right."""

    word: Key
    sample: int
    narrow: Neighbours
    wide: Neighbours


def caseless_words(samples: Sequence[Sequence[Token]]) -> set[str]:
    """Return, in small letters, the words that stand in one context in several spellings."""
    spellings: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for tokens in samples:
        kinds = [END, *(token.kind or token.text for token in tokens)]
        for index, (kind, text, _) in enumerate(tokens):
            if is_name(kind) and len(text) > 1:
                spellings[text.lower(), kinds[index], kinds[index + 2]].add(text)
    return {word for (word, *_), forms in spellings.items() if len(forms) > 1}


def is_case_ignored(samples: Sequence[Sequence[Token]], caseless: set[str]) -> bool:
    """Return whether many frequent words are caseless, and written both in capitals and without."""
    words = [{t.text for t in tokens if t.kind == NAME and len(t.text) > 1} for tokens in samples]
    spellings = set().union(*words)
    samples_of = Counter(word for in_sample in words for word in set(map(str.lower, in_sample)))
    frequent = [word for word, count in samples_of.items() if count >= max(RARE * len(samples), 2)]
    in_both = (word in caseless and {word, word.upper()} <= spellings for word in frequent)
    return share(in_both) > MAJORITY / 2


def find_keywords(samples: Sequence[Sequence[Key]]) -> set[Key]:
    """Return the keywords. In the samples, each word has a key of its own."""
    samples_of = Counter(key for keys in samples for key in dict.fromkeys(keys) if is_name(key[0]))
    # Words that only one sample has are taken for names, and so are many single letters.
    rare = {word for word, count in samples_of.items() if count == 1}
    letters = {word for word in samples_of if len(word[1]) == 1}
    if len(letters) > 2 * FEWEST_NAMES:
        rare |= letters
    if len(rare) < FEWEST_NAMES:
        rare = set()
    recurring = [word for word, _ in samples_of.most_common() if word not in rare]
    recurring = [word for word in recurring if not word[1].startswith(VARIABLE_SIGILS)]
    keywords, brackets = set(recurring[:MOST_KEYWORDS]), _bracket_words(samples)
    frequent = {word for word in keywords if samples_of[word] >= RARE * len(samples)}
    # Each word that turns out to be a name can show that others in its contexts are names too.
    while True:
        uses = set(_uses(samples, keywords & frequent))
        names = (_names_among(uses, rare) & keywords) - brackets
        if not names:
            return keywords | brackets
        keywords -= names
        rare |= names - frequent


def paired_words(words: Collection[Key]) -> list[tuple[Key, Key]]:
    """Return the pairs of words whose spelling shows them to be brackets, as `if` and `endif`."""
    pairs = []
    for kind, text in words:
        closers = [f"end{text}", f"end_{text}", f"END{text}", f"End{text}"]
        if text in ("if", "case"):
            closers.append(text[::-1])
        pairs += [
            ((kind, text), (kind, closer)) for closer in closers if text and (kind, closer) in words
        ]
    return pairs


def _bracket_words(samples: Sequence[Sequence[Key]]) -> set[Key]:
    """Return the words that nest like brackets, such as `function` and `end`."""
    words = dict.fromkeys(key for keys in samples for key in keys if key[0] == NAME)
    symbols = {word: terminal(number) for number, word in enumerate(words)}
    sentences = ["".join(symbols.get(key, "") for key in keys) for keys in samples]
    brackets = find_brackets(sentences, {}, list(symbols.values()))
    nesting = {*brackets, *brackets.values()}
    paired = {word for pair in paired_words(words) for word in pair}
    return paired | {word for word, symbol in symbols.items() if symbol in nesting}


def _uses(samples: Sequence[Sequence[Key]], keywords: Collection[Key]) -> Iterator[_Use]:
    """Yield each use of a word. In its contexts, all words but the `keywords` look alike."""
    for sample, keys in enumerate(samples):
        kinds = [(key[0], "") if is_name(key[0]) else key for key in keys]
        shown = [key if key in keywords else other for key, other in zip(keys, kinds, strict=True)]
        shown, kinds = [(END, ""), *shown], [*kinds, (END, "")]
        for index, word in enumerate(keys):
            if is_name(word[0]):
                narrow = shown[index], kinds[index], shown[index + 2]
                yield _Use(word, sample, narrow, (*narrow, kinds[index + 2]))


def _names_among(uses: Collection[_Use], rare: set[Key]) -> set[Key]:
    """Return the words that mostly stand where rare words stand too."""
    words: dict[Neighbours, set[Key]] = defaultdict(set)
    samples: dict[Neighbours, set[int]] = defaultdict(set)
    for use in uses:
        for context in (use.narrow, use.wide):
            words[context].add(use.word)
            samples[context].add(use.sample)
    common = {context for context in samples if len(samples[context]) >= COMMON_CONTEXT_SAMPLES}
    open_to_names = set()
    for context, seen in words.items():
        exceptions = max(VERY_RARE * len(seen), 1 if context in common else 0)
        if len(seen & rare) > exceptions:
            open_to_names.add(context)
    verdicts: dict[Key, list[bool]] = defaultdict(list)
    for word, _, narrow, wide in uses:
        verdicts[word].append(
            narrow in open_to_names and (wide in open_to_names or wide not in common)
        )
    return {word for word, among_names in verdicts.items() if share(among_names) >= MAJORITY}
