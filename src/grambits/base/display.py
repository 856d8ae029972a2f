"""Let a result show itself under `print` and in a notebook."""

from __future__ import annotations

from importlib import import_module


class Displayed:
    """A result with a report. Reports import results, so this imports them only when needed."""

    def __str__(self) -> str:
        return str(import_module("grambits.report.notebook").text_of(self))

    def _repr_html_(self) -> str:
        return str(import_module("grambits.report.notebook").html_of(self))


class WithVerdict(Displayed):
    @property
    def verdict(self) -> list[str]:
        """Return what the result shows, as sentences with the most important first."""
        return list(import_module("grambits.report.verdict").verdict_of(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict[0]}>"
