"""Decoys for a ranking: grammars that allow only the short runs of characters in a corpus.

They know nothing of nesting, but they do know the corpus's names and layout. That makes them the
hardest simple rivals of a true grammar.
"""

from collections import defaultdict
from string import ascii_lowercase, ascii_uppercase, digits

from grambits import Grammar, Rule
from grambits.grammar.classes import Characters

LONGEST_RUN = 4
CLASSES = {
    char: Characters.of([(ord(members[0]), ord(members[-1]))])
    for members in (ascii_lowercase, ascii_uppercase, digits)
    for char in members
}


def runs_grammar(texts, length, by_class):
    """Return the grammar of all texts in which each run of `length` characters has been seen.

    With `by_class`, any small letter, capital or digit stands for every other one.
    """
    states, bodies = {(): 0}, defaultdict(dict)
    for text in texts:
        history = ()
        for char in text:
            symbol = CLASSES.get(char, char) if by_class else char
            after = (*history, symbol)[-(length - 1) :] if length > 1 else ()
            bodies[states[history]][symbol, states.setdefault(after, len(states))] = None
            history = after
        bodies[states[history]][()] = None
    rules = tuple(Rule(head, body) for head, own in bodies.items() for body in own)
    return Grammar(tuple(f"after{state}" for state in states.values()), rules, unit="chars")


def decoys(texts):
    """Return each decoy by its name."""
    return {
        f"runs of {length} {'classes' if by_class else 'characters'}": runs_grammar(
            texts, length, by_class
        )
        for by_class in (False, True)
        for length in range(1, LONGEST_RUN + 1)
    }
