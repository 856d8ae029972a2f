"""Match the brackets of one parse with those of its gold tree (PARSEVAL: Black and others 1991)."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from grambits.errors import GrambitsError
from grambits.grammar.trees.outline import Inner, flatten, walk
from grambits.grammar.trees.tree import Tree, escape
from grambits.treebank.evalb import Parameters

QUOTES = ("'", '"', "/")
"""The words to which EVALB's QUOTE_LABEL applies."""

NO_PHRASE = "no phrase"
"""The label of a root that holds the parts of a parse together, and is no bracket itself."""

_EVALB_FUNCTION_TAGS = re.compile("[-=].*")

Status = Literal["parsed", "unparsed", "mismatched"]

Bracket = tuple[str, int, int]
"""A label, and the positions where its words start and stop."""


class Match(NamedTuple):
    """The result for one sentence.

    `gold` and `parsed` have the label of each bracket, and whether the other tree has it too.
    """

    status: Status
    length: int
    is_counted: bool = False
    gold: Sequence[tuple[str, bool]] = ()
    parsed: Sequence[tuple[str, bool]] = ()
    crossing: int = 0
    words: int = 0
    matched_tags: int = 0

    @property
    def matched(self) -> int:
        return sum(is_matched for _, is_matched in self.gold)


class _Bracketing:
    """A tree as its words, tags and phrases. Punctuation and the like do not count."""

    def __init__(self, tree: Tree, parameters: Parameters) -> None:
        root: Tree | str = tree
        outline: list[Any] = [*walk(root, _phrase)]
        flat: tuple[list[Any], list[Inner[str]]] = flatten(outline)
        leaves, self.phrases = flat
        self.words = [
            escape(leaf if isinstance(leaf, str) else leaf.children[0]) for leaf in leaves
        ]
        self.tags = ["" if isinstance(leaf, str) else leaf.label for leaf in leaves]
        self.counts = [int(tag not in parameters.deleted_tags) for tag in self.tags]
        """How often each word counts: 0 or 1, unless `_restore_quotes` puts it back twice."""

    def kept(self, items: Sequence[str]) -> list[str]:
        """Return the words or tags, each as often as it counts."""
        return [item for item, n in zip(items, self.counts, strict=True) for _ in range(n)]

    def quotes(self, parameters: Parameters) -> list[int]:
        """Return the positions of the words to which QUOTE_LABEL applies."""
        pairs = enumerate(zip(self.words, self.tags, strict=True))
        return [at for at, (word, tag) in pairs if word in QUOTES and tag in parameters.quote_tags]

    def brackets(self, parameters: Parameters) -> list[Bracket]:
        """Return the brackets over the words that count, parents first and repeats included."""
        at, brackets = [0, *accumulate(self.counts)], []
        for written, start, stop, _ in self.phrases:
            label = _EVALB_FUNCTION_TAGS.sub("", written) if parameters.as_evalb else written
            if at[start] < at[stop] and label not in parameters.deleted_phrases:
                brackets.append((label, at[start], at[stop]))
        return brackets


def _phrase(node: Tree | str) -> tuple[str | None, Sequence[Tree | str]] | None:
    if isinstance(node, str) or node.is_tag:
        return None
    return None if node.label == NO_PHRASE else node.label, node.children


def match_brackets(gold_tree: Tree, parsed_tree: Tree, parameters: Parameters) -> Match:
    gold, parsed = _Bracketing(gold_tree, parameters), _Bracketing(parsed_tree, parameters)
    if not gold.words:
        raise GrambitsError("this gold tree has no words", "is it a failed parse?", gold_tree.place)
    length = sum(tag not in parameters.deleted_for_length for tag in gold.tags)
    if parameters.as_evalb:
        if not any(parsed.counts):
            return Match("unparsed", length)
        if sum(gold.counts) != sum(parsed.counts):
            _restore_quotes(gold, parsed, parameters)
        if not _same_words(gold.kept(gold.words), parsed.kept(parsed.words), parameters):
            return Match("mismatched", length)
    elif parsed.words:
        if not _same_words(gold.words, parsed.words, parameters):
            raise different_words(
                gold_tree, parsed_tree, "give the same sentences in the same order"
            )
        parsed.counts = gold.counts

    wanted, found = gold.brackets(parameters), parsed.brackets(parameters)
    partners = _partners(wanted, found, parameters)
    taken = set(partners)
    extra = [bracket for index, bracket in enumerate(found) if index not in taken]
    return Match(
        "parsed" if parsed.words else "unparsed",
        length,
        is_counted=True,
        gold=[
            (label, partner is not None)
            for (label, _, _), partner in zip(wanted, partners, strict=True)
        ],
        parsed=[(label, index in taken) for index, (label, _, _) in enumerate(found)],
        crossing=sum(_crosses(bracket, wanted) for bracket in extra),
        words=sum(gold.counts),
        matched_tags=sum(
            map(parameters.same_label, gold.kept(gold.tags), parsed.kept(parsed.tags))
        ),
    )


def different_words(gold: Tree, parsed: Tree, remedy: str) -> GrambitsError:
    where = f" at {gold.place}" if gold.place.line else ""
    return GrambitsError(f"the words are not those of the gold tree{where}", remedy, parsed.place)


def _same_words(gold: Sequence[str], parsed: Sequence[str], parameters: Parameters) -> bool:
    if gold == parsed:
        return True
    return len(gold) == len(parsed) and all(map(parameters.same_word, gold, parsed))


def _restore_quotes(gold: _Bracketing, parsed: _Bracketing, parameters: Parameters) -> None:
    """Count in both trees a quote that one tags as punctuation and the other, say, as possessive.

    EVALB pairs quotes by their offset: the number of words before them that count. It adds 1 to the
    offset of a quote that it has put back, so it may put the same quote back again. So do we.
    """
    gold_offsets = {at: sum(gold.counts[:at]) for at in gold.quotes(parameters)}
    parsed_offsets = {at: sum(parsed.counts[:at]) for at in parsed.quotes(parameters)}

    def put_back(tree: _Bracketing, offsets: dict[int, int], position: int) -> None:
        tree.counts[position] += 1
        for later in offsets:
            if later >= position:
                offsets[later] += 1

    for in_parse, offset in parsed_offsets.items():
        parse_deletes = parsed.tags[in_parse] in parameters.deleted_tags
        for in_gold in gold_offsets:
            gold_deletes = gold.tags[in_gold] in parameters.deleted_tags
            if gold_offsets[in_gold] == offset and parse_deletes != gold_deletes:
                if parse_deletes:
                    put_back(parsed, parsed_offsets, in_parse)
                else:
                    put_back(gold, gold_offsets, in_gold)


def _partners(
    wanted: Sequence[Bracket], found: Sequence[Bracket], parameters: Parameters
) -> list[int | None]:
    """Return for each gold bracket the index of the first unused parsed one that matches it."""
    free: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for index, (_, start, stop) in enumerate(found):
        free[start, stop].append(index)
    partners: list[int | None] = []
    for label, start, stop in wanted:
        partners.append(None)
        for index in free[start, stop]:
            if not parameters.labelled or parameters.same_label(label, found[index][0]):
                free[start, stop].remove(index)
                partners[-1] = index
                break
    return partners


def _crosses(bracket: Bracket, others: Sequence[Bracket]) -> bool:
    _, start, stop = bracket
    return any(low < start < high < stop or start < low < stop < high for _, low, high in others)
