"""Scoring a small edit of a large grammar from its statistics, beside scoring it anew."""

from dataclasses import replace

from benchmarks.harness import ROOT, Case, clock, python
from grambits import load_corpus
from grambits.comparing.contenders import Listing
from grambits.grammar.rules import Rule
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Settings

EDITS = 40


def _listing(choices):
    tokenised = load_corpus(ROOT / "grammars/english/corpus.txt").tokenised("words")
    scorer = Scorer(tokenised, Settings(choices=choices, engine="compiled", jobs=1))
    listing = Listing().score(tokenised, scorer.settings).grammar
    return scorer, listing, scorer.statistics(listing)


def _split(rule):
    """The first two words of a sentence become a nonterminal."""
    return [Rule(0, (1, *rule.body[2:])), Rule(1, rule.body[:2])]


def from_statistics(choices):
    scorer, listing, statistics = _listing(choices)
    totals = []
    with clock():
        for old, uses in zip(listing.rules[:EDITS], scorer.tokenised.repeats, strict=False):
            new = _split(old)
            change = scorer.of_rules(new) - scorer.of_rules([old])
            change += scorer.of_uses({old: -uses} | dict.fromkeys(new, uses))
            totals.append(scorer.bits(statistics + change).total_bits)
    return totals


def anew(choices):
    scorer, listing, _ = _listing(choices)
    scorer.score(listing)  # Loads the kernel.
    totals = []
    with clock():
        for index, old in enumerate(listing.rules[:EDITS]):
            rules = (*listing.rules[:index], *_split(old), *listing.rules[index + 1 :])
            totals.append(scorer.score(replace(listing, names=("S", "X"), rules=rules)).total_bits)
    return totals


def _case(choices):
    title = f"{EDITS} edits of a listing of 974 rules, from statistics, {choices}"
    return Case(
        title, python("grambits", from_statistics, choices), [python("anew", anew, choices)]
    )


def uniform(data, scratch):
    return _case("uniform")


def adaptive(data, scratch):
    return _case("adaptive")


CASES = [uniform, adaptive]
