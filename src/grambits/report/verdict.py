"""What a comparison or a study shows, as sentences with the most important first."""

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

CLEAR_SHARE_GAP = 0.1


def verdict_of(result: Comparison | Study) -> list[str]:
    return list(_of_study(result) if isinstance(result, Study) else _of_comparison(result))


def _doubts(notices: Iterable[Notice]) -> Iterator[str]:
    for notice in list(notices)[:MOST_NAMES]:
        yield f"Precision and F1 may be too high: {notice}."


def _obstacles(victims: Iterable[tuple[str, Notice]]) -> Iterator[str]:
    """A cause in the corpus's form spoils the whole ranking, whichever grammar it hits."""
    examples: dict[str, Notice] = {}
    names: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name, notice in victims:
        examples.setdefault(notice.cause, notice)
        names[notice.cause][name] = None
    for cause, remedy, place, _ in examples.values():
        whom = enumerated(list(names[cause]))
        yield (
            f"This ranking may be wrong: {cause} ({place}), which costs {whom} coverage; {remedy}."
        )


def _hidden_rules(name: str, derived: int, scrambles: int) -> str:
    return (
        f"The precision and F1 of {name} are too high: it derives {derived} of {scrambles} "
        "scrambled texts that are invalid, by rules that its samples seldom use."
    )


def _chance(is_significant: bool) -> str:
    return "is more than chance" if is_significant else "may be chance"


def _of_comparison(comparison: Comparison) -> Iterator[str]:
    standings, labels = comparison.standings, comparison.standings.labels
    yield from _doubts(comparison.doubts)
    yield from _accuracy_against_the_order(standings)
    yield from _obstacles(
        (labels[entry.name], notice) for entry in standings.grammars for notice in entry.obstacles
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
        yield "The bits for weights are an estimate."
    if standings.ranking[0].score.settings.free_stop:
        yield "Stopping is free (--free-stop), so these are not decodable codes."


def _accuracy_against_the_order(standings: Standings) -> Iterator[str]:
    labels, first = standings.labels, standings.grammars[0]
    if standings.f1_dissent:
        ahead, behind = (
            f"{labels[entry.name]} (F1 {entry.accuracy.f1.value:.3f})"
            for entry in standings.f1_dissent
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
    first, *others = standings.leaders
    names = enumerated([standings.labels[entry.name] for entry in standings.leaders])
    if standings.winner:
        claim = "tie for best" if others else "is best"
        if standings.challengers:
            claim += " so far, but the verdict is provisional"
    elif standings.is_by_test:
        claim = "come first" if others else "comes first"
    else:
        claim = f"{'have' if others else 'has'} the shortest message"
    if standings.is_by_test:
        claim += " on the test set"
    facts = f"{first.deciding_bits:.1f} bits"
    if standings.ranked_by == "saved_bits":
        facts = f"{first.saved_bits:.1f} bits saved"
    if not others:
        facts += f", with {_coverage(first)} covered"
    yield f"{names} {claim}: {facts}. {'They beat' if others else 'It beats'} both baselines."
    if others and standings.ranked_by == "saved_bits":
        yield "The test cannot tell their languages apart, so their totals order them."
    if rival := standings.tighter:
        yield (
            f"But {standings.labels[rival.name]} rules out more: it saves {rival.saved_bits:.1f} "
            f"bits against {first.saved_bits:.1f}. So the lead comes from predicting the text, or "
            "from size, and not from syntax."
        )
    elif standings.first_rules_nothing_out:
        yield "But it rules nothing out, so its lead comes from predicting the text."


def _coverage(entry: Entry) -> str:
    covered, sentences = entry.coverage
    return f"{covered} of {counted(sentences, 'sentence')}"


def _no_winner(standings: Standings) -> Iterator[str]:
    where = "on the test set" if standings.is_by_test else "on this corpus"
    reason = "the corpus is too small or the grammars too poor"
    if standings.ranked_by == "saved_bits":
        reason = "none rules out enough to pay for the sentences that it misses"
        if (standings.grammars[0].saved_bits or 0) > TIE_BITS:
            reason = "too many of its sentences are in the corpus, which [listing] knows by heart"
    yield f"No grammar beats both baselines {where}: {reason}."
    if len(standings.grammars) > 1:
        yield "So the order of the grammars says little."


def _challengers(standings: Standings) -> Iterator[str]:
    if not standings.challengers:
        return
    (name, saves, sentences), *others = standings.challengers
    labels = standings.labels
    yield (
        f"{labels[name]} needs {saves:.1f} bits fewer for the sentences than "
        f"{labels[standings.ranking[0].name]}, and loses only by its size. If it did as well on "
        f"new text, it would lead at about {_about(sentences)} sentences."
    )
    if others:
        names = enumerated([labels[other.grammar] for other in others])
        yield f"With more text still, so might {names}."
    yield "To settle it, give held-out sentences with --test."


def _about(count: int) -> int:
    """Return `count` rounded up to two significant digits."""
    step = 10 ** max(0, len(str(count)) - 2)
    return int(-(-count // step) * step)


def _total(standings: Standings) -> Iterator[str]:
    """Say where the total points to another row than the test set does."""
    shortest = min(standings.ranking, key=lambda entry: entry.total_bits)
    first, labels = standings.leaders[0], standings.labels
    if shortest.total_bits < first.total_bits - TIE_BITS:
        yield (
            f"The total points to {labels[shortest.name]} instead: {shortest.total_bits:.1f} bits "
            f"against {first.total_bits:.1f}. It counts each grammar's own size, and pays for "
            "predicting the text."
        )


def _lead(lead: Lead, standings: Standings) -> str:
    winner, rival = standings.labels[lead.winner], standings.labels[lead.rival]
    claim = f"{winner} leads {rival} by {lead.bits:.1f} bits"
    _, sentences = standings.ranking[0].coverage
    if sentences < FEWEST_SENTENCES:
        text = "test set" if standings.is_by_test else "corpus"
        return f"{claim}; the {text} is too small to tell whether that is chance."
    interval = f"95% interval {lead.low:.1f} to {lead.high:.1f}"
    return f"{claim} ({interval}), which {_chance(lead.significant)}."


def _losers(standings: Standings) -> Iterator[str]:
    names = [standings.labels[e.name] for e in standings.grammars if standings.unbeaten_by(e)]
    if names:
        yield f"{enumerated(names)} {'does' if len(names) == 1 else 'do'} not beat both baselines."


def _growth(curve: Curve, labels: Mapping[str, str]) -> Iterator[str]:
    first = labels[next(iter(curve.totals))]
    if curve.flip is None:
        yield f"{first} has the least total at every size."
        return
    latest = sorted(curve.overtaken.items(), key=lambda pair: pair[1])[-MOST_NAMES:]
    passes = enumerated([f"{labels[name]} at {size}" for name, size in latest])
    yield f"{first} has the least total from {curve.flip} sentences on. It passes {passes}."


def _of_study(study: Study) -> Iterator[str]:
    yield from _doubts(study.doubts)
    yield from _obstacles(study.obstacles)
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
        cause = "a missing, empty or broken grammar"
        yield f"{failures} of {total} failed, with {cause}. Every mean includes them."
    if study.errors:
        names = enumerated(list(study.errors))
        yield f"Not measured, for any tool: {counted(len(study.errors), 'subject')} ({names})."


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
        yield f"{claim}. Fewer than {FEWEST_SUBJECTS} subjects cannot tell that from chance."
        return
    yield f"{claim}, which {_chance(lead.significant)} (paired test, p = {lead.p_value:.2g})."
    if doubtful := [other.rival for other in others if not other.significant]:
        yield f"Its lead over {enumerated(doubtful)} may be chance."


def _saved_bits_against_f1(study: Study) -> Iterator[str]:
    if study.ranked_by != "f1" or "saved_share" not in study.measures:
        return
    shares = {tool.tool: tool.means["saved_share"].value for tool in study.tools}
    first, tightest = study.tools[0].tool, max(shares, key=shares.__getitem__)
    # To save more than the golden grammar is no sign of being nearer to it.
    most = min(shares[tightest], 1)
    if shares[first] < min(most / 2, most - CLEAR_SHARE_GAP):
        yield (
            f"Saved bits disagree with F1: the saved share of {tightest} is "
            f"{shares[tightest]:.3f}, and that of {first} only {shares[first]:.3f}."
        )
