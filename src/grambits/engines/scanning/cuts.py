"""Say what ANTLR's lexer can do after a prefix of a text, for every next character at once.

engines/possible/readings.py needs this to find the characters that are possible at each position. A
lexer normally looks ahead before it ends a token. Here the future is unknown, so a token may end
wherever it matches, on condition that no longer match turns up later.

A *cut* is all that the lexer must remember under one way of cutting the prefix into tokens: its
modes, its state inside the current token, and each earlier token's search for a longer match, if
that still goes on. With the tokens `1`, `.` and `1.5`, the text `1.` can be cut after `1`. That cut
rules out `5` as the next character, since `1.5` would then be a longer match.

Sets of characters and of token types are bit masks.
"""

from __future__ import annotations

import math
import threading
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from grambits import limits
from grambits.base.algebra.equations import Monomial, cheapest
from grambits.base.algebra.graphs import unions
from grambits.corpus.lexicon import Lexicon
from grambits.engines.possible.readings import NO_TOKEN, Cut, LexerMove
from grambits.engines.scanning.lattice import MOST_EMPTY_TOKENS, MOST_STACKS
from grambits.engines.scanning.lexer import (
    END_OF_TEXT,
    NO_PREDICATE,
    AntlrLexer,
    LexerState,
    LexerThread,
    Scan,
    Stack,
    best_matches,
)
from grambits.grammar.classes import Characters
from grambits.grammar.scanner import EOF, Ending, Network, TokenType


class _LongerMatch(NamedTuple):
    """An earlier token's search for a longer match, which must not succeed.

    It would succeed on the characters that are `ruled_out`, and at the end if it `rules_out_end`.
    """

    ruled_out: int
    rules_out_end: bool
    goes_on: tuple[tuple[int, LexerState, int], ...]
    """The characters that leave it undecided, with its next state and the token's predicate."""


_NO_LONGER_MATCH = _LongerMatch(0, False, ())


class _CutState(NamedTuple):
    modes: Stack
    state: LexerState
    searches: frozenset[_LongerMatch] = frozenset()
    empty_tokens: int | None = None
    """How many tokens without text came just before, or None once this token has some text."""
    is_first: bool = False
    """Whether this is the very start of the text."""


class LexerCuts:
    """The cuts of a lexer over the characters of `lexicon`, numbered and built on demand.

    `types` numbers the token types that the rules use. No other type is ever allowed.
    """

    def __init__(
        self, network: Network, lexicon: Lexicon, types: Mapping[TokenType, int], most_ends: int
    ) -> None:
        self.network, self.lexicon, self.types = network, lexicon, types
        self.characters, self.end_type, self.most_ends = len(lexicon), types[EOF], most_ends
        self.lexer = lexer = AntlrLexer(network, limits.LEXER_STEPS)
        self._reachability = _Reachability(network, lexicon)
        self._lock = threading.Lock()
        self._states: list[_CutState] = []
        self._numbers: dict[_CutState, int] = {}
        self._cuts: dict[int, Cut] = {}
        self._successors = cache(self._find_successors)
        self._search = cache(self._find_search)
        self._types_ahead = cache(self._find_types_ahead)
        self._number(_CutState(lexer.first_modes, lexer.start(0), empty_tokens=0, is_first=True))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the arguments, so that each worker of a cluster builds its own cuts."""
        return LexerCuts, (self.network, self.lexicon, self.types, self.most_ends)

    def __getitem__(self, number: int) -> Cut:
        with self._lock:
            if number not in self._cuts:
                self.lexer.begin_text()
                key = self._states[number]
                self._cuts[number] = Cut(self._moves(key), self._endings(key), self._last(key))
            return self._cuts[number]

    def _number(self, key: _CutState) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._states)
            self._states.append(key)
        return self._numbers[key]

    def _moves(self, key: _CutState) -> list[LexerMove]:
        """Return the ways in which the current token can take one more character."""
        # The characters that no search rules out, grouped by the searches that go on after them.
        groups: list[tuple[int, frozenset[_LongerMatch]]] = [(~0, frozenset())]
        for search in key.searches:
            others, refined = ~search.ruled_out, []
            for characters, state, predicate in search.goes_on:
                others &= ~characters
                left = {self._search(state, predicate)} - {_NO_LONGER_MATCH}
                refined += [(group & characters, searches | left) for group, searches in groups]
            refined += [(group & others, searches) for group, searches in groups]
            groups = [(group, searches) for group, searches in refined if group]
        moves = []
        for characters, state in self._successors(key.state):
            types = self._types_ahead(state, key.modes)
            for group, searches in groups:
                if types and characters & group:
                    cut = self._number(_CutState(key.modes, state, searches))
                    moves.append(LexerMove(cut, characters & group, types))
        return moves

    def _endings(self, key: _CutState) -> list[tuple[int, int]]:
        """Return the ways in which the current token can end before one more character."""
        is_empty = key.empty_tokens is not None
        empty_tokens = 0 if key.empty_tokens is None else key.empty_tokens + 1
        endings = []
        for (token_type, changes), predicate, _ in best_matches([(key.state, 0)]):
            # The lexer would make such a token for ever, and never come to the next character.
            is_stuck = is_empty and not changes and predicate == NO_PREDICATE
            number = self.types.get(token_type) if token_type else NO_TOKEN
            if is_stuck or empty_tokens > MOST_EMPTY_TOKENS or number is None:
                continue
            searches = (key.searches | {self._search(key.state, predicate)}) - {_NO_LONGER_MATCH}
            for modes in self.lexer.after_commands(key.modes, changes):
                after = _CutState(modes, self.lexer.start(modes.top), searches, empty_tokens)
                endings.append((number, self._number(after)))
        return list(dict.fromkeys(endings))

    def _last(self, key: _CutState) -> list[int]:
        """Return the types that the current token can have if the text ends here."""
        if key.empty_tokens is not None and not key.is_first:
            return []  # The cut before this one has the text's last token.
        if any(search.rules_out_end for search in key.searches):
            return []
        found: list[TokenType] = []
        walk = [(key.state, 0), (self.lexer.step(key.state, END_OF_TEXT), 0)]
        for (token_type, changes), _, _ in best_matches(walk):
            stacks = self.lexer.after_commands(key.modes, changes)
            if not token_type:
                found += [token.type for token in Scan(self.lexer, "").tokens(0, stacks)]
            elif stacks:
                found.append(token_type)
        if key.is_first and not found:
            return [NO_TOKEN]
        return [self.types[kind] for kind in dict.fromkeys(found) if kind in self.types]

    def _find_successors(self, state: LexerState) -> list[tuple[int, LexerState]]:
        """Return the states after one more character, each with the characters that lead there."""
        groups: list[int] = []
        for characters in dict.fromkeys(self._reachability.reads[t.node] for t in state.threads):
            # Split the groups until no thread reads only a part of one.
            refined = [part for old in groups for part in (old & characters, old & ~characters)]
            groups = list(filter(None, [*refined, characters & ~sum(groups)]))
        successors: dict[LexerState, int] = {}
        for group in groups:
            after = self.lexer.step(state, self.lexicon.words[group.bit_length() - 1])
            successors[after] = successors.get(after, 0) | group
        return [(characters, after) for after, characters in successors.items()]

    def _find_search(self, state: LexerState, predicate: int) -> _LongerMatch:
        """Return the search that goes on from `state`, after a match with `predicate` was taken."""

        def held_in(after: LexerState) -> int:
            """Return the predicate known to hold. Once it is tested again, nothing is known."""
            return NO_PREDICATE if predicate in after.tested else predicate

        def surely_matches(after: LexerState) -> bool:
            return any(needed in (NO_PREDICATE, held_in(after)) for _, needed in after.matches)

        ruled_out, goes_on = 0, []
        for characters, after in self._successors(state):
            if surely_matches(after):
                ruled_out |= characters
            elif after.threads:
                goes_on.append((characters, after, held_in(after)))
        rules_out_end = surely_matches(self.lexer.step(state, END_OF_TEXT))
        return _LongerMatch(ruled_out, rules_out_end, tuple(goes_on))

    def _find_types_ahead(self, state: LexerState, modes: Stack) -> int:
        """Return the types that a token in this state has now, or can have after more text."""
        types, waiting = 0, [(state, modes)]
        seen: set[Stack] = set()
        stacks_in: Counter[int] = Counter()
        for current, before in waiting:
            endings = {ending for ending, _, _ in best_matches([(current, 0)])}
            for token_type, changes in endings.union(
                *map(self._reachability.endings, current.threads)
            ):
                stacks = self.lexer.after_commands(before, changes)
                if stacks and token_type and token_type in self.types:
                    types |= 1 << self.types[token_type]
                # After `more`, the token goes on under the rules of the next mode.
                for after in () if token_type else stacks:
                    if stacks_in[after.top] >= MOST_STACKS:
                        after = self.lexer.only_current_mode(after)
                    if after not in seen:
                        seen.add(after)
                        stacks_in[after.top] += 1
                        waiting.append((self.lexer.start(after.top), after))
        return types


class _Reachability:
    """Where the threads of a lexer can still go, if they read only the characters of a lexicon."""

    def __init__(self, network: Network, lexicon: Lexicon) -> None:
        @cache
        def mask(characters: Characters | None) -> int:
            return sum(1 << token for token in lexicon.members(characters)) if characters else 0

        nodes = network.nodes
        self.reads = [mask(node.characters) for node in nodes]
        terms = []  # Equations for which nodes can reach the `stop` of their rule.
        for number, node in enumerate(nodes):
            if node.kind in ("call", "stop"):
                terms.append(Monomial(number, node.targets, 0))
            elif node.kind != "read" or self.reads[number]:
                terms += [Monomial(number, [target], 0) for target in node.targets]
        self._finishes = [cost < math.inf for cost in cheapest(len(nodes), terms)]

        # A call is passed over: only the rule that the token began in says what the token is.
        onward = [node.targets[1:] if node.kind == "call" else node.targets for node in nodes]
        onward = [targets if self._finishes[n] else () for n, targets in enumerate(onward)]
        self._all_endings = list(dict.fromkeys(node.ending for node in nodes))
        numbers = {ending: number for number, ending in enumerate(self._all_endings)}
        self._masks = unions(onward, [1 << numbers[n.ending] if n.ending else 0 for n in nodes])
        self.endings = cache(self._find_endings)

    def _find_endings(self, thread: LexerThread) -> list[Ending]:
        """Return the endings of the matches that a thread can still make."""
        node, returns = thread.node, thread.returns
        while self._finishes[node] and returns.below:
            node, returns = returns.top, returns.below
        mask, endings = self._masks[node] if self._finishes[node] else 0, []
        while mask:
            number = mask.bit_length() - 1
            mask ^= 1 << number
            endings.append(self._all_endings[number])
        return [ending for ending in endings if ending]
