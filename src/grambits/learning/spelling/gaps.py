"""The white space that each place of a rule allows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from grambits.grammar.classes import Characters
from grambits.learning.ebnf.terms import Body, Literal, Loop, Regex, Rules, Space, Term, either
from grambits.learning.search.trees import Place
from grambits.learning.spelling.lexing import Kind, is_sign
from grambits.learning.spelling.places import Gap, Places
from grambits.regular.charsets import class_regex

WELL_SEEN = 5
"""A gap that was seen so often shows whether its white space varies."""

Side = tuple[Place | None, bool]
"""The place of a token, and whether this is the side after it."""


class Spacing:
    """A gap belongs to the rule in which its two tokens meet, unless one of them brings it along.

    `rules` has the names that the bodies use for runs of white space.
    """

    def __init__(self, places: Places, kinds: Mapping[str, Kind]) -> None:
        self.places, self.kinds = places, kinds
        self.rules: Rules = {}
        self._texts = {gap.text for gap in places.gaps}
        self._brought: dict[Side, str] = {}
        self._gaps = self._left_over({})
        seen = [gaps for gaps in self._gaps.values() if gaps.total() >= WELL_SEEN]
        self._is_free = sum(len(gaps) > 1 for gaps in seen) >= max(3, len(seen) / 3)
        """Whether white space may stand between any two tokens."""
        if not self._is_free:
            self._give_to_tokens()

    def before(self, place: Place) -> Body:
        """What stands before the symbol at this place, or at the end of the rule."""
        rule, position = place
        after_last = self._brought.get(((rule, position - 1), True), "")
        before_next = self._brought.get((place, False), "")
        return (*_literal(after_last), *self._shared(place), *_literal(before_next))

    def _give_to_tokens(self) -> None:
        """Where a gap varies with the token beside it, and that token always has the same."""
        beside: dict[Side, Counter[str]] = defaultdict(Counter)
        for gap, times in self.places.gaps.items():
            for side in _sides(gap):
                beside[side][gap.text] += times
        steady = {side for side, own in beside.items() if side[0] and len(own) == 1 < own.total()}
        for place in [place for place, gaps in self._gaps.items() if len(gaps) > 1]:
            brought = dict(self._brought)
            for gap in self.places.gaps:
                if gap.place == place and gap.text and brought.keys().isdisjoint(_sides(gap)):
                    owners = [side for side in _sides(gap) if side in steady]
                    brought |= dict.fromkeys(owners[:1], gap.text)
            is_doubled = any(brought.keys() >= set(_sides(gap)) for gap in self.places.gaps)
            gaps = self._left_over(brought)
            if not is_doubled and _varying(gaps) < _varying(self._gaps):
                self._brought, self._gaps = brought, gaps

    def _left_over(self, brought: Mapping[Side, str]) -> dict[Place, Counter[str]]:
        gaps: dict[Place, Counter[str]] = defaultdict(Counter)
        for gap, times in self.places.gaps.items():
            gaps[gap.place][gap.text if brought.keys().isdisjoint(_sides(gap)) else ""] += times
        return gaps

    def _shared(self, place: Place) -> Body:
        if not (gaps := self._gaps.get(place)):
            return ()
        if self._is_free and not self._is_rigid(place):
            is_needed = place in self.places.between_words and "" not in gaps
            return self._any_of(self._texts, is_needed)
        if len(gaps) == 1 or (len(gaps) == 2 and min(gaps.values()) > 1):
            return either(map(_literal, sorted(gaps, reverse=True)))
        return self._any_of(gaps, is_needed="" not in gaps)

    def _is_rigid(self, place: Place) -> bool:
        """Whether a gap never varies, against long odds or inside an operator."""
        (_, body), position = place
        gaps, pair = self._gaps[place], body[max(0, position - 1) : position + 1]
        joins_signs = "" in gaps and all(is_sign(self.kinds.get(symbol, "")) for symbol in pair)
        # Runs of white space are the mark of a language that ignores it.
        may_be_ignored = any(gaps) and any(len(text) > 1 for text in self._texts)
        is_sure = gaps.total() >= 2 * WELL_SEEN and not may_be_ignored
        return len(gaps) == 1 and (joins_signs or is_sure)

    def _any_of(self, gaps: Collection[str], is_needed: bool) -> Body:
        """Any number of the characters of these gaps, unless there was never more than one."""
        members = sorted(set("".join(gaps)))
        one: Term = Literal(members[0])
        if len(members) > 1:
            one = Regex(class_regex(Characters.of((ord(c), ord(c)) for c in members)), "space")
        if max(map(len, gaps)) == 1:
            return (one,) if is_needed else either([(one,), ()])
        name = Space(f"space {members} {is_needed}")
        self.rules[name] = [(Loop((one,), int(is_needed)),)]
        return (name,)


def _sides(gap: Gap) -> tuple[Side, Side]:
    return (gap.left, True), (gap.right, False)


def _varying(gaps: Mapping[Place, Counter[str]]) -> int:
    return sum(len(own) > 1 for own in gaps.values())


def _literal(text: str) -> Body:
    return (Literal(text),) if text else ()
