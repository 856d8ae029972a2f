"""Look for an ambiguous sentence among the shortest of a tree-adjoining grammar."""

from __future__ import annotations

import math
from contextlib import suppress

from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar
from grambits.judging.checking.ambiguity import AmbiguitySearch
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.derivations.adjoining import sentences_in_order
from grambits.scoring.settings import Settings

MOST_SENTENCES = 300
MOST_TOKENS = 5000


def ambiguous_among_shortest(grammar: Grammar) -> AmbiguitySearch:
    """Parse the grammar's sentences, shortest first, until one has two derivations."""
    lexicon, tried, tokens = Lexicon(grammar.words), 0, 0
    length: float = 0
    with suppress(GrambitsError):  # A limit ends the search, and so does an empty language.
        code = ChoiceCode(grammar, lexicon, "weights" if grammar.weighted else "uniform")
        parser = code.parser(Settings(jobs=1))
        for sentence in sentences_in_order(grammar, MOST_SENTENCES, lexicon):
            length, tried, tokens = len(sentence), tried + 1, tokens + len(sentence)
            if tokens > MOST_TOKENS:
                return AmbiguitySearch(None, None, length)
            [found] = parser.cheapest([[lexicon.ids[word] for word in sentence]], 2)
            if len(found) == 2:
                # Where the derivations first differ, report the later of their two rules.
                rule = next(max(a, b) for a, b in zip(*found, strict=False) if a != b)
                return AmbiguitySearch(sentence, grammar.rules[rule], length)
        if tried < MOST_SENTENCES:
            length = math.inf
    return AmbiguitySearch(None, None, length)
