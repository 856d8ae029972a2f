"""Estimate a PCFG from the relative frequencies of a treebank's rules (Charniak 1996).

The weights of the grammar are counts. Smoothing lowers those of words, and gives what it takes to
unknown words.
"""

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
    back_off_counts,
    discounted,
    discounts,
    require_smoothing,
    smoothed_words,
)
from grambits.treebank.models.unseen import Unseen

LocalTree = tuple[Nonterminal, tuple[Symbol, ...]]
"""The head and body of a rule."""


def estimate_pcfg(data: Data, *, smoothing: Smoothing = DEFAULT_SMOOTHING) -> Pcfg:
    return _from_trees(with_one_root(as_trees(data)), "pcfg", {"smoothing": smoothing}, {})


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
    orders = {"horizontal": horizontal, "vertical": vertical}
    options = {"smoothing": smoothing, **orders, "split_tags": split_tags}
    return _from_trees(trees, "markov-pcfg", options, markovisation.labels)


def productions(tree: Tree, numbers: Numbering) -> list[LocalTree]:
    """Return the rule at each node of the tree. `numbers` gains any labels that are new."""
    return [
        (
            numbers[node.label],
            tuple([c if isinstance(c, str) else numbers[c.label] for c in node.children]),
        )
        for node in tree.nodes()
    ]


def _from_trees(
    trees: Sequence[Tree], kind: str, options: Mapping[str, Any], labels: Labels
) -> Pcfg:
    """Return the PCFG of trees that all have the same root label."""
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
    """Return the PCFG of counted rules, smoothed as `options` say. Nonterminal 0 is the start."""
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
    """Estimate how much probability goes to unseen productions and tags."""
    phrases, words = [], []
    for (head, body), count in counts.items():
        if len(body) == 1 and isinstance(body[0], str):
            words.append((labels.get(names[head]) or names[head], body[0], count))
        else:
            phrases.append(count)
    unseen = Unseen.estimated(phrases, words)
    if labels:
        # A Markovised phrase is several rules, so no count says how rare it is, and none is
        # discounted. All phrases give up the same share instead.
        return unseen
    discount = max(discounts(phrases, "kneser-ney").values(), default=0.0)
    return unseen._replace(new_productions=0.0, discount=floor(discount * 1000) / 1000)


def _smoothed(
    counts: Mapping[LocalTree, int],
    smoothing: Smoothing,
    numbers: Numbering,
    labels: dict[str, str | None],
) -> Iterator[Rule]:
    """Yield the rules, with each tag reserving some of its mass for unknown words.

    If Markovisation has split a tag, its subtags back off to a new, hidden nonterminal that has the
    words of them all: NN^NP -> NN^any, and NN^any -> "cat" | %unknown("lower"). `numbers` and
    `labels` gain those nonterminals.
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
    new_names = Names(*names)
    unsplit: dict[Nonterminal, Mapping[str, int]] = {}
    for tag, subtags in tags.items():
        if len(subtags) == 1:
            unsplit |= subtags
            continue
        name = new_names.fresh(f"{tag}^any")
        labels[name] = None
        back_off = numbers[name]
        unsplit[back_off] = back_off_counts(subtags.values(), smoothing)
        for subtag, seen in subtags.items():
            weights, reserved = discounted(seen, discounts(seen.values(), smoothing))
            yield from (Rule(subtag, (word,), weight) for word, weight in weights.items())
            yield Rule(subtag, (back_off,), reserved)
    for head, words in smoothed_words(unsplit, vocabulary, smoothing).items():
        yield from (Rule(head, (word,), weight) for word, weight in words.items())
