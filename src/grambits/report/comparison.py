"""Show a comparison as tables: for the terminal, for a spreadsheet and for a paper."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from grambits.base.tokens import Unit, joined
from grambits.base.wording import counted
from grambits.errors import GrambitsError, Notice
from grambits.judging.comparing.accuracy import Sampling
from grambits.judging.comparing.comparison import Comparison
from grambits.judging.comparing.curve import Curve
from grambits.judging.comparing.entry import Entry
from grambits.judging.comparing.intervals import Estimate
from grambits.report.score import quoted
from grambits.report.tables import AMPLE_NAME, Row, Sheet, Table, shortened, terminal_report
from grambits.report.terminal import Cell, Numeral, printable

MOST_CURVES = 6
MOST_COUNTEREXAMPLES = 3
LONGEST_EXCERPT = 70
BELOW_BASELINE = "?"
"""This follows the rank of a grammar that does not beat both baselines."""

_PARTS = ("grammar bits", "weights", "choices", "escapes")
_EXPENDABLE = (_PARTS, ("covered",), ("total",))
_DECIDING_COLUMN = {"saved_bits": "saved bits", "test_bits": "test bits", "total_bits": "total"}


def comparison_text(comparison: Comparison, *, details: bool = False, curve: bool = True) -> str:
    """Return the verdict and one table that fit a terminal. `details` gives every table in full."""
    if details:
        shown, remarks = tables(comparison), []
    else:
        rows = [
            _summary(comparison, rank, entry) for rank, entry in enumerate(comparison.ranking, 1)
        ]
        shown = [Table.of("", rows, 2, _EXPENDABLE).fitted(["grammar"])]
        if curve and comparison.curve:
            shown.append(_curve_for_a_terminal(comparison, comparison.curve))
        remarks = [*_remarks(comparison)]
    return terminal_report(comparison.verdict, shown, remarks, notes(comparison))


def comparison_csv(comparison: Comparison) -> str:
    """Return the ranking with the fields of the JSON, and then a row for each error."""
    rows: list[Row] = [comparison.row(entry) | {"error": ""} for entry in comparison.ranking]
    rows += [{"grammar": name, "error": str(error)} for name, error in comparison.errors]
    return Table("", list(rows[0]), [list(map(row.get, rows[0])) for row in rows]).csv()


def comparison_sheet(comparison: Comparison) -> Sheet:
    """Return the report for a paper or a notebook: the ranking, and narrow tables of details."""
    results, parts, sizes, intervals = [], [], [], []
    for rank, entry in enumerate(comparison.ranking, 1):
        bits = {name: _rounded(cell) for name, cell in _bits(comparison, rank, entry).items()}
        accuracy, name = entry.accuracy, {"grammar": bits["grammar"]}
        parts.append(name | {part: bits.pop(part) for part in (*_PARTS, "code")})
        if comparison.standings.ranked_by == "saved_bits":
            del bits["test bits"]
        shares = {
            "recall": (accuracy.recall, f" of {accuracy.recall_samples}"),
            "precision": (accuracy.precision, f" of {accuracy.precision_samples}"),
            "F1": (accuracy.f1, ""),
        }
        values: dict[str, Cell] = {}
        ranges: dict[str, Cell] = {}
        for column, (share, samples) in shares.items():
            values[column] = share.value if share else None
            ranges[column] = f"{share.low:.3f}–{share.high:.3f}{samples}" if share else None
        results.append({**bits, **values, "negatives": _negatives(entry)})
        intervals.append({**name, **ranges})
        sizes.append(_sizes(comparison, entry))
    shown = [
        Table.of("", results, keys=2),
        Table.of("95% intervals and distinct samples", intervals),
        Table.of("Parts of the total", parts),
        Table.of("Sizes", [*sizes, _xz(comparison)], expendable=[["format"]]),
    ]
    shown = [table for table in shown if len(table.headers) > 1]
    remarks = notes(comparison)
    if comparison.is_judged:
        remarks.append(sampler_note(comparison.sampling))
    return Sheet(comparison.verdict, [*shown, *_further_tables(comparison)], remarks)


def sampler_note(sampling: Sampling) -> str:
    return f"Sampler: {sampling.description}. Seed: {sampling.seed}."


def tables(comparison: Comparison) -> list[Table]:
    """Return tables with every figure. The first table names the grammars as they were given."""
    ranking, labels = comparison.ranking, comparison.standings.labels
    bits = [{**_bits(comparison, rank, e), "grammar": e.name} for rank, e in enumerate(ranking, 1)]
    sizes = [*(_sizes(comparison, entry) for entry in ranking), _xz(comparison)]
    shown = [Table.of("", bits), Table.of("Sizes", sizes)]
    shares = Table.of("Accuracy", ({"grammar": labels[e.name], **_shares(e)} for e in ranking))
    if len(shares.headers) > 1:
        shown.append(shares)
    return shown + _further_tables(comparison)


def notes(comparison: Comparison) -> list[str]:
    """Return the notes under the tables. The last one describes the corpus."""
    standings, tokenised, lines = comparison.standings, comparison.tokenised, []
    if any(map(standings.unbeaten_by, standings.grammars)):
        lines.append(
            f"{BELOW_BASELINE} marks a grammar that does not beat both baselines, so its rank "
            "says little."
        )
    lines.append(
        "The baseline [listing] has a rule for each sentence, and [no grammar] spells each one out."
    )
    if standings.is_by_test:
        _, tested = comparison.best.coverage
        lines.append(f"Saved bits and coverage are measured on {counted(tested, 'test sentence')}.")
    elif comparison.best.saving:
        lines.append(
            "Without --test, saved bits are measured on the corpus, so they favour memorising it."
        )
    sentences = counted(len(tokenised.sentences), "sentence")
    if comparison.is_drawn:
        sentences += " drawn from the golden grammar"
    tokens, signature = counted(tokenised.tokens, "token"), comparison.signature
    return [*lines, f"{sentences}, {tokens} ({tokenised.unit}). Signature: {signature}"]


def curves_shown(comparison: Comparison, curve: Curve) -> list[str]:
    """Return the names of the best few, of the baselines, and of any that is first at some size."""
    leaders = curve.leaders
    return [
        entry.name
        for index, entry in enumerate(comparison.ranking)
        if index < MOST_CURVES or entry.is_baseline or entry.name in leaders
    ]


def excerpt(sentence: Sequence[str], unit: Unit) -> str:
    """Return the sentence in quotes, cut short if it is long."""
    text = joined(sentence[: LONGEST_EXCERPT + 1], unit)
    return quoted(text[:LONGEST_EXCERPT]) + "…" if len(text) > LONGEST_EXCERPT else quoted(text)


def _summary(comparison: Comparison, rank: int, entry: Entry) -> Row:
    """Return an entry's row in the one table that the terminal shows by default."""
    accuracy, bits = entry.accuracy, _bits(comparison, rank, entry).items()
    left_out = {"code"}
    if comparison.standings.ranked_by == "saved_bits":
        left_out |= {"test bits", *_PARTS}
    return {
        **{name: _rounded(cell) for name, cell in bits if name not in left_out},
        "recall": _share_of(accuracy.recall, accuracy.recall_samples),
        "precision": _share_of(accuracy.precision, accuracy.precision_samples),
        "F1": accuracy.f1.value if accuracy.f1 else None,
        "negatives": _negatives(entry),
    }


def _remarks(comparison: Comparison) -> Iterator[str]:
    """Yield the counterexamples and errors, for which `--details` has tables."""
    if comparison.is_judged or comparison.best.accuracy.negatives:
        unit, labels = comparison.tokenised.unit, comparison.standings.labels
        for entry in comparison.standings.grammars[:MOST_COUNTEREXAMPLES]:
            name = labels[entry.name]
            if (invalid := entry.accuracy.wrongly_accepted) is not None:
                yield f"{name} derives this invalid sentence: {excerpt(invalid, unit)}"
            if (valid := entry.accuracy.wrongly_rejected) is not None:
                yield f"{name} does not derive this valid sentence: {excerpt(valid, unit)}"
    for name, error in comparison.errors:
        yield f"Not ranked: {name}: {error_text(name, error)}"


def _further_tables(comparison: Comparison) -> list[Table]:
    """Return the tables of errors, of counterexamples and of the curve, if they have rows."""
    errors = ({"grammar": name, "error": error_text(name, e)} for name, e in comparison.errors)
    further = [Table.of("Not ranked", errors)]
    if comparison.is_judged:
        rows = (_counterexamples(comparison, entry) for entry in comparison.standings.grammars)
        further.append(Table.of("The shortest counterexamples found", rows))
    if comparison.curve:
        further.append(_curve(comparison, comparison.curve))
    return [table for table in further if table.rows]


def _curve(comparison: Comparison, curve: Curve) -> Table:
    names, labels = curves_shown(comparison, curve), comparison.standings.labels
    points: list[list[Cell]] = [
        [size, *(_rounded(curve.totals[name][point]) for name in names), labels[leader]]
        for point, (size, leader) in enumerate(zip(curve.sizes, curve.leaders, strict=True))
    ]
    headers = ["sentences", *(printable(labels[name]) for name in names), "first"]
    return Table("Totals as the corpus grows", headers, points, expendable=[["first"]])


def _curve_for_a_terminal(comparison: Comparison, curve: Curve) -> Table:
    """Return the curve's table, without the columns of the worst grammars if it is too wide."""
    table = _curve(comparison, curve)
    headers = [shortened(header, AMPLE_NAME) for header in table.headers]
    worst_first = [[header] for header in reversed(headers[2:-1])]
    return table._replace(headers=headers, expendable=worst_first).fitted(["first"])


def error_text(path: str, error: GrambitsError) -> str:
    """Return the message without the path, which stands beside it in the table."""
    place = error.place._replace(path="") if error.place.path == path else error.place
    return str(Notice(error.cause, error.remedy, place))


def _bits(comparison: Comparison, rank: int, entry: Entry) -> Row:
    """Return all of an entry's columns of bits. Each table picks some of them."""
    score, standings = entry.score, comparison.standings
    is_marked = not entry.is_baseline and standings.unbeaten_by(entry)
    figures = {
        "saved bits": entry.saved_bits,
        "test bits": entry.held_out.bits if entry.held_out else None,
        "total": score.total_bits,
    }
    first = _DECIDING_COLUMN[standings.ranked_by]
    return {
        "#": f"{rank}{BELOW_BASELINE}" if is_marked else str(rank),
        "grammar": standings.labels[entry.name],
        first: figures[first],  # The column that decides the ranking comes first.
        **figures,
        "grammar bits": score.grammar_bits,
        "weights": score.weight_bits if score.choices == "weights" else None,
        "choices": score.disambiguation_bits,
        "escapes": score.escape_bits,
        "covered": Numeral("{}/{}".format(*entry.coverage)),
        "code": score.choices,
    }


def _sizes(comparison: Comparison, entry: Entry) -> Row:
    return {
        "grammar": comparison.standings.labels[entry.name],
        "format": entry.score.grammar.format or None,
        **entry.sizes,
        "bits/token": entry.bits_per_token,
        "test bits/token": entry.test_bits_per_token,
    }


def _xz(comparison: Comparison) -> Row:
    return {"grammar": "[xz]", "bits/token": comparison.xz_bits_per_token}


def _shares(entry: Entry) -> Row:
    accuracy = entry.accuracy
    return {
        "recall": _with_interval(accuracy.recall),
        "recall samples": accuracy.recall_samples or None,
        "precision": _with_interval(accuracy.precision),
        "precision samples": accuracy.precision_samples or None,
        "F1": _with_interval(accuracy.f1),
        "negatives derived": _negatives(entry),
    }


def _negatives(entry: Entry) -> Cell:
    accuracy = entry.accuracy
    if not accuracy.negatives:
        return None
    return Numeral(f"{accuracy.negatives_derived}/{accuracy.negatives}")


def _rounded(cell: Cell) -> Cell:
    return Numeral(f"{cell:.1f}") if isinstance(cell, float) else cell


def _share_of(estimate: Estimate | None, samples: int) -> str | None:
    return f"{estimate.value:.3f} of {samples}" if estimate else None


def _with_interval(estimate: Estimate | None) -> str | None:
    return "{:.3f} ({:.3f}–{:.3f})".format(*estimate) if estimate else None


def _counterexamples(comparison: Comparison, entry: Entry) -> Row:
    accuracy, unit = entry.accuracy, comparison.tokenised.unit
    found = (accuracy.wrongly_accepted, accuracy.wrongly_rejected)
    accepted, rejected = ("none" if text is None else excerpt(text, unit) for text in found)
    return {
        "grammar": comparison.standings.labels[entry.name],
        "derived but invalid": accepted if accuracy.precision else "not sampled",
        "valid but not derived": rejected,
    }
