"""Data-Oriented Parsing: training and parsing as disco-dop does, and how the cost grows."""

from itertools import cycle

from benchmarks.commands import drawn_trees
from benchmarks.harness import Case, grambits
from benchmarks.treebank import parsing_case, ten_times_case


def count_fragments(data, scratch):
    command = grambits("treebank", "growth", data / "treebank/combined", "--json")
    return Case("Count the treebank's words, rules and fragments", command)


def experiment(data, scratch):
    (scratch / "source.pcfg").write_text("S -> S S [0.4] | 'a' [0.6]")
    command = grambits("treebank", "experiment", scratch / "source.pcfg")
    return Case("Try five estimators on 20 treebanks of three sizes", command)


def _double_dop(trees, scratch):
    from grambits import treebank

    treebank.estimate(treebank.read_trees(trees), "double-dop").save(scratch / "model.stsg")
    return scratch / "model.stsg"


def long_sentences(data, scratch):
    """The test sentences in a row, cut into 101 lines of 41 to 134 words."""
    from grambits import treebank

    trees = cycle(treebank.read_trees(data / "treebank/test.mrg"))
    lines = []
    for number in range(101):
        length, words = 41 + round(0.93 * number), []
        while len(words) < length:
            words += [*next(trees).words()[:-1], ";"]
        lines.append(" ".join([*words[: length - 1], "."]))
    (scratch / "long.txt").write_text("\n".join(lines))
    model = _double_dop(data / "treebank/train.mrg", scratch)
    command = grambits("treebank", "parse", model, scratch / "long.txt", "--jobs", 1)
    return Case("Parse 101 long sentences with double-dop", command)


def four_words(data, scratch):
    (scratch / "trees.mrg").write_text(drawn_trees(10_000, seed=3))
    (scratch / "four.txt").write_text("the company said .")
    model = _double_dop(scratch / "trees.mrg", scratch)
    command = grambits("treebank", "parse", model, scratch / "four.txt")
    return Case("Parse four words with double-dop from 10,000 trees", command)


CASES = [
    *map(parsing_case, ("double-dop", "dop-equal")),
    *map(ten_times_case, ("double-dop", "dop-equal", "dop-star")),
    *(long_sentences, four_words, count_fragments, experiment),
]
