"""Treebank grammars: rules by relative frequency (Charniak 1996), with smoothed words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import floor
from typing import Any

from grambits.base.names import Names, Numbering
from grambits.grammar.rules import Grammar, Nonterminal, Rule, Symbol
from grambits.grammar.trees.markovise import Labels, Markovisation
from grambits.grammar.trees.tree import Tree, with_one_root
from grambits.treebank.data import Data, as_trees
from grambits.treebank.models.pcfg import Pcfg
from grambits.treebank.models.smoothing import (
    DEFAULT_SMOOTHING,
    Smoothing,
    discounted,
    discounts,
    pooled,
    require_smoothing,
    smoothed_words,
)
from grambits.treebank.models.unseen import Unseen

LocalTree = tuple[Nonterminal, tuple[Symbol, ...]]


def estimate_pcfg(data: Data, *, smoothing: Smoothing = DEFAULT_SMOOTHING) -> Pcfg:
    return read_off(with_one_root(as_trees(data)), "pcfg", {"smoothing": smoothing}, {})


def estimate_markov_pcfg(
    data: Data,
    *,
    smoothing: Smoothing = DEFAULT_SMOOTHING,
    horizontal: int = 1,
    vertical: int = 2,
    split_tags: bool = True,
) -> Pcfg:
    markovisation = Markovisation(horizontal, vertical, split_tags)
    trees = [markovisation.apply(tree) for tree in with_one_root(as_trees(data))]
    options = {"smoothing": smoothing, "horizontal": horizontal, "vertical": vertical}
    options["split_tags"] = split_tags
    return read_off(trees, "markov-pcfg", options, markovisation.labels)


def productions(tree: Tree, numbers: Numbering) -> list[LocalTree]:
    """The rule at each node."""
    return [
        (
            numbers[node.label],
            tuple([c if isinstance(c, str) else numbers[c.label] for c in node.children]),
        )
        for node in tree.nodes()
    ]


def read_off(trees: Sequence[Tree], kind: str, options: Mapping[str, Any], labels: Labels) -> Pcfg:
    """The grammar of trees that have one root label. Its weights are counts, less discounts."""
    numbers = Numbering()
    counts: Counter[LocalTree] = Counter()
    for tree in trees:
        counts.update(productions(tree, numbers))
    return from_counts(counts, numbers, kind, options, labels)


def from_counts(
    counts: Mapping[LocalTree, int],
    numbers: Numbering,
    kind: str,
    options: Mapping[str, Any],
    labels: Labels,
) -> Pcfg:
    """The nonterminal 0 is the start."""
    require_smoothing(smoothing := options["smoothing"])
    if smoothing == "none":
        rules = [Rule(head, body, float(count)) for (head, body), count in counts.items()]
    else:
        labels = dict(labels)
        options = {**options, **_unseen(counts, list(numbers), labels).as_options()}
        rules = [*_smoothed(counts, smoothing, numbers, labels)]
    rules.sort(key=lambda rule: (rule.head, -rule.weight))
    return Pcfg.of(kind, Grammar(tuple(numbers), tuple(rules), weighted=True), options, labels)


def _unseen(counts: Mapping[LocalTree, int], names: Sequence[str], labels: Labels) -> Unseen:
    phrases, words = [], []
    for (head, body), count in counts.items():
        if len(body) == 1 and isinstance(body[0], str):
            words.append((labels.get(names[head]) or names[head], body[0], count))
        else:
            phrases.append(count)
    unseen = Unseen.estimated(phrases, words)
    if labels:
        return unseen  # A Markovised phrase is several rules, and no count says how rare it is.
    discount = max(discounts(phrases, "kneser-ney").values(), default=0.0)
    return unseen._replace(new_productions=0.0, discount=floor(discount * 1000) / 1000)


def _smoothed(
    counts: Mapping[LocalTree, int],
    smoothing: Smoothing,
    numbers: Numbering,
    labels: dict[str, str | None],
) -> Iterator[Rule]:
    """Each tag reserves mass for unknown words.

    The parts of a tag that was split reserve theirs for a new, hidden nonterminal that has the
    words of them all: NN^NP -> NN^any, and NN^any -> "cat" | %unknown("lower").
    """
    names = tuple(numbers)
    vocabulary: Counter[str] = Counter()
    tags: dict[str, dict[Nonterminal, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for (head, body), count in counts.items():
        vocabulary.update({word: count for word in body if isinstance(word, str)})
        if len(body) == 1 and isinstance(body[0], str):
            tags[labels.get(names[head]) or names[head]][head][body[0]] = count
        else:
            yield Rule(head, body, float(count))
    unused = Names(*names)
    wholes: dict[Nonterminal, Mapping[str, int]] = {}
    for tag, parts in tags.items():
        if len(parts) == 1:
            wholes |= parts
        else:
            labels[name := unused.fresh(f"{tag}^any")] = None
            wholes[whole := numbers[name]] = pooled(parts.values(), smoothing)
            for part, seen in parts.items():
                left, reserved = discounted(seen, discounts(seen.values(), smoothing))
                yield from (Rule(part, (word,), weight) for word, weight in left.items())
                yield Rule(part, (whole,), reserved)
    for whole, words in smoothed_words(wholes, vocabulary, smoothing).items():
        yield from (Rule(whole, (word,), weight) for word, weight in words.items())
