"""A grammar under search, in a form that is quick to edit.

Each symbol is one character, so a body is a string and an edit is a string operation. Nonterminals
have even code points and terminals odd ones. A draft maps each rule to the number of its uses in
some derivation of the corpus. An edit keeps those counts true, so it is priced without parsing.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import count

Production = tuple[str, str]
"""A head and a body."""

Draft = dict[Production, int]

Moves = tuple[Hashable, Iterable[Draft]]
"""What some related moves depend on, and the drafts that they lead to, made only when asked for."""

TOP = "\0"
"""The start symbol. It stands in no body, so every other nonterminal has a place in some rule."""


def terminal(number: int) -> str:
    return chr(2 * number + 1)


def nonterminal(number: int) -> str:
    return chr(2 * number)


def is_nonterminal(symbol: str) -> bool:
    return not ord(symbol) & 1


def common_length(first: Sequence[object], second: Sequence[object]) -> int:
    """Of the longest prefix that the two share."""
    length = 0
    while length < min(len(first), len(second)) and first[length] == second[length]:
        length += 1
    return length


def nonterminals(draft: Draft) -> list[str]:
    """In order of their numbers, so `TOP` is first. Some may have no rules."""
    return sorted(filter(is_nonterminal, set("".join(map("".join, draft)))))


def fresh(draft: Draft) -> Iterator[str]:
    """Nonterminals that the draft does not have."""
    heads = set("".join(map("".join, draft)))
    return (new for new in map(nonterminal, count(1)) if new not in heads)


def alternatives(draft: Draft) -> dict[str, dict[str, int]]:
    """For each head, its bodies and their uses."""
    grouped: dict[str, dict[str, int]] = {}
    for (head, body), uses in draft.items():
        if head in grouped:
            grouped[head][body] = uses
        else:
            grouped[head] = {body: uses}
    return grouped


def reachable_from(draft: Draft, head: str) -> list[str]:
    bodies, found = alternatives(draft), [head]
    for symbol in found:
        found += [
            s for s in dict.fromkeys("".join(bodies[symbol])) if s in bodies and s not in found
        ]
    return found


def summed(rules: Iterable[tuple[Production, int]]) -> Draft:
    """Equal rules become one. Unused rules go, and so do those like A -> A."""
    draft: Draft = {}
    for rule, uses in rules:
        if uses > 0 and rule[0] != rule[1]:
            draft[rule] = draft.get(rule, 0) + uses
    return draft


def listing(sentences: Collection[str]) -> Draft:
    start = nonterminal(1)
    return summed([((TOP, start), len(sentences)), *(((start, each), 1) for each in sentences)])


def tidied(draft: Draft, kept: Collection[str] = ()) -> Draft:
    """With each nonterminal of one alternative written out, unless it is `kept`.

    Such chunks save bits but never generalise, and they hide stretches from the moves that do.
    """
    while True:
        only: dict[str, str | None] = {}
        for head, body in draft:
            only[head] = None if head in only else body
        for chunk, text in only.items():
            if text is None or chunk == TOP or chunk in kept or chunk in text:
                continue
            if (TOP, chunk) not in draft or text in only:  # Whole sentences keep a nonterminal.
                break
        else:
            return draft
        draft = summed(
            ((head, body.replace(chunk, text)), uses)
            for (head, body), uses in draft.items()
            if head != chunk
        )


def reduced(draft: Draft, head: str, stretches: Iterable[str]) -> Draft:
    """With `head` in place of the stretches wherever they stand, which become its rules."""
    gained = dict.fromkeys(stretches, 0)
    rules = []
    for rule, uses in draft.items():
        body, before = rule[1], None
        while body != before:
            before = body
            for stretch in gained:
                if stretch in body:
                    gained[stretch] += uses * body.count(stretch)
                    body = body.replace(stretch, head)
        rules.append(((rule[0], body), uses))
    return summed([*rules, *(((head, stretch), uses) for stretch, uses in gained.items())])


def merged(draft: Draft, kept: str, other: str) -> Draft:
    return summed(
        ((kept if head == other else head, body.replace(other, kept)), uses)
        for (head, body), uses in draft.items()
    )
