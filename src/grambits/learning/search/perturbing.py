"""Ways out of a local optimum. Each returns another grammar, from which a descent may do better.

The new grammar still derives the sentences, but it is usually worse at first. For example,
`merging` makes

    S -> A b B    A -> x    B -> y        into        S -> A b A    A -> x | y
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

from grambits.learning.brackets import cut_at_brackets
from grambits.learning.parsing import ParseTree, flattened, slots_of
from grambits.learning.rules import (
    ROOT,
    RuleCounts,
    RuleString,
    by_head,
    is_left_recursive,
    is_right_recursive,
    summed,
)
from grambits.learning.search.descent import Descent, Parsed
from grambits.learning.search.patching import patched
from grambits.learning.thresholds import USUAL

MOST_WEIGHT = 3.0
"""A perturbation multiplies the weight of the grammar's bits by at most this."""

FEW = 4
"""At most this many nonterminals are inlined at once, and a rule with so few uses is rare."""

PATCH_WORK = 10_000
"""The work that the clock counts for each rule that is patched."""


def relearned(search: Descent, counts: RuleCounts) -> RuleCounts:
    """Return the grammar after a descent in which only new pairs of neighbours cost much.

    So the first moves join sequences that have the same neighbours. Otherwise they would hide
    frequent sequences in nonterminals that mean nothing.
    """
    return _heavy_descent(replace(search, costs=search.costs._replace(symbol=0.0)), counts)


def _heavy_descent(search: Descent, counts: RuleCounts) -> RuleCounts:
    """Return the grammar after a descent in which the grammar's bits weigh more."""
    weight = search.costs.weight * search.random.uniform(1, MOST_WEIGHT)
    heavier = replace(search, costs=search.costs._replace(weight=weight))
    state = heavier.parsed(counts)
    return heavier.descended(state).counts if state else counts


def reweighing(search: Descent, state: Parsed) -> RuleCounts:
    """Descend for a while to a smaller and more general grammar."""
    return _heavy_descent(search, state.counts)


def forgetting(search: Descent, state: Parsed) -> RuleCounts:
    """Inline some nonterminals, and learn them again."""
    random, heads = search.random, [head for head in by_head(state.counts) if head != ROOT]
    inlined = random.sample(heads, min(len(heads), random.randint(1, FEW)))
    counts = flattened(state.trees, [rule for rule in state.counts if rule[0] in inlined])
    counts = cut_at_brackets(counts, search.evidence.brackets, random.randint(1, 2))
    return relearned(search, counts)


def unfolding(search: Descent, state: Parsed) -> RuleCounts:
    """Inline one rule, or some with its head, or all with one of its symbols. Then generalise."""
    random, rules = search.random, [rule for rule in state.counts if rule[0] != ROOT]
    rule = random.choice(rules)
    symbol, siblings = random.choice(rule), [other for other in rules if other[0] == rule[0]]
    some_siblings = random.sample(siblings, random.randint(1, len(siblings)))
    gone = random.choice([[rule], some_siblings, [other for other in rules if symbol in other]])
    counts = cut_at_brackets(flattened(state.trees, gone), search.evidence.brackets, 1)
    return _heavy_descent(search, counts)


def merging(search: Descent, state: Parsed) -> RuleCounts:
    """Merge two nonterminals, whatever it costs."""
    heads = [head for head in by_head(state.counts) if head != ROOT]
    kept, gone = search.random.choices(heads, k=2)
    return summed((rule.replace(gone, kept), uses) for rule, uses in state.counts.items())


def attaching(search: Descent, state: Parsed) -> RuleCounts:
    """Append the tail of a list to a rule that ends with an item, and let the parse choose.

    For example, `S -> if C S | S else S` gains `S -> if C S else S`.
    """
    counts = flattened(state.trees, [rule for rule in state.counts if len(rule) == 1])
    pairs = [
        (rule, tail)
        for tail in filter(is_left_recursive, counts)
        for rule in counts
        if len(rule) > 2 and not is_left_recursive(rule)
        if rule[-1] == tail[0] or tail[0] + rule[-1] in counts
    ]
    if pairs:
        rule, tail = search.random.choice(pairs)
        last = rule[-1] if tail[-1] == tail[0] else tail[-1]
        counts |= {rule + tail[2:-1] + last: counts[tail], tail: 1}
    return counts


def joining(search: Descent, state: Parsed) -> RuleCounts:
    """Add one rule for two items of a list, if one seldom comes without the other.

    For example, `S -> let x in | S S | y` gains `S -> let x in S`.
    """
    counts = state.counts
    separators = {
        rule[0]: rule[2:-1]
        for rule in counts
        if len(rule) > 2 and is_left_recursive(rule) and is_right_recursive(rule)
    }
    offers = {}
    for (first, second), times in _neighbouring_items(state.trees).items():
        rarer = min((rule for rule in (first, second) if rule in counts), key=counts.__getitem__)
        if first[0] in separators and times > USUAL * counts[rarer]:
            offers[first + separators[first[0]] + second[1:], rarer] = times
    if not offers:
        return counts
    ((rule, rarer),) = search.random.choices(list(offers), list(offers.values()))
    return counts | {rule: 2 * counts[rarer], rarer: 1}


def _neighbouring_items(trees: Sequence[ParseTree]) -> Counter[tuple[RuleString, RuleString]]:
    """Count the pairs of rules that make neighbouring items of a list. `S -> S` means any item."""
    pairs: Counter[tuple[RuleString, RuleString]] = Counter()
    for tree in trees:
        lists: dict[int, list[RuleString]] = defaultdict(list)
        for (_, list_root), node in zip(slots_of(tree), tree, strict=True):
            if not is_left_recursive(node.rule):
                lists[list_root].append(node.rule)
        for first, second in chain.from_iterable(map(pairwise, lists.values())):
            any_item = first[0] * 2
            pairs.update([(first, second), (first, any_item), (any_item, second)])
    return pairs


def patching(search: Descent, state: Parsed) -> RuleCounts:
    """Replace most of the rare rules by the smallest ones that can stand in for them."""
    evidence, most_uses = search.evidence, search.random.randint(1, FEW)
    rare = {
        rule: uses
        for rule, uses in state.counts.items()
        if uses <= most_uses and len(rule) > 2 and rule[0] != ROOT
        if search.random.random() < USUAL
    }
    rest = {rule: uses for rule, uses in state.counts.items() if rule not in rare}
    search.clock.work += PATCH_WORK * len(rare)
    return patched(rest, rare, evidence.matches, evidence.brackets)


PERTURBATIONS = (
    reweighing,
    forgetting,
    unfolding,
    unfolding,
    merging,
    attaching,
    joining,
    patching,
)
"""One is drawn at random. Unfolding is there twice, since it helps most often."""
