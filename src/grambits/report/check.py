"""Show what `check` found, as text or as JSON."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from grambits.errors import GrambitsError
from grambits.judging.checking.check import Check
from grambits.report.terminal import printable


def check_text(check: Check) -> str:
    grammar = check.grammar
    lines = [
        f"{grammar.path}: {grammar.format} format over {grammar.unit}, "
        f"start symbol {check.start}, plain rules: {len(grammar.rules)}",
        *map(str, check.findings),
    ]
    if not check.findings:
        lines.append("Nothing is wrong or odd.")
    if check.ambiguous is None:
        bound = "" if check.searched == math.inf else f" of fewer than {check.searched:.0f} tokens"
        lines.append(f"The search found no ambiguous sentence{bound}.")
    return "\n".join(map(printable, lines))


def check_json(checks: Sequence[Check], errors: Mapping[str, GrambitsError]) -> dict[str, Any]:
    return {
        "grammars": list(map(_entry, checks)),
        "errors": [{"grammar": path, "error": str(error)} for path, error in errors.items()],
    }


def _entry(check: Check) -> dict[str, Any]:
    grammar = check.grammar
    return {
        "grammar": grammar.path,
        "format": grammar.format,
        "unit": grammar.unit,
        "start": check.start,
        "rules": len(grammar.rules),
        "lost_probability": check.lost_probability,
        "ambiguous": check.ambiguous,
        "searched": None if check.searched == math.inf else int(check.searched),
        "findings": [
            {"kind": kind, "file": place.path, "line": place.line, "cause": cause, "remedy": remedy}
            for cause, remedy, place, kind in check.findings
        ],
    }
