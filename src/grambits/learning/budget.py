"""How much the search may do, and where its runs are computed."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from grambits.errors import GrambitsError
from grambits.parallel import Execution, spread
from grambits.progress import track


@dataclass
class Budget:
    """Each run gets a seed from its number, so no result depends on the cores."""

    weight: float
    effort: float
    seed: int
    seconds: float | None
    execution: Execution

    def __post_init__(self) -> None:
        for name in ("weight", "effort", "seconds"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise GrambitsError(f"{name} cannot be {value}", "give a number above 0")
        self.deadline = time.time() + (self.seconds or math.inf)
        self.work = self._runs = 0

    @property
    def is_over(self) -> bool:
        return time.time() > self.deadline

    def scaled(self, usual: int) -> int:
        """`usual` is the number at an effort of 1."""
        return math.ceil(usual * self.effort)

