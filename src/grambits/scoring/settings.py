"""The options of a score."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from grambits.errors import GrambitsError
from grambits.parallel import EngineName as EngineName
from grambits.parallel import Execution

Choices = Literal["auto", "uniform", "weights", "adaptive"]
Ambiguity = Literal["best", "sum"]


@dataclass(frozen=True)
class Settings(Execution):
    """These three change the number. Those of `Execution` only say where it is computed."""

    choices: Choices = "auto"
    ambiguity: Ambiguity = "best"
    free_stop: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, kind in (("choices", Choices), ("ambiguity", Ambiguity)):
            if (value := getattr(self, name)) not in get_args(kind):
                raise GrambitsError(f"{name} cannot be {value!r}", f"use one of {get_args(kind)}")
        if self.ambiguity == "sum" and self.choices == "adaptive":
            raise GrambitsError(
                "adaptive counts follow one derivation, so they cannot be summed",
                "drop --ambiguity sum or --choices adaptive",
            )
        if self.ambiguity == "sum" and self.free_stop:
            raise GrambitsError(
                "with a free stop the sum over derivations can diverge",
                "drop --ambiguity sum or --free-stop",
            )


class SettingOptions(TypedDict, total=False):
    """The fields of `Settings`, as keyword arguments."""

    choices: Choices
    ambiguity: Ambiguity
    free_stop: bool
    engine: EngineName
    jobs: int | None
    scheduler: str | None
