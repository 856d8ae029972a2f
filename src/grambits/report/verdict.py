"""What a comparison shows, in words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from grambits.comparing.comparison import Comparison
from grambits.comparing.curve import Curve
from grambits.comparing.intervals import FEWEST_SENTENCES, TIE_BITS, Lead

MOST_NAMES = 4


def verdict(comparison: Comparison) -> list[str]:
    """Sentences, the most important first."""
    sentences, labels = [*_winner(comparison)], comparison.labels
    size = len(comparison.tokenised.sentences)
    sentences += [_lead(lead, size, labels) for lead in comparison.leads]
    sentences += _losers(comparison)
    if comparison.curve:
        sentences += _growth(comparison.curve, labels)
    if "weights" in comparison.codes:
        sentences.append("The bits for weights are an estimate.")
    if comparison.best.score.settings.free_stop:
        sentences.append("Stopping is free (--free-stop), so these are not decodable codes.")
    return sentences


def _winner(comparison: Comparison) -> Iterator[str]:
    best, score = comparison.best, comparison.best.score
    name = comparison.labels[best.name]
    unbeaten = [
        entry.name
        for entry in comparison.ranking
        if entry.is_baseline and entry.total_bits < best.total_bits + TIE_BITS
    ]
    facts = (
        f"{best.total_bits:.1f} bits, with {score.covered} of {score.sentences} sentences covered"
    )
    if unbeaten:
        yield "No grammar has been shown to explain this corpus."
        yield f"The best, {name}, needs {facts}, and does not beat {' or '.join(unbeaten)}."
    else:
        yield f"{name} is best: {facts}. It beats both baselines."


def _lead(lead: Lead, sentences: int, labels: Mapping[str, str]) -> str:
    winner, rival = labels[lead.winner], labels[lead.rival]
    if abs(lead.bits) < TIE_BITS:
        return f"{winner} and {rival} tie."
    claim = f"{winner} leads {rival} by {lead.bits:.1f} bits"
    if sentences < FEWEST_SENTENCES:
        return f"{claim}; the corpus is too small to tell whether that is chance."
    judgement = "is more than chance" if lead.significant else "may be chance"
    return f"{claim} (95% interval {lead.low:.1f} to {lead.high:.1f}), which {judgement}."


def _losers(comparison: Comparison) -> Iterator[str]:
    bar = min(entry.total_bits for entry in comparison.ranking if entry.is_baseline) - TIE_BITS
    names = [e.name for e in comparison.ranking if not e.is_baseline and e.total_bits > bar]
    if names and comparison.best.name not in names:
        does, has = ("does", "has") if len(names) == 1 else ("do", "have")
        names = [comparison.labels[name] for name in names]
        yield (
            f"{listed(names)} {does} not beat both baselines, "
            f"and so {has} not been shown to explain this corpus."
        )


def _growth(curve: Curve, labels: Mapping[str, str]) -> Iterator[str]:
    winner = labels[next(iter(curve.totals))]
    if curve.flip is None:
        yield f"{winner} is first at every size."
        return
    latest = sorted(curve.overtaken.items(), key=lambda pair: pair[1])[-MOST_NAMES:]
    passes = listed([f"{labels[name]} at {size}" for name, size in latest])
    yield f"{winner} is first from {curve.flip} sentences on. It passes {passes}."


def listed(names: Sequence[str], last: str = "and", most: int = MOST_NAMES) -> str:
    """`a, b and c`, or `a, b and 5 others`."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
