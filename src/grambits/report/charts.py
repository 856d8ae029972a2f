"""Draw the totals against the size of the corpus, as SVG.

The user's names never go into the picture, so it needs no escaping. The page has the legend.
"""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from grambits.judging.comparing.curve import Curve

INK = "#5b6472"
STYLE: dict[Any, object] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "grambits",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8ebef",
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))

CLOSE_UP = 2.5
"""The second panel stops at this multiple of the winner's total, so that close curves separate."""


class Pen(NamedTuple):
    """How the curve of one grammar is drawn."""

    colour: str
    dashed: bool


def curve_svg(curve: Curve, pens: Mapping[str, Pen]) -> str:
    winner = next(iter(curve.totals.values()))
    with rc_context(STYLE):
        figure = Figure(figsize=(10.4, 3.1), layout="constrained")
        totals, ratios = figure.subplots(1, 2)
        for name, pen in reversed(list(pens.items())):
            bits = curve.totals[name]
            relative = [total / (best or 1) for total, best in zip(bits, winner, strict=True)]
            for axes, values in ((totals, bits), (ratios, relative)):
                axes.plot(curve.sizes, values, "--" if pen.dashed else "o-", color=pen.colour, ms=3)
        _label(totals, "Total bits", curve)
        _label(ratios, "As a multiple of the final leader's total", curve)
        totals.set_yscale("log")
        totals.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        totals.yaxis.set_minor_formatter(NullFormatter())
        ratios.set_ylim(max(0, ratios.get_ylim()[0]), min(CLOSE_UP, ratios.get_ylim()[1]))
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=METADATA, transparent=True)
    return text.getvalue()[text.getvalue().index("<svg") :]


def _label(axes: Axes, title: str, curve: Curve) -> None:
    axes.set(title=title, xlabel="sentences", xscale="log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if curve.sizes[-1] <= 2000 else (1,)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.7g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    if curve.flip:
        axes.axvline(curve.flip, color=INK, linewidth=0.8, linestyle=":")
        axes.text(
            curve.flip,
            0.99,
            f"\u00a0{curve.flip:,}",
            color=INK,
            va="top",
            transform=axes.get_xaxis_transform(),
        )
