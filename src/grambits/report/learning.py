"""Show the result of `infer` or `improve` as text."""

from __future__ import annotations

from collections.abc import Iterator

from grambits.base.wording import counted
from grambits.learning.result import Change, Inference
from grambits.report.terminal import Cell, and_more, printable, table
from grambits.scoring.result import Score

MOST_LINES = 12
"""A change lists at most this many removed rules, and as many added ones."""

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
    notes = [f"Lexer: {printable(result.lexer)}"] if result.lexer else []
    if result.before and not result.changes:
        notes.append("Nothing was changed.")
    notes += _verdict(result)
    if result.queries:
        notes.append(f"The oracle was asked about {counted(result.queries, 'sentence')}.")
    if result.stopped:
        notes.append(STOPS[result.stopped])
    return "\n\n".join([*sections, "\n".join([*notes, f"Signature: {result.score.signature}"])])


def _verdict(result: Inference) -> Iterator[str]:
    """Yield the sentences that say how good the grammar is."""
    if recall := result.recall:
        yield f"Recall: {recall.passed} of {recall.of} held-out samples are derived."
    elif not result.before and result.written:
        reason = "the search ended early" if result.stopped else "there are too few samples"
        yield f"Recall was not measured, since {reason}."
    if precision := result.precision:
        yield f"Precision: {precision.passed} of {precision.of} samples of the grammar are valid."
    if recall and recall.is_poor:
        yield "This result is poor: expect it to miss most new samples. More samples may help."
    if precision and precision.is_poor:
        yield "This result is poor: most of its sentences are invalid. Try raising --max-queries."
    if not result.is_shorter_than_baselines:
        yield (
            "No grammar was found that needs fewer total bits than both baselines. Either the "
            "corpus is too small to repay the cost of a grammar, or the search missed its "
            "structure."
        )


def _row(name: str, score: Score) -> tuple[Cell, ...]:
    covered = f"{score.covered} of {score.sentences}"
    return name, len(score.grammar.rules), score.grammar_bits, score.total_bits, covered


def _change_text(change: Change) -> str:
    effect = "saved" if change.saved_bits >= 0 else "added"
    lines = [f"{change.what}: {abs(change.saved_bits):.3f} bits {effect}"]
    for sign, rules in (("-", change.removed), ("+", change.added)):
        lines += [f"  {sign} {printable(rule)}" for rule in rules[:MOST_LINES]]
        lines += [f"  {sign} {line}" for line in and_more(len(rules) - MOST_LINES)]
    return "\n".join(lines)
