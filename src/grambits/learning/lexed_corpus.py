"""The corpus as one lexer sees it: what the search is given, and how its drafts become text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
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
from grambits.tokens import Unit


class LexedCorpus:
    """The search sees only `sample`, which grows by the texts that its drafts miss."""

    def __init__(self, lexer: Lexer, unit: Unit, texts: Sequence[str]) -> None:
        """`texts` show which tokens nest."""
        self.lexer, self.unit = lexer, unit
        self.sample: list[str] = []
        self.made_up: dict[str, None] = {}
        """The valid texts that only an oracle has vouched for."""
        self.negatives: list[str] = []
        self.misspelt: dict[str, int] = {}
        """Invalid texts, each with the index of the one token that is to blame."""
        self._numbers: dict[Kind, int] = {}
        self._lexed: dict[str, tuple[Lexed, Tokens]] = {}
        self.brackets = Brackets(nesting_pairs(list(map(self.outline, texts))))

    def lexed(self, text: str) -> Lexed:
        return self._read(text)[0]

    def tokens(self, text: str) -> Tokens:
        return self._read(text)[1]

    def outline(self, text: str) -> str:
        """Its tokens as the body of a rule."""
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

    @property
    def open_terminals(self) -> set[str]:
        """Those with many spellings."""
        return {symbol for symbol, kind in self.kinds.items() if not isinstance(kind, Literal)}

    def add(self, texts: Iterable[str]) -> None:
        """To the sample. A pair that does not nest in them is no longer taken for brackets."""
        known = set(self.sample)
        new = [text for text in dict.fromkeys(texts) if self.tokens(text) and text not in known]
        self.sample += new
        self.brackets = self.brackets.nesting_in(list(map(self.outline, new)))

    def add_keywords(self, words: Collection[str]) -> None:
        """Rules can then tell them apart. The terminals keep their numbers."""
        for text, index in list(self.misspelt.items()):
            if self.lexed(text).texts[index] in words:
                del self.misspelt[text]
                self.negatives.append(text)
        self.lexer = replace(self.lexer, keywords=self.lexer.keywords.union(words))
        self._lexed = {}

    def ungrammatical(self) -> list[str]:
        """The negatives that rules can rule out, shortest first: no valid text has their tokens."""
        valid = {(), *map(self.tokens, [*self.sample, *self.made_up])}
        distinct = {self.tokens(text): text for text in self.negatives}
        return sorted((text for row, text in distinct.items() if row not in valid), key=len)

    def evidence(self, negatives: Iterable[str] = ()) -> Evidence:
        sentences, wrong = list(map(self.tokens, self.sample)), list(map(self.tokens, negatives))
        matches = {terminal(number): {number: 0.0} for number in self._numbers.values()}
        literals = [symbol for symbol, kind in self.kinds.items() if isinstance(kind, Literal)]
        return Evidence(matches, len(matches), self.brackets, sentences, wrong, literals)

    def derivations(self, draft: Draft, texts: Sequence[str]) -> list[Derivation | None]:
        distinct = list(dict.fromkeys(map(self.tokens, texts)))
        objective = Objective(self.evidence(), weight=0)
        found = dict(zip(distinct, objective.derive(objective.costs(draft), distinct), strict=True))
        return [found[self.tokens(text)] for text in texts]

    def missed(self, draft: Draft, texts: Sequence[str]) -> list[str]:
        """The texts that have tokens, and that the draft does not derive."""
        pairs = zip(texts, self.derivations(draft, texts), strict=True)
        return [text for text, rules in pairs if not rules and self.tokens(text)]

    def not_missed(self, draft: Draft, texts: Sequence[str]) -> list[str]:
        missed = set(self.missed(draft, texts))
        return [text for text in texts if text not in missed]

    def places(self, draft: Draft, texts: Sequence[str]) -> Places:
        """Of those texts that the draft derives."""
        pairs = zip(texts, self.derivations(draft, texts), strict=True)
        derived = {text: rules for text, rules in pairs if rules}
        are_natural = [text not in self.made_up for text in derived]
        return Places(
            Trees(list(draft), derived.values()), [*map(self.lexed, derived)], are_natural
        )

    def refused(self, draft: Draft) -> dict[Place, set[str]]:
        """The spellings that are known to be invalid at each place."""
        refused = defaultdict(set)
        texts = self.not_missed(draft, list(self.misspelt))
        for text, places in zip(texts, self.places(draft, texts).by_token, strict=True):
            index = self.misspelt[text]
            refused[places[index]].add(self.lexed(text).texts[index])
        return refused

    def spelled(self, draft: Draft, texts: Sequence[str], tied: bool = True) -> Rules:
        """Rules that derive the very texts, of those whose tokens the draft derives."""
        is_spaced = self.unit == "chars"
        speller = Speller(self.places(draft, texts), self.kinds, self.refused(draft), is_spaced)
        rules = speller.spelled(tied)
        rules[TOP] += [(Literal(text),) if text else () for text in texts if not self.tokens(text)]
        return named(factored(rules))
