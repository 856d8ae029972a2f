"""Write the tokens of ANTLR's lexer into a sentence, so that an ordinary parser must keep to them.

Before each token stands a *marker* that gives its type. The marked rules
(grammar/source/marking.py) expect a marker wherever a token begins. No character class matches a
marker, so a token in a rule covers exactly the characters up to the next one:

    let x        <'let'> l e t <WS> ␣ <ID> x <EOF>

If predicates leave several ways to split the text, the runs of tokens on all of them are written
one after another. Each run begins with a label and ends with a `goto`, from which the parser skips
ahead to any label of the same number:

    let x        goto0  label0 <LET> l e t goto1  last0 <ID> l e t goto1  last1 <WS> ␣ <ID> x <EOF>

A number's final label is written `last`. No `goto` can skip it, so the number can then be reused.
"""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import count

from grambits import limits
from grambits.engines.problem import Problem, Tokens
from grambits.engines.scanning.lattice import LatticeNode, lattice_of, runs
from grambits.engines.scanning.lexer import AntlrLexer
from grambits.engines.scanning.marked import fitted, most_ends
from grambits.engines.scanning.refinement import Annotated, Annotator, RefinedRule, RefinedTerminal
from grambits.grammar.classes import TokenClass
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import EOF, Marker, Scanner


class TokenAnnotator(Annotator):
    """Annotates with a lexer's tokens.

    `terminals` are the words and classes that the terminals of `problem` stand for, and `words` has
    the character of each of its tokens.
    """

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
        self.grammar_rules = len(grammar.rules)
        self.symbols = {terminal: n for n, terminal in enumerate(terminals, problem.nonterminals)}
        self.ends = [self.token(EOF)] * (1 + most_ends(grammar.start, self.marked))
        self.most_labels = 0

    def annotate(self, sentence: Tokens) -> Annotated:
        lattice = lattice_of(self.lexer, [self.words[token] for token in sentence])
        all_runs, last_node = list(runs(lattice)), next(reversed(lattice.edges))
        has_forks = len(all_runs) > 1
        characters, tokens, anchors = array("I", sentence), array("I"), [(0, 0)]
        labels: dict[LatticeNode, int] = {}

        def add_goto(target: LatticeNode) -> None:
            if target not in labels:
                taken = set(labels.values())
                labels[target] = next(label for label in count() if label not in taken)
                self.most_labels = max(self.most_labels, len(labels))
            tokens.append(self.token(("goto", labels[target])))

        def add_label(node: LatticeNode, is_last: bool) -> None:
            anchors.append((len(tokens), node.position))
            key = ("last", labels.pop(node)) if is_last else ("label", labels[node])
            tokens.append(self.token(key))

        if has_forks:
            add_goto(all_runs[0].source)
        for source, run, target, is_last in all_runs:
            if has_forks:
                add_label(source, is_last)
            start = source.position
            for token_type, end in run:
                tokens.append(self.numbers.get(token_type) or self.token(token_type))
                tokens += characters[start:end]
                start = end
            if has_forks:
                add_goto(target)
        if has_forks:
            add_label(last_node, is_last=True)
        anchors.append((len(tokens), last_node.position))
        if lattice.is_whole:
            tokens.extend(self.ends)
        return Annotated(tokens, anchors)

    def rules(self) -> tuple[int, list[RefinedRule]]:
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
        def marked_symbol(symbol: int | str | TokenClass | Marker) -> int | RefinedTerminal:
            if not isinstance(symbol, frozenset):
                return symbol if isinstance(symbol, int) else plain_symbol(self.symbols[symbol])
            marker = self._terminal(*symbol)
            if not self.most_labels or not marker.tokens:
                return marker
            head = next(fresh)  # Any token may begin a run, so a jump may come before it.
            rules.extend([RefinedRule(head, [marker]), RefinedRule(head, [jump, marker])])
            return head

        # After the plain start symbol come the `EOF` markers that it has not used up.
        end = marked_symbol(frozenset([EOF]))
        rules += [RefinedRule(start, [problem.start, ends])]
        rules += [RefinedRule(ends, [end]), RefinedRule(ends, [ends, end])]
        for rule, index in self.marked:
            rules.append(RefinedRule(rule.head, list(map(marked_symbol, rule.body)), index))
        replaced = {rule.head for rule, _ in self.marked}
        for index, (head, body) in enumerate(zip(problem.heads, problem.bodies, strict=True)):
            if head not in replaced or index >= self.grammar_rules:
                rules.append(RefinedRule(head, list(map(plain_symbol, body)), index))
        return start, rules

    def _terminal(self, *keys: object) -> RefinedTerminal:
        """Return a terminal that matches those of these annotations that any sentence has had."""
        return RefinedTerminal(
            tuple(sorted(self.numbers[key] for key in keys if key in self.numbers))
        )

    def _jumps(self, jump: int, fresh: Iterator[int]) -> Iterator[RefinedRule]:
        """Yield the rules by which `jump` derives all from a `goto` to a label of its number."""
        for label in range(self.most_labels):
            skipped, last = next(fresh), self.numbers["last", label]
            others = tuple(token for token in range(len(self.plain_tokens)) if token != last)
            yield RefinedRule(skipped, [self._terminal(("goto", label))])
            yield RefinedRule(skipped, [skipped, RefinedTerminal(others)])
            yield RefinedRule(jump, [skipped, self._terminal(("label", label), ("last", label))])
