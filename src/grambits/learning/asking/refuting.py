"""Find the rules that let in invalid sentences, and take them out.

If a sample of the grammar is invalid, then some node of its tree has an invalid phrase although all
its children have valid ones. The rule at that node is wrong. The phrases of the children become
counterexamples, with which all other rules that use their states are tested.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from grambits.learning.asking.snapshot import Snapshot
from grambits.learning.asking.states import States
from grambits.learning.asking.teacher import Teacher
from grambits.learning.parsing import ParseTree
from grambits.learning.thresholds import share
from grambits.scoring.derivations.sampling import FREE_CHOICES

FEW_CHOICES = 8
"""A short phrase has so many free choices. It finds a wrong rule with few further questions."""


def refute(states: States, snapshot: Snapshot, teacher: Teacher, n: int, random: Random) -> float:
    """Ask about `n` sentences and `n` short phrases of the grammar, and refute the wrong rules.

    Return the share of those samples that are invalid.
    """
    rules = [rule for rule in snapshot.rules if rule[0] in states.contexts]
    start_rules = [rule for rule in rules if rule[0] == states.start]
    goals = snapshot.samples(rules, n, FEW_CHOICES, random)
    goals += snapshot.samples(start_rules, n, FREE_CHOICES, random)
    sentences = {goal: random.choice(states.placed(goal[0], goal[1:])) for goal in goals}
    answers = teacher.answers(sentences.values())
    invalid = sorted((goal for goal in sentences if answers[sentences[goal]] is False), key=len)
    suspects: set[str] = set()
    for tree in filter(None, snapshot.trees(invalid)):
        if states.refuted.isdisjoint(node.rule for node in tree):
            suspects.update(_blame(tree, states, teacher))
    trials = {rule: states.tests(rule[0], rule[1:]) for rule in rules if suspects & set(rule[1:])}
    passed = set(teacher.passing(trials))
    for rule in (rule for rule in trials if rule not in passed):
        verdicts = (teacher.answers([test])[test] for test in states.tests(rule[0], rule[1:]))
        if False in verdicts:  # A timeout refutes nothing.
            states.refute(rule)
    return share(goal in invalid for goal in sentences)


def _blame(tree: ParseTree, states: States, teacher: Teacher) -> list[str]:
    """Refute the wrong rule in an invalid tree, and return the nonterminals of its body."""
    phrases, children = _phrases(tree), defaultdict[int, list[int]](list)
    for index, node in enumerate(tree):
        children[node.parent].append(index)
    wrong: list[int] = [1]
    while wrong:
        blamed = wrong[0]
        verdicts = {
            child: teacher.answers(states.placed(tree[child].rule[0], phrases[child])).values()
            for child in children[blamed]
            if tree[child].rule[0] in states.contexts
        }
        if any(None in answers for answers in verdicts.values()):
            return []  # The oracle timed out, so no rule is known to be wrong.
        wrong = [child for child, answers in verdicts.items() if not all(answers)]
    states.refute(tree[blamed].rule)
    for child in children[blamed]:
        states.add_counterexample(tree[child].rule[0], phrases[child])
    return [tree[child].rule[0] for child in children[blamed]]


def _phrases(tree: ParseTree) -> Sequence[str]:
    """Return the terminals below each node."""
    parts = [list(node.rule) for node in tree]
    phrases = [""] * len(tree)
    for index in reversed(range(1, len(tree))):
        phrases[index] = "".join(parts[index][1:])
        parts[tree[index].parent][tree[index].position] = phrases[index]
    return phrases
