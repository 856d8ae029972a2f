"""All that the length of a message depends on, as counts."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import fsum

from grambits.codes.tallies import Tallies
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.program.message import program_bits
from grambits.scoring.framing import which_bits
from grambits.scoring.pricing import Pricing


@dataclass(frozen=True)
class Bits:
    grammar_bits: float
    weight_bits: float
    disambiguation_bits: float
    escape_bits: float

    @property
    def total_bits(self) -> float:
        return self.grammar_bits + self.weight_bits + self.disambiguation_bits + self.escape_bits


@dataclass(frozen=True, repr=False)
class Statistics:
    """An edit adds and subtracts some, in a time that depends only on the models that it touches.

    `program` counts the symbols of the clauses. By nonterminal, `rules` counts its rules and
    `uses` their uses. `members` counts the tokens that each class matched, by the set of its
    members. `spelled` has one model, which counts the tokens and end marks of escaped sentences.
    """

    program: Tallies = field(default_factory=Tallies)
    rules: Tallies = field(default_factory=Tallies)
    uses: Tallies = field(default_factory=Tallies)
    members: Tallies = field(default_factory=Tallies)
    spelled: Tallies = field(default_factory=Tallies)

    def __add__(self, other: Statistics) -> Statistics:
        return self._plus(other, 1)

    def __sub__(self, other: Statistics) -> Statistics:
        return self._plus(other, -1)

    def _plus(self, other: Statistics, sign: int) -> Statistics:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Statistics(*(ours.plus(theirs, sign) if theirs else ours for ours, theirs in pairs))

    def bits(self, tokenised: TokenisedCorpus, pricing: Pricing) -> Bits:
        choices = [pricing.choice_bits(self.rules[head], uses) for head, uses in self.uses.items()]
        choices += [pricing.symbol_bits(len(tokens), uses) for tokens, uses in self.members.items()]
        parameters = sum([rules.total - 1 for rules in self.rules.values()])
        end, spelled = len(tokenised.lexicon), self.spelled[0]
        return Bits(
            program_bits(self.program, tokenised.lexicon),
            pricing.weight_bits(parameters, tokenised.tokens),
            fsum(choices),
            which_bits(tokenised, int(spelled.counts.get(end, 0)))
            + pricing.symbol_bits(end + 1, spelled),
        )
