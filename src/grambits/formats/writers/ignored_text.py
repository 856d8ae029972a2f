r"""Write Lark's rule for ignored text into the plain rules, for tools that have no such rule.

Lark ignores only the match that Python's `re` finds, so a comment cannot stop in the middle of its
line. To say that in rules, ignored text is moved from after each token to before it. There the next
character is known, and with it which matches may end: a comment only at a line end, or at the end
of the text.

    s: "a"                  becomes        s   -> gap 'a'
    %ignore /#.*\n?/                       gap -> '#' comment | ε
                                           comment -> [^\n] comment | '\n' gap
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from grambits.formats.writers.rewriting import Body, Rewriting, left_corners, useful
from grambits.grammar.classes import NO_CHARACTERS, Characters, as_characters, as_symbol
from grambits.grammar.properties import ignored_patterns, ignored_text
from grambits.grammar.regular.dfa import Dfa, DfaState
from grambits.grammar.regular.patterns import first_matches, in_any_context
from grambits.grammar.rules import Grammar, Nonterminal, Symbol
from grambits.grammar.scanner import Lookarounds


def with_scanner_in_rules(grammar: Grammar) -> Grammar:
    """Return a grammar of the same language, which keeps a scanner only for what rules cannot say.

    Its plain rules never derive less than `grammar` does.
    """
    if not isinstance(scanner := grammar.scanner, Lookarounds) or not scanner.ignored:
        return grammar
    grammar = useful(grammar)
    if (skip := ignored_text(grammar)) is None:
        return grammar
    gaps = _Gaps(grammar, skip)
    rewritten = gaps.grammar(grammar.start)
    left = replace(scanner, ignored=() if gaps.is_exact else scanner.ignored)
    return replace(rewritten, scanner=left if left.patterns or left.ignored else None)


class _Gaps(Rewriting):
    """Puts a gap of ignored text before each token, and at the end.

    Where a match of an ignored pattern ends, the characters that would have made it longer are
    *barred*: they cannot come next. `barred_sets` has every such set. `is_exact` turns false if one
    character is too little to tell whether a match has ended.
    """

    def __init__(self, grammar: Grammar, skip: Nonterminal) -> None:
        super().__init__(grammar)
        self.skip, self.is_exact = skip, True
        regexes = ignored_patterns(grammar)
        self.automata = [self.automaton(regex) for regex in dict.fromkeys(regexes.values())]
        others = (grammar.rules[i].body for i in grammar.alternatives[skip] if i not in regexes)
        self.fixed_matches = [body[:-1] for body in others if body]
        self.barred_sets = {
            self.barred(matches, state)
            for matches in self.automata
            for state in matches[0].states
            if state.accepts
        }
        self.first_characters = cache(self._first_characters)

    def automaton(self, regex: str) -> tuple[Dfa, bool]:
        """Return the pattern's automaton, and whether Python takes the longest of its matches."""
        if (automaton := first_matches(regex)) is not None:
            return automaton, True
        self.is_exact = False
        return in_any_context(regex)[0], False

    def barred(self, matches: tuple[Dfa, bool], state: DfaState) -> Characters:
        """Return the characters that cannot follow a match that ends in `state`."""
        automaton, is_longest = matches
        longer = [found for found, target in state.exits if automaton.states[target].accepts]
        self.is_exact &= len(longer) == len(state.exits)
        return NO_CHARACTERS.union(*longer) if is_longest else NO_CHARACTERS

    def bodies(self, head: Nonterminal) -> Iterator[Body]:
        for body in self.old_bodies(head):
            if head == self.old.start:
                yield (*body[1:], self.gap(NO_CHARACTERS, frozenset(self.barred_sets)))
            elif body[-1:] == (self.skip,):
                token = body[:-1]
                allowed = frozenset(
                    barred_set
                    for barred_set in self.barred_sets
                    if self.may_follow(token, barred_set)
                )
                yield (self.gap(NO_CHARACTERS, allowed), *token)
            else:
                yield body

    def gap(self, barred: Characters, allowed: frozenset[Characters]) -> Nonterminal:
        """Return a nonterminal for ignored text whose first character is not `barred`.

        What its last match bars must be one of the `allowed` sets, which suit the next token.
        """
        allowed |= {NO_CHARACTERS}

        def after(matches: tuple[Dfa, bool], state: DfaState) -> Body:
            return (self.gap(self.barred(matches, state), allowed),)

        def bodies() -> Iterator[Body]:
            for number, matches in enumerate(self.automata):
                automaton, then = matches[0], partial(after, matches)
                for characters, target in automaton.states[0].exits if automaton.states else ():
                    rest = self.from_state((number, allowed), automaton, target, then)
                    yield (as_symbol(characters.without(barred)), *rest)
            for match in self.fixed_matches:
                if self.may_follow(match, barred):
                    yield (*match, self.gap(NO_CHARACTERS, allowed))
            if barred in allowed:
                yield ()

        return self.new((barred, allowed), "gap", bodies)

    def may_follow(self, body: Body, barred: Characters) -> bool:
        """Return whether some text of `body` begins with a character that is not `barred`."""
        first = self.first_characters(body)
        free, may_be_empty = first.without(barred), self.nullable.issuperset(body)
        if barred.ranges and (may_be_empty or free not in (first, NO_CHARACTERS)):
            self.is_exact = False
        return may_be_empty or free != NO_CHARACTERS

    def _first_characters(self, body: Body) -> Characters:
        bodies, seen = [body], set[Symbol]()
        for current in bodies:
            for position in left_corners(current, self.nullable):
                if (symbol := current[position]) not in seen:
                    seen.add(symbol)
                    bodies += self.old_bodies(symbol) if isinstance(symbol, int) else []
        return NO_CHARACTERS.union(*filter(None, map(as_characters, seen)))
