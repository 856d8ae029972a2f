"""What a comparison shows, in words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from grambits.comparing.curve import Curve
from grambits.comparing.intervals import FEWEST_SENTENCES, TIE_BITS, Lead
from grambits.comparing.standings import Standings
from grambits.errors import Notice
from grambits.wording import MOST_NAMES, counted, enumerated


def verdict(standings: Standings, curve: Curve | None) -> list[str]:
    """Sentences, the most important first."""
    sentences = [*_obstacles(standings)]
    if standings.winners:
        sentences += [*_winner(standings), *_challengers(standings), *_total(standings)]
        sentences += [_lead(lead, standings) for lead in standings.leads if lead.bits > TIE_BITS]
        sentences += _losers(standings)
    else:
        sentences += [*_no_winner(standings), *_challengers(standings)]
    if curve:
        sentences += _growth(curve, standings.labels)
    if any(entry.score.choices == "weights" for entry in standings.ranking):
        sentences.append("The bits for weights are an estimate.")
    if standings.ranking[0].score.settings.free_stop:
        sentences.append("Stopping is free (--free-stop), so these are not decodable codes.")
    return sentences


def _obstacles(standings: Standings) -> Iterator[str]:
    """A cause in the corpus's form spoils the whole ranking, whichever grammar it hits."""
    examples: dict[str, Notice] = {}
    victims: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for entry in standings.grammars:
        for notice in entry.obstacles:
            examples.setdefault(notice.cause, notice)
            victims[notice.cause][standings.labels[entry.name]] = None
    for cause, notice in examples.items():
        yield caution(notice, enumerated(list(victims[cause])))


def caution(obstacle: Notice, victims: str) -> str:
    cause, remedy, place, _ = obstacle
    return (
        f"This ranking may be wrong: {cause} ({place}), which costs {victims} coverage; {remedy}."
    )


def _winner(standings: Standings) -> Iterator[str]:
    first, *others = standings.winners
    names = enumerated([standings.labels[entry.name] for entry in standings.winners])
    claim = f"{names} tie for best" if others else f"{names} is best"
    if standings.challengers:
        claim += " so far, but the verdict is provisional"
    if first.held_out:
        claim += " on the test set"
        covered, sentences = sum(first.held_out.covered), len(first.held_out.covered)
    else:
        covered, sentences = first.score.covered, first.score.sentences
    facts = f"{first.deciding_bits:.1f} bits"
    if not others:
        facts += f", with {covered} of {counted(sentences, 'sentence')} covered"
    yield f"{claim}: {facts}. {'They beat' if others else 'It beats'} both baselines."


def _no_winner(standings: Standings) -> Iterator[str]:
    where = "on the test set" if standings.is_by_test else "on this corpus"
    yield (
        f"No grammar beats both baselines {where}: "
        "the corpus is too small or the grammars too poor."
    )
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
    """Rounded up to two significant digits."""
    step = 10 ** max(0, len(str(count)) - 2)
    return int(-(-count // step) * step)


def _total(standings: Standings) -> Iterator[str]:
    """Where the total on the corpus points to another row than the test set does."""
    shortest = min(standings.ranking, key=lambda entry: entry.total_bits)
    winner, labels = standings.winners[0], standings.labels
    if shortest.total_bits < winner.total_bits - TIE_BITS:
        yield (
            f"The total on the training corpus points to {labels[shortest.name]} instead: "
            f"{shortest.total_bits:.1f} bits against {winner.total_bits:.1f}. "
            "It counts each grammar's own size, which weighs most on a small corpus."
        )


def _lead(lead: Lead, standings: Standings) -> str:
    winner, rival = standings.labels[lead.winner], standings.labels[lead.rival]
    claim = f"{winner} leads {rival} by {lead.bits:.1f} bits"
    first = standings.ranking[0]
    if first.held_out and len(first.held_out.covered) < FEWEST_SENTENCES:
        return f"{claim}; the test set is too small to tell whether that is chance."
    if not first.held_out and first.score.sentences < FEWEST_SENTENCES:
        return f"{claim}; the corpus is too small to tell whether that is chance."
    judgement = "is more than chance" if lead.significant else "may be chance"
    return f"{claim} (95% interval {lead.low:.1f} to {lead.high:.1f}), which {judgement}."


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
