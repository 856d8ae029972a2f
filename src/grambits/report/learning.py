"""An inferred or improved grammar, for people."""

from __future__ import annotations

from grambits.learning.result import Change, Inference
from grambits.report.terminal import Cell, printable, table
from grambits.scoring.result import Score
from grambits.wording import counted

MOST_LINES = 12
"""Of the rules that one change removes, and of those that it adds."""

STOPS = {
    "seconds": "The time ran out, so this is the best grammar so far.",
    "interrupted": "The search was interrupted, so this is the best grammar so far.",
}


def inference_text(result: Inference) -> str:
    scores = {"inferred": result.score}
    if result.before:
        scores = {"given": result.before, "improved": result.score}
    rows = [_row(name, score) for name, score in (scores | result.baselines).items()]
    sections = list(map(_change_text, result.changes))
    sections.append(table(("grammar", "rules", "grammar bits", "total bits", "covered"), rows))
    notes = []
    if result.before and not result.changes:
        notes.append("No change was found that shortens the message.")
    if not result.beats_baselines:
        notes.append(
            "No grammar was found that beats both baselines: the corpus is too small to pay for "
            "one, or its structure was not found."
        )
    if result.queries:
        notes.append(f"The oracle was asked about {counted(result.queries, 'sentence')}.")
    if result.stopped:
        notes.append(STOPS[result.stopped])
    return "\n\n".join([*sections, "\n".join([*notes, f"Signature: {result.score.signature}"])])


def _row(name: str, score: Score) -> tuple[Cell, ...]:
    covered = f"{score.covered} of {score.sentences}"
    return name, len(score.grammar.rules), score.grammar_bits, score.total_bits, covered


def _change_text(change: Change) -> str:
    lines = [f"{change.what}: {change.saved_bits:.3f} bits saved"]
    for sign, rules in (("-", change.removed), ("+", change.added)):
        lines += [f"  {sign} {printable(rule)}" for rule in rules[:MOST_LINES]]
        if len(rules) > MOST_LINES:
            lines.append(f"  {sign} and {len(rules) - MOST_LINES} more")
    return "\n".join(lines)
