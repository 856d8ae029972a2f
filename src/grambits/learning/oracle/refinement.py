"""Ask about a draft's own sentences and about their neighbours, and search again, in rounds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

from grambits.corpus.lexicon import Lexicon
from grambits.derivations.sampling import Sampler
from grambits.learning.budget import Budget
from grambits.learning.lexed_corpus import LexedCorpus
from grambits.learning.oracle.mutation import Mutator
from grambits.learning.oracle.queries import Queries
from grambits.learning.result import Written
from grambits.learning.scaling import LONGEST_SENTENCE, covering, some
from grambits.learning.search.drafts import Draft
from grambits.learning.spelling.places import Places
from grambits.tokens import Unit, joined

ROUNDS = 10
OWN_QUERIES, NEIGHBOUR_QUERIES, SAMPLE_QUERIES = 110, 100, 60
"""In a round: single changes that the draft derives, those that it does not, and its samples."""

FREE_CHOICES = (3, 6, 12, 24, 48)
ADDED_TOKENS, NEGATIVE_TOKENS = 500, 2500
"""What joins the sample in a round, and how much of the negatives the search keeps in view."""

VARIANTS = ("{0}{0}", "{0}0", "{0}k", "{0}K", "0{0}", "{0}_k", "k", "K", "7")
"""Other spellings of a token's text, to try the bounds of its pattern."""


class Refinement:
    """`draft` is the best so far, and `valid` has all the texts that it must derive."""

    def __init__(
        self, corpus: LexedCorpus, draft: Draft, texts: Sequence[str], unit: Unit, queries: Queries
    ) -> None:
        self.corpus, self.draft, self.unit, self.queries = corpus, draft, unit, queries
        self.valid = dict.fromkeys(texts)
        self.dangerous: set[str] = set()
        """The negatives that some draft has derived."""

    def run(self, budget: Budget) -> None:
        random, clean = Random(budget.seed), 0
        for number in range(budget.scaled(ROUNDS)):
            if budget.is_over or not self.queries.left or clean == 2:
                break
            mutator = self._mutator(random)
            faults = self._ask_about_structure(mutator, random)
            faults += self._ask_about_samples(mutator, random)
            if number % 3 == 0:
                self._ask_about_spelling(mutator)
            clean = 0 if faults else clean + 1
            self._search(budget, random)

    def _mutator(self, random: Random) -> Mutator:
        corpus = self.corpus
        known = [*corpus.sample, *(text for text in self.valid if text in self.queries.answers)]
        short = sorted(
            dict.fromkeys(known), key=lambda text: text not in corpus.sample and len(text)
        )
        places = corpus.places(self.draft, short[: len(corpus.sample) + 200])
        open_terminals = {s for s, kind in corpus.kinds.items() if isinstance(kind, str)}
        return Mutator(places, open_terminals, random)

    def _ask_about_structure(self, mutator: Mutator, random: Random) -> int:
        """Returns the number of answers that the draft did not expect."""
        corpus = self.corpus
        own = self._unasked(mutator.derived())
        edited, crossed = self._unasked(mutator.edited()), self._unasked(mutator.crossed(400))
        random.shuffle(own)
        random.shuffle(edited)
        outside = corpus.missed(self.draft, [*edited, *crossed])
        asked = self.queries.ask([*own[:OWN_QUERIES], *outside[:NEIGHBOUR_QUERIES]])
        return self._learn(asked, random)

    def _unasked(self, texts: Iterable[str]) -> list[str]:
        """One for each row of kinds that no answer has been about."""
        tokens = self.corpus.tokens
        seen = {(), *map(tokens, self.queries.answers)}
        new = {tokens(text): text for text in texts if tokens(text) not in seen}
        return [text for row, text in new.items() if len(row) <= LONGEST_SENTENCE]

    def _learn(self, answers: dict[str, bool], random: Random) -> int:
        corpus, texts = self.corpus, sorted(answers, key=len)
        missed = set(corpus.missed(self.draft, texts))
        accepted = [text for text in texts if answers[text] and text not in self.valid]
        self._accept(accepted)
        surprising = [text for text in accepted if text in missed]
        corpus.add(some(corpus, surprising, ADDED_TOKENS, random))
        corpus.add(self._telling([text for text in accepted if text not in missed]))
        wrong = [text for text in texts if not answers[text] and text not in missed]
        corpus.negatives += [text for text in texts if not answers[text]]
        return len(surprising) + len(wrong)

    def _accept(self, texts: Sequence[str]) -> None:
        self.corpus.made_up.update(text for text in texts if text not in self.valid)
        self.valid |= dict.fromkeys(texts)

    def _telling(self, texts: Sequence[str]) -> list[str]:
        """Those that take an alternative at a place where the sample never does."""
        corpus = self.corpus
        trees = corpus.places(self.draft, [*corpus.sample, *texts]).trees
        known = len(trees.roots) - len(texts)
        seen, found = set[object](), []
        for index, (root, end) in enumerate(
            zip(trees.roots, [*trees.roots[1:], len(trees.rules)], strict=True)
        ):
            steps = {
                (trees.rules[node], position, trees.rules[child])
                for node in range(root, end)
                for position, child in trees.children[node].items()
            }
            if index >= known and not steps <= seen:
                found.append(texts[index - known])
            seen |= steps
        return found

    def _ask_about_samples(self, mutator: Mutator, random: Random) -> int:
        """A refusal may be for the spelling, so the same tokens are tried as usually spelt."""
        corpus = self.corpus
        grammar = Written(corpus.spelled(self.draft, list(self.valid)), self.unit).grammar
        sampler = Sampler(
            grammar,
            Lexicon(word for text in self.valid for word in text.split()),
            whole_classes=True,
        )
        drawn = [
            joined(sentence, self.unit)
            for choices in FREE_CHOICES
            for sentence in sampler.sentences(SAMPLE_QUERIES, random.getrandbits(32), choices)
        ]
        drawn = [text for text in dict.fromkeys(drawn) if text not in self.queries.answers]
        drawn = [text for text in drawn if 0 < len(corpus.tokens(text)) <= LONGEST_SENTENCE / 4]
        answers = self.queries.ask(random.sample(drawn, min(len(drawn), SAMPLE_QUERIES)))
        refused = sorted((text for text, is_valid in answers.items() if not is_valid), key=len)
        missed = set(corpus.missed(self.draft, refused))
        refused = [text for text in refused if text not in missed]
        places = corpus.places(self.draft, refused)
        safe = {text: self._safe_tokens(mutator, places, n) for n, text in enumerate(refused)}
        safe_texts = {text: self._text(mutator, text, words) for text, words in safe.items()}
        second = self.queries.ask(safe_texts.values())
        misspelt = [text for text in refused if second.get(safe_texts[text])]
        for text in misspelt[:6]:
            self._blame_tokens(mutator, text, safe[text])
        accepted = {text: True for text, is_valid in answers.items() if is_valid}
        return self._learn(accepted | second, random) + len(misspelt)

    def _safe_tokens(self, mutator: Mutator, places: Places, index: int) -> list[str]:
        """Each token as it is most often spelt at its place. Tied ones stay as they are."""
        known, texts = mutator.places.texts, places.sentences[index].texts
        return [
            known[place].most_common(1)[0][0] if place in mutator.holes else text
            for place, text in zip(places.by_token[index], texts, strict=True)
        ]

    def _text(self, mutator: Mutator, model: str, words: Sequence[str]) -> str:
        kinds, words = ["", *self.corpus.lexed(model).kinds, ""], ["", *words, ""]
        gaps = map(mutator.gap, kinds, kinds[1:], words, words[1:])
        return "".join(word + gap for word, gap in zip(words, gaps, strict=False))

    def _blame_tokens(self, mutator: Mutator, text: str, safe: list[str]) -> None:
        """Try each of the text's own spellings alone."""
        own = self.corpus.lexed(text).texts
        changed = [index for index, word in enumerate(safe) if word != own[index]][:6]
        self._try_spellings(
            {self._text(mutator, text, [*safe[:i], own[i], *safe[i + 1 :]]): i for i in changed}
        )

    def _ask_about_spelling(self, mutator: Mutator) -> None:
        """Try other spellings at the places of each kind of token that are used most."""
        corpus, trials = self.corpus, {}
        spelt = [p for p in mutator.holes if isinstance(corpus.kinds.get(p[0][1][p[1]]), str)]
        for place in sorted(spelt, key=lambda place: -len(mutator.holes[place]))[:8]:
            sentence, index, _ = min(
                (hole for hole, _ in mutator.holes[place]), key=lambda hole: hole.outside
            )
            word = sentence.texts[index]
            quote = word[0] if word[0] in corpus.lexer.quotes else ""
            for variant in (*VARIANTS, *(("", "{0} {0}") if quote else ())):
                words = list(sentence.texts)
                words[index] = (
                    quote + variant.format(word.removeprefix(quote).removesuffix(quote)) + quote
                )
                text = "".join(map("".join, zip(sentence.gaps, [*words, ""], strict=True)))
                if corpus.lexed(text).kinds == sentence.kinds:
                    trials[text] = index
        self._try_spellings(trials)

    def _try_spellings(self, trials: dict[str, int]) -> None:
        for text, is_valid in self.queries.ask(trials).items():
            if is_valid:
                self._accept([text])
            elif trials[text] < len(self.corpus.tokens(text)):
                self.corpus.misspelt.append((text, trials[text]))

    def _search(self, budget: Budget, random: Random) -> None:
        """With the negatives that the draft derives in view, and then the shortest others."""
        corpus = self.corpus
        self._split_spellings()
        corpus.add(
            some(
                corpus,
                sorted(corpus.missed(self.draft, list(self.valid)), key=len),
                ADDED_TOKENS,
                random,
            )
        )
        corpus.sample = list(dict.fromkeys(corpus.sample))
        start = covering(corpus, self.draft, corpus.sample)
        valid = set(map(corpus.tokens, self.valid))
        everything = [t for t in dict.fromkeys(corpus.negatives) if corpus.tokens(t) not in valid]
        if start is None:
            return
        harmless = set(corpus.missed(start, everything))
        if start is self.draft and len(harmless) == len(everything):
            return
        self.dangerous |= set(everything) - harmless
        everything.sort(key=lambda text: (text not in self.dangerous, len(text)))
        corpus.negatives = some(corpus, everything, NEGATIVE_TOKENS, random)
        self.draft = budget.improved(
            corpus.evidence(), start, f"{self.queries.count:,} queries so far"
        )
        corpus.negatives = everything

    def _split_spellings(self) -> None:
        """A spelling that is both valid and invalid at one place becomes a keyword."""
        corpus = self.corpus
        seen = corpus.places(self.draft, list(self.valid)).texts
        words = {
            w for place, own in corpus.refused(self.draft).items() for w in own if w in seen[place]
        }
        if words:
            clear = [
                text for text, index in corpus.misspelt if corpus.lexed(text).texts[index] in words
            ]
            corpus.misspelt = [each for each in corpus.misspelt if each[0] not in clear]
            corpus.negatives += clear
            corpus.add_keywords(words)
