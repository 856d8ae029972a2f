"""The corpus as one lexer sees it: what the search is given, and how its drafts become text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from grambits.engines.problem import Derivation, Tokens
from grambits.learning.ebnf.factoring import factored
from grambits.learning.ebnf.naming import named
from grambits.learning.ebnf.terms import Literal, Rules
from grambits.learning.search.brackets import Brackets, nesting_pairs
from grambits.learning.search.drafts import TOP, Draft, terminal
from grambits.learning.search.objective import Evidence, Objective
from grambits.learning.search.trees import Place, Trees
from grambits.learning.spelling.lexing import Kind, Lexed, Lexer
from grambits.learning.spelling.places import Places
from grambits.learning.spelling.spelling import Speller


class LexedCorpus:
    """The search sees only `sample` and `negatives`, which grow as its drafts are found wanting."""

    def __init__(self, lexer: Lexer, texts: Sequence[str]) -> None:
        """`texts` show which tokens nest."""
        self.lexer = lexer
        self.sample: list[str] = []
        self.negatives: list[str] = []
        self.misspelt: list[tuple[str, int]] = []
        """Invalid texts, each with the one token that is to blame."""
        self.made_up: set[str] = set()
        """The valid texts that are not from the corpus."""
        self._numbers: dict[Kind, int] = {}
        self._lexed: dict[str, tuple[Lexed, Tokens]] = {}
        self.brackets = Brackets(nesting_pairs(list(map(self.outline, texts))))

    def lexed(self, text: str) -> Lexed:
        return self._read(text)[0]

    def tokens(self, text: str) -> Tokens:
        return self._read(text)[1]

    def outline(self, text: str) -> str:
        return "".join(map(terminal, self.tokens(text)))

    def _read(self, text: str) -> tuple[Lexed, Tokens]:
        if text not in self._lexed:
            lexed, numbers = self.lexer.lex(text), self._numbers
            tokens = tuple([numbers.setdefault(kind, len(numbers)) for kind in lexed.kinds])
            self._lexed[text] = lexed, tokens
        return self._lexed[text]

    @property
    def kinds(self) -> dict[str, Kind]:
        """By terminal."""
        return {terminal(number): kind for kind, number in self._numbers.items()}

    def add(self, texts: Iterable[str]) -> None:
        """To the sample. A pair that does not nest in them is no longer taken for brackets."""
        new = [text for text in texts if self.tokens(text)]
        self.sample += new
        self.brackets = self.brackets.nesting_in(list(map(self.outline, new)))

    def add_keywords(self, words: Iterable[str]) -> None:
        """The terminals keep their numbers, so drafts keep their meaning."""
        self.lexer = replace(self.lexer, keywords=self.lexer.keywords.union(words))
        self._lexed = {}

    def evidence(self) -> Evidence:
        sentences = list(map(self.tokens, self.sample))
        # A negative with the tokens of a sentence is misspelt, and no rule can mend that.
        valid = {(), *sentences}
        negatives = [t for t in dict.fromkeys(map(self.tokens, self.negatives)) if t not in valid]
        matches = {terminal(number): {number: 0.0} for number in self._numbers.values()}
        literals = [symbol for symbol, kind in self.kinds.items() if isinstance(kind, Literal)]
        return Evidence(matches, len(matches), self.brackets, sentences, negatives, literals)

    def derivations(self, draft: Draft, texts: Sequence[str]) -> list[Derivation | None]:
        distinct = list(dict.fromkeys(map(self.tokens, texts)))
        objective = Objective(self.evidence(), weight=0)
        found = dict(zip(distinct, objective.derive(objective.costs(draft), distinct), strict=True))
        return [found[self.tokens(text)] for text in texts]

    def missed(self, draft: Draft, texts: Sequence[str]) -> list[str]:
        """The texts that have tokens, and that the draft does not derive."""
        pairs = zip(texts, self.derivations(draft, texts), strict=True)
        return [text for text, rules in pairs if not rules and self.tokens(text)]

    def places(self, draft: Draft, texts: Sequence[str]) -> Places:
        """Of those texts that the draft derives. Any that were made up come last."""
        pairs = zip(texts, self.derivations(draft, texts), strict=True)
        derived = [(text, rules) for text, rules in pairs if rules]
        trees = Trees(list(draft), [rules for _, rules in derived])
        natural = sum(text not in self.made_up for text, _ in derived)
        return Places(trees, [self.lexed(text) for text, _ in derived], natural)

    def refused(self, draft: Draft) -> dict[Place, set[str]]:
        """The spellings that are known to be invalid at each place."""
        refused = defaultdict(set)
        missed = set(self.missed(draft, [text for text, _ in self.misspelt]))
        known = [(text, index) for text, index in self.misspelt if text not in missed]
        places = self.places(draft, [text for text, _ in known])
        for (text, index), own in zip(known, places.by_token, strict=True):
            refused[own[index]].add(self.lexed(text).texts[index])
        return refused

    def spelled(self, draft: Draft, texts: Sequence[str], tied: bool = True) -> Rules:
        """Rules that derive the very texts, of those whose tokens the draft derives."""
        is_spaced = self.lexer.runs is not None
        speller = Speller(self.places(draft, texts), self.kinds, self.refused(draft), is_spaced)
        rules = speller.spelled(tied)
        rules[TOP] += [(Literal(text),) if text else () for text in texts if not self.tokens(text)]
        return named(factored(rules))
