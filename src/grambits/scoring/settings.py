"""The options of a score."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, TypedDict, get_args

from grambits.base.parallel import EngineName as EngineName
from grambits.base.parallel import Execution
from grambits.corpus.tokenised import Alphabet
from grambits.errors import GrambitsError

Choices = Literal["auto", "uniform", "weights", "adaptive"]
Ambiguity = Literal["auto", "best", "sum"]


@dataclass(frozen=True)
class Settings(Execution):
    """The options that change a score. Those of `Execution` only say where it is computed.

    The ambiguity `auto` means `best`, except for held-out text under the choices `auto`.
    """

    choices: Choices = "auto"
    ambiguity: Ambiguity = "auto"
    free_stop: bool = False
    alphabet: Alphabet = "ascii"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, kind in (("choices", Choices), ("ambiguity", Ambiguity), ("alphabet", Alphabet)):
            if (value := getattr(self, name)) not in get_args(kind):
                raise GrambitsError(f"{name} cannot be {value!r}", f"use one of {get_args(kind)}")
        if self.summed and self.free_stop:
            raise GrambitsError(
                "with a free stop the sum over derivations can diverge",
                "drop --ambiguity sum or --free-stop",
            )

    @property
    def summed(self) -> bool:
        return self.ambiguity == "sum"

    def held_out(self) -> Settings:
        """Return the settings with which a grammar without weights sends held-out text."""
        if self.choices != "auto":
            return self
        summed = self.summed or (self.ambiguity == "auto" and not self.free_stop)
        return replace(self, choices="adaptive", ambiguity="sum" if summed else "best")


class SettingOptions(TypedDict, total=False):
    """The fields of `Settings`, as keyword arguments."""

    choices: Choices
    ambiguity: Ambiguity
    free_stop: bool
    alphabet: Alphabet
    engine: EngineName
    jobs: int | None
    scheduler: str | None
