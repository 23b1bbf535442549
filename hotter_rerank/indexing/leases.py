"""Hold a piece of open work. If its holder dies, the lease runs out and anyone may take it again."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import TracebackType
from uuid import uuid4

from hotter_rerank.errors import HotterError
from hotter_rerank.stores.state import Body, Record, State, update

_RENEWALS_PER_LEASE = 4


def lease_seconds() -> float:
    """How long a silent holder keeps its work."""
    return float(os.environ.get("HOTTER_LEASE_SECONDS", "30"))


class LeaseLostError(Exception):
    """The work was cancelled, or given to someone else."""


class Lease:
    """Within a `with` block it renews itself. Leaving the block without `finish` hands the work back.

    The record's `attempts` counts the holders that crashed or hit a fault of the work itself.
    """

    def __init__(self, state: State, record: Record) -> None:
        self.record = record  # as it was taken
        self._state = state
        self._lost = False
        self._renewed = time.monotonic()
        self._over = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)

    @classmethod
    def take(cls, state: State, record: Record) -> "Lease | None":
        """None if the record has changed since it was read."""
        body = record.body | {"holder": uuid4().hex, "attempts": record.body.get("attempts", 0) + 1}
        taken = state.swap(record._replace(body=body, due=time.time() + lease_seconds()))
        return cls(state, taken) if taken else None

    def __enter__(self) -> "Lease":
        self._renewer.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if not self._over.is_set():
            notes: Body = {"attempts": self.record.body["attempts"] - 1}  # an outage is not the work's fault
            if isinstance(error, Exception) and not isinstance(error, HotterError):
                notes = {"fault": f"{type(error).__name__}: {error}"[:300]}
            with suppress(HotterError, LeaseLostError):
                self.finish(lambda body: body | notes, reopen=True)

    def keep(self) -> None:
        """Call this often in long work: code that holds the GIL starves the renewing thread.

        Raises if the work is gone.
        """
        if time.monotonic() - self._renewed > 2 * lease_seconds() / _RENEWALS_PER_LEASE:
            with suppress(HotterError):
                self.confirm()
            self._renewed = time.monotonic()  # in an outage, the work goes on between tries
        if self._lost:
            raise LeaseLostError

    def confirm(self) -> None:
        """Renew now, so that the work is sure to stay ours for a while."""
        self._write(dict, time.time() + lease_seconds())
        self._renewed = time.monotonic()

    def finish(self, change: Callable[[Body], Body] = dict, *, reopen: bool = False) -> Body:
        """Let go, storing `change` of the latest body. The work is closed unless it is reopened."""
        self._over.set()
        self._renewer.join()
        return self._write(lambda body: change(body) | {"holder": None}, 0.0 if reopen else None)

    def _write(self, change: Callable[[Body], Body], due: float | None) -> Body:
        def changed(latest: Record) -> Record:
            self._lost = latest.body.get("holder") != self.record.body["holder"]
            if self._lost:
                raise LeaseLostError
            return latest._replace(body=change(latest.body), due=due)

        return update(self._state, self.record.name, changed).body

    def _renew(self) -> None:
        while not self._lost and not self._over.wait(lease_seconds() / _RENEWALS_PER_LEASE):
            with suppress(HotterError, LeaseLostError):  # after an outage, the next renewal may work
                self.confirm()
