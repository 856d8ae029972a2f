"""Estimation experiments and the treebank paper's cases, for people."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grambits.report.terminal import printable, table
from grambits.report.treebank import count_text
from grambits.treebank.experiments import Experiment

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from grambits.report.papers.prescher import Cases


def experiment_text(experiment: Experiment) -> str:
    (likeliest, truth), watched = experiment.trees[0], experiment.trees
    headers = ("model", "n", "estimate", "bias", "loss", "rules")
    rows = [
        (row.model, row.n, row.estimates[0], row.bias, f"{row.loss:.6f}", round(row.size))
        for row in experiment.rows
    ]
    return (
        f"{table(headers, rows)}\n\n"
        f"Means of {experiment.trials} trials, seed {experiment.seed}. "
        f"Estimate: of {printable(str(likeliest))}, which is truly {truth:.3f}.\n"
        f"Bias and loss: over {len(watched)} trees, with {sum(p for _, p in watched):.1%} of the "
        "probability, and the rest as one."
    )


def draw_experiment(experiment: Experiment, figure: Figure) -> None:
    figure.set_size_inches(12, 3.6)
    panels = figure.subplots(1, 3)
    titles = {"bias": "Bias", "loss": "Expected loss", "size": "Rules"}
    for panel, (name, title) in zip(panels, titles.items(), strict=True):
        for model in dict.fromkeys(row.model for row in experiment.rows):
            rows = [row for row in experiment.rows if row.model == model]
            values = [getattr(row, name) for row in rows]
            panel.semilogx([row.n for row in rows], values, "o-", label=model, markersize=3)
        panel.set(title=title, xlabel="trees")
        panel.set(**({"yscale": "log"} if name == "size" else {"ylim": (0, None)}))
    panels[0].legend(frameon=False)


def cases_text(cases: Cases) -> str:
    growth = [(n, rules, count_text(fragments)) for n, rules, fragments in cases.growth]
    blocks = [
        "Figure 1: the relative frequencies in a treebank of 3 of one tree and 7 of another.\n"
        "The counts and the rules that compete are the paper's, and the words are ours.",
        table(("", "rule", "frequency", "probability", "paper"), cases.figure_1),
        "Figure 2: two grammars give one distribution, so the trees' probabilities are what to\n"
        "estimate.",
        table(("grammar", "tree", "derivations", "probability"), cases.figure_2),
        "Section 5.2: on the n smallest trees of S -> S S | a, the PCFG stays at two rules\n"
        "while DOP grows without bound.",
        table(("n", "PCFG rules", "DOP fragments"), growth),
        "Section 3.2: bias and consistency. Where (S (A a) (A a)) has the probability p = 1/2 and\n"
        "(S (A a)) the rest, dop1 tends to 2p/(1+p) = 2/3, and the other two tend to p.",
        experiment_text(cases.consistency),
    ]
    return "\n\n".join(blocks)
