"""Show one score as text."""

from __future__ import annotations

import json
from collections.abc import Sequence

from grambits.base.wording import counted
from grambits.grammar.rules import Grammar
from grambits.report.terminal import FREE_STOP_NOTE, Cell, and_more, printable, table
from grambits.scoring.result import Score

MOST_FAILURES = 10


def score_text(score: Score, *, per_sentence: bool = False) -> str:
    grammar, tokenised = score.grammar, score.tokenised
    parts: list[tuple[Cell, ...]] = [("grammar", score.grammar_bits, "")]
    if score.choices == "weights":
        parts.append(("weights", score.weight_bits, "an estimate"))
    code = f"{score.choices}, {score.ambiguity}"
    if score.is_bound:
        code += ": an upper bound"
    parts += [
        ("disambiguation", score.disambiguation_bits, code),
        ("escapes", score.escape_bits, ""),
        ("total", score.total_bits, f"{score.covered} of {score.sentences} sentences covered"),
    ]
    rules, tokens = counted(len(grammar.rules), "rule"), counted(score.tokens, "token")
    facts = [
        printable(f"Grammar:   {grammar.path} ({grammar.format}, {rules})"),
        f"Corpus:    {tokens} ({tokenised.unit}), {len(tokenised.own_words)} distinct; "
        f"its header of {score.header_bits:.3f} bits is not in the total",
        f"Signature: {score.signature}",
    ]
    if score.settings.free_stop:
        facts.append(FREE_STOP_NOTE)
    sections = [table(("part", "bits", ""), parts), "\n".join(facts)]
    if per_sentence:
        sections.append(_sentences(score))
    elif score.covered < score.sentences:
        sections.append(_failures(score))
    return "\n\n".join(sections)


def failure_text(tokens: Sequence[str], fails_at: int, grammar: Grammar) -> str:
    """Return the words that say where a sentence fails. They count tokens from 1."""
    if fails_at == len(tokens):
        return "ends too soon"
    token = tokens[fails_at]
    unknown = ", which the grammar lacks" if not grammar.knows(token) else ""
    return printable(f"fails at token {fails_at + 1}, {quoted(token)}{unknown}")


def quoted(token: str) -> str:
    return json.dumps(token, ensure_ascii=False)


def _failure(score: Score, index: int) -> str:
    if (fails_at := score.failures.get(index)) is None:
        return ""
    return failure_text(score.tokenised.sentences[index], fails_at, score.grammar)


def _failures(score: Score) -> str:
    failed = list(score.failures)
    lines = [
        printable(f"{score.tokenised.places[index]}: {_failure(score, index)}")
        for index in failed[:MOST_FAILURES]
    ]
    lines += and_more(len(failed) - MOST_FAILURES, ", which --per-sentence lists")
    return "\n  ".join(["Not covered, and so spelled out:", *lines])


def _sentences(score: Score) -> str:
    rows = (
        (str(score.tokenised.places[index]), sentence.bits, _failure(score, index))
        for index, sentence in enumerate(score.per_sentence)
    )
    return table(("sentence", "bits", "not covered"), rows)
