"""How long work tells its caller where it stands."""

from collections.abc import Callable

# Called with (what is being done, steps done, steps in all or None). It may raise to stop the work.
Progress = Callable[[str, int, int | None], None]


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""
