"""Number and name the nonterminals of a grammar that is being built."""

from __future__ import annotations

from collections import Counter


class Numbers(dict[str, int]):
    """Gives each name the next number when it is first looked up."""

    def __missing__(self, name: str) -> int:
        self[name] = number = len(self)
        return number


class Names:
    """Hands out distinct names. They are for people: nothing is ever read back out of one."""

    def __init__(self, *taken: str) -> None:
        self.uses = Counter(taken)

    def fresh(self, wish: str) -> str:
        name = wish
        while name in self.uses:
            self.uses[wish] += 1
            name = f"{wish}_{self.uses[wish]}"
        self.uses[name] = 1
        return name
