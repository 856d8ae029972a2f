"""What ANTLR's lexer can do after each prefix of a text, for every next character at once.

A *cut* is all that the lexer remembers under one reading of a prefix: its modes, its state inside
the current token, and a *rival* for each earlier token whose search for a longer match still goes
on. With the tokens `1`, `.` and `1.5`, the text `1.` can be cut after `1`. That reading has a
rival, which rules out `5` as the next character, since `1.5` would then be a longer match.

Sets of characters and of token types are bit masks. engines/possible/readings.py uses the cuts.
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


class _Rival(NamedTuple):
    """What the search for a longer match does with the next character, or with the end."""

    ruled_out: int
    rules_out_end: bool
    goes_on: tuple[tuple[int, LexerState, int], ...]
    """Characters after which it goes on, with its state and the earlier token's predicate."""


_NO_RIVAL = _Rival(0, False, ())


class _Key(NamedTuple):
    modes: Stack
    state: LexerState
    rivals: frozenset[_Rival] = frozenset()
    empty_tokens: int | None = None
    """How many tokens without text came just before, or None once this token has some text."""
    is_first: bool = False


class LexerCuts:
    """The cuts of a lexer over the characters of `lexicon`, made when they are first asked for.

    `types` numbers the token types that the rules use. No other is ever allowed.
    """

    def __init__(
        self, network: Network, lexicon: Lexicon, types: Mapping[TokenType, int], most_ends: int
    ) -> None:
        self.network, self.lexicon, self.types = network, lexicon, types
        self.characters, self.end_type, self.most_ends = len(lexicon), types[EOF], most_ends
        self.lexer = lexer = AntlrLexer(network, limits.LEXER_STEPS)
        self._outlook = _Outlook(network, lexicon)
        self._lock = threading.Lock()
        self._keys: list[_Key] = []
        self._numbers: dict[_Key, int] = {}
        self._cuts: dict[int, Cut] = {}
        self._successors = cache(self._find_successors)
        self._rival = cache(self._find_rival)
        self._types_ahead = cache(self._find_types_ahead)
        self._number(_Key(lexer.first_modes, lexer.start(0), empty_tokens=0, is_first=True))

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker of a cluster makes its own cuts."""
        return LexerCuts, (self.network, self.lexicon, self.types, self.most_ends)

    def __getitem__(self, number: int) -> Cut:
        with self._lock:
            if number not in self._cuts:
                self.lexer.begin_text()
                key = self._keys[number]
                self._cuts[number] = Cut(self._moves(key), self._endings(key), self._last(key))
            return self._cuts[number]

    def _number(self, key: _Key) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._keys)
            self._keys.append(key)
        return self._numbers[key]

    def _moves(self, key: _Key) -> list[LexerMove]:
        """Return the ways in which the current token can take one more character."""
        # The characters that no rival rules out, grouped by the rivals that they leave.
        groups: list[tuple[int, frozenset[_Rival]]] = [(~0, frozenset())]
        for rival in key.rivals:
            others, refined = ~rival.ruled_out, []
            for characters, state, predicate in rival.goes_on:
                others &= ~characters
                left = {self._rival(state, predicate)} - {_NO_RIVAL}
                refined += [(group & characters, rivals | left) for group, rivals in groups]
            refined += [(group & others, rivals) for group, rivals in groups]
            groups = [(group, rivals) for group, rivals in refined if group]
        moves = []
        for characters, state in self._successors(key.state):
            types = self._types_ahead(state, key.modes)
            for group, rivals in groups:
                if types and characters & group:
                    cut = self._number(_Key(key.modes, state, rivals))
                    moves.append(LexerMove(cut, characters & group, types))
        return moves

    def _endings(self, key: _Key) -> list[tuple[int, int]]:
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
            rivals = (key.rivals | {self._rival(key.state, predicate)}) - {_NO_RIVAL}
            for modes in self.lexer.changed(key.modes, changes):
                after = _Key(modes, self.lexer.start(modes.top), rivals, empty_tokens)
                endings.append((number, self._number(after)))
        return list(dict.fromkeys(endings))

    def _last(self, key: _Key) -> list[int]:
        """Return the types that the current token can have if the text ends here."""
        if key.empty_tokens is not None and not key.is_first:
            return []  # The cut before this one has the text's last token.
        if any(rival.rules_out_end for rival in key.rivals):
            return []
        found: list[TokenType] = []
        walk = [(key.state, 0), (self._at_end(key.state), 0)]
        for (token_type, changes), _, _ in best_matches(walk):
            stacks = self.lexer.changed(key.modes, changes)
            if not token_type:
                found += [token.type for token in Scan(self.lexer, "").tokens(0, stacks)]
            elif stacks:
                found.append(token_type)
        if key.is_first and not found:
            return [NO_TOKEN]
        return [self.types[own] for own in dict.fromkeys(found) if own in self.types]

    def _at_end(self, state: LexerState) -> LexerState:
        return state.moves.get(END_OF_TEXT) or self.lexer.step(state, END_OF_TEXT)

    def _find_successors(self, state: LexerState) -> list[tuple[int, LexerState]]:
        """Return the states after one more character, each with the characters that lead there."""
        groups: list[int] = []
        for characters in dict.fromkeys(self._outlook.reads[t.node] for t in state.threads):
            refined = [part for own in groups for part in (own & characters, own & ~characters)]
            groups = list(filter(None, [*refined, characters & ~sum(groups)]))
        successors: dict[LexerState, int] = {}
        for group in groups:
            after = self.lexer.step(state, self.lexicon.words[group.bit_length() - 1])
            successors[after] = successors.get(after, 0) | group
        return [(characters, after) for after, characters in successors.items()]

    def _find_rival(self, state: LexerState, predicate: int) -> _Rival:
        """Return what follows from a search in `state`, once a match with `predicate` was taken."""

        def held_in(after: LexerState) -> int:
            """A predicate is known to hold only until it is tested at a later place."""
            return NO_PREDICATE if predicate in after.tested else predicate

        def surely_matches(after: LexerState) -> bool:
            return any(own in (NO_PREDICATE, held_in(after)) for _, own in after.matches)

        ruled_out, goes_on = 0, []
        for characters, after in self._successors(state):
            if surely_matches(after):
                ruled_out |= characters
            elif after.threads:
                goes_on.append((characters, after, held_in(after)))
        return _Rival(ruled_out, surely_matches(self._at_end(state)), tuple(goes_on))

    def _find_types_ahead(self, state: LexerState, modes: Stack) -> int:
        """Return the types that a token in this state has now, or can have after more text."""
        types, waiting = 0, [(state, modes)]
        seen: set[Stack] = set()
        stacks_in: Counter[int] = Counter()
        for current, before in waiting:
            endings = {ending for ending, _, _ in best_matches([(current, 0)])}
            for token_type, changes in endings.union(*map(self._outlook.endings, current.threads)):
                stacks = self.lexer.changed(before, changes)
                if stacks and token_type and token_type in self.types:
                    types |= 1 << self.types[token_type]
                # After `more`, the token goes on under the rules of the next mode.
                for after in () if token_type else stacks:
                    if stacks_in[after.top] >= MOST_STACKS:
                        after = self.lexer.forgetting(after)
                    if after not in seen:
                        seen.add(after)
                        stacks_in[after.top] += 1
                        waiting.append((self.lexer.start(after.top), after))
        return types


class _Outlook:
    """Where the threads of a lexer can still go, if they read only the characters of a lexicon."""

    def __init__(self, network: Network, lexicon: Lexicon) -> None:
        @cache
        def mask(characters: Characters | None) -> int:
            return sum(1 << token for token in lexicon.members(characters)) if characters else 0

        nodes = network.nodes
        self.reads = [mask(node.characters) for node in nodes]
        terms = []
        for number, node in enumerate(nodes):
            if node.kind in ("call", "stop"):
                terms.append(Monomial(number, node.targets, 0))
            elif node.kind != "read" or self.reads[number]:
                terms += [Monomial(number, [target], 0) for target in node.targets]
        self._finishes = [cost < math.inf for cost in cheapest(len(nodes), terms)]

        # A call is passed over: only the rule that the token began in says what the token is.
        onward = [node.targets[1:] if node.kind == "call" else node.targets for node in nodes]
        onward = [own if self._finishes[number] else () for number, own in enumerate(onward)]
        numbers = {own: n for n, own in enumerate(dict.fromkeys(node.ending for node in nodes))}
        self._all_endings = list(numbers)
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
