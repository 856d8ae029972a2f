"""The protocol of every treebank model: parse sentences, give probabilities, write a file.

Probabilities are given in bits, as -log₂ P. A model's nonterminals need not be the treebank's
labels: NP^S may appear as NP in a tree, and a *hidden* nonterminal does not appear at all.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

from grambits.base.files import AnyPath, write_whole
from grambits.base.tokens import Unit, has_space, tokenise
from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.writers.native import to_cfg
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.markovise import Labels
from grambits.grammar.trees.penn import CLEANING_OPTIONS, Cleaning
from grambits.grammar.trees.tree import Tree
from grambits.scoring.settings import Settings
from grambits.treebank.models.header import with_header
from grambits.treebank.models.unseen import Unseen

Tags = Sequence[str | None]
"""For each word of a sentence, the part of speech that it must get, or None for any."""

SEEN_FIRST = "unseen events only where nothing else parses"
"""How `Model.method` names an approximation that several models make."""

# A sentence without a parse is covered by a row of phrases. Each part of the row has a penalty.
BITS_PER_PHRASE = 2.0**14
"""This is more than any phrase costs, so the fewest phrases win, and probability breaks ties."""
BITS_PER_LONE_WORD = 2 * BITS_PER_PHRASE
"""This is higher still, so that a word gets a tag if it can have one."""


@dataclass(frozen=True)
class Job:
    """Sentences to parse, perhaps with tags. Only coarse-to-fine models use the last two fields."""

    sentences: Sequence[Sentence]
    settings: Settings
    tags: Sequence[Tags] | None = None
    objective: str | None = None
    prune: float | None = None

    def tags_of(self, index: int) -> Tags:
        return self.tags[index] if self.tags else [None] * len(self.sentences[index])

    def part(self, indices: Sequence[int]) -> Job:
        """Return the same job for only these sentences."""
        tags = self.tags and [self.tags[index] for index in indices]
        return replace(self, sentences=[self.sentences[index] for index in indices], tags=tags)


class BestTree(NamedTuple):
    """A model's answer for one sentence.

    If `is_whole` is false, `tree` is None or a partial parse: any root above a row of phrases and
    words. `ranking` has the most probable trees with their bits, if they were asked for.
    """

    tree: Tree | None = None
    is_whole: bool = False
    ranking: Sequence[tuple[Tree, float]] = ()


NO_ANSWER = BestTree()


class Stage(NamedTuple):
    """The description length of the training trees under one grammar, in bits."""

    model: str
    symbols: int
    rules: int
    grammar_bits: float
    weight_bits: float
    tree_bits: float

    @property
    def total_bits(self) -> float:
        return self.grammar_bits + self.weight_bits + self.tree_bits


class Model(Protocol):
    """A probability distribution over sentences and, for most kinds, over trees.

    Each class of model is a frozen dataclass that inherits from this protocol, to get its defaults.
    """

    kind: str
    options: Mapping[str, Any]
    """How it was estimated. They stand in the first line of its file."""
    labels: Labels
    """The label that each nonterminal has in a tree, where that is not its name."""
    unit: Unit
    path: str
    warnings: Sequence[Notice]
    grammar: Grammar
    """The plain rules, which `score` takes. They may be built only when asked for."""

    @property
    @abstractmethod
    def words(self) -> Collection[str]:
        """The words that the model lists."""

    @property
    @abstractmethod
    def root(self) -> str:
        """The label at the top of its trees."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of its rules."""

    @abstractmethod
    def knows(self, word: str) -> bool:
        """Return whether the model lists the word, or has a class that contains it."""

    @abstractmethod
    def has_label(self, label: str) -> bool: ...

    @abstractmethod
    def rules_text(self) -> str:
        """Return the part of the model's file between its header and its last line."""

    @abstractmethod
    def sentence_bits(self, job: Job) -> list[float]:
        """Return the bits of each sentence. An unknown word counts as the UNKNOWN of its shape."""

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        """Return the bits of each tree, whose root must be the model's.

        A model that has no trees returns the bits of their words.
        """
        return self.sentence_bits(Job([tree.words() for tree in trees], settings))

    def best_trees(self, job: Job) -> list[Tree | None]:
        """Return the best tree of each sentence, with the treebank's labels, or None."""
        cause = f"a model of the kind {self.kind} gives no trees"
        raise GrambitsError(cause, "estimate one with --model pcfg", Place(self.path))

    def candidates(self, job: Job, k: int) -> list[list[Tree]]:
        """Return for each sentence the distinct trees from which `ranked_trees` picks `k`."""
        raise GrambitsError(f"a model of the kind {self.kind} cannot rank trees", "leave out -k")

    def ranked_trees(self, job: Job, k: int) -> list[list[tuple[Tree, float]]]:
        """Return for each sentence up to `k` trees with their bits, the most probable first."""
        candidates = self.candidates(job, k)
        bits = iter(self.tree_bits([tree for trees in candidates for tree in trees], job.settings))
        rankings = []
        for trees in candidates:
            with_bits = [(tree, next(bits)) for tree in trees]
            rankings.append(sorted(with_bits, key=lambda pair: pair[1])[:k])
        return rankings

    def fallback(self, job: Job) -> list[BestTree]:
        """Try again the sentences for which `best_trees` finds no tree.

        An answer may be a tree with unseen productions or tags, or a partial parse.
        """
        return [NO_ANSWER] * len(job.sentences)

    def fallback_for(self, job: Job, failed: Sequence[int], with_bits: bool) -> dict[int, BestTree]:
        """Return the `fallback` of the sentences whose indices are `failed`.

        Under `with_bits`, each whole tree also stands in its `ranking`, with its bits.
        """
        answers = dict(zip(failed, self.fallback(job.part(failed)), strict=True))
        whole = {index: tree for index, (tree, is_whole, _) in answers.items() if tree and is_whole}
        if whole and with_bits:
            all_bits = self.tree_bits([*whole.values()], job.settings)
            for (index, tree), bits in zip(whole.items(), all_bits, strict=True):
                answers[index] = BestTree(tree, True, [(tree, bits)])
        return answers

    def method(
        self, *, k: int | None = None, objective: str | None = None, prune: float | None = None
    ) -> str:
        """Describe how trees are chosen under these options, or return "" for the exact best."""
        return ""

    @property
    def caveat(self) -> str:
        """The reason why `sentence_bits` is not exact, or "" if it is."""
        return ""

    @property
    def unseen(self) -> Unseen:
        return Unseen.from_options(self.options)

    @property
    def cleaning(self) -> Cleaning:
        """How its training trees were cleaned. Its input must be cleaned in the same way."""
        return Cleaning(*(bool(self.options.get(name)) for name in CLEANING_OPTIONS))

    @property
    def stages(self) -> Sequence[Stage]:
        """The description length after each round of training. A loaded model has none."""
        return ()

    def for_sentences(self, sentences: Iterable[Sentence]) -> Model:
        """Return the model with any words that contain spaces split as these sentences need."""
        return self

    def with_options(self, options: Mapping[str, Any]) -> Model:
        return replace(self, options=options)  # type: ignore[type-var]

    def text(self) -> str:
        """Return the content of the model's file."""
        for word in self.words:
            if not has_space(word) and tokenise(word, self.unit) != (word,):
                raise GrambitsError(
                    f"{word!r} would not read back as one token under --tokens {self.unit}",
                    "use --tokens words, and no empty token",
                )
        return with_header(self.kind, self.options, self.labels, self.rules_text())

    def save(self, path: AnyPath) -> None:
        write_whole(path, self.text())

    def __repr__(self) -> str:
        return f"<Model {self.kind}: {self.size} rules>"


@dataclass(frozen=True, repr=False, eq=False)
class ListedModel(Model):
    """A model that lists all its rules in a plain grammar."""

    kind: str
    options: Mapping[str, Any]
    labels: Labels
    unit: Unit
    path: str
    warnings: Sequence[Notice]
    grammar: Grammar

    @classmethod
    def of(cls, kind: str, grammar: Grammar, options: Mapping[str, Any], labels: Labels) -> Self:
        return cls(kind, options, labels, grammar.unit, grammar.path, grammar.warnings, grammar)

    @cached_property
    def tree_labels(self) -> list[str | None]:
        """The label of each nonterminal in a tree, or None if it is hidden. The start never is."""
        names, start = self.grammar.names, self.grammar.start
        labels = [self.labels.get(name, name) for name in names]
        labels[start] = labels[start] or names[start]
        return labels

    @property
    def words(self) -> Collection[str]:
        return self.grammar.words

    @property
    def root(self) -> str:
        return self.tree_labels[self.grammar.start] or ""

    @property
    def size(self) -> int:
        return len(self.grammar.rules)

    def knows(self, word: str) -> bool:
        return self.grammar.knows(word)

    def has_label(self, label: str) -> bool:
        return label in self.tree_labels

    def rules_text(self) -> str:
        return to_cfg(self.grammar, as_model=True)
