"""Make each distinct answer of a nonterminal a plain nonterminal.

The agreement in these rules becomes a choice between two names:

    np(N) --> det(N), n(N).     becomes     np(sg) -> det(_) n(sg) | det(sg) n(sg)
    det(_) --> [the].                       np(pl) -> det(_) n(pl)
    det(sg) --> [a].
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Protocol, cast

from grambits.base.names import Names
from grambits.errors import GrambitsError, Notice, Place, at
from grambits.grammar.classes import ANY
from grambits.grammar.source.expressions import Expression, Production, Source
from grambits.grammar.source.features.answers import Solver
from grambits.grammar.source.features.bodies import BodyItem, FeatureBody, classes_of
from grambits.grammar.source.features.dropping import dropped_positions
from grambits.grammar.source.features.rules import (
    Computed,
    FeatureRule,
    Goal,
    Relation,
    Unbound,
    Value,
    subterms,
)

_CHECK_ARGUMENTS = "check the arguments of its goals"


class Notation(Protocol):
    """How a format names answers and writes tokens."""

    def name(self, predicate: Relation, arguments: Mapping[int, Value]) -> str:
        """Return a name for an answer. `arguments` are those that were kept, by position."""

    def token(self, value: Value) -> Expression: ...


class Expansion:
    """Expands the arguments of some rules. `source()` returns the result.

    The `committing` predicates have a cut, whose effect must not depend on their arguments. If
    `over_characters`, a token that only has to differ from some characters becomes a class.

    `kept` has the positions of the arguments that matter. `bare` has each nonterminal's name
    without arguments, which derives any of its answers, so that `--start` can name it.
    """

    def __init__(
        self,
        rules: Sequence[FeatureRule],
        start: Goal,
        notation: Notation,
        committing: Iterable[tuple[Relation, Place]] = (),
        over_characters: bool = False,
    ) -> None:
        self.notation, self.over_characters = notation, over_characters
        entry = FeatureRule(Goal(Relation("", 0), ()), [start], rules[0].place)
        dropped = dropped_positions([entry, *rules])
        parts = [start, *(part for rule in rules for part in (rule.head, *rule.body))]
        self.kept = {
            predicate: [n for n in range(predicate.arity) if (predicate, n) not in dropped]
            for predicate in dict.fromkeys(p.predicate for p in parts if isinstance(p, Goal))
        }
        self.rules, self.start = [*map(self.reduced_rule, rules)], self.reduced(start)
        for predicate, place in committing:
            if self.kept[predicate]:
                cause = "a cut or a condition here depends on the value of an argument"
                raise GrambitsError(cause, "write rules that exclude each other instead", place)
        # Those without arguments get their names first, since a `Plain` part may refer to them.
        nonterminals = sorted((p for p in self.kept if not p.is_condition), key=lambda p: p.arity)
        self.names = Names()
        self.bare = {predicate: self.names.fresh(predicate.name) for predicate in nonterminals}
        plain = {
            predicate: name for predicate, name in self.bare.items() if not self.kept[predicate]
        }
        self.solver = Solver(self.rules, plain, self.new_name)

    def reduced(self, goal: Goal) -> Goal:
        """Return `goal` with only the arguments that are kept."""
        return Goal(goal.predicate, tuple([goal.arguments[n] for n in self.kept[goal.predicate]]))

    def reduced_rule(self, rule: FeatureRule) -> FeatureRule:
        head = self.reduced(rule.head)
        body = [self.reduced(part) if isinstance(part, Goal) else part for part in rule.body]
        for value in subterms((head.arguments, *[part.arguments for part in body])):
            if isinstance(value, Computed):
                cause = f"the grammar depends on the value of `{value.text}`, and nothing is run"
                raise GrambitsError(cause, "use that value only to build a meaning", rule.place)
        return FeatureRule(head, body, rule.place)

    def new_name(self, predicate: Relation, arguments: tuple[Value, ...]) -> str:
        by_position = dict(zip(self.kept[predicate], arguments, strict=True))
        return self.names.fresh(self.notation.name(predicate, by_position))

    def unordered(self) -> set[str]:
        """Return the names whose rules follow the order of answers, and not that of clauses."""
        varying = {
            predicate for predicate in self.bare if len(self.solver.tables[predicate].answers) > 1
        }
        names: set[str] = set()
        for (head, body, _), instances in zip(self.rules, self.solver.instances, strict=True):
            if any(isinstance(goal, Goal) and goal.predicate in varying for goal in (head, *body)):
                names.update(name for name, _ in instances if name is not None)
        return names

    def source(self) -> Source:
        """Return the plain rules, with a warning for each original rule that never applies."""
        source = Source(start=self.bare[self.start.predicate], unit="words")
        places = {rule.head.predicate: rule.place for rule in reversed(self.rules)}
        if self.start.arguments:
            place = places.get(self.start.predicate, self.rules[0].place)
            source.productions += self.any_answer(self.start, place)
        pairs = [*zip(self.rules, self.solver.instances, strict=True)]
        applied = {rule.place for rule, instances in pairs if instances}
        for ((predicate, _), _, place), instances in pairs:
            with at(place):
                for name, body in instances:
                    if name is not None:
                        source.productions += self.productions(name, body, place)
            if place not in applied and not predicate.is_condition:
                applied.add(place)
                cause = f"this rule of {predicate.name} never applies"
                source.warnings.append(Notice(cause, _CHECK_ARGUMENTS, place, "unproductive"))
        if not any(production.head == source.start for production in source.productions):
            cause = f"no rule of the start symbol {source.start} ever applies"
            raise GrambitsError(cause, _CHECK_ARGUMENTS, places.get(self.start.predicate, place))
        for predicate, name in self.bare.items():
            if self.kept[predicate] and predicate != self.start.predicate:
                goal = Goal(predicate, tuple(Unbound() for _ in self.kept[predicate]))
                # If this fails, it cannot be the start symbol, and nothing else uses it.
                with suppress(GrambitsError):
                    source.productions += self.any_answer(goal, places[predicate])
                    source.library.add(name)
        return source

    def any_answer(self, goal: Goal, place: Place) -> list[Production]:
        """Return rules by which the bare name of a nonterminal derives each answer to `goal`."""
        name = self.bare[goal.predicate]
        with at(place):
            bodies = self.solver.bodies(goal)
            return [rule for body in bodies for rule in self.productions(name, body, place)]

    def productions(self, name: str, body: FeatureBody, place: Place) -> list[Production]:
        """Return the rule with this body, or none if no character passes one of its tests."""
        classes = classes_of(body, self.over_characters)
        if not all(members.ranges for members in classes.values()):
            return []
        items: list[Expression] = []
        for item, value in body:
            if item is BodyItem.EXPRESSION:
                items.append(cast(Expression, value))
            elif item is BodyItem.TOKEN and isinstance(value, Unbound):
                items.append(classes.get(value, ANY))
            elif item is BodyItem.TOKEN:
                items.append(self.notation.token(value))
        return [Production(name, items, place)]
