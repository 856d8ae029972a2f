"""A comparison as tables: for the terminal, for a spreadsheet and for a paper."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from grambits.comparing.comparison import Comparison, Entry
from grambits.comparing.curve import Curve
from grambits.comparing.intervals import Estimate
from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, Notice
from grambits.report.score import counted, quoted
from grambits.report.tables import Table, latex_text, markdown_text
from grambits.report.terminal import Cell, printable
from grambits.report.verdict import verdict
from grambits.tokens import Unit, joined

MOST_CURVES = 6
LONGEST_EXCERPT = 70

Row = dict[str, Cell]


def comparison_text(comparison: Comparison) -> str:
    words = "\n".join(map(printable, verdict(comparison)))
    return "\n\n".join([*(table.text() for table in tables(comparison)), facts(comparison), words])


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return comparison.as_dict() | {"verdict": " ".join(verdict(comparison))}


def comparison_csv(comparison: Comparison) -> str:
    """The ranking with the fields of the JSON, and then a row for each error."""
    rows: list[Row] = [comparison.row(entry) | {"error": ""} for entry in comparison.ranking]
    rows += [{"grammar": name, "error": str(error)} for name, error in comparison.errors]
    return Table("", list(rows[0]), [list(map(row.get, rows[0])) for row in rows]).csv()


def comparison_markdown(comparison: Comparison) -> str:
    sections = [table.markdown() for table in _printed_tables(comparison)]
    words = (" ".join(verdict(comparison)), facts(comparison))
    return "\n\n".join([*sections, *map(markdown_text, words)])


def comparison_latex(comparison: Comparison) -> str:
    sections = [table.latex() for table in _printed_tables(comparison)]
    notes = [facts(comparison), *(latex_text(printable(words)) for words in verdict(comparison))]
    return "".join(f"% {note}\n" for note in notes) + "\n\n".join(sections)


def facts(comparison: Comparison) -> str:
    tokenised = comparison.tokenised
    return (
        f"{counted(len(tokenised.sentences), 'sentence')}, {counted(tokenised.tokens, 'token')} "
        f"({tokenised.unit}). Signature: {comparison.best.score.signature}"
    )


def tables(comparison: Comparison) -> list[Table]:
    """The first names the grammars as they were given, and the others by their labels."""
    bits = [{"#": rank, **_bits(comparison, e)} for rank, e in enumerate(comparison.ranking, 1)]
    measures = [*(_measures(comparison, entry) for entry in comparison.ranking), _xz(comparison)]
    return [_table("", bits), _table("", measures), *_further_tables(comparison)]


def curves_shown(comparison: Comparison, curve: Curve) -> list[str]:
    """The best few, the baselines, and any that is first at some size."""
    entries, leaders = enumerate(comparison.ranking), curve.leaders
    return [e.name for at, e in entries if at < MOST_CURVES or e.is_baseline or e.name in leaders]


def excerpt(sentence: Sentence, unit: Unit) -> str:
    text = joined(sentence[: LONGEST_EXCERPT + 1], unit)
    return quoted(text[:LONGEST_EXCERPT]) + "…" if len(text) > LONGEST_EXCERPT else quoted(text)


def _printed_tables(comparison: Comparison) -> list[Table]:
    """A paper has one row for a grammar."""
    rows = [_bits(comparison, e) | _measures(comparison, e) for e in comparison.ranking]
    return [_table("", [*rows, _xz(comparison)]), *_further_tables(comparison)]


def _further_tables(comparison: Comparison) -> list[Table]:
    errors: list[Row] = [
        {"grammar": name, "error": _error_text(name, error)} for name, error in comparison.errors
    ]
    further = [_table("Not ranked", errors)]
    if comparison.is_judged:
        rows = (_counterexamples(comparison, e) for e in comparison.ranking if not e.is_baseline)
        further.append(_table("The shortest counterexamples found", rows))
    if curve := comparison.curve:
        names, labels = curves_shown(comparison, curve), comparison.labels
        points: list[list[Cell]] = [
            [size, *(curve.totals[name][point] for name in names), labels[leader]]
            for point, (size, leader) in enumerate(zip(curve.sizes, curve.leaders, strict=True))
        ]
        headers = ["sentences", *map(labels.__getitem__, names), "best"]
        further.append(Table("Totals as the corpus grows", headers, points))
    return [table for table in further if table.rows]


def _error_text(name: str, error: GrambitsError) -> str:
    """Without the path, which stands beside it."""
    place = error.place._replace(path="") if error.place.path == name else error.place
    return str(Notice(error.cause, error.remedy, place))


def _table(title: str, rows: Iterable[Row]) -> Table:
    rows = list(rows)
    headers = list(rows[0]) if rows else []
    cells = [list(map(row.get, headers)) for row in rows]
    return Table(title, headers, cells).without_empty_columns()


def _bits(comparison: Comparison, entry: Entry) -> Row:
    score = entry.score
    return {
        "grammar": entry.name,
        "grammar bits": score.grammar_bits,
        "weights (estimate)": score.weight_bits if score.choices == "weights" else None,
        "disambiguation": score.disambiguation_bits,
        "escapes": score.escape_bits,
        "total": score.total_bits,
        "covered": f"{score.covered:{len(str(score.sentences))}}/{score.sentences}",
        "code": score.choices if len(comparison.codes) > 1 else None,
    }


def _measures(comparison: Comparison, entry: Entry) -> Row:
    accuracy = entry.accuracy
    return {
        "grammar": comparison.labels[entry.name],
        "format": entry.score.grammar.format or None,
        **entry.sizes,
        "bits/token": entry.bits_per_token,
        "test bits/token": entry.test_bits_per_token,
        "recall": _estimate(accuracy.recall),
        "precision": _estimate(accuracy.precision),
        "F1": _estimate(accuracy.f1),
    }


def _xz(comparison: Comparison) -> Row:
    return {"grammar": "[xz]", "bits/token": comparison.xz_bits_per_token}


def _estimate(estimate: Estimate | None) -> str | None:
    return "{:.3f} ({:.3f}–{:.3f})".format(*estimate) if estimate else None


def _counterexamples(comparison: Comparison, entry: Entry) -> Row:
    accuracy, unit = entry.accuracy, comparison.tokenised.unit
    found = (accuracy.wrongly_accepted, accuracy.wrongly_rejected)
    accepted, rejected = ("none" if text is None else excerpt(text, unit) for text in found)
    return {
        "grammar": comparison.labels[entry.name],
        "derived but invalid": accepted if accuracy.precision else "not sampled",
        "valid but not derived": rejected,
    }
