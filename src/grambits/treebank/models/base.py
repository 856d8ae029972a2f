"""An estimated model, and its file: a weighted grammar below a few comment lines.

    # grambits model 2: markov-pcfg {"smoothing": "none", "horizontal": 1, "vertical": 2}
    # label ["NP", "NP^S", "NP^VP"]
    # label [null, "NP^S/NN"]
    ...
    # end of model, checksum 1a2b3c4d

A label line gives a label of the treebank, or null for hidden nodes, and the names that have it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any, NamedTuple, TypeVar

from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, Notice, Place
from grambits.files import AnyPath, refuse_stray_bytes, write_whole
from grambits.formats import model_file
from grambits.formats.file import GrammarFile
from grambits.grammar.rules import Grammar
from grambits.parallel import each
from grambits.scoring.settings import Settings
from grambits.tokens import Unit, has_space, tokenise
from grambits.treebank.models.unseen import Unseen
from grambits.trees.markovise import Labels
from grambits.trees.tree import Tree

T = TypeVar("T")
Tags = Sequence[str | None]

SEEN_FIRST = "unseen events only where nothing else parses"
RESCORED = "the best of 2k + 20 candidates"
"""Shortcuts that several models' searches take, as `method` names them."""

BITS_A_PHRASE = 2.0**14
"""In a row of phrases: more than any costs, so that bits only decide between rows of one length."""
BITS_A_LONE_WORD = 2 * BITS_A_PHRASE
"""So a word takes a tag if it has one."""

_LABEL_LINE = re.compile(r"^[ \t]*#[ \t]*label[ \t]+(\[.*)", re.MULTILINE)


class Rescued(NamedTuple):
    """A tree that has unseen events or, if not whole, any root above the best row of phrases."""

    tree: Tree
    is_whole: bool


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


@dataclass(frozen=True, repr=False)
class Model:
    """A weighted grammar, how it was estimated, and how its names show in a tree.

    A subclass says how to parse and to price. `settings` chooses the engine and the cores.
    """

    kind: str
    grammar: Grammar
    options: Mapping[str, Any] = field(default_factory=dict)
    labels: Labels = field(default_factory=dict)

    def best_trees(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Tree | None]:
        """A tree in the treebank's shape for each sentence. A subclass may add keyword options."""
        raise GrambitsError(
            f"a model of the kind {self.kind} gives no trees",
            "estimate one with --model pcfg",
            Place(self.grammar.path),
        )

    def ranked_trees(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Tags] | None,
        settings: Settings,
        k: int,
        **options: Any,
    ) -> list[list[tuple[Tree, float]]]:
        """For each sentence up to `k` distinct trees with their bits, the most probable first."""
        candidates = self.candidates(sentences, tags, settings, k, **options)
        bits = iter(self.tree_bits([tree for trees in candidates for tree in trees], settings))
        priced = ([(tree, next(bits)) for tree in trees] for trees in candidates)
        return [sorted(trees, key=lambda pair: pair[1])[:k] for trees in priced]

    def candidates(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings, k: int
    ) -> list[list[Tree]]:
        """For each sentence distinct trees, among which the `k` most probable are looked for."""
        raise GrambitsError(f"a model of the kind {self.kind} cannot rank trees", "leave out -k")

    def last_resort(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Rescued | None]:
        """For sentences to which `best_trees` gives nothing."""
        return [None] * len(sentences)

    def sentence_bits(self, sentences: Sequence[Sentence], settings: Settings) -> list[float]:
        """-log₂ of each sentence's probability. An unknown word counts as its UNKNOWN."""
        raise NotImplementedError

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        """Likewise for trees whose root is the model's. Without trees of its own: their words."""
        return self.sentence_bits([tree.words() for tree in trees], settings)

    def rules_text(self) -> str:
        from grambits.formats.writing import to_cfg

        return to_cfg(self.grammar, as_model=True)

    def method(self, **options: Any) -> str:
        """How `best_trees` chooses under these options, where that is not the exact best tree."""
        return ""

    @property
    def caveat(self) -> str:
        """Why `sentence_bits` is not exact, if it is not."""
        return ""

    @property
    def unseen(self) -> Unseen:
        return Unseen.stated(self.options)

    @property
    def stages(self) -> Sequence[Stage]:
        """What the estimator went through, if it has just run in rounds."""
        return ()

    def bounded_below(
        self, bits: list[float], sentences: Sequence[Sentence], settings: Settings
    ) -> list[float]:
        """Where a sum over seen events is empty, one tree with unseen events is a better bound."""
        missing = [index for index, own in enumerate(bits) if own == inf]
        if not missing or not any(self.unseen):
            return bits
        rescued = self.last_resort([sentences[index] for index in missing], None, settings)
        pairs = zip(missing, rescued, strict=True)
        trees = {index: found.tree for index, found in pairs if found and found.is_whole}
        found = dict(zip(trees, self.tree_bits([*trees.values()], settings), strict=True))
        return [found.get(index, own) for index, own in enumerate(bits)]

    # Commands see the grammar only through these, so that a subclass can put off building it.

    @property
    def words(self) -> Collection[str]:
        return self.grammar.words

    @property
    def root(self) -> str:
        return self.shown[self.grammar.start] or ""

    @property
    def unit(self) -> Unit:
        return self.grammar.unit

    @property
    def size(self) -> int:
        return len(self.grammar.rules)

    @property
    def warnings(self) -> Sequence[Notice]:
        return self.grammar.warnings

    def knows(self, word: str) -> bool:
        """Whether a word is the model's own, or one of its classes has it."""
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

    def text(self) -> str:
        for word in self.words:
            if not has_space(word) and tokenise(word, self.unit) != (word,):
                raise GrambitsError(
                    f"{word!r} would not read back as one token under --tokens {self.unit}",
                    "use --tokens words, and no empty token",
                )
        names: dict[str | None, list[str]] = {}
        for name, label in self.labels.items():
            names.setdefault(label, []).append(name)
        lines = [f"# label {json.dumps([label, *group])}" for label, group in names.items()]
        body = "\n".join([*lines, self.rules_text()])
        return model_file.model_text(self.kind, json.dumps(dict(self.options)), body)

    def save(self, path: AnyPath) -> None:
        write_whole(path, self.text())

    def __repr__(self) -> str:
        return f"<Model {self.kind}: {self.size} rules>"


def each_sentence(
    answer: Callable[[int], T], sentences: Sequence[Sentence], settings: Settings
) -> list[T]:
    """The answer for each index, on all cores. A refusal says which sentence it is about."""

    def naming(index: int) -> T:
        try:
            return answer(index)
        except GrambitsError as error:
            cause = f"at the sentence that begins {' '.join(sentences[index][:8])!r}, {error.cause}"
            raise GrambitsError(cause, error.remedy) from None

    return each(naming, range(len(sentences)), settings, "Parsing")


def candidates_for(k: int) -> int:
    """So many by a rough measure that the `k` best by the exact one are likely to be among them."""
    return 2 * k + 20


def require_compiled(settings: Settings) -> None:
    if settings.engine == "prolog":
        raise GrambitsError("this model is parsed on the compiled engine", "drop --engine")


def require_threshold(prune: float) -> None:
    if not 0 <= prune < 1:
        raise GrambitsError(f"--prune cannot be {prune}", "give a probability below 1")


class Header(NamedTuple):
    kind: str
    options: dict[str, Any]
    labels: Labels
    place: Place


def read_header(file: GrammarFile) -> Header | None:
    """What the comments of a model file say, or None for a grammar that has none of them."""
    if not (first := model_file.first_line(file)):
        return None
    place = file.place_of(first)
    if not isinstance(options := _json(first[3]), dict) or not Unseen.stated(options).is_valid:
        raise damaged_line(place)
    labels: dict[str, str | None] = {}
    for line in _LABEL_LINE.finditer(file.text):
        match _json(line[1]):
            case [str() | None as label, *names] if all(isinstance(name, str) for name in names):
                refuse_stray_bytes(label or "", place)
                labels |= dict.fromkeys(names, label)
            case _:
                raise damaged_line(file.place_of(line))
    return Header(first[2], options, labels, place)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def damaged_line(place: Place) -> GrambitsError:
    return GrambitsError("this line of the model is damaged", "estimate the model again", place)
