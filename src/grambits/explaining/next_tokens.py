"""What a grammar would have taken where a sentence fails."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from grambits import limits
from grambits.engines.parser import ChartParser
from grambits.engines.problem import Problem
from grambits.explaining.usage import rule_texts
from grambits.grammar.rules import Rule
from grambits.grammar.scanner import Scanner
from grambits.scanning.refinement import Refinement
from grambits.scanning.tokens import TokenAnnotator
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.settings import Settings

END = "the end"

MOST_LISTED_WORDS = 5
"""A nonterminal with more one-token alternatives stands for them all, as N does for the nouns."""


def expected_after(
    code: ChoiceCode, prefixes: Sequence[tuple[int, ...]], settings: Settings
) -> list[list[str] | None]:
    """What can follow each prefix: words and classes in the native notation, names and `END`.

    Each kind of token is tried in turn. Past `limits.PROBED_TOKENS` the answer is None.
    """
    if not prefixes:
        return []
    if isinstance(scanner := code.grammar.scanner, Scanner):
        words = code.lexicon.words
        annotator = TokenAnnotator(code.grammar, scanner, code.problem, code.terminals, words)
        prefixes = list(map(annotator.prefix, prefixes))
        labels, endings = annotator.probes()
        problem = Refinement(annotator, code.problem).problem
    else:
        problem, labels = _with_probes(code)
        endings = [*((probe,) for probe in range(code.problem.tokens, problem.tokens)), ()]
    affordable, budget = [], limits.PROBED_TOKENS
    for prefix in sorted(dict.fromkeys(prefixes), key=len):
        if (budget := budget - (len(prefix) + 1) * len(endings)) >= 0:
            affordable.append(prefix)

    parser = ChartParser(problem, settings.engine, settings.jobs, settings.scheduler)
    outcomes = iter(parser.parse([prefix + ending for prefix in affordable for ending in endings]))
    expected = {}
    for prefix in affordable:
        allowed = [label for label in labels if next(outcomes).reached > len(prefix)]
        if next(outcomes).cost < math.inf:
            allowed.append(END)
        expected[prefix] = allowed
    return list(map(expected.get, prefixes))


class _Probed(NamedTuple):
    """Probe i is the token numbered i after the lexicon's."""

    problem: Problem
    labels: list[str]


def _with_probes(code: ChoiceCode) -> _Probed:
    """Add a token that only it matches to each kind of terminal, members in the lexicon or not."""
    problem, grammar = code.problem, code.grammar
    size, bodies = problem.nonterminals, problem.bodies
    categories, grouped = [], set()
    for head, indices in enumerate(grammar.alternatives):
        lone = [rule for rule in indices if len(bodies[rule]) == 1 and bodies[rule][0] >= size]
        lone = [rule for rule in lone if problem.costs[rule] < math.inf]
        if len(lone) > MOST_LISTED_WORDS:
            categories.append(head)
            grouped.update(lone)
    loose = (body for rule, body in enumerate(bodies) if rule not in grouped)
    kinds = list(dict.fromkeys(s - size for body in loose for s in body if s >= size))

    added = range(len(problem.terminals), len(problem.terminals) + len(categories))
    terminals = [*problem.terminals, *({} for _ in added)]
    for probe, terminal in enumerate([*kinds, *added], problem.tokens):
        terminals[terminal] = {**terminals[terminal], probe: 0.0}
    probed = replace(
        problem,
        heads=[*problem.heads, *categories],
        bodies=[*bodies, *([size + terminal] for terminal in added)],
        costs=[*problem.costs, *(0.0 for _ in added)],
        terminals=terminals,
        tokens=problem.tokens + len(kinds) + len(categories),
    )
    alone = replace(grammar, names=("S",), start=0)
    texts = rule_texts(alone, (Rule(0, (code.terminals[kind],)) for kind in kinds))
    labels = [text.removeprefix("S -> ") for text in texts]
    return _Probed(probed, labels + [grammar.names[head] for head in categories])
