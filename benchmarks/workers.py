"""Time real workers: python -m benchmarks.workers DATA_FOLDER

Each timed job gives features to new `history` pages, so every page goes through the default encoder.
"""

import argparse
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.drills import history_pages
from hotter_rerank import Indexer, Page
from hotter_rerank.indexing.jobs import current_job
from hotter_rerank.stores.state import Record
from tests.operations.processes import HOTTER, Process
from tests.operations.watched import wait_for
from tests.servers import RedisServer, SearchServer
from tests.support import new_name

PAGES = 512  # eight batches
_TRAINING_PAGES = 64
_POLL_SECONDS = 0.25  # asking more often would take CPU time from the workers


class WorkerTimes(NamedTuple):
    pages: int
    one_worker_seconds: float
    two_workers_seconds: float
    recovery_seconds: float  # from kill -9 until the batch is done again

    @property
    def speedup(self) -> float:
        return self.one_worker_seconds / self.two_workers_seconds


@dataclass
class Rig:
    """An index, and pages that it has not seen."""

    indexer: Indexer
    pages: Sequence[Page]
    rounds: int = field(default=0, init=False)

    def queue(self, count: int) -> float:
        """Change that many pages, start a job, and return the time."""
        self.rounds += 1
        changed = [replace(page, text=f"{page.text} {self.rounds}") for page in self.pages[:count]]
        self.indexer.store.add(changed, "english")
        started = time.perf_counter()
        self.indexer.reindex(queue=True)
        return started

    def finish(self) -> float:
        while (job := current_job(self.indexer.store)).status == "running":
            time.sleep(_POLL_SECONDS)
        assert job.status == "done", job.error
        return time.perf_counter()

    def seconds_for(self, count: int) -> float:
        started = self.queue(count)
        return self.finish() - started

    def held_batches(self) -> list[Record]:
        store = self.indexer.store
        return [one for one in store.state.under(current_job(store).batch_prefix) if one.body.get("holder")]


def measure_on(url: str, broker: str, pages: Sequence[Page], batch_pages: int = 64) -> WorkerTimes:
    """Workers have their default settings. Each loads the model in a job that is not timed."""
    indexer = replace(Indexer.open(new_name(), url), broker=broker, batch_pages=batch_pages)
    indexer.index(pages[:_TRAINING_PAGES])
    rig, command = Rig(indexer, pages), [*HOTTER, "worker", "--beat", "--url", url, "--broker", broker]
    with ExitStack() as running:
        first = running.enter_context(Process(command, {}, shown=False))
        rig.seconds_for(1)
        alone = rig.seconds_for(len(pages))

        second = running.enter_context(Process(command, {}, shown=False))
        wait_for(lambda: " ready." in second.output)
        rig.seconds_for(2 * batch_pages)
        together = rig.seconds_for(len(pages))

        rig.queue(2 * batch_pages)
        wait_for(lambda: len(rig.held_batches()) == 2)
        first.kill()
        killed = time.perf_counter()
        return WorkerTimes(len(pages), alone, together, rig.finish() - killed)


def measure(data: Path, pages: int = PAGES) -> WorkerTimes:
    with SearchServer("elasticsearch-9") as server, RedisServer() as redis:
        return measure_on(server.url, redis.url, history_pages(data)[:pages])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    times = measure(parser.parse_args().data)
    for label, seconds in ("One worker", times.one_worker_seconds), ("Two", times.two_workers_seconds):
        print(f"{label}: {times.pages / seconds:.1f} pages a second")
    print(f"Speed-up: {times.speedup:.2f}x")
    print(f"A killed worker's batch was done again after {times.recovery_seconds:.0f} s")


if __name__ == "__main__":
    main()
