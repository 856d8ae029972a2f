"""Show the result of `treebank experiment` as a table or as a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grambits.report.terminal import printable, table
from grambits.treebank.experiments import Experiment

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def experiment_text(experiment: Experiment) -> str:
    likeliest, truth = experiment.trees[0]
    mass = sum(probability for _, probability in experiment.trees)
    headers = ("model", "n", "estimate", "bias", "loss", "rules")
    rows = [
        (row.model, row.n, row.estimates[0], row.bias, f"{row.loss:.6f}", round(row.size))
        for row in experiment.rows
    ]
    return (
        f"{table(headers, rows)}\n\n"
        f"Each row is the mean of {experiment.trials} trials, with seed {experiment.seed}.\n"
        f"The estimate is of the probability of {printable(str(likeliest))}, which is really "
        f"{truth:.3f}.\n"
        f"Bias and loss are over {len(experiment.trees)} trees that have {mass:.1%} of the "
        "probability. Any others count as one."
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
