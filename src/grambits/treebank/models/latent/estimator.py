"""Train the grammars of a latent model in parallel, and measure what each round gains."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from grambits import limits
from grambits.base.parallel import spread
from grambits.base.progress import track
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.tree import Tree, with_one_root
from grambits.prolog.message import grammar_bits
from grambits.scoring.choices import rule_bits
from grambits.scoring.pricing import WEIGHTS, free_parameters
from grambits.treebank.data import Data, as_trees, corpus_of
from grambits.treebank.models.base import Stage
from grambits.treebank.models.latent.annotation import Annotation
from grambits.treebank.models.latent.listing import plain_rules
from grambits.treebank.models.latent.model import Latent
from grambits.treebank.models.latent.product import Trained
from grambits.treebank.models.latent.skeleton import mirrored, read_off
from grambits.treebank.models.latent.training import Trainer
from grambits.treebank.models.latent.vocabulary import Vocabulary
from grambits.treebank.models.relative_frequency import estimate_markov_pcfg, estimate_pcfg
from grambits.treebank.models.unseen import Unseen

ROUNDS = 4
GRAMMARS = 12


def estimate_latent(
    data: Data,
    *,
    rounds: int = ROUNDS,
    grammars: int = GRAMMARS,
    seed: int = 0,
    jobs: int | None = None,
) -> Latent:
    """Train `grammars` latent grammars, each by `rounds` rounds of splitting and merging.

    Every other one has its trees binarised to the left, since the two kinds make different errors.
    """
    _require_between("rounds", rounds, 0, limits.LATENT_ROUNDS)
    _require_between("grammars", grammars, 1, limits.LATENT_GRAMMARS)
    trees = with_one_root(as_trees(data))
    trainers = [_trainer([*map(mirrored, trees)])]
    if grammars > 1:
        trainers.append(_trainer(trees))

    def train(number: int) -> list[Annotation]:
        """Return the grammar after each round for grammar 0, and only the last for the others."""
        trainer = trainers[number % 2]
        chance = np.random.default_rng([number, abs(seed), int(seed < 0)])
        annotations = [Annotation.plain(trainer.skeleton)]
        for done in range(rounds):
            trainer.require_room(annotations[-1], rounds - done, grammars)
            annotations.append(trainer.round(annotations[-1], chance).rounded())
        return annotations if number == 0 else annotations[-1:]

    runs = list(track(spread(train, range(grammars), jobs), grammars, "Training"))
    products = [
        Trained(side == 0, trainer.skeleton, [run[-1] for run in runs[side::2]])
        for side, trainer in enumerate(trainers)
    ]
    unseen = Unseen.estimated(trainers[0].skeleton.productions.values(), ())
    options = {"rounds": rounds, "grammars": grammars, "seed": seed}
    return Latent(
        products,
        {**options, "new_productions": unseen.new_productions},
        measure_stages=lambda: _stages(trees, trainers[0], products[0], runs[0]),
    )


def _require_between(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise GrambitsError(f"--{name} cannot be {value}", f"use {least} to {most}")


def _trainer(trees: Sequence[Tree]) -> Trainer:
    skeleton, batches = read_off(trees)
    return Trainer(skeleton, Vocabulary(skeleton), batches)


def _stages(
    trees: Sequence[Tree], trainer: Trainer, trained: Trained, run: Sequence[Annotation]
) -> list[Stage]:
    """Return the description lengths of two plain PCFGs, and of grammar 0 after each round."""
    corpus = corpus_of(trees).tokenised("words")
    stages = []
    for estimator in (estimate_pcfg, estimate_markov_pcfg):
        model = estimator(trees, smoothing="none")
        uses = zip(model.grammar.rules, rule_bits(model.grammar, "weights"), strict=True)
        tree_bits = math.fsum(rule.weight * bits for rule, bits in uses)
        stages.append(_stage(model.kind, model.grammar, corpus, tree_bits))
    for number, annotation in enumerate(run):
        grammar, tree_bits = plain_rules(trained, annotation), trainer.tree_bits(annotation)
        stages.append(_stage(f"latent, round {number}", grammar, corpus, tree_bits))
    return stages


def _stage(name: str, grammar: Grammar, corpus: TokenisedCorpus, tree_bits: float) -> Stage:
    weight_bits = WEIGHTS.weight_bits(free_parameters(grammar), corpus.tokens)
    sizes = len(grammar.names), len(grammar.rules)
    return Stage(name, *sizes, grammar_bits(grammar, corpus.lexicon), weight_bits, tree_bits)
