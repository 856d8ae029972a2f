"""Let a result show itself under `print` and in a notebook."""

from __future__ import annotations

from importlib import import_module


class Displayed:
    """Reports lie above results, so the one for a result is looked up only when it is shown."""

    def __str__(self) -> str:
        return str(import_module("grambits.report.notebook").text_of(self))

    def _repr_html_(self) -> str:
        return str(import_module("grambits.report.notebook").html_of(self))
