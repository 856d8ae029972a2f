"""The example of Smith, Witten, Cleary and Legg (1994), computed beside its printed table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

from grambits.corpus.reading import load_corpus
from grambits.corpus.tokenised import Sentence
from grambits.formats.loading import load_grammar, parse_grammar
from grambits.prolog.swipl import ask
from grambits.prolog.writing import narrowed_program
from grambits.scoring.complexity import complexity
from grambits.scoring.derivations.generate import replay
from grambits.scoring.result import Score
from grambits.scoring.score import score


class Printed(NamedTuple):
    """A row of the paper's Table 1. It is only ever shown, never used in a computation."""

    grammar_bits: float
    disambiguation_bits: float
    total_bits: float


TABLE_1 = (Printed(91.0, 2.0, 93.0), Printed(55.5, 29.6, 85.1), Printed(94.9, 6.0, 100.9))
PRINTED_KEYS_2 = (0, 2, 3, 0, 4, 1, 4, 5, 0, 2, 1)
DESCRIBED_PARTS = ("names", "words")
"""The paper says how these are coded. It is silent on how the shape of a clause is."""


class TableRow(NamedTuple):
    """`parts` are those of the grammar's complexity, in bits."""

    score: Score
    keys: list[int]
    printed: Printed
    parts: Mapping[str, float]

    @property
    def described_bits(self) -> float:
        return sum(self.parts[part] for part in DESCRIBED_PARTS)

    @property
    def undescribed_bits(self) -> float:
        return self.score.grammar_bits - self.described_bits

    @property
    def gap(self) -> float:
        return self.score.grammar_bits - self.printed.grammar_bits


@dataclass(frozen=True)
class Reproduction:
    rows: list[TableRow]
    from_printed_keys: Sentence
    """What the paper's keys for grammar 2 generate."""
    with_stop: Score
    """Grammar 2 with a rule to stop, and paying for it."""


def reproduce() -> Reproduction:
    folder = files("grambits_paper")
    corpus = load_corpus(str(folder / "corpus.txt"), lexicon=str(folder / "lexicon.txt"))
    tokenised, rows = corpus.tokenised("words"), []
    for number, printed in enumerate(TABLE_1, 1):
        grammar, free_stop = load_grammar(str(folder / f"grammar{number}.cfg")), number == 2
        program = narrowed_program(grammar, tokenised.lexicon, free_stop)
        derivations = ask("program", "cheapest", program, tokenised.sentences)
        keys = [key for _, own_keys in derivations for key in own_keys]
        found = score(grammar, corpus, choices="uniform", free_stop=free_stop)
        rows.append(TableRow(found, keys, printed, complexity(grammar, corpus).parts))
    general = rows[1].score
    [generated] = replay(general.grammar, PRINTED_KEYS_2, tokenised.lexicon, free_stop=True)
    with_stop = score(parse_grammar("S -> v S |\nv -> %any"), corpus, choices="uniform")
    return Reproduction(rows, generated, with_stop)
