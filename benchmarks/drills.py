"""Attach at full size: python -m benchmarks.drills DATA_FOLDER [ranking] [memory]

`ranking` compares a cluster with the embedded store. `memory` runs a job on ever larger indices.
"""

import argparse
import random
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hotter_rerank import Indexer, Page, Reranker
from hotter_rerank.research.evaluation import evaluate
from hotter_rerank.sources import read_judgments, read_pages, read_units
from hotter_rerank.sources.protocol import refuse
from tests.servers import SearchServer
from tests.support import Owner, write_tiny_bert

ANALYZERS = {"opensearch-3": "english", "elasticsearch-9": "standard"}  # the zip has no other
SCALES = (1, 4, 10)
FIELDS = (["content"], "work", "leaf")


class Memory(NamedTuple):
    pages: int
    attach_mb: float
    reindex_mb: float  # of a second process, which finds nothing to do


def history_pages(data: Path) -> list[Page]:
    return list(read_pages([data / "history" / "corpus.jsonl"], refuse))


def owner_index(url: str, pages: Iterator[Page], analyzer: str = "standard") -> str:
    """Someone else's index with these pages."""
    owner = Owner(url)
    text = {"type": "text", "analyzer": analyzer}
    properties = {"content": text, "work": {"type": "keyword"}, "leaf": {"type": "integer"}}
    name = owner.create(mappings={"properties": properties})
    while some := list(islice(pages, 1000)):
        owner.put(
            name, {page.id: {"content": page.text, "work": page.book, "leaf": page.page} for page in some}
        )
    return name


def section_scores(data: Path, reranker: Reranker) -> dict[str, float]:
    """nDCG@10 of BM25 and of the default ranker."""
    queries = read_units(data / "history" / "queries-section.jsonl")
    judgments = read_judgments(data / "history" / "qrels-section.tsv")
    return {one.ranker: one.scores["nDCG@10"] for one in evaluate(reranker, queries, judgments, ["default"])}


def attached_scores(data: Path, url: str, analyzer: str) -> dict[str, float]:
    indexer = Indexer.open(owner_index(url, iter(history_pages(data)), analyzer), url)
    indexer.attach(*FIELDS)
    return section_scores(data, Reranker(indexer.store))


def measure_ranking(data: Path) -> dict[str, dict[str, float]]:
    with TemporaryDirectory() as folder:
        Indexer.open(folder).index(history_pages(data))
        scores = {"embedded": section_scores(data, Reranker.open(folder))}
    for name, analyzer in ANALYZERS.items():
        with SearchServer(name) as server:
            scores[f"{name}, {analyzer} analyzer"] = attached_scores(data, server.url, analyzer)
    return scores


def recombined(pages: Sequence[Page], count: int) -> Iterator[Page]:
    """New pages of the usual length, each a third of three real ones."""
    chance = random.Random(0)
    for number in range(count):
        words = [page.text.split() for page in chance.sample(pages, 3)]
        thirds = [own[len(own) * part // 3 : len(own) * (part + 1) // 3] for part, own in enumerate(words)]
        yield Page(str(number), " ".join(map(" ".join, thirds)), f"book-{number // 500}", number % 500)


def peak_mb(url: str, name: str, encoder: str | None) -> float:
    """Attach with `encoder`, or else reindex. Call it in a new process."""
    from hotter_rerank.topics import lda

    lda._SWEEPS = 5  # further sweeps take time but no memory
    indexer = Indexer.open(name, url)
    indexer.threads = 1
    if encoder:
        indexer.attach(*FIELDS, encoder=encoder)
    else:
        indexer.reindex()
    # Not `ru_maxrss`, which starts from the parent's peak.
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure_memory(data: Path, url: str, scales: Sequence[int] = SCALES) -> Iterator[Memory]:
    pages = history_pages(data)
    processes = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as folder, processes:
        encoder = str(write_tiny_bert(Path(folder), pages))
        for scale in scales:
            name = owner_index(url, recombined(pages, scale * len(pages)))
            peaks = (processes.submit(peak_mb, url, name, one).result() for one in (encoder, None))
            yield Memory(scale * len(pages), *peaks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["ranking", "memory"])
    arguments = parser.parse_args()
    if "ranking" in arguments.parts:
        for store, scores in measure_ranking(arguments.data).items():
            print(f"{store}: BM25 {scores['bm25']:.3f}, default {scores['default']:.3f}")
    if "memory" in arguments.parts:
        with SearchServer("opensearch-3") as server:
            for pages, attach, reindex in measure_memory(arguments.data, server.url):
                print(f"{pages:,} pages: attach {attach:.0f} MB, reindex {reindex:.0f} MB")


if __name__ == "__main__":
    main()
