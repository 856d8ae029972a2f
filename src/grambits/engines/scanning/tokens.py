"""Put a lexer's tokens into a sentence, so that an ordinary parser keeps to them.

A mark before each token says its type. Every token of the marked rules begins with a mark, and
no character matches one, so each lasts exactly until the next:

    let x        <'let'> l e t <WS> ␣ <ID> x <EOF>

Where predicates leave several ways, their runs of tokens stand one after another. At the end of a
run the parser jumps, over anything, to a run that may follow. A lane names where a jump may land:

    let x        jump0  land0 <LET> l e t jump1  last0 <ID> l e t jump1  last1 <WS> ␣ <ID> x <EOF>

No jump passes the `last` landing of its lane, so the lane is then free again.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import count

from grambits import limits
from grambits.engines.problem import Problem, Tokens
from grambits.engines.scanning.lattice import LatticeNode, lattice_of, runs
from grambits.engines.scanning.lexer import AntlrLexer
from grambits.engines.scanning.marked import fitted
from grambits.engines.scanning.refinement import Annotated, Annotator, FineRule, RefinedTerminal
from grambits.grammar.classes import TokenClass
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import EOF, Mark, MarkedRule, Scanner


class TokenAnnotator(Annotator):
    """`terminals` are the words and classes of `problem`, and `words` its tokens."""

    def __init__(
        self,
        grammar: Grammar,
        scanner: Scanner,
        problem: Problem,
        terminals: Sequence[Hashable],
        words: Sequence[str],
    ) -> None:
        super().__init__()
        self.plain_tokens += range(len(words))
        self.problem, self.words = problem, words
        self.lexer = AntlrLexer(scanner.network, limits.LEXER_STEPS)
        self.marked = fitted(grammar, scanner)
        self.own_rules = len(grammar.rules)
        self.symbols = {own: n for n, own in enumerate(terminals, problem.nonterminals)}
        self.ends = [self.token(EOF)] * (
            1 + most_ends(grammar.start, [rule for rule, _ in self.marked])
        )
        self.lanes = 0

    def annotate(self, sentence: Tokens) -> Annotated:
        lattice = lattice_of(self.lexer, [self.words[token] for token in sentence])
        pieces = list(runs(lattice))
        tokens: list[int] = []
        positions: list[int] = []
        lanes: dict[LatticeNode, int] = {}

        def add(key: object, position: int) -> None:
            tokens.append(self.token(key))
            positions.append(position)

        def jump(target: LatticeNode) -> None:
            if target not in lanes:
                taken = set(lanes.values())
                lanes[target] = next(lane for lane in count() if lane not in taken)
                self.lanes = max(self.lanes, len(lanes))
            add(("jump", lanes[target]), target.position)

        has_forks = len(pieces) > 1
        if has_forks:
            jump(pieces[0].source)
        for source, run, target, is_last in pieces:
            start = source.position
            if has_forks:
                add(("last", lanes.pop(source)) if is_last else ("land", lanes[source]), start)
            for token_type, end in run:
                add(token_type, start)
                tokens += sentence[start:end]
                positions += range(start, end)
                start = end
            if has_forks:
                jump(target)
        last = next(reversed(lattice.edges))
        if has_forks:
            add(("last", lanes[last]), last.position)
        if lattice.is_whole:
            tokens += self.ends
        positions += [last.position] * (len(tokens) + 1 - len(positions))
        return Annotated(tokens, positions)

    def rules(self) -> tuple[int, list[FineRule]]:
        problem = self.problem
        fresh = count(1 + max(problem.nonterminals, *(rule.head for rule, _ in self.marked)))
        start, ends, jump = next(fresh), next(fresh), next(fresh)
        rules = list(self._jumps(jump, fresh))

        @cache
        def plain_symbol(symbol: int) -> int | RefinedTerminal:
            if symbol < problem.nonterminals:
                return symbol
            return RefinedTerminal(tuple(problem.terminals[symbol - problem.nonterminals]), symbol)

        @cache
        def marked_symbol(symbol: int | str | TokenClass | Mark) -> int | RefinedTerminal:
            if not isinstance(symbol, frozenset):
                return symbol if isinstance(symbol, int) else plain_symbol(self.symbols[symbol])
            mark = self._terminal(*symbol)
            if not self.lanes or not mark.tokens:
                return mark
            head = next(fresh)
            rules.extend([FineRule(head, [mark]), FineRule(head, [jump, mark])])
            return head

        end = marked_symbol(frozenset([EOF]))
        rules += [FineRule(start, [problem.start, ends])]
        rules += [FineRule(ends, [end]), FineRule(ends, [ends, end])]
        for rule, index in self.marked:
            rules.append(FineRule(rule.head, list(map(marked_symbol, rule.body)), index))
        replaced = {rule.head for rule, _ in self.marked}
        for index, (head, body) in enumerate(zip(problem.heads, problem.bodies, strict=True)):
            if head not in replaced or index >= self.own_rules:
                rules.append(FineRule(head, list(map(plain_symbol, body)), index))
        return start, rules

    def _terminal(self, *keys: object) -> RefinedTerminal:
        return RefinedTerminal(
            tuple(sorted(self.numbers[key] for key in keys if key in self.numbers))
        )

    def _jumps(self, jump: int, fresh: Iterator[int]) -> Iterator[FineRule]:
        for lane in range(self.lanes):
            flight, last = next(fresh), self.numbers["last", lane]
            anything_else = RefinedTerminal(
                tuple(t for t in range(len(self.plain_tokens)) if t != last)
            )
            yield FineRule(flight, [self._terminal(("jump", lane))])
            yield FineRule(flight, [flight, anything_else])
            yield FineRule(jump, [flight, self._terminal(("land", lane), ("last", lane))])


def most_ends(start: int, rules: list[MarkedRule]) -> int:
    """How often a derivation may match `EOF`, which ANTLR lets it match again and again."""
    end = frozenset([EOF])
    heads = {rule.head for rule in rules if end in rule.body}
    users = [rule.head for rule in rules for part in rule.body if part in heads or part == start]
    # As a rule it ends the start symbol, and only the ignored text before that uses it.
    if len(heads) > 1 or users not in ([], [start]) or start in heads.intersection(users):
        return limits.END_MATCHES
    marks = (part for rule in rules for part in rule.body if isinstance(part, frozenset))
    has_closing_token = any(mark > end for mark in marks)
    return has_closing_token + max((rule.body.count(end) for rule in rules), default=0)
