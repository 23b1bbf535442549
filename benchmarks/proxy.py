"""Time reranked searches beside plain BM25: python -m benchmarks.proxy DATA_FOLDER

The plain request is the application's own search with `size: 100`: the same query, client and server, and
the pages' own fields but never our features. The reranked request is that search with `size: 10`. Each
query is sent in every way before the next one, in a shuffled order, and no query is sent twice in one way.
"""

import asyncio
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import aiohttp
import httpx
import psutil
from elasticsearch import Elasticsearch

from benchmarks.corpora import pages_of, parser_for, reranker_of
from hotter_rerank import Indexer, Reranker, wrap
from hotter_rerank.sources import read_units
from hotter_rerank.stores.catalogue import change_catalogue, install
from hotter_rerank.stores.cluster.inspection import layout_for
from hotter_rerank.stores.cluster.lookup import FeatureCache
from tests.servers import create_server
from tests.service.running import wait_until
from tests.support import Owner

COMPANION, IN_PLACE = "bench-companion", "bench-in-place"
CLIENTS = 32
WARM_UP = 1000  # searches, for the server's JIT compiler
UNCACHED_SERVICE = (
    "from hotter_rerank.stores.cluster.lookup import FeatureCache as C; C.get = lambda *_: None;"
    "from hotter_rerank.cli import main; main()"
)


class Row(NamedTuple):
    work: str
    value: float
    unit: str
    baseline: float | None = None  # the plain request, in the same unit
    target: str = ""


def attach(data: Path, url: str) -> None:
    """Load and attach both indices, unless the server has them. They share the other benchmarks' model."""
    owner = Owner(url)
    for index in (COMPANION, IN_PLACE):
        if owner.indices_about(index):
            continue
        owner.create(pages_of(data, "history"), index)
        indexer = Indexer.open(index, url)
        store = indexer.store
        store.attach(layout_for(store.connection, index, ["content"], "work", "leaf", index == IN_PLACE))
        install(store, reranker_of(data, "history").live.current().model, {})
        change_catalogue(store, lambda catalogue: setattr(catalogue, "live", 0))
        indexer.reindex()
        owner("POST", f"/{index}/_forcemerge", max_num_segments="1")
        owner("POST", f"/{index}/_refresh")


def measure(data: Path, url: str | None = None, seconds: float = 60, queries: int = 150) -> list[Row]:
    """`url` is a disposable Elasticsearch 9; by default one is started."""
    with ExitStack() as running:
        url = url or running.enter_context(create_server("elasticsearch-9", fast_jit=False)).url
        attach(data, url)
        files = (data / "history" / f"queries-{task}.jsonl" for task in ("objective", "section"))
        texts = [unit.text for file in files for unit in read_units(file)]
        random.Random(0).shuffle(texts)
        proxies = {
            "companion, warm cache": running.enter_context(service(COMPANION, url)),
            "companion, cold cache": running.enter_context(service(COMPANION, url, UNCACHED_SERVICE)),
            "on the documents": running.enter_context(service(IN_PLACE, url)),
        }
        first = proxies["companion, warm cache"]
        rows = searches(url, {home: address for home, (address, _) in proxies.items()}, texts, queries)
        return rows + pass_through(url, first[0]) + asyncio.run(load(*first, texts, seconds))


@contextmanager
def service(index: str, url: str, code: str | None = None) -> Iterator[tuple[str, psutil.Process]]:
    program = ["-c", code] if code else ["-m", "hotter_rerank.cli"]
    command = [sys.executable, *program, "serve", "--index", index, "--url", url, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(
                found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line))
            )
            wait_until(lambda: httpx.get(f"{address}/health", trust_env=False).is_success)
            yield address, psutil.Process(process.pid)
        finally:
            process.terminate()


def searches(url: str, proxies: dict[str, str], texts: list[str], count: int) -> list[Row]:
    direct = Elasticsearch(url)

    def way(client: Elasticsearch, index: str, **options: Any) -> Callable[[str], Any]:
        return lambda text: client.search(index=index, query={"match": {"content": text}}, **options)

    ways = {"plain": way(direct, COMPANION, size=100), "ids": way(direct, COMPANION, size=100, source=False)}
    trips = {}
    for home, address in proxies.items():
        index = COMPANION if "companion" in home else IN_PLACE
        client = CountingClient(url)
        reranker = Reranker.open(index, client=client)
        if "cold" in home:
            reranker.store.cache = FeatureCache(0)
            reranker.store.refresh()
        ways[f"wrapper, {home}"] = way(wrap(client, reranker), index)
        ways[f"proxy, {home}"] = way(Elasticsearch(address), index)
        trips[home] = ways[f"wrapper, {home}"]
    interleaved(ways, texts[count:][: WARM_UP // len(ways)])
    medians = interleaved(ways, texts[:count])
    plain = medians.pop("plain")
    rows = [Row("plain BM25 for the ids alone", medians.pop("ids"), "ms", plain)]
    rows += [
        Row(name, ms, "ms", plain, "2.5x" if "companion" in name else "2x") for name, ms in medians.items()
    ]
    for home, search in trips.items():
        before = CountingClient.searches
        search(texts[0])
        rows.append(Row(f"round trips, {home}", CountingClient.searches - before, "", target="3"))
    return rows


class CountingClient(Elasticsearch):
    searches = 0

    def perform_request(self, method: str, path: str, **arguments: Any) -> Any:
        CountingClient.searches += path.endswith("_search")
        return super().perform_request(method, path, **arguments)


def interleaved(ways: dict[str, Callable[[Any], Any]], inputs: list[Any]) -> dict[str, float]:
    """Each way's median in milliseconds."""
    times: dict[str, list[float]] = {name: [] for name in ways}
    chance = random.Random(0)
    for one in inputs:
        for name in chance.sample(list(ways), len(ways)):
            started = time.perf_counter()
            response = ways[name](one)
            times[name].append(1000 * (time.perf_counter() - started))
            if name.startswith(("wrapper,", "proxy,")) and not response["_hotter"]["reranked"]:
                raise RuntimeError(f"{name} did not rerank: {response['_hotter']}")
    return {name: median(values) for name, values in times.items()}


def pass_through(url: str, proxy: str) -> list[Row]:
    clients = {"direct": Elasticsearch(url), "through": Elasticsearch(proxy)}
    page = clients["direct"].search(index=COMPANION)["hits"]["hits"][0]["_id"]
    requests: dict[str, Callable[[Elasticsearch], Any]] = {
        "count": lambda client: client.count(index=COMPANION),
        "get": lambda client: client.get(index=COMPANION, id=page),
        "search sorted by a field": lambda client: client.search(index=COMPANION, sort="leaf"),
    }
    rows = []
    for name, send in requests.items():
        ways = {way: lambda _, send=send, client=client: send(client) for way, client in clients.items()}
        medians = interleaved(ways, [None] * 200)
        rows.append(Row(f"pass-through, {name}", medians["through"], "ms", medians["direct"], "+3 ms"))
    return rows


async def load(proxy: str, process: psutil.Process, texts: list[str], seconds: float) -> list[Row]:
    outcomes: Counter[str] = Counter()
    end = time.monotonic() + seconds

    async def client(session: aiohttp.ClientSession, chance: random.Random) -> None:
        while time.monotonic() < end:
            body = {"query": {"match": {"content": chance.choice(texts)}}}
            try:
                async with session.post(f"{proxy}/{COMPANION}/_search", json=body) as response:
                    outcomes[(await response.json())["_hotter"].get("reason", "reranked")] += 1
            except aiohttp.ClientError:
                outcomes["error"] += 1

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        clients = asyncio.gather(*(client(session, random.Random(seed)) for seed in range(CLIENTS)))
        memory = []
        for quarter in range(1, 5):
            await asyncio.sleep(seconds / 4)
            memory.append(
                Row(f"memory after {quarter * seconds / 4:g} s", process.memory_info().rss / 1e6, "MB")
            )
        await clients
    return [
        Row(f"{CLIENTS} clients, reranked", outcomes["reranked"] / seconds, "per s"),
        Row(f"{CLIENTS} clients, errors", outcomes.pop("error", 0), "", target="0"),
        Row(f"{CLIENTS} clients, left in BM25's order", outcomes.total() - outcomes["reranked"], ""),
        *memory,
    ]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--url", help="a disposable Elasticsearch 9; indices attached earlier are reused")
    parser.add_argument("--seconds", type=float, default=60, help=f"how long {CLIENTS} clients search")
    parser.add_argument("--queries", type=int, default=150)
    print("| Work | Measured | Plain | Ratio | Target |\n| --- | --- | --- | --- | --- |")
    for work, value, unit, baseline, target in measure(**vars(parser.parse_args())):
        plain = f"{baseline:.1f} {unit} | {value / baseline:.2f}x" if baseline else "|"
        print(f"| {work} | {round(value, 1):g} {unit} | {plain} | {target} |")


if __name__ == "__main__":
    main()
