"""Sequitur on a megabyte of text, beside scikit-sequitur where that is installed."""

from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import Case, clock, python

CHARACTERS = 1_000_000


def _text(path):
    return Path(path).read_text("utf-8")[:CHARACTERS]


def ours(path):
    from grambits import Corpus
    from grambits.learning.classic.sequitur import sequitur

    text = _text(path)
    sequitur(Corpus(["loads the kernel"]).tokenised("chars"))
    with clock():
        grammar = sequitur(Corpus([text]).tokenised("chars"))
    return sum(1 + len(rule.body) for rule in grammar.rules)


def theirs(path):
    import sksequitur

    text = _text(path)
    with clock():
        grammar = sksequitur.parse(text)
    return sum(1 + len(body) for body in grammar.values())


def sequitur(data, scratch):
    """The answer is the grammar's size. Repeats are met in another order, so it can differ."""
    path = data / "treebank" / "train.mrg"
    peers = [python("scikit-sequitur", theirs, path)] if find_spec("sksequitur") else []
    return Case("Sequitur on 1 MB of text", python("grambits", ours, path), peers, None, 200)


CASES = [sequitur]
