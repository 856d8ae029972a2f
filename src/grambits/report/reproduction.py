"""The paper's table beside ours, and the cause of each difference."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from grambits.report.papers.smith import DESCRIBED_PARTS, PRINTED_KEYS_2, Reproduction
from grambits.report.terminal import Cell, table

NAMES = ("1 listing", "2 V*", "3 phrases")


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


def _each(values: Iterable[float]) -> str:
    first, second, third = values
    return f"{first:.1f}, {second:.1f} and {third:.1f}"


def _order(totals: Sequence[float]) -> str:
    return ", ".join(str(index + 1) for index in sorted(range(3), key=totals.__getitem__))


def _differences(result: Reproduction) -> list[str]:
    listing, general, stopping = result.rows[0].score, result.rows[1], result.with_stop
    rows, generated = result.rows, " ".join(result.from_printed_keys)
    words, keys = len(general.score.tokenised.lexicon), len(PRINTED_KEYS_2)
    outcome = "loses to" if stopping.total_bits > listing.total_bits else "still beats"
    return [
        "The paper describes how names and words are coded, and we follow it. They cost "
        f"{_each(row.described_bits for row in rows)} bits. No constant is fitted to its table.",
        "The paper does not describe the rest: how the receiver learns where lists, arrows and "
        "full stops stand (kinds), and how many names there are (header). Our code for that costs "
        f"{_each(row.undescribed_bits for row in rows)} bits, where its table leaves "
        f"{_each(row.undescribed_bits - row.gap for row in rows)}. So if its names and words cost "
        f"what ours do, this part is the whole gap of {_each(row.gap for row in rows)} bits. It "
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
