"""Score a parser's trees against gold trees, and against another parser's."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from grambits.base.algebra.randomisation import SIGNIFICANCE, paired_p_value
from grambits.base.display import Displayed
from grambits.base.files import AnyPath
from grambits.corpus.reading import CorpusOptions, trees_in
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.trees.penn import BLANK_LINE, EMPTY_ELEMENT, Cleaning
from grambits.grammar.trees.tree import ROOTS, Tree
from grambits.treebank.data import DataLike, as_data, require_trees
from grambits.treebank.evalb import Parameters, read_parameters
from grambits.treebank.matching import NO_PHRASE, Match, different_words, match_brackets

_FIGURES = (
    *("precision", "recall", "f1", "exact_match", "tagging_accuracy"),
    *("average_crossing", "no_crossing", "two_or_less_crossing"),
    *("sentences", "unparsed", "mismatched"),
    *("gold_brackets", "parsed_brackets", "matched_brackets", "crossing_brackets"),
)


class LabelScore(NamedTuple):
    """The scores of one label. Recall is over its gold brackets, and precision over parsed ones."""

    label: str
    gold_brackets: int
    parsed_brackets: int
    precision: float | None
    recall: float | None
    f1: float


class PairedTest(NamedTuple):
    """A comparison with an `other` parser. `difference` is the first one's F1 minus its F1."""

    other: Evaluation
    difference: float
    p_value: float

    @property
    def significant(self) -> bool:
        return self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Evaluation(Displayed):
    """The scores of a parser. Those that are shares are percentages, from 0 to 100.

    They cover all the sentences, except those that EVALB would leave out if `as_evalb` is set.
    """

    matches: Sequence[Match] = field(repr=False)
    cutoff: int | None = None
    against: PairedTest | None = None
    warnings: Sequence[Notice] = field(default=(), repr=False)
    as_evalb: bool = False

    @cached_property
    def _counted(self) -> list[Match]:
        return [match for match in self.matches if match.is_counted]

    @property
    def sentences(self) -> int:
        return len(self._counted)

    @property
    def unparsed(self) -> int:
        return sum(match.status == "unparsed" for match in self.matches)

    @property
    def mismatched(self) -> int:
        return sum(match.status == "mismatched" for match in self.matches)

    @property
    def gold_brackets(self) -> int:
        return sum(len(match.gold) for match in self._counted)

    @property
    def parsed_brackets(self) -> int:
        return sum(len(match.parsed) for match in self._counted)

    @cached_property
    def matched_brackets(self) -> int:
        return sum(match.matched for match in self._counted)

    @property
    def crossing_brackets(self) -> int:
        return sum(match.crossing for match in self._counted)

    @property
    def precision(self) -> float:
        return _percent(self.matched_brackets, self.parsed_brackets, if_empty=self.f1)

    @property
    def recall(self) -> float:
        return _percent(self.matched_brackets, self.gold_brackets, if_empty=self.f1)

    @property
    def f1(self) -> float:
        # If there are no brackets at all, parses that have none are right. EVALB gives them 0.
        is_right = self.sentences and not self.unparsed and not self.as_evalb
        brackets = self.gold_brackets + self.parsed_brackets
        return _percent(2 * self.matched_brackets, brackets, if_empty=100.0 if is_right else 0.0)

    @property
    def exact_match(self) -> float:
        parsed = (match for match in self._counted if match.status == "parsed")
        exact = sum(len(match.gold) == len(match.parsed) == match.matched for match in parsed)
        return _percent(exact, self.sentences)

    @property
    def tagging_accuracy(self) -> float:
        words = sum(match.words for match in self._counted)
        return _percent(sum(match.matched_tags for match in self._counted), words, if_empty=self.f1)

    @property
    def average_crossing(self) -> float:
        return self.crossing_brackets / self.sentences if self.sentences else 0.0

    @property
    def no_crossing(self) -> float:
        return _percent(sum(match.crossing == 0 for match in self._counted), self.sentences)

    @property
    def two_or_less_crossing(self) -> float:
        return _percent(sum(match.crossing <= 2 for match in self._counted), self.sentences)

    @cached_property
    def labels(self) -> list[LabelScore]:
        """The scores of each label, starting with the most frequent in the gold trees."""
        gold = Counter(bracket for match in self._counted for bracket in match.gold)
        parsed = Counter(bracket for match in self._counted for bracket in match.parsed)
        scores = []
        for label in sorted({label for label, _ in gold + parsed}):
            wanted = gold[label, True] + gold[label, False]
            found = parsed[label, True] + parsed[label, False]
            precision = _percent(parsed[label, True], found) if found else None
            recall = _percent(gold[label, True], wanted) if wanted else None
            f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
            scores.append(LabelScore(label, wanted, found, precision, recall, f1))
        return sorted(scores, key=lambda score: -score.gold_brackets)

    @property
    def short(self) -> Evaluation | None:
        """The evaluation of only the sentences up to the parameter file's CUTOFF_LEN."""
        if self.cutoff is None:
            return None
        short = [match for match in self.matches if match.length <= self.cutoff]
        return Evaluation(short, as_evalb=self.as_evalb)

    def figures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in _FIGURES}

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        result: dict[str, Any] = {**self.figures(), "labels": [s._asdict() for s in self.labels]}
        if self.short:
            result["short"] = {"cutoff": self.cutoff, **self.short.figures()}
        if test := self.against:
            result["against"] = test.other.as_dict() | {
                "difference": test.difference,
                "p_value": test.p_value,
                "significant": test.significant,
            }
        return result


def evaluate(
    gold: DataLike,
    parsed: DataLike,
    *,
    max_length: int | None = None,
    params: AnyPath | Parameters | None = None,
    against: DataLike | None = None,
    seed: int = 0,
) -> Evaluation:
    """Compare each parsed tree with the gold tree in the same position, by labelled brackets.

    `parsed` may have or lack the sentences of more than `max_length` words. The gold tags say which
    words are punctuation. A parsed tree without words is a failed parse, and lowers recall.

    With `params`, an EVALB parameter file, the figures are EVALB's instead, and files are not
    cleaned. `against` has another parser's trees, and adds a paired test of the difference in F1.
    """
    if not isinstance(params, Parameters):
        params = Parameters() if params is None else read_parameters(params)
    cleaning = Cleaning(as_written=params.as_evalb)
    wanted = [tree for tree in _trees(gold, cleaning) if tree.label != BLANK_LINE]
    kept = [
        i for i, tree in enumerate(wanted) if not max_length or _length(tree, params) <= max_length
    ]
    if not kept:
        raise GrambitsError("there is no gold tree to compare with", "raise --max-length")
    first = _evaluation(_pairs(wanted, _trees(parsed, cleaning), kept), params)
    if against is None:
        return first
    other = _evaluation(_pairs(wanted, _trees(against, cleaning), kept), params)
    ours, theirs = _f1_fractions(first), _f1_fractions(other)
    p_value = paired_p_value(ours, theirs, lambda sums: sums[:, 0] / sums[:, 1].clip(1), seed)
    test = PairedTest(other, first.f1 - other.f1, p_value)
    return replace(first, against=test, warnings=[*first.warnings, *other.warnings])


def _f1_fractions(evaluation: Evaluation) -> list[tuple[int, int]]:
    """Return what each sentence adds to the numerator and to the denominator of F1."""
    return [
        (2 * match.matched, len(match.gold) + len(match.parsed)) for match in evaluation.matches
    ]


def _trees(source: DataLike, cleaning: Cleaning) -> Sequence[Tree]:
    if isinstance(source, str | os.PathLike):
        return trees_in([source], CorpusOptions("trees", cleaning=cleaning))
    return require_trees(as_data(source, cleaning))


def _length(tree: Tree, parameters: Parameters) -> int:
    """Return the number of words that a parser was given, which lacks any empty elements."""
    tags = tree.tags()
    return len(tags) - tags.count(EMPTY_ELEMENT) if parameters.as_evalb else len(tags)


def _evaluation(pairs: Sequence[tuple[Tree, Tree]], parameters: Parameters) -> Evaluation:
    matches = [match_brackets(gold, parsed, parameters) for gold, parsed in pairs]
    results = [*zip(pairs, matches, strict=True)]
    left_out = [parsed for (_, parsed), match in results if not match.is_counted]
    mismatched = [pair for pair, match in results if match.status == "mismatched"]
    if len(mismatched) > parameters.most_errors + 1:  # This is the point at which EVALB gives up.
        remedy = f"{len(mismatched)} differ in words or punctuation, so raise MAX_ERROR"
        raise different_words(*mismatched[0], remedy)
    warnings = []
    if left_out:
        cause = (
            f"as in EVALB, {len(left_out)} of {len(pairs)} sentences are left out, this one first: "
            f"{len(left_out) - len(mismatched)} without a parse, and {len(mismatched)} whose words "
            "or punctuation differ"
        )
        warnings.append(Notice(cause, "without --params they all count", left_out[0].place))
    roots = [gold for gold, parsed in pairs if not gold.label and parsed.label in ROOTS]
    if roots and parameters.as_evalb:
        cause = "as in EVALB, a root without a label is a bracket, which the parser's root misses"
        warnings.append(Notice(cause, "give both the same label, or drop --params", roots[0].place))
    return Evaluation(matches, parameters.cutoff, warnings=warnings, as_evalb=parameters.as_evalb)


def _pairs(
    gold: Sequence[Tree], parsed: Sequence[Tree], kept: Sequence[int]
) -> list[tuple[Tree, Tree]]:
    """Return each gold tree whose index is `kept`, with its parse."""
    last_line = parsed[-1].place.line if parsed else 0
    parsed = [tree for tree in parsed if tree.label != BLANK_LINE]
    if len(parsed) == len(gold):
        return [(gold[index], parsed[index]) for index in kept]
    if len(parsed) == len(kept):
        return [(gold[index], tree) for index, tree in zip(kept, parsed, strict=True)]
    if aligned := _aligned_by_line(gold, parsed, last_line):
        return [(gold[index], aligned[index]) for index in kept]
    raise GrambitsError(
        f"there are {len(gold):,} gold trees and {len(parsed):,} parsed ones",
        "give a parse or (()) for each gold tree, or the --max-length that the parser used",
    )


def _aligned_by_line(gold: Sequence[Tree], parsed: Sequence[Tree], last_line: int) -> list[Tree]:
    """Return the parse on each gold tree's line, or [] if the files cannot be aligned so.

    A blank line is a failed parse, and several trees on a line are the parts of one. There must be
    enough lines, so that a file which was cut short is not taken for a run of failures.
    """
    lines = range(1, len(gold) + 1)
    if [tree.place.line for tree in gold] != [*lines] or not parsed:
        return []
    path, last_tree = parsed[-1].place
    if not last_tree <= len(gold) <= last_line:
        return []
    on_line = {line: [*trees] for line, trees in groupby(parsed, lambda tree: tree.place.line)}
    return [Tree(NO_PHRASE, on_line.get(line, ()), Place(path, line)) for line in lines]


def _percent(part: int, whole: int, if_empty: float = 0.0) -> float:
    return 100 * part / whole if whole else if_empty
