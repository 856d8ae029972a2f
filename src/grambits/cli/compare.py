"""`grambits compare`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import click

from grambits.cli import options
from grambits.cli.inputs import grammar_options, read_corpus, read_settings
from grambits.cli.output import emit, emit_json, warn
from grambits.comparing import compare as library
from grambits.report import comparison as report
from grambits.scoring.hints import hints, score_hints

NOTATIONS = {
    "as_csv": report.comparison_csv,
    "as_markdown": report.comparison_markdown,
    "as_latex": report.comparison_latex,
}


@click.command()
@click.argument("grammars", metavar="GRAMMAR...", nargs=-1, required=True, type=options.PATH)
@click.option("--corpus", required=True, type=options.PATH, help="The sentences to explain.")
@click.option("--test", type=options.PATH, help="Held-out sentences, for recall and their bits.")
@click.option("--golden", type=options.PATH, help="The true grammar, for precision.")
@click.option("--oracle", metavar='"CMD {file}"', help="A command that exits with 0 on valid text.")
@click.option(
    "--oracle-timeout",
    metavar="SECONDS",
    type=click.FloatRange(min=0, min_open=True),
    default=library.ORACLE_SECONDS,
    show_default=True,
    help="A longer run counts as invalid.",
)
@click.option(
    "--samples",
    type=click.IntRange(min=1),
    default=library.SAMPLES,
    show_default=True,
    help="Sentences to draw from each grammar for precision.",
)
@options.seed
@click.option("--curve", is_flag=True, help="Also show the totals as the corpus grows.")
@options.reading
@options.scoring
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print the ranking as CSV.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")
@click.option("--latex", "as_latex", is_flag=True, help="Print LaTeX tables.")
@click.option("--html", type=options.OUTPUT, help="Also write a page with charts and trees.")
@options.output
def compare(grammars: tuple[str, ...], html: str | None, output: str | None, **given: Any) -> None:
    """Rank grammars, or folders of them, on one corpus.

    \b
    Examples:
      grambits compare a.lark b.g4 --corpus samples/
      grambits compare inferred/ --corpus train/ --test test.jsonl --golden true.lark
      grambits compare inferred/ --corpus train/ --oracle "xmllint {file}" --html report.html
    """
    notations = [name for name in ("as_json", *NOTATIONS) if given[name]]
    if len(notations) > 1:
        raise click.UsageError("give only one of --json, --csv, --markdown and --latex")
    if html is not None and html == (output or "-") and (notations or output):
        raise click.UsageError("the page and the tables cannot go to the same place")
    if given["golden"] is not None and given["oracle"] is not None:
        raise click.UsageError("give only one of --golden and --oracle")
    settings = read_settings(given)
    if html:
        from grambits.report.page import comparison_page  # A missing extra shows before the work.

    corpus = read_corpus(given["corpus"], given)
    test = None if given["test"] is None else read_corpus(given["test"], given)
    result = library.compare(
        grammars,
        corpus,
        test=test,
        curve=given["curve"] or bool(html),
        **{name: given[name] for name in ("golden", "oracle", "oracle_timeout", "samples", "seed")},
        **grammar_options(given),
        **asdict(settings),
    )
    best = result.best
    reasons = score_hints(best.score, corpus)
    if test and best.held_out:
        reasons = reasons or hints(best.score.grammar, test, best.held_out.covered, settings)
    warn([*reasons, *result.warnings])
    if given["as_json"]:
        emit_json(report.comparison_json(result), output)
    elif html != "-" or output:
        emit((NOTATIONS[notations[0]] if notations else report.comparison_text)(result), output)
    if html:  # Last, so that a wrong path does not lose the result.
        emit(comparison_page(result), html)
