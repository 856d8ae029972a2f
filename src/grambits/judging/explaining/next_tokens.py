"""Find the tokens that a grammar expects at the point where a sentence fails.

The engine knows only the tokens of the corpus, but the grammar may expect a word that the corpus
lacks. So each terminal gets a new token that matches only it, and the engine says which of these
new tokens can come next.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from grambits.base.parallel import Execution, parallel_map
from grambits.engines.possible.finder import Finder, Sentences, members
from grambits.engines.problem import Problem, Tokens
from grambits.engines.scanning.cuts import LexerCuts
from grambits.engines.scanning.token_rules import token_rules
from grambits.grammar.rules import Rule
from grambits.grammar.scanner import EOF, Scanner
from grambits.judging.explaining.usage import rule_texts
from grambits.scoring.choices import ChoiceCode

END = "the end"

MOST_LISTED_WORDS = 5
"""A nonterminal with more one-token alternatives stands for them all, as N does for the nouns."""


def expected_after(
    code: ChoiceCode, prefixes: Sequence[Tokens], execution: Execution
) -> list[list[str]]:
    """Return what can follow each prefix, whether the corpus has such a token or not.

    These are words and classes in the native notation, names of nonterminals, and `END`. With
    ANTLR's lexer they are token types.
    """
    if isinstance(scanner := code.grammar.scanner, Scanner):
        problem, types, most_ends = token_rules(
            code.grammar, scanner, code.problem, code.terminals, over_lexicon=False
        )
        cuts = LexerCuts(scanner.network, code.lexicon, types, most_ends)
        finder = Finder(problem, cuts, lists_types=True)
        labels = {
            types[kind]: kind.name for kind in sorted(types) if kind != EOF and not kind.ignored
        }
    else:
        problem, names = _with_a_token_for_each_terminal(code)
        finder, labels = Finder(problem), dict(enumerate(names, code.problem.tokens))
    labels[finder.end] = END
    tasks = Sentences.of(prefixes).tasks()
    parts = parallel_map(partial(_labels_after, finder, labels), tasks, execution, "Explaining")
    return [expected for part in parts for expected in part]


def _labels_after(finder: Finder, labels: dict[int, str], prefixes: Sentences) -> list[list[str]]:
    possible = finder.find(prefixes)
    last_rows = possible.row_at[possible.starts[1:] - 1].tolist()
    labels_of = {}
    for row in set(last_rows):
        tokens = set(members(possible.sets[row]).tolist())
        labels_of[row] = [label for token, label in labels.items() if token in tokens]
    return [labels_of[row] for row in last_rows]


def _with_a_token_for_each_terminal(code: ChoiceCode) -> tuple[Problem, list[str]]:
    """Return the problem with new tokens after the lexicon's, and the label of each.

    Each stands for one terminal, or for all the one-token alternatives of a nonterminal.
    """
    problem, grammar = code.problem, code.grammar
    bodies = problem.bodies
    first = problem.nonterminals  # The terminals are numbered from here on.
    categories, grouped = [], set()
    for head, indices in enumerate(grammar.alternatives):
        usable = [rule for rule in indices if problem.costs[rule] < math.inf]
        one_token = [rule for rule in usable if len(bodies[rule]) == 1 and bodies[rule][0] >= first]
        if len(one_token) > MOST_LISTED_WORDS:
            categories.append(head)
            grouped.update(one_token)
    symbols = (symbol for rule, body in enumerate(bodies) if rule not in grouped for symbol in body)
    kinds = list(dict.fromkeys(symbol - first for symbol in symbols if symbol >= first))

    added = range(len(problem.terminals), len(problem.terminals) + len(categories))
    terminals = [*problem.terminals, *({} for _ in added)]
    for token, terminal in enumerate([*kinds, *added], problem.tokens):
        terminals[terminal] = {**terminals[terminal], token: 0.0}
    extended = replace(
        problem,
        heads=[*problem.heads, *categories],
        bodies=[*bodies, *([first + terminal] for terminal in added)],
        costs=[*problem.costs, *(0.0 for _ in added)],
        terminals=terminals,
        tokens=problem.tokens + len(kinds) + len(categories),
    )
    # A terminal's label is how the native notation writes it, as the body of a rule.
    alone = replace(grammar, names=("S",), start=0)
    texts = rule_texts(alone, (Rule(0, (code.terminals[kind],)) for kind in kinds))
    labels = [text.removeprefix("S -> ") for text in texts]
    return extended, labels + [grammar.names[head] for head in categories]
