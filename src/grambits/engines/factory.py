"""The one place that chooses a parser for a grammar, so that all commands derive the same texts."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from grambits.base.parallel import Execution
from grambits.engines.adjoining.parser import TagParser
from grambits.engines.parser import ChartParser
from grambits.engines.problem import Problem
from grambits.engines.protocol import Parser
from grambits.engines.scanning.lookarounds import ContextAnnotator
from grambits.engines.scanning.parser import ScannedParser
from grambits.engines.scanning.tokens import TokenAnnotator
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Scanner


def parser_for(
    grammar: Grammar,
    problem: Problem,
    terminals: Sequence[Hashable],
    words: Sequence[str],
    execution: Execution,
) -> Parser:
    """Return a parser for `problem` that obeys the grammar's scanner or adjunction, if it has any.

    In that case the problem must begin with the grammar's rules, in their order. `terminals` are
    the words and classes that its terminals stand for, and `words` has the text of each token.
    """
    if grammar.foot is not None:
        return TagParser(grammar, words, problem, execution)
    if grammar.scanner is None:
        return ChartParser(problem, execution.engine, execution.jobs, execution.scheduler)
    if isinstance(grammar.scanner, Scanner):
        annotator = TokenAnnotator(grammar, grammar.scanner, problem, terminals, words)
        return ScannedParser(problem, annotator, execution)
    return ScannedParser(problem, ContextAnnotator(grammar, problem, words), execution)
