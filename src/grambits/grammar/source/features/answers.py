"""Find every instance of some rules from the bottom up, as Prolog's tabling would.

An *answer* is a tuple of arguments with which a predicate succeeds. Each round applies the rules to
the combinations of answers that are new (semi-naive evaluation), until no answer is added.

An answer keeps its variables, so `det(_) --> [the]` has one answer and not one for each number. A
sentence then has as many derivations as Prolog has proofs.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from grambits.base.algebra.graphs import components, is_cycle
from grambits.errors import GrambitsError, at
from grambits.grammar.source.features.bodies import BodyItem, FeatureBody, has_tests, tested
from grambits.grammar.source.features.rules import (
    Bindings,
    BodyPart,
    CheckGoal,
    FeatureRule,
    Goal,
    Plain,
    Relation,
    TokenGoal,
    Unbound,
    Value,
    depth,
    variables_in,
)
from grambits.grammar.source.features.unification import Unifier

MOST_DEEPENINGS = 3
"""A recursive predicate whose answers get deeper in more rounds is taken to go on for ever."""

_STEPS_PER_INSTANCE = 3
_Proof = tuple[Bindings, FeatureBody]
"""A proof of a rule's first few goals: what it has bound, and the body so far."""

Namer = Callable[[Relation, tuple[Value, ...]], str]


class TabledAnswer(NamedTuple):
    """An answer, with the `body` that takes its place in a calling rule.

    That is usually the answer's name, and nothing for a condition. What `word(W) --> [W]` derives
    depends on its caller, so such a rule is inlined: `body` is then the body of that rule.
    """

    arguments: tuple[Value, ...]
    body: FeatureBody
    variables: Sequence[Unbound]


class Instance(NamedTuple):
    """A rule with values for its arguments. `name` is None if it is inlined where it is used."""

    name: str | None
    body: FeatureBody


class _Kind(Enum):
    """Keys of the index for values that have variables. Any other value is its own key."""

    VARIABLE = auto()
    COMPOUND = auto()
    PARTLY_KNOWN = auto()


class _Table:
    """The answers of one predicate in the order in which they were found, indexed by argument."""

    def __init__(self) -> None:
        self.answers: list[TabledAnswer] = []
        self.names: dict[Value, str | None] = {}
        self.index: defaultdict[tuple[int, Value], list[int]] = defaultdict(list)
        self.depth = 1
        self.deepened_in: set[int] = set()

    def add(self, answer: TabledAnswer) -> None:
        for position, value in enumerate(answer.arguments):
            for key in _index_keys(value):
                self.index[position, key].append(len(self.answers))
        self.answers.append(answer)

    def candidates(self, arguments: Sequence[Value], among: range) -> list[TabledAnswer]:
        """Return the answers with a number in `among` that the index cannot rule out."""
        numbers: Sequence[int] = among
        for position, value in enumerate(arguments):
            if len(numbers) > 1 and not isinstance(value, Unbound):
                keys = _lookup_keys(value)
                fitting = [_within(self.index.get((position, key), []), among) for key in keys]
                if sum(map(len, fitting)) < len(numbers):
                    numbers = sorted(chain(*fitting))
        return [self.answers[number] for number in numbers]


def _index_keys(value: Value) -> list[Value]:
    """Return the keys under which an answer with this argument is listed."""
    if isinstance(value, tuple):
        return [_Kind.COMPOUND, _Kind.PARTLY_KNOWN if variables_in(value) else value]
    return [_Kind.VARIABLE if isinstance(value, Unbound) else value]


def _lookup_keys(value: Value) -> list[Value]:
    """Return the keys of all that may unify with `value`, which must not be a variable."""
    if not isinstance(value, tuple):
        return [_Kind.VARIABLE, value]
    if variables_in(value):
        return [_Kind.VARIABLE, _Kind.COMPOUND]
    return [_Kind.VARIABLE, _Kind.PARTLY_KNOWN, value]


def _within(numbers: list[int], among: range) -> list[int]:
    return numbers[bisect_left(numbers, among.start) : bisect_left(numbers, among.stop)]


class Solver:
    """Finds all answers when it is made. `instances` then has the distinct instances of each rule.

    `plain` names the nonterminals without arguments. Each has one answer from the start, even if it
    derives nothing. `namer` names any other answer.
    """

    def __init__(
        self, rules: Sequence[FeatureRule], plain: dict[Relation, str], namer: Namer
    ) -> None:
        self.namer, self.recursive = namer, _recursive(rules)
        self.tables: defaultdict[Relation, _Table] = defaultdict(_Table)
        for predicate, name in plain.items():
            self.tables[predicate].names[(), ()] = name
            self.tables[predicate].add(TabledAnswer((), ((BodyItem.EXPRESSION, name),), ()))
        self.canonical: defaultdict[int, Unbound] = defaultdict(Unbound)
        self.unifier, self.round = Unifier(), 0
        self.instances: list[dict[Instance, None]] = [{} for _ in rules]
        self._solve(rules)

    def bodies(self, goal: Goal) -> list[FeatureBody]:
        """Return what each answer to `goal` derives."""
        proofs = self._joined([goal], map(range, self._counts([goal])))
        return [self.unifier.resolved(body, bindings) for bindings, body in proofs]

    def _solve(self, rules: Sequence[FeatureRule]) -> None:
        seen: dict[int, list[int]] = {}  # How many answers each goal of a rule had last time.
        pending: Sequence[int] = range(len(rules))
        with_goals = [index for index in pending if self._counts(rules[index].body)]
        while pending:
            self.round += 1
            for index in pending:
                head, parts, place = rules[index]
                counts = self._counts(parts)
                with at(place):
                    for ranges in _new_combinations(counts, seen.get(index)):
                        for bindings, body in self._joined(parts, iter(ranges)):
                            found = self.unifier.resolved((head.arguments, body), bindings)
                            self.instances[index][self._add(head, *found)] = None
                seen[index] = counts
            self.unifier.spend(len(with_goals))
            pending = [i for i in with_goals if self._counts(rules[i].body) != seen[i]]

    def _counts(self, parts: Sequence[BodyPart]) -> list[int]:
        """Return how many answers each goal among `parts` has so far."""
        return [len(self.tables[p.predicate].answers) for p in parts if isinstance(p, Goal)]

    def _joined(self, parts: Sequence[BodyPart], ranges: Iterator[range]) -> Iterator[_Proof]:
        """Yield each proof of `parts` that takes each goal's answer from its range."""
        among = [next(ranges) if isinstance(part, Goal) else range(0) for part in parts]
        stack: list[Iterator[_Proof]] = [iter([({}, ())])]
        while stack:
            done = len(stack) - 1
            if (proof := next(stack[-1], None)) is None:
                stack.pop()
            elif done == len(parts):
                yield proof
            else:
                stack.append(self._passing(proof, self._extended(*proof, parts[done], among[done])))

    def _passing(self, before: _Proof, proofs: Iterator[_Proof]) -> Iterator[_Proof]:
        """Yield the proofs that fail no test, without the tests that are now decided."""
        for bindings, body in proofs:
            if not has_tests(body):
                yield bindings, body
                continue
            old = self.unifier.resolved(before[1], before[0])
            if (left := tested(old, self.unifier.resolved(body, bindings))) is not None:
                yield bindings, left

    def _extended(
        self, bindings: Bindings, body: FeatureBody, part: BodyPart, among: range
    ) -> Iterator[_Proof]:
        """Yield each way to continue a proof with one more part."""
        if isinstance(part, Plain):
            yield bindings, (*body, (BodyItem.EXPRESSION, part.expression))
        elif isinstance(part, TokenGoal):
            yield bindings, (*body, (BodyItem.TOKEN, part.arguments[0]))
        elif isinstance(part, CheckGoal):
            yield bindings, (*body, (BodyItem.TEST, (part.check, *part.arguments)))
        else:
            arguments = self.unifier.resolved(part.arguments, bindings)
            for values, more, variables in self.tables[part.predicate].candidates(arguments, among):
                self.unifier.spend(1)
                if variables:
                    fresh: Bindings = {old: Unbound() for old in variables}
                    values, more = self.unifier.resolved((values, more), fresh)
                if (extended := self.unifier.unified(arguments, values, bindings)) is not None:
                    yield extended, body + more

    def _add(self, head: Goal, arguments: tuple[Value, ...], body: FeatureBody) -> Instance:
        """Return the instance for a whole proof, and add its answer to the table if it is new."""
        predicate, table = head.predicate, self.tables[head.predicate]
        self.unifier.spend(_STEPS_PER_INSTANCE)
        in_head, in_body = variables_in(arguments), variables_in(body)
        distinct = dict.fromkeys(in_head + in_body)
        # Answers that differ only in their variables become equal.
        renaming: Bindings = {old: self.canonical[number] for number, old in enumerate(distinct)}
        is_inlined = not set(in_head).isdisjoint(in_body)
        if renaming:
            arguments, body = self.unifier.resolved((arguments, body), renaming)
        key = (arguments, body if is_inlined else ())
        if key not in table.names:
            tests = sum(item is BodyItem.TEST for item, _ in key[1])
            self._check_depth(predicate, table, depth(arguments) + tests)
            if is_inlined or predicate.is_condition:
                table.names[key], stands_for = None, body
            else:
                table.names[key] = self.namer(predicate, arguments)
                stands_for = ((BodyItem.EXPRESSION, table.names[key]),)
            table.add(TabledAnswer(arguments, stands_for, [*dict.fromkeys(variables_in(key))]))
        return Instance(table.names[key], body)

    def _check_depth(self, predicate: Relation, table: _Table, new_depth: int) -> None:
        if new_depth > table.depth and predicate in self.recursive:
            table.depth = new_depth
            table.deepened_in.add(self.round)
            if len(table.deepened_in) > MOST_DEEPENINGS:
                cause = f"the arguments of {predicate.name} keep growing, so they are not finite"
                raise GrambitsError(cause, "let arguments range over atoms, or only build a tree")


def _new_combinations(counts: list[int], seen: list[int] | None) -> Iterator[list[range]]:
    """Yield a range of answers for each goal, so that each new combination is tried once."""
    if seen is None:
        yield [*map(range, counts)]
        return
    for first_new, (old, count) in enumerate(zip(seen, counts, strict=True)):
        if old < count:
            later = counts[first_new + 1 :]
            yield [*map(range, seen[:first_new]), range(old, count), *map(range, later)]


def _recursive(rules: Sequence[FeatureRule]) -> set[Relation]:
    """Return the predicates that can call themselves, directly or not."""
    predicates = dict.fromkeys(rule.head.predicate for rule in rules)
    numbers = {predicate: number for number, predicate in enumerate(predicates)}
    graph: list[set[int]] = [set() for _ in numbers]
    for head, body, _ in rules:
        called = (part.predicate for part in body if isinstance(part, Goal))
        graph[numbers[head.predicate]].update(numbers[p] for p in called if p in numbers)
    cyclic = {n for part in components(graph) if is_cycle(graph, part) for n in part}
    return {predicate for predicate, number in numbers.items() if number in cyclic}
