"""Take a part of one draft into another. Two starts seldom go wrong in the same part."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from collections.abc import Set as AbstractSet
from random import Random

from grambits.learning.search.drafts import TOP, Draft, alternatives, fresh, summed
from grambits.learning.search.objective import Parsed

LEAST_OVERLAP = 0.25
"""Two nonterminals match if they have this share of their spans in common."""

Spans = Mapping[str, AbstractSet[Hashable]]


def matched(ours: Spans, theirs: Spans) -> dict[str, str]:
    """For our nonterminals, the one of theirs that derives most nearly the same spans."""
    overlaps = [
        (len(own & spans) / len(own | spans), name, other)
        for name, own in ours.items()
        for other, spans in theirs.items()
    ]
    matches: dict[str, str] = {}
    for overlap, name, other in sorted(overlaps, key=lambda each: -each[0]):
        if overlap >= LEAST_OVERLAP and name not in matches and other not in matches.values():
            matches[name] = other
    return matches


def crossed(state: Parsed, donor: Parsed, random: Random) -> Draft:
    """One nonterminal gets the donor's rules, with those below that it needs.

    Its own rules stay, but as if they were used once. So the next parse avoids them if it can.
    """
    matches = matched(donor.trees.spans, state.trees.spans)
    if not matches:
        return state.draft
    bodies, takes_all = alternatives(donor.draft), random.random() < 0.5
    taken = [random.choice(list(matches))]
    for head in taken:
        below = [symbol for symbol in dict.fromkeys("".join(bodies[head])) if symbol in bodies]
        taken += [s for s in below if s not in taken and (takes_all or s not in matches)]
    names = dict(zip(bodies, fresh(state.draft), strict=False)) | matches | {TOP: TOP}
    replaced, table = {names[head] for head in taken}, str.maketrans(names)
    rules = [(rule, 1 if rule[0] in replaced else uses) for rule, uses in state.draft.items()]
    for head in taken:
        rules += [((names[head], b.translate(table)), 2 * uses) for b, uses in bodies[head].items()]
    return summed(rules)
