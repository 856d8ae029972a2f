"""Moves that need other derivations than the present ones, so only a parse can price them."""

from __future__ import annotations

from collections.abc import Iterator

from grambits.learning.search.drafts import TOP, Draft, alternatives, fresh, is_nonterminal, summed
from grambits.learning.search.specialising import put


def speculations(draft: Draft) -> Iterator[Draft]:
    """Their counts are guesses."""
    bodies, new = alternatives(draft), next(fresh(draft))
    for head, own in bodies.items():
        if any(len(body) > 1 and body[0] == body[-1] == head for body in own):
            yield _associated(draft, head, 0, new)
            yield _associated(draft, head, -1, new)
    for rule, uses in draft.items():
        head, body = rule
        if head == TOP:
            continue
        without = {other: times for other, times in draft.items() if other != rule}
        yield without
        for upper, own in bodies.items():
            if head in own and upper != TOP:
                yield without | {(upper, body): uses}
        if len(body) < 2:
            continue
        # At the edge of a rule, a parse that had the choice may have hidden what is always there.
        for position in (0, len(body) - 1):
            if is_nonterminal(symbol := body[position]):
                for inner, times in bodies[symbol].items():
                    if times >= uses and (symbol, inner) != rule:
                        yield without | {put(rule, position, inner): uses}


def _associated(draft: Draft, head: str, edge: int, new: str) -> Draft:
    """With operators that associate one way: E -> E + E | n becomes E -> T + E | T, T -> n."""
    rules, closed = [], 0
    for rule, uses in draft.items():
        body = rule[1]
        if rule[0] == head and len(body) > 1 and body[edge] == head:
            rules.append((put(rule, edge % len(body), new), uses))
        elif rule[0] != head or (len(body) > 1 and body[-1 - edge] == head):
            rules.append((rule, uses))
        else:
            rules.append(((new, body), uses))
            closed += uses
    return summed([*rules, ((head, new), closed // 2 + 1)])
