"""Save a picture, in the format that its file name asks for."""

from __future__ import annotations

import io
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from grambits.base.files import write_whole
from grambits.errors import GrambitsError, Place, missing_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
"""For each format, this metadata leaves the date out, so that equal pictures are equal files."""


def is_picture(path: str) -> bool:
    return _format(path) in _UNDATED


def save_picture(path: str, draw: Callable[[Figure], None]) -> None:
    """Write what `draw` puts on an empty figure to `path`."""
    if not is_picture(path):
        raise GrambitsError(
            "this is not the name of a picture file", "end it in .svg, .png or .pdf", Place(path)
        )
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        from grambits.report.charts import STYLE
    except ModuleNotFoundError as error:
        raise missing_extra("report", error) from None
    content = io.BytesIO()
    with rc_context(STYLE):
        draw(figure := Figure(layout="constrained"))
        figure.savefig(content, format=_format(path), metadata=_UNDATED[_format(path)], dpi=150)
    write_whole(path, content.getvalue())


def _format(path: str) -> str:
    return Path(path).suffix[1:].lower()
