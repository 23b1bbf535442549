"""The command that starts Celery."""

import os
import sys
from typing import Annotated

from typer import Option

from hotter_rerank.cli import options
from hotter_rerank.errors import InputError

_THREAD_VARIABLES = ("HOTTER_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def worker(
    url: options.Url = None,
    broker: options.Broker = None,
    concurrency: Annotated[
        int, Option(min=0, envvar="HOTTER_CONCURRENCY", help="Processes. With 0 and --beat, only beat runs.")
    ] = 1,
    threads: Annotated[int, Option(min=1, envvar="HOTTER_THREADS", help="Threads in each process.")] = 1,
    beat: Annotated[
        bool, Option("--beat", help="Also schedule the sweep, which recovers lost work. Run at least one.")
    ] = False,
    sweep_seconds: Annotated[
        float, Option(min=0.1, envvar="HOTTER_SWEEP_SECONDS", help="Between sweeps.")
    ] = 20,
    reindex_seconds: Annotated[
        float,
        Option(
            min=0, envvar="HOTTER_REINDEX_SECONDS", help="From a job's end to the next reindex; 0: never."
        ),
    ] = 3600,
) -> None:
    """Work on the queued jobs of every attached index of a cluster."""
    from hotter_rerank.indexing.queue import broker_url
    from hotter_rerank.stores.cluster.connections import Access

    if url is None:
        raise InputError("Workers need a cluster: give its URL with --url.")
    if not concurrency and not beat:
        raise InputError("With --concurrency 0 there is nothing to do, unless you add --beat.")
    Access.of(url)  # fail now, not in every task
    # In the environment, since any user of the machine can read a command line.
    settings = dict.fromkeys(_THREAD_VARIABLES, str(threads)) | {
        "HOTTER_URL": url,
        "HOTTER_BROKER": broker_url(broker),
        "HOTTER_SWEEP_SECONDS": str(sweep_seconds),
        "HOTTER_REINDEX_SECONDS": str(reindex_seconds),
    }
    role = ["beat"]
    if concurrency:
        # Mingling and gossip can leave a worker deaf after Redis restarts.
        role = ["worker", f"--concurrency={concurrency}", "--without-mingle", "--without-gossip"]
        role += ["--beat"] if beat else []
    command = [sys.executable, "-P", "-m", "celery", "--quiet", "--app=hotter_workers.app", *role]
    os.execve(sys.executable, [*command, "--loglevel=INFO"], os.environ | settings)
