"""Find the tokens that ANTLR's lexer can never make.

    NAME : [a-z]+ ;
    DIM : 'dim' ;        is never made, since NAME is as long and comes first

For each lexer rule, we search the lexer's states breadth first along the texts that the rule can
match, until we find a text for which the lexer picks that rule. If a search takes too long, we
assume that there is such a text, so no finding is a guess.
"""

from __future__ import annotations

from collections.abc import Iterator

from grambits import limits
from grambits.base.algebra.graphs import reachable
from grambits.engines.problem import TooHardToScan
from grambits.engines.scanning.lexer import END_OF_TEXT, AntlrLexer, LexerState, best_matches
from grambits.engines.scanning.marked import fitted
from grambits.errors import Notice
from grambits.grammar.classes import Characters
from grambits.grammar.properties import productive
from grambits.grammar.regular.determinise import partition
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import EOF, Ending, Network, Scanner, TokenType

_VISIBLE = Characters(((0x21, 0x7E),))


class LexerSearch:
    """Finds the token types that a lexer can make.

    `made` has those types, and `unentered` has the types in modes that the lexer never enters. For
    a type whose rule matched some text but lost to another rule, `losses` has that text and the
    winner's ending.
    """

    def __init__(self, network: Network) -> None:
        nodes = self.nodes = network.nodes
        self.lexer = AntlrLexer(network, limits.TOKEN_SEARCH_STEPS + len(nodes))
        self.losses: dict[TokenType | None, tuple[str, Ending]] = {}
        # One character stands for all those that no node tells apart from it.
        atoms, atoms_of = partition(list({node.characters for node in nodes if node.characters}))
        examples = [chr((atom.within(_VISIBLE).ranges or atom.ranges)[0][0]) for atom in atoms]
        self.reads = [
            [examples[atom] for atom in atoms_of[node.characters]] if node.characters else []
            for node in nodes
        ]
        # Calls are not followed, since only the rule that a token began in decides its type.
        onward = [node.targets[1:] if node.kind == "call" else node.targets for node in nodes]

        def endings(entry: int) -> set[Ending]:
            found = (nodes[number].ending for number in reachable(onward, [entry]))
            return set(filter(None, found))

        won: set[Ending] = set()
        modes = [0]  # This grows by the modes that the tokens found so far can enter.
        for mode in modes:
            for entry in network.modes[mode] if mode < len(network.modes) else ():
                for ending in self._won(mode, entry, endings(entry)):
                    won.add(ending)
                    modes += {change.mode for change in ending.changes}.difference(modes)
        self.made = {EOF, *(ending.type for ending in won)}
        others = (entries for mode, entries in enumerate(network.modes) if mode not in modes)
        self.unentered = {
            ending.type for entries in others for entry in entries for ending in endings(entry)
        }

    def _won(self, mode: int, entry: int, endings: set[Ending]) -> set[Ending]:
        """Return those of a rule's endings that are the best match of some text."""
        unseen = set(endings)
        self.lexer.begin_text()
        try:
            texts = {self.lexer.start(mode): ""}
            states = list(texts)
            for state in states:
                self._note_matches(state, texts[state], unseen)
                if not unseen:
                    break
                reads = (self.reads[t.node] for t in state.threads if t.rule == entry)
                for character in sorted(set().union(*reads)):
                    after = state.moves.get(character) or self.lexer.step(state, character)
                    if after not in texts:
                        texts[after] = texts[state] + character
                        states.append(after)
        except TooHardToScan:
            return endings
        return endings - unseen

    def _note_matches(self, state: LexerState, text: str, unseen: set[Ending]) -> None:
        """Remove from `unseen` the endings that win on `text`, and note those that lose on it.

        The input may end after `text`, or go on with something that no rule takes.
        """
        at_end = state.moves.get(END_OF_TEXT) or self.lexer.step(state, END_OF_TEXT)
        for final in (state, at_end):
            unseen -= {ending for ending, _, _ in best_matches([(final, 0)])}
            for ending, _ in final.matches:
                if ending in unseen:
                    self.losses.setdefault(ending.type, (text, final.matches[0][0]))


def tokens_never_made(grammar: Grammar, scanner: Scanner, search: LexerSearch) -> Iterator[Notice]:
    """Yield a finding for each type that a parser or lexer rule names, but that is never made."""
    parts = (part for rule, _ in fitted(grammar, scanner) for part in rule.body)
    markers = {part for part in parts if isinstance(part, frozenset)}
    wanted = {token for marker in markers for token in marker if not token.ignored}
    never_made = (wanted | search.unentered | set(search.losses)) - search.made
    numbers = {name: number for number, name in enumerate(grammar.names)}
    has_text = productive(grammar)
    for token in sorted(filter(None, never_made)):
        number = numbers.get(token.name, grammar.start)
        if number not in has_text:
            continue  # It is reported as undefined or unproductive.
        if token._replace(ignored=True) in search.made:
            why, remedy = "it is skipped, or sent to another channel", "drop that command"
        elif token in search.losses:
            text, winner = search.losses[token]
            rival = winner.type.name if winner.type else "the start of a longer token"
            why = f"{text!r} is read as {rival}, and all its other texts go to earlier rules too"
            remedy = "move it up" if token in wanted else "move it up, or make it a fragment"
        elif token in search.unentered:
            why, remedy = "no command enters its mode", "add pushMode to a rule, if no code does"
        else:
            why, remedy = "it is a fragment, or is given another type", "use a token"
        cause = f"the lexer never makes {token.name}: {why}"
        yield Notice(cause, remedy, grammar.place_of(number), "token")
