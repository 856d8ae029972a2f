"""Find the smallest k-reversible language that holds the corpus.

The method is that of Angluin (1982) and Berwick and Pilato (1987). A language is k-reversible if
any two prefixes that end in the same k tokens, and share one continuation, share all continuations.
So start from the prefix tree of the sentences, and merge two states if

    - one state leads to both by the same token, or
    - they were reached by the same k tokens, and both end a sentence or lead to one state by the
      same token.

With k = 1, `a b`, `a a b` and `a a a b` give one or more `a` and then `b`.
"""

from __future__ import annotations

from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar, Rule

_Links = dict[str | Sentence, int]
"""The links of one state. A token maps to the next state. A tuple of k + 1 tokens maps to the
previous state: the one that is reached by the first k, and leads here by the last."""


def reversible(tokenised: TokenisedCorpus, k: int = 1) -> Grammar:
    """Return a right-linear grammar, with a nonterminal for each state of the automaton."""
    if k < 0:
        raise GrambitsError(f"k cannot be {k}", "use 0 or more")
    links: list[_Links] = [{}]
    ends: list[int] = []
    first_end: dict[Sentence, int] = {}
    equal: list[tuple[int, int]] = []
    for sentence in dict.fromkeys(tokenised.sentences):
        state = 0
        for position, token in enumerate(sentence):
            if token not in links[state]:
                links[state][token] = len(links)
                links.append({})
                if position >= k:
                    links[-1][sentence[position - k : position + 1]] = state
            state = links[state][token]
        ends.append(state)
        if len(sentence) >= k:
            equal.append((state, first_end.setdefault(sentence[len(sentence) - k :], state)))

    block = _merged(links, equal)
    final = {block[state] for state in ends}
    states, numbers, rules = [block[0]], {block[0]: 0}, []
    for head, state in enumerate(states):  # The list grows as states are met.
        for key, target in links[state].items():
            if isinstance(key, str):
                if block[target] not in numbers:
                    numbers[block[target]] = len(states)
                    states.append(block[target])
                rules.append(Rule(head, (key, numbers[block[target]])))
        if state in final:
            rules.append(Rule(head, ()))
    names = ("S", *(f"Q{number}" for number in range(1, len(states))))
    return Grammar(names, tuple(rules), unit=tokenised.unit)


def _merged(links: list[_Links], equal: list[tuple[int, int]]) -> list[int]:
    """Merge the `equal` states, and all that this forces. Return each state's representative.

    Only states that were reached by the same k tokens ever merge, so a link's key stays right.
    """
    parent = list(range(len(links)))

    def find(state: int) -> int:
        while parent[state] != state:
            parent[state] = parent[parent[state]]
            state = parent[state]
        return state

    while equal:
        kept, gone = map(find, equal.pop())
        if kept == gone:
            continue
        if len(links[kept]) < len(links[gone]):
            kept, gone = gone, kept
        parent[gone] = kept
        for key, state in links[gone].items():
            equal.append((state, links[kept].setdefault(key, state)))
        links[gone].clear()
    return list(map(find, range(len(links))))
