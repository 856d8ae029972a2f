"""The paper's table beside ours, and the cause of each difference."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from grambits.papers.smith import PRINTED_KEYS_2, Reproduction
from grambits.report.terminal import table

NAMES = ("1 listing", "2 V*", "3 phrases")


def reproduction_json(result: Reproduction) -> dict[str, Any]:
    return {
        "rows": [
            {"grammar": number, **row.score.as_dict(), "keys": row.keys}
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
        for name, (ours, keys, paper) in zip(NAMES, result.rows, strict=True)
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
            "\n".join(["Why the numbers differ", *notes]),
        ]
    )


def _order(totals: Sequence[float]) -> str:
    return ", ".join(str(index + 1) for index in sorted(range(3), key=totals.__getitem__))


def _differences(result: Reproduction) -> list[str]:
    listing, general, stopping = result.rows[0].score, result.rows[1], result.with_stop
    words, keys = len(general.score.tokenised.lexicon), len(PRINTED_KEYS_2)
    outcome = "loses to" if stopping.total_bits > listing.total_bits else "still beats"
    return [
        "The paper publishes neither its translation into Prolog nor its estimator, so its "
        "complexities cannot be recomputed from it. Ours follow its description, and no constant "
        "is fitted to its table.",
        f'Its {keys} keys for grammar 2 generate "{" ".join(result.from_printed_keys)}", which is '
        f"not its corpus. The corpus has {general.score.tokens} tokens, so the choices cost "
        f"{general.score.disambiguation_bits:.1f} bits.",
        f"{keys} choices among {words} words cost {keys * math.log2(words):.1f} bits. Its text "
        f"says about 29, and its table {general.printed.disambiguation_bits}.",
        "Grammar 2 has no rule to stop, and the paper charges nothing for stopping. Row 2 does the "
        "same (--free-stop), so it is not a decodable code. With a rule to stop, grammar 2 costs "
        f"{stopping.grammar_bits:.3f} + {stopping.disambiguation_bits:.3f} = "
        f"{stopping.total_bits:.3f} bits and {outcome} grammar 1.",
    ]
