"""Put the result of a comparison or a study into sentences, with the most important first.

Reasons to distrust the ranking come first, then the winner, and then how sure its lead is.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from grambits.base.wording import MOST_NAMES, counted, enumerated
from grambits.errors import Notice
from grambits.judging.comparing.comparison import Comparison
from grambits.judging.comparing.curve import Curve
from grambits.judging.comparing.entry import Entry
from grambits.judging.comparing.intervals import FEWEST_SENTENCES, TIE_BITS, Lead
from grambits.judging.comparing.standings import Standings
from grambits.judging.studying.result import FEWEST_SUBJECTS, MEASURES, TIE, Study
from grambits.report.terminal import FREE_STOP_NOTE, chance_text

CLEAR_SHARE_GAP = 0.1
"""A smaller difference between the saved shares of two tools is not worth a sentence."""


def verdict_of(result: Comparison | Study) -> list[str]:
    return list(_of_study(result) if isinstance(result, Study) else _of_comparison(result))


def _judge_warnings(notices: Iterable[Notice]) -> Iterator[str]:
    for notice in list(notices)[:MOST_NAMES]:
        yield f"Precision and F1 may be too high: {notice}."


def _coverage_hints(hints: Iterable[tuple[str, Notice]]) -> Iterator[str]:
    """Yield a warning for each accidental cause of failures, such as a final newline.

    Each hint comes with the name of its grammar. Whichever that is, the whole ranking is in doubt.
    """
    examples: dict[str, Notice] = {}
    names: defaultdict[str, list[str]] = defaultdict(list)
    for name, hint in hints:
        examples.setdefault(hint.cause, hint)
        if name not in names[hint.cause]:
            names[hint.cause].append(name)
    for cause, remedy, place, _ in examples.values():
        verb = "fails" if len(names[cause]) == 1 else "fail"
        yield (
            f"This ranking may be wrong: {enumerated(names[cause])} {verb} on some sentences "
            f"because {cause} (see {place}); {remedy}."
        )


def _hidden_rules(name: str, derived: int, scrambles: int) -> str:
    return (
        f"The precision and F1 of {name} are too high: it derives {derived} of {scrambles} "
        "invalid texts that were made by scrambling the corpus. Its own samples, on which "
        "precision is measured, seldom use the rules that allow these."
    )


def _of_comparison(comparison: Comparison) -> Iterator[str]:
    standings, labels = comparison.standings, comparison.standings.labels
    yield from _judge_warnings(comparison.judge_warnings)
    yield from _accuracy_against_the_order(standings)
    yield from _coverage_hints(
        (labels[entry.name], notice)
        for entry in standings.grammars
        for notice in entry.coverage_hints
    )
    if standings.leaders:
        yield from _first_place(standings)
        yield from _challengers(standings)
        yield from _total(standings)
        yield from (_lead(lead, standings) for lead in standings.leads if lead.bits > TIE_BITS)
        yield from _losers(standings)
    else:
        yield from _no_winner(standings)
        yield from _challengers(standings)
    if comparison.curve:
        yield from _growth(comparison.curve, labels)
    uses_weights = any(entry.score.choices == "weights" for entry in standings.ranking)
    if uses_weights and standings.ranked_by != "saved_bits":
        yield "The bits that encode the rules' weights are an estimate."
    if standings.ranking[0].score.settings.free_stop:
        yield FREE_STOP_NOTE


def _accuracy_against_the_order(standings: Standings) -> Iterator[str]:
    """Yield what precision and F1 say against the ranking by bits."""
    labels, first = standings.labels, standings.grammars[0]
    if standings.f1_disagreement:
        ahead, behind = (
            f"{labels[entry.name]} (F1 {entry.accuracy.f1.value:.3f})"
            for entry in standings.f1_disagreement
            if entry.accuracy.f1
        )
        yield f"F1 disagrees with the order: {behind} is nearer to the true language than {ahead}."
    elif standings.leaders and first.accuracy.is_mostly_invalid and first.accuracy.precision:
        precision = f"{first.accuracy.precision.value:.3f}"
        yield f"Most samples of {labels[first.name]} are invalid: its precision is {precision}."
    hiding = [entry for entry in standings.grammars if entry.accuracy.hides_loose_rules]
    for entry in hiding[:MOST_NAMES]:
        accuracy = entry.accuracy
        yield _hidden_rules(labels[entry.name], accuracy.scrambles_derived, accuracy.scrambles)


def _first_place(standings: Standings) -> Iterator[str]:
    """Yield the sentences that name the first grammar. Only a `winner` is called best."""
    first, *others = standings.leaders
    names = enumerated([standings.labels[entry.name] for entry in standings.leaders])
    if standings.winner:
        claim = "tie for best" if others else "is best"
        if standings.challengers:
            claim += " so far, but the verdict is provisional"
    elif standings.is_by_test:
        claim = "come first" if others else "comes first"
    else:
        claim = f"{'have' if others else 'has'} the smallest total"
    if standings.is_by_test:
        claim += " on the test set"
    facts = f"{first.deciding_bits:.1f} bits"
    if standings.ranked_by == "saved_bits":
        facts = f"{first.saved_bits:.1f} bits saved"
    if not others:
        facts += f", with {_coverage(first)} covered"
    yield f"{names} {claim}: {facts}. {'They beat' if others else 'It beats'} both baselines."
    if others and standings.ranked_by == "saved_bits":
        yield "The test set cannot tell their languages apart, so they are ordered by total bits."
    if rival := standings.tighter:
        leader = standings.labels[first.name]
        yield (
            f"But {standings.labels[rival.name]} rules out more tokens: it saves "
            f"{rival.saved_bits:.1f} bits, and {leader} only {first.saved_bits:.1f}. So {leader} "
            "leads because it is smaller or better predicts which tokens are frequent, and not "
            "because it describes the syntax better."
        )
    elif standings.first_rules_nothing_out:
        yield (
            "But it rules nothing out: it allows every token everywhere, and leads only because it "
            "predicts which tokens are frequent."
        )


def _coverage(entry: Entry) -> str:
    covered, sentences = entry.coverage
    return f"{covered} of {counted(sentences, 'sentence')}"


def _no_winner(standings: Standings) -> Iterator[str]:
    where = "on the test set" if standings.is_by_test else "on this corpus"
    reason = "the corpus is too small or the grammars are too poor"
    if standings.ranked_by == "saved_bits":
        reason = "none saves more bits on the sentences that it covers than it loses on the others"
        if (standings.grammars[0].saved_bits or 0) > TIE_BITS:
            reason = "too many test sentences are also in the corpus, which [listing] has memorised"
    yield f"No grammar beats both baselines {where}: {reason}."
    if len(standings.grammars) > 1:
        yield "So the order of the grammars says little."


def _challengers(standings: Standings) -> Iterator[str]:
    """Yield the forecast for the grammars that would come first on a larger corpus."""
    if not standings.challengers:
        return
    (name, saves, sentences), *others = standings.challengers
    labels = standings.labels
    yield (
        f"{labels[name]} encodes the sentences in {saves:.1f} fewer bits than "
        f"{labels[standings.ranking[0].name]}, and is behind only because the grammar itself costs "
        "more. If it did as well on new text, it would lead on a corpus of about "
        f"{_about(sentences)} sentences."
    )
    if others:
        names = enumerated([labels[other.grammar] for other in others])
        yield f"On a still larger corpus, {names} might lead too."
    yield "To find out, give held-out sentences with --test."


def _about(count: int) -> int:
    """Return `count` rounded up to two significant digits."""
    step = 10 ** max(0, len(str(count)) - 2)
    return int(-(-count // step) * step)


def _total(standings: Standings) -> Iterator[str]:
    """Yield a sentence if the total bits and the test set put different rows first."""
    shortest = min(standings.ranking, key=lambda entry: entry.total_bits)
    first, labels = standings.leaders[0], standings.labels
    if shortest.total_bits < first.total_bits - TIE_BITS:
        yield (
            f"By total bits, {labels[shortest.name]} would be first: it has "
            f"{shortest.total_bits:.1f}, and {labels[first.name]} has {first.total_bits:.1f}. The "
            "total also counts a grammar's size, and rewards predicting which tokens are frequent."
        )


def _lead(lead: Lead, standings: Standings) -> str:
    winner, rival = standings.labels[lead.winner], standings.labels[lead.rival]
    claim = f"{winner} leads {rival} by {lead.bits:.1f} bits"
    _, sentences = standings.ranking[0].coverage
    if sentences < FEWEST_SENTENCES:
        text = "test set" if standings.is_by_test else "corpus"
        return f"{claim}; the {text} is too small to tell whether that is chance."
    interval = f"95% interval {lead.low:.1f} to {lead.high:.1f}"
    return f"{claim} ({interval}), which {chance_text(lead.significant)}."


def _losers(standings: Standings) -> Iterator[str]:
    losers = filter(standings.unbeaten_by, standings.grammars)
    names = [standings.labels[entry.name] for entry in losers]
    if names:
        yield f"{enumerated(names)} {'does' if len(names) == 1 else 'do'} not beat both baselines."


def _growth(curve: Curve, labels: Mapping[str, str]) -> Iterator[str]:
    """Yield the corpus size from which the grammar with the smallest total is ahead."""
    first = labels[next(iter(curve.totals))]
    if curve.flip is None:
        yield f"{first} has the smallest total at every size of the corpus."
        return
    latest = sorted(curve.overtaken.items(), key=lambda pair: pair[1])[-MOST_NAMES:]
    overtaken = enumerated([f"{labels[name]} at {size}" for name, size in latest])
    yield f"{first} has the smallest total on {curve.flip} or more sentences."
    yield f"It overtakes {overtaken} sentences."


def _of_study(study: Study) -> Iterator[str]:
    yield from _judge_warnings(study.judge_warnings)
    yield from _coverage_hints(study.coverage_hints)
    for tool in study.tools:
        if runs := [run for run in study.suspect_runs if run.tool == tool.tool]:
            derived = sum(run.figures["scrambles_derived"] for run in runs)
            scrambles = sum(run.figures["scrambles"] for run in runs)
            name = f"{tool.tool} in {counted(len(runs), 'run')}"
            yield _hidden_rules(name, derived, scrambles)
    yield from _first_tool(study)
    yield from _saved_bits_against_f1(study)
    if failures := sum(tool.failures for tool in study.tools):
        total = counted(sum(tool.runs for tool in study.tools), "run")
        yield (
            f"{failures} of {total} failed, because the grammar was missing, empty or unusable. "
            "Failed runs count in every mean."
        )
    if study.errors:
        names = enumerated(list(study.errors))
        subjects = counted(len(study.errors), "subject")
        yield f"{subjects} could not be measured for any tool: {names}."


def _first_tool(study: Study) -> Iterator[str]:
    first, measure, subjects = study.tools[0], MEASURES[study.ranked_by], len(study.subjects)
    facts = f"{study.merit(first):.3f} over {counted(subjects, 'subject')}"
    if not study.leads:
        yield f"Mean {measure} of {first.tool}: {facts}."
        return
    if tied := [lead.rival for lead in study.leads if lead.lead < TIE]:
        yield f"{enumerated([first.tool, *tied])} tie for first by mean {measure}: {facts}."
        return
    yield f"{first.tool} is first by mean {measure}: {facts}."
    lead, *others = study.leads
    claim = (
        f"It leads {lead.rival} by {lead.lead:.3f}, "
        f"with {counted(lead.wins, 'subject')} won, {lead.ties} tied and {lead.losses} lost"
    )
    if subjects < FEWEST_SUBJECTS:
        yield f"{claim}. It takes at least {FEWEST_SUBJECTS} subjects to tell a lead from chance."
        return
    yield f"{claim}, which {chance_text(lead.significant)} (paired test, p = {lead.p_value:.2g})."
    if doubtful := [other.rival for other in others if not other.significant]:
        yield f"Its lead over {enumerated(doubtful)} may be chance."


def _saved_bits_against_f1(study: Study) -> Iterator[str]:
    """Yield a sentence if the first tool by F1 saves far fewer bits than another tool."""
    if study.ranked_by != "f1" or "saved_share" not in study.measures:
        return
    shares = {tool.tool: tool.means["saved_share"].value for tool in study.tools}
    first, tightest = study.tools[0].tool, max(shares, key=shares.__getitem__)
    # A tool that saves more than the golden grammar is not nearer to it, so 1 is the most.
    most = min(shares[tightest], 1)
    if shares[first] < min(most / 2, most - CLEAR_SHARE_GAP):
        yield (
            f"Saved bits disagree with F1: the saved share of {tightest} is "
            f"{shares[tightest]:.3f}, and that of {first} only {shares[first]:.3f}."
        )
