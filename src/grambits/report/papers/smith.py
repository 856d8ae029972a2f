"""Compute Table 1 of Smith, Witten, Cleary and Legg (1994), and say why our figures differ."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple

from grambits.corpus.reading import load_corpus
from grambits.corpus.tokenised import Sentence
from grambits.formats.loading import load_grammar, parse_grammar
from grambits.prolog.swipl import ask
from grambits.prolog.writing import narrowed_program
from grambits.report.terminal import Cell, table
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
NAMES = ("1 listing", "2 V*", "3 phrases")
PRINTED_KEYS_2 = (0, 2, 3, 0, 4, 1, 4, 5, 0, 2, 1)
DESCRIBED_PARTS = ("names", "words")
"""The paper says how these are coded. It does not say how the shape of a clause is coded."""


class TableRow(NamedTuple):
    """Our figures for one grammar, and the paper's. `parts` splits up the grammar's bits."""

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
        keys = [key for _, sentence_keys in derivations for key in sentence_keys]
        found = score(grammar, corpus, choices="uniform", free_stop=free_stop)
        rows.append(TableRow(found, keys, printed, complexity(grammar, corpus).parts))
    general = rows[1].score
    [generated] = replay(general.grammar, PRINTED_KEYS_2, tokenised.lexicon, free_stop=True)
    with_stop = score(parse_grammar("S -> v S |\nv -> %any"), corpus, choices="uniform")
    return Reproduction(rows, generated, with_stop)


def reproduction_json(result: Reproduction) -> dict[str, Any]:
    return {
        "rows": [
            {"grammar": number, **row.score.as_dict(), "keys": row.keys}
            | {"parts": row.parts, "undescribed_bits": row.undescribed_bits, "gap": row.gap}
            | {"paper": row.printed._asdict()}
            for number, row in enumerate(result.rows, 1)
        ]
    }


def reproduction_text(result: Reproduction) -> str:
    rows = [
        (
            name,
            *(ours.grammar_bits, f"{paper.grammar_bits:5.1f}"),
            *(ours.disambiguation_bits, f"{paper.disambiguation_bits:5.1f}"),
            *(ours.total_bits, f"{paper.total_bits:5.1f}"),
            " ".join(map(str, keys)),
        )
        for name, (ours, keys, paper, _) in zip(NAMES, result.rows, strict=True)
    ]
    headers = ("grammar", "complexity", "paper", "choices", "paper", "total", "paper", "keys")
    our_order = _order([row.score.total_bits for row in result.rows])
    their_order = _order([row.printed.total_bits for row in result.rows])
    notes = (
        textwrap.fill(note, 96, initial_indent="- ", subsequent_indent="  ")
        for note in _differences(result)
    )
    return "\n\n".join(
        [
            "Smith, Witten, Cleary and Legg (1994), Table 1, in bits",
            table(headers, rows),
            f"Best first: {our_order} here, and {their_order} in the paper.",
            "The parts of each complexity",
            _parts_table(result),
            "\n".join(["Why the numbers differ", *notes]),
        ]
    )


def _parts_table(result: Reproduction) -> str:
    shown = (*DESCRIBED_PARTS, "kinds", "header", "variables")
    rows: list[list[Cell]] = [
        [name, *(row.parts[part] for part in shown), row.score.grammar_bits, row.gap]
        for name, row in zip(NAMES, result.rows, strict=True)
    ]
    return table(("grammar", *shown, "complexity", "gap to paper"), rows)


def _three(values: Iterable[float]) -> str:
    first, second, third = values
    return f"{first:.1f}, {second:.1f} and {third:.1f}"


def _order(totals: Sequence[float]) -> str:
    """Return the numbers of the three grammars, with the smallest total first."""
    return ", ".join(str(index + 1) for index in sorted(range(3), key=totals.__getitem__))


def _differences(result: Reproduction) -> list[str]:
    """Return a paragraph for each reason why our figures differ from the paper's."""
    listing, general, stopping = result.rows[0].score, result.rows[1], result.with_stop
    rows, generated = result.rows, " ".join(result.from_printed_keys)
    words, keys = len(general.score.tokenised.lexicon), len(PRINTED_KEYS_2)
    outcome = "loses to" if stopping.total_bits > listing.total_bits else "still beats"
    return [
        "The paper describes how names and words are coded, and we follow it. They cost "
        f"{_three(row.described_bits for row in rows)} bits. No constant is fitted to its table.",
        "The paper does not describe the rest: how the receiver learns where lists, arrows and "
        "full stops stand (kinds), and how many names there are (header). Our code for that costs "
        f"{_three(row.undescribed_bits for row in rows)} bits, where its table leaves "
        f"{_three(row.undescribed_bits - row.gap for row in rows)}. So if its names and words cost "
        f"what ours do, this part is the whole gap of {_three(row.gap for row in rows)} bits. It "
        "does not print its Prolog clauses either, so that cannot be checked.",
        f'The paper\'s {keys} keys for grammar 2 generate "{generated}", which is '
        f"not its corpus. The corpus has {general.score.tokens} tokens, so the choices cost "
        f"{general.score.disambiguation_bits:.1f} bits.",
        f"{keys} choices among {words} words cost {keys * math.log2(words):.1f} bits. Its text "
        f"says about 29, and its table {general.printed.disambiguation_bits}.",
        "Grammar 2 has no rule to stop, and the paper charges nothing for stopping. Row 2 does the "
        "same (--free-stop), so it is not a decodable code. With a rule to stop, grammar 2 costs "
        f"{stopping.grammar_bits:.3f} + {stopping.disambiguation_bits:.3f} = "
        f"{stopping.total_bits:.3f} bits and {outcome} grammar 1.",
    ]
