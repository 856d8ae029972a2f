"""A user's grammar as a draft, and a draft as rules with the user's names."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby

from grambits import limits
from grambits.corpus.lexicon import Lexicon
from grambits.engines.problem import Tokens
from grambits.errors import GrambitsError, Place
from grambits.formats.writing import regex_of
from grambits.grammar.classes import TokenClass
from grambits.grammar.rules import Grammar, Symbol, Word
from grambits.learning.ebnf.factoring import factored
from grambits.learning.ebnf.naming import named
from grambits.learning.ebnf.terms import Body, Literal, Regex, Rules, Term
from grambits.learning.editing.patterns import patterns_in
from grambits.learning.result import Written
from grambits.learning.search.brackets import Brackets, nesting_pairs
from grambits.learning.search.drafts import (
    TOP,
    Draft,
    Production,
    is_nonterminal,
    nonterminal,
    terminal,
)
from grambits.learning.search.objective import Evidence
from grambits.scoring.choices import token_bits

FIRST_NAMED = 1000
"""New nonterminals are numbered from 1, so none takes the name of one that was dropped."""

MOST_WORDS = 400_000
"""Each is a character in a draft."""


class Converted:
    """Terminal i is word i of the lexicon. Then come the grammar's other words and its classes,
    and a terminal for each state of its patterns.
    """

    def __init__(self, grammar: Grammar, lexicon: Lexicon) -> None:
        if len(grammar.rules) > limits.IMPROVED_RULES:
            cause = f"a grammar of over {limits.IMPROVED_RULES:,} rules cannot be improved"
            raise GrambitsError(cause, "use infer, or give a part of it", Place(grammar.path))
        if len(lexicon) > MOST_WORDS:
            cause = f"the corpus has over {MOST_WORDS:,} distinct words"
            raise GrambitsError(cause, "improve the grammar on a part of it")
        if any(rule.inner for rule in grammar.rules):
            cause = "a grammar of tree fragments cannot be improved"
            raise GrambitsError(cause, "give plain rules, or use infer", Place(grammar.path))
        self.grammar, self.lexicon = grammar, lexicon
        leaves: list[Word | TokenClass] = [*lexicon.words, *grammar.words, *grammar.classes]
        self.meanings = {terminal(n): leaf for n, leaf in enumerate(dict.fromkeys(leaves))}
        symbols: dict[Symbol, str] = {leaf: symbol for symbol, leaf in self.meanings.items()}
        named = {number: nonterminal(FIRST_NAMED + number) for number in range(len(grammar.names))}
        self.names = {s: grammar.names[n] for n, s in named.items() if n not in grammar.helpers}
        patterns = patterns_in(grammar)
        inner = {number: terminal(len(symbols) + number) for number in named}
        self.regexes = {inner[start]: pattern.regex for start, pattern in patterns.items()}
        states = {state for pattern in patterns.values() for state in pattern.states}
        self.draft: Draft = {(TOP, named[grammar.start]): 1}
        self.fixed: dict[Production, float] = {}
        outside, inside = symbols | named, symbols | inner
        for head, body, *_ in grammar.rules:
            if head in states:
                bits = math.log2(len(grammar.alternatives[head]))
                self.fixed[inner[head], "".join(map(inside.__getitem__, body))] = bits
            text = inner[head] if head in patterns else "".join(map(outside.__getitem__, body))
            self.draft[named[head], text] = 1

    def evidence(self, sentences: Sequence[Tokens]) -> Evidence:
        matches = {symbol: token_bits(leaf, self.lexicon) for symbol, leaf in self.meanings.items()}
        pairs = nesting_pairs(["".join(map(terminal, tokens)) for tokens in sentences])
        bodies = [body for _, body in self.draft]
        signs = [pair for pair in pairs if not any(map(self._is_letter, pair))]
        brackets = Brackets(signs).nesting_in(bodies)
        return Evidence(
            matches, len(self.lexicon), brackets, sentences, kept=self.names, fixed=self.fixed
        )

    def _is_letter(self, symbol: str) -> bool:
        return self.grammar.unit == "chars" and str(self.meanings[symbol]).isalnum()

    def written(self, draft: Draft) -> Written:
        rules: Rules = {TOP: []}
        for head, body in draft:
            rules.setdefault(self._name(head), []).append(self._body(body))
            for symbol in filter(is_nonterminal, body):
                rules.setdefault(self._name(symbol), [])
        kept = set(self.names.values())
        return Written(named(factored(rules, kept), kept), self.grammar.unit)

    def _name(self, symbol: str) -> str:
        return self.names.get(symbol, symbol if symbol == TOP else TOP + symbol)

    def _body(self, body: str) -> Body:
        """Letters in a row are one literal, so that no keyword is factored apart."""
        terms: list[Term] = []
        for is_word, run in groupby(body, lambda s: s in self.meanings and self._is_word(s)):
            if is_word:
                terms.append(Literal("".join(str(self.meanings[symbol]) for symbol in run)))
            else:
                terms += map(self._term, run)
        return tuple(terms)

    def _is_word(self, symbol: str) -> bool:
        return isinstance(self.meanings[symbol], str) and self._is_letter(symbol)

    def _term(self, symbol: str) -> Term:
        if is_nonterminal(symbol):
            return self._name(symbol)
        if symbol in self.regexes:
            return Regex(self.regexes[symbol])
        meaning = self.meanings[symbol]
        return (
            Literal(meaning) if isinstance(meaning, str) else Regex(regex_of(meaning, self.grammar))
        )
