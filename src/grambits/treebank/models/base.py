"""What every model can do: parse sentences, give probabilities, and be written to a file."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from grambits.base.files import AnyPath, write_whole
from grambits.base.tokens import Unit, has_space, tokenise
from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.markovise import Labels
from grambits.grammar.trees.penn import CLEANING_OPTIONS, Cleaning
from grambits.grammar.trees.tree import Tree
from grambits.scoring.settings import Settings
from grambits.treebank.models.header import with_header
from grambits.treebank.models.unseen import Unseen

Tags = Sequence[str | None]

SEEN_FIRST = "unseen events only where nothing else parses"
"""A shortcut that several models' searches take, as `method` names it."""

BITS_A_PHRASE = 2.0**14
"""In a row of phrases: more than any costs, so that bits only decide between rows of one length."""
BITS_A_LONE_WORD = 2 * BITS_A_PHRASE
"""So a word takes a tag if it has one."""


@dataclass(frozen=True)
class Job:
    """Sentences for a model, perhaps with their tags. Only some models take the last two."""

    sentences: Sequence[Sentence]
    settings: Settings
    tags: Sequence[Tags] | None = None
    objective: str | None = None
    prune: float | None = None

    def tags_of(self, index: int) -> Tags:
        return self.tags[index] if self.tags else [None] * len(self.sentences[index])

    def part(self, indices: Sequence[int]) -> Job:
        tags = self.tags and [self.tags[index] for index in indices]
        return replace(self, sentences=[self.sentences[index] for index in indices], tags=tags)


class BestTree(NamedTuple):
    """A tree that is not whole has any root above a row of phrases and words."""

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


@dataclass(frozen=True, repr=False, eq=False)
class Model(ABC):
    """`options` say how it was estimated, and `labels` how its nonterminals show in a tree."""

    kind: str
    options: Mapping[str, Any] = field(default_factory=dict)
    labels: Labels = field(default_factory=dict)
    unit: Unit = "words"
    path: str = ""
    warnings: Sequence[Notice] = ()

    @property
    @abstractmethod
    def grammar(self) -> Grammar:
        """The plain rules, which `score` takes. They may be built only when asked for."""

    @abstractmethod
    def sentence_bits(self, job: Job) -> list[float]:
        """Return -log₂ of each sentence's probability. An unknown word counts as its UNKNOWN."""

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        """Return the same for trees whose root is the model's or, by default, for their words."""
        return self.sentence_bits(Job([tree.words() for tree in trees], settings))

    def best_trees(self, job: Job) -> list[Tree | None]:
        """Return a tree in the treebank's shape for each sentence that has one."""
        cause = f"a model of the kind {self.kind} gives no trees"
        raise GrambitsError(cause, "estimate one with --model pcfg", Place(self.path))

    def candidates(self, job: Job, k: int) -> list[list[Tree]]:
        """Return for each sentence distinct trees, among which the best `k` are looked for."""
        raise GrambitsError(f"a model of the kind {self.kind} cannot rank trees", "leave out -k")

    def ranked_trees(self, job: Job, k: int) -> list[list[tuple[Tree, float]]]:
        """Return for each sentence up to `k` trees with their bits, the most probable first."""
        candidates = self.candidates(job, k)
        bits = iter(self.tree_bits([tree for trees in candidates for tree in trees], job.settings))
        priced = ([(tree, next(bits)) for tree in trees] for trees in candidates)
        return [sorted(trees, key=lambda pair: pair[1])[:k] for trees in priced]

    def last_resort(self, job: Job) -> list[BestTree]:
        """Return what can be made of sentences to which `best_trees` gives nothing."""
        return [NO_ANSWER] * len(job.sentences)

    def rescued(self, job: Job, failed: Sequence[int], priced: bool) -> dict[int, BestTree]:
        """Return the last resort of some sentences. If `priced`, a whole tree has a ranking."""
        answers = dict(zip(failed, self.last_resort(job.part(failed)), strict=True))
        whole = {index: tree for index, (tree, is_whole, _) in answers.items() if tree and is_whole}
        if whole and priced:
            bits = self.tree_bits([*whole.values()], job.settings)
            for (index, tree), own in zip(whole.items(), bits, strict=True):
                answers[index] = BestTree(tree, True, [(tree, own)])
        return answers

    def method(
        self, *, k: int | None = None, objective: str | None = None, prune: float | None = None
    ) -> str:
        """Return how trees are chosen under these options, or "" for the exact best tree."""
        return ""

    @property
    def caveat(self) -> str:
        """Why `sentence_bits` is not exact, if it is not."""
        return ""

    @property
    def unseen(self) -> Unseen:
        return Unseen.stated(self.options)

    @property
    def cleaning(self) -> Cleaning:
        """How its trees were read, which is how its input must be."""
        return Cleaning(*(bool(self.options.get(name)) for name in CLEANING_OPTIONS))

    @property
    def stages(self) -> Sequence[Stage]:
        """What the estimator went through, if it has just run in rounds."""
        return ()

    @property
    def words(self) -> Collection[str]:
        return self.grammar.words

    @property
    def root(self) -> str:
        return self.shown[self.grammar.start] or ""

    @property
    def size(self) -> int:
        return len(self.grammar.rules)

    def knows(self, word: str) -> bool:
        """Return whether a word is the model's own, or one of its classes has it."""
        return self.grammar.knows(word)

    def has_label(self, label: str) -> bool:
        return label in self.shown

    @cached_property
    def shown(self) -> list[str | None]:
        """The label of each nonterminal, or None if it is hidden. The start never is."""
        names, start = self.grammar.names, self.grammar.start
        shown = [self.labels.get(name, name) for name in names]
        shown[start] = shown[start] or names[start]
        return shown

    def for_sentences(self, sentences: Iterable[Sentence]) -> Model:
        """Return the model whose words are split as those of these sentences are."""
        return self

    def rules_text(self) -> str:
        from grambits.formats.writers.native import to_cfg

        return to_cfg(self.grammar, as_model=True)

    def text(self) -> str:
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


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ListedModel(Model):
    """A model that is held as its plain rules."""

    listed: Grammar

    @classmethod
    def of(cls, kind: str, grammar: Grammar, options: Mapping[str, Any], labels: Labels) -> Self:
        unit, path, warnings = grammar.unit, grammar.path, grammar.warnings
        return cls(kind, options, labels, unit, path, warnings, listed=grammar)

    @property
    def grammar(self) -> Grammar:
        return self.listed
