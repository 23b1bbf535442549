"""How time, memory and storage grow, on pages recombined from `history`: python -m benchmarks.scale DATA"""

import json
import re
import socket
import subprocess
import time
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.corpora import parser_for, print_table, queries_of, recombined
from benchmarks.timing import HOTTER, duration, in_turns, run_measured
from hotter_rerank import Reranker
from hotter_rerank.model.features import reused
from hotter_rerank.pages import PageRef


def copy_pages(folder, pages, copies):
    """Add the pages again as other books, with the features that they have already."""
    reranker = Reranker.open(folder)
    store, slot = reranker.store, reranker.live.current().slot
    left = iter(pages)
    while some := list(islice(left, 1000)):
        originals = store.check_out([PageRef(page.id) for page in some], slot)
        for copy in range(1, copies + 1):
            added = [replace(page, id=f"{page.id}/{copy}", book=f"{page.book}/{copy}") for page in some]
            store.add(added, "english")
            pairs = zip(store.check_out([PageRef(page.id) for page in added], slot), originals, strict=True)
            store.check_in(
                [new._replace(features=reused(old.features, slot.model, new.page)) for new, old in pairs],
                slot,
            )


def served(folder, queries):
    """The median time of `/search`, and the service's peak memory in MB."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*HOTTER, "serve", "--index", folder, "--port", str(port)]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as service,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
    ):
        try:
            while service.poll() is None and not _is_ready(client):
                time.sleep(0.2)
            (seconds,) = in_turns(
                [lambda query: client.post("/search", json={"query": query}).raise_for_status()], queries
            )
            return seconds, int(
                re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{service.pid}/status").read_text())[1]
            ) / 1024
        finally:
            service.terminate()


def _is_ready(client):
    try:
        return client.get("/health").is_success
    except httpx.TransportError:
        return False


def row_for(folder, pages, indexing, queries):
    run_measured(*HOTTER, "reindex", "--index", folder)  # copied pages enter the BM25 index here
    again, again_peak = run_measured(*HOTTER, "reindex", "--index", folder)
    size = sum(path.stat().st_size for path in Path(folder).rglob("*")) / 2**20
    search, service_peak = served(folder, queries)
    built = f"{duration(indexing[0])}, {indexing[1]:,.0f} MB" if indexing else "features reused"
    return [
        f"{pages:,}",
        built,
        f"{duration(again)}, {again_peak:,.0f} MB",
        f"{size:,.0f} MB",
        duration(search),
        f"{service_peak:,.0f} MB",
    ]


def rows(data, sizes, words):
    queries = [query.text for query in queries_of(data, "history", "section")]
    for size in sizes:
        with TemporaryDirectory() as scratch:
            source, folder, pages = (
                Path(scratch, "pages.jsonl"),
                f"{scratch}/books",
                recombined(data, size, words),
            )
            source.write_text("".join(json.dumps(asdict(page)) + "\n" for page in pages))
            yield row_for(folder, size, run_measured(*HOTTER, "index", source, "--index", folder), queries)
            if size == sizes[-1]:
                copy_pages(folder, pages, 9)
                yield row_for(folder, 10 * size, None, queries)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[3600, 36_000])
    parser.add_argument("--words", type=int, default=300, help="on each page")
    arguments = parser.parse_args()
    columns = ["Pages", "Index: time, peak", "Reindex: time, peak", "On disk", "`/search`", "Service peak"]
    print_table(columns, rows(arguments.data, arguments.pages, arguments.words))
