"""When `--engine auto` lets Prolog try a job.

Prolog starts at once, and the compiled engine is far faster once it is loaded. So in each process
Prolog may work for as long as that loading would take, on jobs that it is likely to finish.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from grambits.engines.lookahead import Lookahead
from grambits.engines.trie import Trie

# Loading the compiled engine takes about this long, in Prolog's inferences and in seconds.
TRIAL_INFERENCES = 8_000_000
TRIAL_SECONDS = 0.4
# What a job needs at least: to load each edge, and for each token and each edge that it can start.
INFERENCES_PER_EDGE, INFERENCES_PER_TOKEN, INFERENCES_PER_VIABLE_EDGE = 400, 300, 15


class Trial:
    """The time that Prolog has left."""

    def __init__(self) -> None:
        self.seconds_left = TRIAL_SECONDS

    def admits(self, trie: Trie, lookahead: Lookahead, tokens: int) -> bool:
        left = TRIAL_INFERENCES - INFERENCES_PER_EDGE * len(trie.edges)
        if self.seconds_left <= 0 or left < INFERENCES_PER_TOKEN * tokens:
            return False
        viable = sum(lookahead.first[edge.symbol].bit_count() for edge in trie.edges)
        per_token = INFERENCES_PER_TOKEN + INFERENCES_PER_VIABLE_EDGE * viable / lookahead.buckets
        return per_token * tokens < left

    @contextmanager
    def running(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds_left -= time.perf_counter() - started

    def end(self) -> None:
        """The compiled engine is loaded, so there is nothing left to save."""
        self.seconds_left = 0


trial = Trial()
