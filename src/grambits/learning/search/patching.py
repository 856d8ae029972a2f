"""Make a draft cover new sentences, with the smallest rules that do."""

from __future__ import annotations

from collections.abc import Sequence

from grambits.engines.problem import Tokens
from grambits.learning.search.drafts import Draft, Production, fresh, nonterminals, summed
from grambits.learning.search.objective import Objective
from grambits.learning.search.specialising import flattened
from grambits.learning.search.trees import Trees

PATCH_BITS, PIECE_BITS = 8.0, 7.0
"""What the parse pays for a new rule, and for each symbol in it."""

MOST_RULE_BITS = 9.0


def patched(draft: Draft, sentences: Sequence[Tokens], objective: Objective) -> Draft | None:
    """Every nonterminal may for once derive any row of symbols, at a price. Each row that the
    cheapest derivations use becomes a rule. None if the sentences are too long for that.
    """
    names, brackets = fresh(draft), objective.evidence.brackets
    row, piece = next(names), next(names)
    groups = {opener: next(names) for opener, _ in brackets.pairs}
    heads = nonterminals(draft)[1:]
    loose = [s for s in objective.evidence.matches if s not in brackets.openers | brackets.closers]
    outermost = [group for opener, group in groups.items() if opener not in brackets.closers]
    scaffold: dict[Production, float] = {(row, piece): 0.1, (row, row + piece): 0.1}
    scaffold |= {(piece, symbol): PIECE_BITS for symbol in [*heads, *loose, *outermost]}
    for opener, closer in brackets.pairs:
        end = groups.get(closer, closer)
        scaffold[groups[opener], opener + end] = PIECE_BITS
        scaffold[groups[opener], opener + row + end] = PIECE_BITS
    costs = {rule: min(bits, MOST_RULE_BITS) for rule, bits in objective.costs(draft).items()}
    costs |= scaffold | {(head, row): PATCH_BITS for head in heads}
    derivations = list(filter(None, objective.derive(costs, sentences)))
    if len(derivations) < len(sentences):
        return None
    added = flattened(Trees(list(costs), derivations), scaffold)
    return summed([*draft.items(), *added.items()])
