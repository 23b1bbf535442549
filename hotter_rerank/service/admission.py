"""How many searches the proxy reranks at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

_AFTER_A_MISS = 0.8


class Admission:
    """With too many at once, all miss their deadline and the work is wasted. So misses lower the limit.

    For one event loop; it has no lock.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._running = 0

    @contextmanager
    def place(self) -> Iterator[bool]:
        """Whether this search may be reranked."""
        is_admitted = self._running < int(self._limit)
        self._running += is_admitted
        try:
            yield is_admitted
        finally:
            self._running -= is_admitted

    def note(self, outcomes: Sequence[str]) -> None:
        """Learn from how a request's searches ended."""
        if "deadline" in outcomes:
            self._limit = max(self._limit * _AFTER_A_MISS, 1)
        elif "reranked" in outcomes:
            self._limit = min(self._limit + 1, self._most)
