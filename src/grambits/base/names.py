"""Number and name the nonterminals of a grammar that is being built."""

from __future__ import annotations


class Numbering(dict[str, int]):
    """Gives each name the next number when it is first looked up."""

    def __missing__(self, name: str) -> int:
        self[name] = number = len(self)
        return number


class Names:
    """Hands out distinct names. They are only for people: no code may read a meaning out of one."""

    def __init__(self, *taken: str) -> None:
        self.uses = dict.fromkeys(taken, 1)

    def fresh(self, wish: str) -> str:
        """Return `wish` if it is free, and else the first free one of `wish_2`, `wish_3`, ..."""
        name = wish
        while name in self.uses:
            self.uses[wish] += 1
            name = f"{wish}_{self.uses[wish]}"
        self.uses[name] = 1
        return name
