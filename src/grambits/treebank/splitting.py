"""Split a parser's input lines into words. A line may be split already, raw text, or word/TAG."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from grambits.base.progress import announce
from grambits.base.tokens import normalise
from grambits.corpus.corpus import Corpus
from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, Place
from grambits.grammar.trees.tree import escape
from grambits.treebank.data import Data, are_trees, corpus_of
from grambits.treebank.models.base import Model, Tags

Split = Literal["auto", "spaces", "penn", "tagged"]
SPLITS: tuple[Split, ...] = get_args(Split)

# Other ways in which a treebank may write a word.
_OTHER_BRACKETS = {
    "[": ("-LSB-", "-LCB-"),
    "]": ("-RSB-", "-RCB-"),
    "{": ("-LCB-",),
    "}": ("-RCB-",),
}
_OTHER_PUNCTUATION = {
    "``": ("“", '"'),
    "''": ("”", '"'),
    "`": ("‘", "'"),
    "--": ("—", "–"),
    "...": ("…",),
}
_TO_ASCII = str.maketrans({"“": " `` ", "”": '" ', "‘": " ` ", "’": "'", "…": " ... ", "—": " -- "})
_PENN_LENGTHS = {'"': 2, "“": 2, "”": 2, "—": 2, "…": 3}
"""How many characters the tokeniser turns each of these into, as it turns “ into ``.

That is needed to find the original text of each token.
"""
_KEPT_AMPERSAND = "\ue000"  # NLTK would split AT&T, which the treebank does not.
_LOOSE_PUNCTUATION = frozenset({",", ".", "?", "!", ";", ":", "n't", "'s", "``", "''"})
_STUCK_PUNCTUATION = re.compile(
    r"""^["“(]\w|\w[,;:?!"”)]$|\w[.?!,]["”)]$|\w['’](s|t|m|d|re|ve|ll)$"""
)
"""Finds punctuation or a contraction that is attached to a word, as in `(see`, `so,` or `it's`."""


class SplitSentences(NamedTuple):
    sentences: Sequence[Sentence]
    tags: Sequence[Tags] | None


def split_words(model: Model, data: Data, split: Split) -> SplitSentences:
    """Return the words of each sentence, and their tags if the input has them as word/TAG.

    Trees and lists of tokens are never split again, and nor is the text for a model of characters.
    """
    if split not in SPLITS:
        raise GrambitsError(f"there is no split {split}", f"use one of {', '.join(SPLITS)}")
    corpus = corpus_of(data)
    if split in ("penn", "tagged") and (model.unit != "words" or are_trees(data)):
        raise GrambitsError(f"--split {split} is for text, and a model of words", "leave it out")
    sentences = corpus.tokenised(model.unit).sentences
    if split == "spaces" or model.unit != "words" or are_trees(data):
        return SplitSentences(sentences, None)
    if separator := _tag_separator(model, sentences, is_certain=split == "tagged"):
        if split == "auto":
            announce(f"The input is read as word{separator}TAG. --split spaces turns that off.")
        return _tagged(sentences, separator, corpus.places)
    lines = [text for text in corpus.texts if isinstance(text, str)]
    if split == "auto":
        if not _is_raw(lines, model.words):
            return SplitSentences(sentences, None)
        announce("The input is split as in the Penn Treebank. --split spaces turns that off.")
    split_lines = _penn_words(lines, model.words)
    texts = [next(split_lines) if isinstance(text, str) else text for text in corpus.texts]
    return SplitSentences(Corpus(texts, places=corpus.places).tokenised("words").sentences, None)


def as_known(model: Model, sentence: Sentence) -> Sentence:
    """Return the words as the model writes them: it may know `(` as -LRB-, or 1/2 as 1\\/2."""
    known = model.words
    return tuple([word if word in known else _known_variant(word, known) for word in sentence])


def _known_variant(word: str, known: Collection[str]) -> str:
    with_backslashes = word.replace("/", "\\/").replace("*", "\\*")
    others = _OTHER_BRACKETS.get(word) or _OTHER_PUNCTUATION.get(word, ())
    variants = (escape(word), with_backslashes, *others)
    return next((variant for variant in variants if variant in known), word)


def _tag_separator(model: Model, sentences: Sequence[Sentence], is_certain: bool) -> str | None:
    """Return what stands between word and tag, if most tokens end in a label of the model."""
    tokens = [token for sentence in sentences[:100] for token in sentence]
    for separator in "/_":
        parts = [token.rpartition(separator) for token in tokens if token not in model.words]
        labels = [tag for word, _, tag in parts if word]
        known = set(filter(model.has_label, set(labels)))
        if 2 * sum(label in known for label in labels) > len(tokens):
            return separator
    return "/" if is_certain else None


def _tagged(
    sentences: Sequence[Sentence], separator: str, places: Sequence[Place]
) -> SplitSentences:
    words: list[Sentence] = []
    tags: list[Tags] = []
    for sentence, place in zip(sentences, places, strict=True):
        parts = [token.rpartition(separator) for token in sentence]
        for token, (word, _, tag) in zip(sentence, parts, strict=True):
            if not word or not tag:
                remedy = f"write each word as word{separator}TAG, or use --split spaces"
                raise GrambitsError(f"{token[:40]!r} has no tag", remedy, place)
        words.append(tuple([word for word, _, _ in parts]))
        tags.append([escape(tag) for _, _, tag in parts])
    return SplitSentences(words, tags)


def _is_raw(lines: Sequence[str], known: Collection[str]) -> bool:
    """Return whether the lines look like raw text, for a model that has punctuation as words.

    Each line votes. Punctuation between spaces shows that a line is split already. Otherwise,
    punctuation that is attached to an unknown word shows that it is raw.
    """
    if not any(punctuation in known for punctuation in _LOOSE_PUNCTUATION):
        return False
    stuck = loose = 0
    for tokens in filter(None, map(str.split, lines)):
        unknown = [token for token in tokens if token not in known]
        stem = tokens[-1][:-1]
        has_stop = tokens[-1] == f"{stem}." and (stem in known or stem.isalpha())
        if not _LOOSE_PUNCTUATION.isdisjoint(tokens):
            loose += 1
        elif (has_stop and tokens[-1] in unknown) or any(map(_STUCK_PUNCTUATION.search, unknown)):
            stuck += 1
    return stuck > loose


def _penn_words(lines: Sequence[str], known: Collection[str]) -> Iterator[list[str]]:
    """Yield the words of each line, split as in the Penn Treebank."""
    from nltk.tokenize import NLTKWordTokenizer

    tokeniser = NLTKWordTokenizer()
    for line in lines:
        line = normalise(line, "words")
        typed = re.sub(r"(?<=\w)&(?=\w)", _KEPT_AMPERSAND, line).translate(_TO_ASCII)
        tokens = tokeniser.tokenize(typed)
        pairs = _with_originals([token.replace(_KEPT_AMPERSAND, "&") for token in tokens], line)
        words = [_chosen_variant(original, penn, known) for original, penn in pairs]
        match words:
            case [*_, last, "."] if last not in known and f"{last}." in known:
                words[-2] += "."  # A final abbreviation keeps its dot, as in `U.S. .`
        yield words


def _with_originals(tokens: Iterable[str], line: str) -> Iterator[tuple[str, str]]:
    """Yield (original text, token) for each token that the tokeniser made of the line."""
    characters = iter("".join(line.split()))
    for token in tokens:
        original, length = "", 0
        while length < len(token) and (character := next(characters, "")):
            original += character
            length += _PENN_LENGTHS.get(character, 1)
        yield original, token


def _chosen_variant(original: str, penn: str, known: Collection[str]) -> str:
    """Return the user's quote or dash, unless the model knows it only in another form."""
    variants = (original, penn, *_OTHER_PUNCTUATION.get(penn, ()), penn.replace("'", "’"))
    return next((variant for variant in variants if variant in known), original)
