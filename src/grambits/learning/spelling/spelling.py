"""Turn a draft over tokens into rules over text: a pattern for each token, and for each gap."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from grambits.learning.ebnf.terms import (
    Body,
    Literal,
    Name,
    Regex,
    Rules,
    Term,
)
from grambits.learning.search.drafts import TOP, Production, is_nonterminal
from grambits.learning.search.specialising import symbol_at
from grambits.learning.search.trees import Place
from grambits.learning.spelling.gaps import Spacing
from grambits.learning.spelling.lexing import Kind
from grambits.learning.spelling.patterns import Pattern, fitted
from grambits.learning.spelling.places import Places
from grambits.learning.spelling.ties import Tie, ties

POOL_BITS = 8.0
"""What a pattern costs beside its own size: a rule, and a name."""

MOST_POOLS = 12
MOST_COMPARED = 100
"""Pools are compared on so many of their strings."""


@dataclass
class Pool:
    """Places of one kind of token that share a pattern."""

    kind: str
    places: list[Place]
    texts: Counter[str]
    """A spelling that only an oracle has vouched for counts 0."""
    refused: set[str]

    def __add__(self, other: Pool) -> Pool:
        texts = self.texts.copy()
        texts.update(other.texts)
        return Pool(self.kind, self.places + other.places, texts, self.refused | other.refused)

    def fits(self, other: Pool) -> bool:
        """Whether one pattern could serve both."""
        is_disputed = self.refused & other.texts.keys() or other.refused & self.texts.keys()
        return self.kind == other.kind and not is_disputed

    def pattern(self) -> Pattern:
        quote = self.kind.removeprefix("string") if self.kind.startswith("string") else ""
        counts = {text: max(1, times) for text, times in self.texts.items()}
        return fitted(counts, quote, sorted(self.refused))

    @cached_property
    def bits(self) -> float:
        return POOL_BITS + self.pattern().bits


def pools(
    places: Places, kinds: Mapping[str, Kind], refused: Mapping[Place, set[str]]
) -> list[Pool]:
    """Each place joins the pool that it adds the fewest bits to, or starts one."""
    found: list[Pool] = []
    for place, texts in sorted(places.texts.items(), key=lambda item: -item[1].total()):
        if isinstance(kind := kinds[symbol_at(place)], Literal):
            continue
        repeats = places.repeats.get(place, Counter())
        some = Counter({text: repeats[text] for text in islice(texts, MOST_COMPARED)})
        own = Pool(kind, [place], some, refused.get(place, set()) - texts.keys())
        joins = {index: pool + own for index, pool in enumerate(found) if pool.fits(own)}
        added = {index: joint.bits - found[index].bits for index, joint in joins.items()}
        best = min(added, key=added.__getitem__, default=None)
        if best is None or (added[best] > own.bits and len(joins) < MOST_POOLS):
            found.append(own)
        elif len(found[best].texts) < 2 * MOST_COMPARED:
            found[best] = joins[best]
        else:
            found[best].places.append(place)
    for pool in found:
        for place in pool.places:
            for text in places.texts[place]:
                pool.texts.setdefault(text, 0)
    return found


class Speller:
    """Unless `spaced`, the tokens are words and there is no white space to spell."""

    def __init__(
        self,
        places: Places,
        kinds: Mapping[str, Kind],
        refused: Mapping[Place, set[str]],
        spaced: bool,
    ) -> None:
        self.places, self.kinds = places, kinds
        self.spacing = Spacing(places, kinds) if spaced else None
        self.rules: Rules = {TOP: []}
        self.tokens: dict[Place, Name] = {}
        for pool in pools(places, kinds, refused):
            self.tokens |= dict.fromkeys(pool.places, self._token(pool))

    def spelled(self, tied: bool = True) -> Rules:
        open_terminals = {symbol for symbol, kind in self.kinds.items() if isinstance(kind, str)}
        found = ties(self.places, open_terminals) if tied else {}
        for rule in dict.fromkeys(self.places.trees.rules):
            bodies = self.rules.setdefault(rule[0], [])
            if tie := found.get(rule):
                for value in sorted(tie.values):
                    bodies.append(self._body(rule, tie.positions, tie, value))
            else:
                bodies.append(self._body(rule))
        return self.rules | (self.spacing.rules if self.spacing else {})

    def _token(self, pool: Pool) -> Name:
        pattern = pool.pattern()
        bodies: list[Body] = [(Literal(text),) for text in pattern.literals]
        word = next(iter(pool.texts))
        if len(pool.texts) == 1 and len(word) > 2 and word.isalpha():
            bodies = [(Literal(word),)]
        elif pattern.regex is not None:
            role = pool.kind.rstrip("\"'`")
            if max(map(len, pool.texts)) == 1:
                role = "digit" if role == "number" else "letter"
            self.rules[pattern.regex] = [(Regex(pattern.regex, role),)]
            bodies.append((pattern.regex,))
        self.rules[name := f"token {len(self.rules)}"] = bodies
        return name

    def _body(
        self, rule: Production, fixed: Collection[int] = (), tie: Tie | None = None, value: str = ""
    ) -> Body:
        """At the positions that are `fixed`, the tie's token is `value`."""
        terms: list[Term] = []
        for position, symbol in enumerate(rule[1]):
            terms += self._gap((rule, position))
            if tie and position in fixed:
                terms.append(self._tied(symbol, tie, value))
            elif is_nonterminal(symbol):
                terms.append(symbol)
            else:
                kind = self.kinds[symbol]
                terms.append(kind if isinstance(kind, Literal) else self.tokens[rule, position])
        return (*terms, *self._gap((rule, len(rule[1]))))

    def _tied(self, symbol: str, tie: Tie, value: str) -> Term:
        if not is_nonterminal(symbol):
            return Literal(value)
        if (name := f"{symbol} {tie.positions} {id(tie)} {value}") not in self.rules:
            self.rules[name] = []
            for rule, position in tie.paths:
                kind = self.kinds.get(rule[1][position])
                if rule[0] == symbol and (not isinstance(kind, Literal) or kind.text == value):
                    self.rules[name].append(self._body(rule, [position], tie, value))
        return name

    def _gap(self, place: Place) -> Body:
        return self.spacing.before(place) if self.spacing else ()
