"""Write plain rules with lists, options and groups. No step changes the language.

    A -> "[" B "]"      B -> ε | C      C -> x | C "," C

becomes

    A -> "[" (x ("," x)*)? "]"
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

MOST_INLINED, MOST_INLINED_ALTERNATIVES = 4, 3
"""A nonterminal that is used once loses its name if it has at most so many symbols and
alternatives. With a single alternative, it may have twice as many symbols."""


@dataclass(frozen=True)
class Literal:
    text: str


@dataclass(frozen=True)
class Regex:
    """A pattern without a name."""

    regex: str


@dataclass(frozen=True)
class Choice:
    """With the empty sequence among its alternatives, it is an option."""

    alternatives: tuple[EbnfTerms, ...]


@dataclass(frozen=True)
class Star:
    item: Choice


EbnfTerm = str | Literal | Regex | Choice | Star
"""A string is the name of a nonterminal or of a token."""

EbnfTerms = tuple[EbnfTerm, ...]
EbnfRules = dict[str, Choice]


def choice(alternatives: Iterable[EbnfTerms]) -> Choice:
    """Return a choice without repeated alternatives, and with no choice as an alternative."""
    flat: list[EbnfTerms] = []
    for terms in alternatives:
        if len(terms) == 1 and isinstance(terms[0], Choice):
            flat += terms[0].alternatives
        else:
            flat.append(terms)
    return Choice(tuple(dict.fromkeys(flat)))


def as_terms(options: Choice) -> EbnfTerms:
    return options.alternatives[0] if len(options.alternatives) == 1 else (options,)


def optional(*terms: EbnfTerm) -> Choice:
    return choice([terms, ()])


def leaves(term: EbnfTerm) -> Iterator[str | Literal | Regex]:
    if isinstance(term, Star):
        yield from leaves(term.item)
    elif isinstance(term, Choice):
        for terms in term.alternatives:
            for part in terms:
                yield from leaves(part)
    else:
        yield term


def substituted(options: Choice, meanings: dict[str, EbnfTerms]) -> Choice:
    def replaced(term: EbnfTerm) -> EbnfTerms:
        if isinstance(term, Star):
            return (Star(substituted(term.item, meanings)),)
        if isinstance(term, Choice):
            return as_terms(substituted(term, meanings))
        return meanings.get(term, (term,)) if isinstance(term, str) else (term,)

    return choice(
        tuple(t for term in terms for t in replaced(term)) for terms in options.alternatives
    )


def renamed(definitions: EbnfRules, names: dict[str, str]) -> EbnfRules:
    meanings: dict[str, EbnfTerms] = {old: (new,) for old, new in names.items()}
    return {
        names.get(head, head): substituted(options, meanings)
        for head, options in definitions.items()
    }


def simplified(definitions: EbnfRules, kept: Collection[str]) -> EbnfRules:
    """Return the same language in EBNF. The `kept` nonterminals keep their definitions."""
    result: EbnfRules = {}
    for head, options in definitions.items():
        result |= _as_list(head, options.alternatives)
    symbols: dict[str, list[EbnfTerm]] = {}
    changed = list(result)
    while True:
        for head in changed:
            result[head] = _fully_factored(result[head])
            symbols[head] = list(leaves(result[head]))
        uses = Counter(chain.from_iterable(symbols.values()))
        unworthy = (
            head
            for head, options in result.items()
            if head not in kept and not _deserves_a_name(head, options, symbols[head], uses[head])
        )
        if (inlined := next(unworthy, None)) is None:
            return result
        meaning = {inlined: as_terms(result.pop(inlined))}
        del symbols[inlined]
        changed = [head for head in result if inlined in symbols[head]]
        for head in changed:
            result[head] = substituted(result[head], meaning)


def _as_list(head: str, alternatives: Sequence[EbnfTerms]) -> EbnfRules:
    """Return `head -> item (tail)*` if the nonterminal is left-recursive."""
    if not any(terms[:1] == (head,) for terms in alternatives):
        return {head: choice(alternatives)}
    item = f"{head} item"
    ended = [(*terms[:-1], item) if terms[-1:] == (head,) else terms for terms in alternatives]
    tails = choice(terms[1:] for terms in ended if terms[:1] == (head,))
    bases = choice(terms for terms in ended if terms[:1] != (head,))
    return {head: Choice(((item, Star(tails)),)), item: bases}


def _deserves_a_name(head: str, options: Choice, symbols: Sequence[EbnfTerm], uses: int) -> bool:
    if head in symbols:
        return True
    if len(symbols) <= 1 or (len(symbols) == 2 and len(set(symbols)) == 1):
        return False
    is_single = sum(map(bool, options.alternatives)) == 1
    is_long = len(symbols) > MOST_INLINED * (2 if is_single else 1)
    return uses > 1 or is_long or len(options.alternatives) > MOST_INLINED_ALTERNATIVES


def _fully_factored(options: Choice) -> Choice:
    """Factor until nothing changes, since joining alternatives makes new groups to factor."""
    while (factored := substituted(_factored(options), {})) != options:
        options = factored
    return options


def _factored(options: Choice) -> Choice:
    """Join alternatives that differ in one term, or in a part that only one of them has."""
    alternatives = [tuple(map(_factored_term, terms)) for terms in options.alternatives]
    while True:
        most_saved, best = 0, None
        for first, second in _pairs_with_a_common_end(list(dict.fromkeys(alternatives))):
            saved, both = _joined(first, second)
            if saved > most_saved:
                most_saved, best = saved, (first, second, both)
        if best is None:
            return choice(alternatives)
        first, second, both = best
        alternatives = [
            both if terms == first else terms for terms in alternatives if terms != second
        ]


def _pairs_with_a_common_end(alternatives: list[EbnfTerms]) -> list[tuple[EbnfTerms, EbnfTerms]]:
    """Return, in order, the pairs that have the same first term or the same last term."""
    groups: dict[tuple[str, EbnfTerms], list[int]] = defaultdict(list)
    for index, terms in enumerate(alternatives):
        groups["first", terms[:1]].append(index)
        groups["last", terms[-1:]].append(index)
    pairs = {pair for group in groups.values() for pair in combinations(group, 2)}
    return [(alternatives[first], alternatives[second]) for first, second in sorted(pairs)]


def _factored_term(term: EbnfTerm) -> EbnfTerm:
    if isinstance(term, Star):
        return Star(_factored(term.item))
    return _factored(term) if isinstance(term, Choice) else term


def _joined(first: EbnfTerms, second: EbnfTerms) -> tuple[int, EbnfTerms]:
    """Return the number of terms that joining saves, or 0 if it is no help, and the result."""
    before = _common_length(first, second)
    after = _common_length(first[before:][::-1], second[before:][::-1])
    middles = [terms[before : len(terms) - after] for terms in (first, second)]
    shorter, longer = sorted(map(len, middles))
    shared = before + after
    both_differ_at_length = longer > 1 and shorter > 0
    if not shared or both_differ_at_length or longer > 2 * shared:
        return 0, ()
    return shared, (*first[:before], *as_terms(choice(middles)), *first[len(first) - after :])


def _common_length(first: EbnfTerms, second: EbnfTerms) -> int:
    length = 0
    while length < min(len(first), len(second)) and first[length] == second[length]:
        length += 1
    return length
