"""Does `hotter coverage` notice chapters that were torn out? python -m benchmarks.coverage DATA"""

import random
import time

import bm25s
import numpy as np
import Stemmer

from benchmarks.corpora import BUILD, TEXTBOOKS, pages_of, parser_for, print_table
from hotter_rerank import Indexer, Reranker
from hotter_rerank.research.coverage import assess_coverage
from hotter_rerank.sources import read_judgments, read_units

HEADER = ("Set", "Method", "Removed units", "not covered", "Other units", "covered", "Seconds")
REMOVED_SHARE = 0.25  # of the chapters


def remaining_pages(data, name, seed):
    chapters = read_judgments(data / name / "qrels-chapter.tsv")
    removed = random.Random(seed).sample(sorted(chapters), round(len(chapters) * REMOVED_SHARE))
    gone = {page for chapter in removed for page in chapters[chapter]}
    return [page for page in pages_of(data, name) if page.id not in gone]


def reranker_for(pages, folder):
    """The model never sees the removed pages."""
    if not (folder / ".complete").exists():
        Indexer.open(folder).index(pages)
        (folder / ".complete").touch()
    return Reranker.open(folder)


def bm25_scores(pages, units, books):
    """Each unit's best page in its book, divided by the query's length: in terms, and in their idf.

    The time leaves out indexing, as ours does.
    """
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    engine = bm25s.BM25(k1=1.2, b=0.75)
    engine.index(bm25s.tokenize([page.text for page in pages], **options), show_progress=False)
    of_page, start = np.array([page.book for page in pages]), time.perf_counter()
    queries = bm25s.tokenize([unit.query for unit in units], return_ids=False, **options)
    best = [
        engine.get_scores(terms)[of_page == book].max() for terms, book in zip(queries, books, strict=True)
    ]
    seconds = time.perf_counter() - start
    counts = [np.array([np.count_nonzero(engine.get_scores([term])) for term in terms]) for terms in queries]
    lengths = [(len(own), np.log1p((len(pages) - own + 0.5) / (own + 0.5)).sum()) for own in counts]
    return np.array(best) / np.array(lengths).T, seconds


def best_verdicts(variants, kept):
    """With the labels: the variant and threshold that catch most while 90% of the others stay covered."""
    verdicts = [scores >= np.quantile(scores[kept], 0.1, method="lower") for scores in variants]
    return min(verdicts, key=lambda covered: covered[~kept].sum())


def measure(data, names=TEXTBOOKS, seed=0):
    """Two rows of `HEADER` for each set."""
    rows = []
    for name in names:
        pages = remaining_pages(data, name, seed)
        units = read_units(data / name / "queries-section.jsonl")
        sections = read_judgments(data / name / "qrels-section.tsv")
        book_of, left = {page.id: page.book for page in pages_of(data, name)}, {page.id for page in pages}
        books = [book_of[min(sections[unit.id])] for unit in units]
        kept = np.array([not left.isdisjoint(sections[unit.id]) for unit in units])

        reranker = reranker_for(pages, BUILD / f"{name}-removed-{seed}")
        start = time.perf_counter()
        verdicts = {(one.unit, one.book): one.verdict for one in assess_coverage(reranker, units).findings}
        seconds = time.perf_counter() - start
        ours = np.array(
            [verdicts[unit.id, book] == "covered" for unit, book in zip(units, books, strict=True)]
        )
        scores, bm25_seconds = bm25_scores(pages, units, books)
        for method, covered, took in (
            ("hotter coverage", ours, seconds),
            ("BM25, best threshold", best_verdicts(scores, kept), bm25_seconds),
        ):
            caught, held = (~covered[~kept]).mean(), covered[kept].mean()
            rows.append(
                (name, method, (~kept).sum(), f"{caught:.1%}", kept.sum(), f"{held:.1%}", f"{took:.2f}")
            )
    return rows


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--sets", nargs="+", default=TEXTBOOKS)
    parser.add_argument("--seed", type=int, default=0, help="chooses the chapters to remove")
    arguments = parser.parse_args()
    print_table(HEADER, measure(arguments.data, arguments.sets, arguments.seed))
