"""Ask an oracle about spellings. No rule can mend a text that is refused for one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from grambits.learning.lexed_corpus import LexedCorpus
from grambits.learning.oracle.mutation import Mutator
from grambits.learning.oracle.queries import Queries
from grambits.learning.search.drafts import Draft
from grambits.learning.search.specialising import symbol_at

VARIANTS = (
    "{0}{0}",
    "{0}0",
    "{0}97",
    "{0}zek",
    "{0}K",
    "0{0}",
    "{0}_k",
    "y",
    "W",
    "9",
    "0",
    "8154",
)
STRING_VARIANTS = ("", "{0} {0}")
"""Other spellings of a token's text, to try the bounds of its pattern."""

MOST_PLACES, MOST_BLAMED = 8, 6
"""Variants are tried at so many places. So many tokens are tried alone, of so many texts."""


class SpellingTrials:
    """What the answers show goes into the corpus's `made_up` and `misspelt`."""

    def __init__(
        self, corpus: LexedCorpus, draft: Draft, mutator: Mutator, queries: Queries
    ) -> None:
        self.corpus, self.draft, self.mutator, self.queries = corpus, draft, mutator, queries

    def try_variants(self) -> None:
        """At the places of tokens with many spellings that are used most."""
        corpus, holes, trials = self.corpus, self.mutator.holes, {}
        open_terminals = corpus.open_terminals
        places = [place for place in holes if symbol_at(place) in open_terminals]
        for place in sorted(places, key=lambda place: -len(holes[place]))[:MOST_PLACES]:
            sentence, index, _ = min(holes[place], key=lambda hole: hole.outside)
            word = sentence.texts[index]
            quote = word[0] if word[0] in corpus.lexer.quotes else ""
            inner = word.removeprefix(quote).removesuffix(quote)
            for variant in VARIANTS + STRING_VARIANTS if quote else VARIANTS:
                words = [*sentence.texts, ""]
                words[index] = quote + variant.format(inner) + quote
                text = "".join(map("".join, zip(sentence.gaps, words, strict=True)))
                if corpus.lexed(text).kinds == sentence.kinds:
                    trials[text] = index
        self._ask(trials)

    def respelled(self, answers: Mapping[str, bool]) -> dict[str, bool]:
        """The answers about texts that the draft derives, with each refusal asked again in the
        usual spelling. What is still refused is then wrong in its structure.
        """
        refused = sorted((text for text, is_valid in answers.items() if not is_valid), key=len)
        usual = dict(zip(refused, self._usual_words(refused), strict=True))
        again = {text: self._text(text, words) for text, words in usual.items()}
        second = self.queries.ask(again.values())
        for text in [text for text in refused if second.get(again[text])][:MOST_BLAMED]:
            self._blame(text, usual[text])
        return {text: True for text, is_valid in answers.items() if is_valid} | second

    def split_off_keywords(self) -> None:
        """A spelling that is both valid and invalid at one place becomes a keyword."""
        corpus = self.corpus
        valid = corpus.places(self.draft, [*corpus.sample, *corpus.made_up]).texts
        refused = corpus.refused(self.draft)
        if words := {word for place, own in refused.items() for word in own & valid[place].keys()}:
            corpus.add_keywords(words)

    def _usual_words(self, texts: Sequence[str]) -> list[list[str]]:
        """Each token as it is most often spelt at its place. Tied ones stay as they are."""
        places, mutator = self.corpus.places(self.draft, texts), self.mutator
        return [
            [
                mutator.places.texts[place].most_common(1)[0][0] if place in mutator.holes else word
                for place, word in zip(own, sentence.texts, strict=True)
            ]
            for own, sentence in zip(places.by_token, places.sentences, strict=True)
        ]

    def _text(self, model: str, words: Sequence[str]) -> str:
        """The words, which have the kinds of the model's, with the usual white space."""
        kinds, words = ["", *self.corpus.lexed(model).kinds, ""], ["", *words, ""]
        gaps = map(self.mutator.gap, kinds, kinds[1:], words, words[1:])
        return "".join(word + gap for word, gap in zip(words, gaps, strict=False))

    def _blame(self, text: str, usual: list[str]) -> None:
        """Try each of the text's own spellings alone."""
        own = self.corpus.lexed(text).texts
        changed = [index for index, word in enumerate(usual) if word != own[index]][:MOST_BLAMED]
        trials = {self._text(text, [*usual[:i], own[i], *usual[i + 1 :]]): i for i in changed}
        tokens = self.corpus.tokens
        self._ask({trial: i for trial, i in trials.items() if tokens(trial) == tokens(text)})

    def _ask(self, trials: Mapping[str, int]) -> None:
        """Each text is valid but for the token at its index."""
        for text, is_valid in self.queries.ask(trials).items():
            if is_valid:
                self.corpus.made_up[text] = None
            else:
                self.corpus.misspelt[text] = trials[text]
