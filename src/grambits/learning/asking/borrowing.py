"""Find the sentences that the samples happen to lack, by trying each state's bodies in the others.

    A -> x B | y C          D -> x B        so the oracle is asked about        D -> y C

A body is tried if the samples have its ends beside the state's neighbours, or if a similar state
has it.
"""

from __future__ import annotations

from grambits.learning.asking.classes import Alphabet
from grambits.learning.asking.snapshot import Snapshot
from grambits.learning.asking.states import States
from grambits.learning.asking.teacher import Teacher
from grambits.learning.rules import bodies_by_head


def borrow(states: States, snapshot: Snapshot, alphabet: Alphabet, teacher: Teacher) -> None:
    """Give each state the bodies that pass its tests."""
    grouped = bodies_by_head(snapshot.rules)
    bodies = {state: set(own) for state, own in grouped.items() if state in states.contexts}
    shortest = {
        body: "".join(states.examples(symbol)[0] for symbol in body)
        for body in sorted({""}.union(*bodies.values()))
    }
    for state, own in bodies.items():
        similar = (theirs for theirs in bodies.values() if len(own & theirs) > max(len(own) / 2, 1))
        suggested, context = {""}.union(*similar), states.contexts[state][0]
        trials = {
            body: states.tests(state, body)
            for body, phrase in shortest.items()
            if body not in own and body[:1] != state and state + body not in states.refuted
            if body in suggested or alphabet.may_fit(context, phrase)
        }
        passed = teacher.passing(trials)
        states.refuted.update(state + body for body in trials.keys() - passed)
        for body in passed:
            states.bodies[state][body] = None
            states.add_phrase(state, shortest[body])
