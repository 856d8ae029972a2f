"""A user's grammar as a draft and back, and its names for the rules of another grammar."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.problem import Tokens
from grambits.errors import GrambitsError, Place
from grambits.formats.writing import regex_of
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.classes import TokenClass
from grambits.grammar.rules import Grammar, Symbol, Word
from grambits.learning.ebnf.factoring import factored
from grambits.learning.ebnf.naming import named, renamed
from grambits.learning.ebnf.terms import Body, Literal, Regex, Rules, Term
from grambits.learning.result import Written
from grambits.learning.search.brackets import Brackets, nesting_pairs
from grambits.learning.search.crossover import matched
from grambits.learning.search.drafts import TOP, Draft, is_nonterminal, nonterminal, terminal
from grambits.learning.search.objective import Evidence
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.settings import Settings

COMPARED_TOKENS = 20_000


class Converted:
    """Terminal i is word i of the lexicon. The grammar's other words and its classes follow."""

    def __init__(self, grammar: Grammar, lexicon: Lexicon) -> None:
        require_context_free(grammar, "improve")
        if any(rule.inner for rule in grammar.rules):
            cause = "a grammar of tree fragments cannot be improved"
            raise GrambitsError(cause, "give plain rules, or use infer", Place(grammar.path))
        self.grammar, self.lexicon = grammar, lexicon
        leaves: list[Word | TokenClass] = [*lexicon.words, *grammar.words, *grammar.classes]
        symbols: dict[Symbol, str] = {s: terminal(n) for n, s in enumerate(dict.fromkeys(leaves))}
        self.meanings = {symbol: leaf for leaf, symbol in symbols.items()}
        symbols |= {number: nonterminal(number + 1) for number in range(len(grammar.names))}
        self.names = {
            symbols[number]: name
            for number, name in enumerate(grammar.names)
            if number not in grammar.helpers
        }
        self.draft: Draft = {(TOP, symbols[grammar.start]): 1}
        for rule in grammar.rules:
            self.draft[symbols[rule.head], "".join(map(symbols.__getitem__, rule.body))] = 1

    def evidence(self, sentences: Sequence[Tokens]) -> Evidence:
        matches = {}
        for symbol, meaning in self.meanings.items():
            if isinstance(meaning, TokenClass):
                tokens = self.lexicon.members(meaning)
            else:
                tokens = (self.lexicon.ids[meaning],) if meaning in self.lexicon.ids else ()
            matches[symbol] = dict.fromkeys(tokens, math.log2(len(tokens) or 1))
        pairs = nesting_pairs(["".join(map(terminal, tokens)) for tokens in sentences])
        bodies = [body for _, body in self.draft]
        signs = [pair for pair in pairs if not any(map(self._is_letter, pair))]
        brackets = Brackets(signs).nesting_in(bodies)
        return Evidence(matches, len(self.lexicon), brackets, sentences, kept=self.names)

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
        meaning = self.meanings[symbol]
        return (
            Literal(meaning) if isinstance(meaning, str) else Regex(regex_of(meaning, self.grammar))
        )


def with_names_of(model: Grammar, written: Written, tokenised: TokenisedCorpus) -> Written:
    """Each nonterminal takes the name of the one in `model` that derives most nearly its spans."""
    theirs, ours = _spans(model, tokenised), _spans(written.grammar, tokenised)
    derived = {sentence for spans in theirs.values() for sentence, _, _ in spans}
    ours = {name: {s for s in ours.get(name, ()) if s[0] in derived} for name in written.rules}
    names = matched(ours, theirs)
    if (start := model.names[model.start]) not in names.values():
        names.setdefault(next(iter(written.rules)), start)
    return Written(renamed(written.rules, names), written.unit)


def _spans(grammar: Grammar, tokenised: TokenisedCorpus) -> dict[str, set[tuple[int, int, int]]]:
    """By name: the sentence, start and end of each node, without the white space at its edges."""
    sentences, room = [], COMPARED_TOKENS
    for tokens in sorted(tokenised.distinct, key=len):
        if (room := room - len(tokens)) >= 0:
            sentences.append(tokens)
    code = ChoiceCode(grammar, tokenised.lexicon)
    derivations = code.parser(Settings(engine="compiled"), may_be_empty=True).best_derivations(
        sentences
    )
    spans = defaultdict(set)
    for index, (tokens, derivation) in enumerate(zip(sentences, derivations, strict=True)):
        words, at = iter(tokens), 0
        open_nodes: list[list[int]] = []  # Each is a head, its start, and the symbols it lacks.
        for symbol, rule in code.problem.walk(derivation) if derivation else ():
            if rule is not None:
                open_nodes.append([symbol, at, len(code.problem.bodies[rule])])
            else:
                at += not tokenised.lexicon.words[next(words)].isspace()
                open_nodes[-1][2] -= 1
            while open_nodes and not open_nodes[-1][2]:
                head, start, _ = open_nodes.pop()
                if start < at and head not in grammar.helpers:
                    spans[grammar.names[head]].add((index, start, at))
                if open_nodes:
                    open_nodes[-1][2] -= 1
    return spans
