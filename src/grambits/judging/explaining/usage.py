"""Divide a score's bits among the rules and nonterminals of its grammar."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, cast

from grambits.base.codes.events import SpelledWords
from grambits.corpus.tokenised import Sentence
from grambits.errors import Place
from grambits.formats.writers.native import to_cfg
from grambits.grammar.rules import Grammar, Rule
from grambits.prolog.class_goals import narrowed_goal
from grambits.prolog.translation import clauses
from grambits.scoring.derivations.derive import DerivationTree, TreeMaker
from grambits.scoring.derived import CorpusAnalyses
from grambits.scoring.result import Score
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Choices


class Usage(NamedTuple):
    """What a rule or a nonterminal costs.

    `choice_bits` are spent on choosing it, and the members of its classes, in the derivations.
    `grammar_bits` are its share of the grammar's own size.
    """

    text: str
    place: Place
    uses: int
    choice_bits: float
    grammar_bits: float

    @property
    def bits(self) -> float:
        return self.choice_bits + self.grammar_bits


class Inspector:
    """A score together with its code and parser, so that these are built only once."""

    def __init__(self, score: Score) -> None:
        settings = replace(score.settings, choices=cast(Choices, score.choices))
        self.score, self.scorer = score, Scorer(score.tokenised, settings)
        self.code = self.scorer.code(score.grammar)
        self.parser = self.scorer.parser(self.code)

    def cheapest_trees(self, sentence: Sentence, count: int) -> list[DerivationTree]:
        """Return the cheapest trees. Adaptive costs keep changing, so uniform ones replace them."""
        ids = tuple(map(self.code.lexicon.ids.__getitem__, sentence))
        (found,) = self.parser.cheapest([ids], count)
        tree_of = TreeMaker(self.code)
        return [tree_of(derivation, ids) for derivation in found]


def rule_usage(inspector: Inspector) -> list[Usage]:
    """Return for each rule its bits in the best derivations, and its share of the grammar's."""
    score, code = inspector.score, inspector.code
    grammar, (derived, pricing) = score.grammar, inspector.scorer.derive(code)
    uses = list(map(int, derived.uses().rules))
    if pricing.adaptive:
        rule_bits, symbol_bits = _mean_prices(derived)
    else:
        rule_bits = list(code.problem.costs)
        class_bits = [math.log2(len(members) or 1) for members in code.members]
        symbol_bits = [0.0] * len(grammar.names) + class_bits

    def choice_bits(rule: int) -> float:
        price = rule_bits[rule] + sum(symbol_bits[symbol] for symbol in code.problem.bodies[rule])
        return uses[rule] * price if uses[rule] else 0.0

    rows = zip(grammar.rules, rule_texts(grammar, grammar.rules), _shares(score), strict=True)
    return [
        Usage(text, rule.place, uses[index], choice_bits(index), share)
        for index, (rule, text, share) in enumerate(rows)
    ]


def nonterminal_usage(grammar: Grammar, rules: Sequence[Usage]) -> list[Usage]:
    return [
        Usage(
            grammar.names[head],
            grammar.place_of(head),
            sum(rules[index].uses for index in indices),
            math.fsum(rules[index].choice_bits for index in indices),
            math.fsum(rules[index].grammar_bits for index in indices),
        )
        for head, indices in enumerate(grammar.alternatives)
        if indices
    ]


def rule_texts(grammar: Grammar, rules: Iterable[Rule]) -> list[str]:
    """Return the rules in the native notation, without weights."""
    plain = tuple(Rule(rule.head, rule.body) for rule in rules)
    lines = to_cfg(replace(grammar, rules=plain, weighted=False)).split("\n")[:-1]
    texts = lines[len(lines) - len(plain) :]
    return [text if rule.body else f"{text} ε" for rule, text in zip(plain, texts, strict=True)]


def _mean_prices(derived: CorpusAnalyses) -> tuple[list[float], list[float]]:
    """Return the mean bits of one use of each rule and of each symbol, under an adaptive code.

    An adaptive cost depends on what came before, so only the total of each nonterminal or class is
    known. That total is divided among the alternatives in proportion to their final costs, and
    equally among the uses of a class.
    """
    code, grammar = derived.code, derived.code.grammar
    last_price = code.costs_after(derived.counts).rules
    rule_bits, model_bits = [0.0] * len(code.problem.heads), [0.0] * len(code.sizes)
    for model, tally in derived.counts.items():
        total = tally.add_one_bits(code.sizes[model])
        if model >= len(grammar.names):
            model_bits[model] = total / tally.total
            continue
        used = {grammar.alternatives[model][key]: count for key, count in tally.counts.items()}
        scale = total / sum(count * last_price[rule] for rule, count in used.items())
        for rule in used:
            rule_bits[rule] = scale * last_price[rule]
    return rule_bits, [model_bits[model] for model in code.model_of]


def _shares(score: Score) -> list[float]:
    """Return each rule's share of the grammar's bits.

    A rule pays for spelling out its words that the lexicon lacks. The remaining bits are divided by
    how rare each rule's symbols are.
    """
    lexicon = score.tokenised.lexicon
    goal = narrowed_goal(lexicon)
    programs = [clauses([rule], goal) for rule in score.grammar.rules]
    counts = Counter(chain.from_iterable(programs))
    size = counts.total()
    spelling: dict[object, float] = {
        word: SpelledWords([word]).bits() / count
        for word, count in counts.items()
        if isinstance(word, str) and word not in lexicon.ids
    }
    spelled = [sum(spelling.get(symbol, 0.0) for symbol in program) for program in programs]
    rarities = [sum(math.log2(size / counts[symbol]) for symbol in program) for program in programs]
    scale = (score.grammar_bits - math.fsum(spelled)) / (math.fsum(rarities) or 1)
    return [bits + scale * rarity for bits, rarity in zip(spelled, rarities, strict=True)]
