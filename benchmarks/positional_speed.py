"""How long PLSA takes to reach the likelihood of scikit-learn's KL-divergence NMF, on one thread.

python benchmarks/positional_speed.py DATA

BigARTM takes part if `artm` can be imported. Then come the times that indexing and search pay.
"""

import argparse
import contextlib
import importlib.util
import random
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.decomposition import non_negative_factorization
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.progress import silent
from hotter_rerank.sources import read_pages
from hotter_rerank.sources.protocol import refuse
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.topics.positional import Embeddings, Positions, fit, random_start, train_positional
from hotter_rerank.topics.positional.corpus import Corpus
from hotter_rerank.topics.segmentation import best_passage, topic_segments

STEP = 5  # passes between two looks at the likelihood
MOST_PASSES = 300

# Passes so far, and two factors whose product is proportional to p(term | document) in each row.
Factors = tuple[int, Floats, Floats]


class Stopwatch:
    """Adds up the CPU and wall time of its `with` blocks."""

    def __init__(self) -> None:
        self.cpu = self.wall = 0.0

    def __enter__(self) -> None:
        self.cpu -= time.process_time()
        self.wall -= time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.cpu += time.process_time()
        self.wall += time.perf_counter()


def log_likelihood(counts: sparse.coo_array, left: Floats, right: Floats) -> float:
    """The mean of log p(term | document), worked out the same way for every contender."""
    products = np.einsum("ij,ij->i", left[counts.row], np.ascontiguousarray(right.T)[counts.col])
    probabilities = np.maximum(products / (left @ right.sum(axis=1))[counts.row], 1e-30)
    return float(np.average(np.log(probabilities, dtype=np.float64), weights=counts.data))


def factors(counts: sparse.coo_array, embeddings: Embeddings) -> tuple[Floats, Floats]:
    joint = embeddings.words.T * counts.sum(axis=0)
    mixes = embeddings.vectors["document"] * counts.sum(axis=1)[:, None]
    return mixes, np.ascontiguousarray(joint / joint.sum(axis=1, keepdims=True))


def run_nmf(counts: sparse.coo_array, start: Embeddings, passes: int, watch: Stopwatch) -> Iterator[Factors]:
    matrix, (left, right) = counts.tocsr(), factors(counts, start)
    with watch:
        left, right, _ = non_negative_factorization(
            matrix, left, right, init="custom", solver="mu", beta_loss=1, max_iter=passes, tol=0
        )
    yield passes, left, right


def run_engine(
    positions: Positions, counts: sparse.coo_array, embeddings: Embeddings, watch: Stopwatch
) -> Iterator[Factors]:
    fit(positions, embeddings, 1)  # compiles, or loads the compiled code
    for passes in range(STEP, MOST_PASSES + 1, STEP):
        with watch:
            embeddings = fit(positions, embeddings, STEP)
        yield passes, *factors(counts, embeddings)


def run_bigartm(documents: list[Ints], topics: int, inner: int, watch: Stopwatch) -> Iterator[Factors]:
    """One `inner` pass over each document is plain EM; ten is BigARTM's default."""
    import artm  # type: ignore[import-not-found]

    with Path("pages.vw").open("w") as file:
        for number, document in enumerate(documents):
            cells = zip(*np.unique(document, return_counts=True), strict=True)
            print(number, *(f"{term}:{count}" for term, count in cells), file=file)
    batches = artm.BatchVectorizer(
        data_path="pages.vw", data_format="vowpal_wabbit", target_folder=f"b{inner}"
    )
    model = artm.ARTM(
        num_topics=topics,
        num_processors=1,
        num_document_passes=inner,
        dictionary=batches.dictionary,
        cache_theta=True,
        reuse_theta=inner == 1,
        theta_columns_naming="title",
    )
    step = STEP if inner == 1 else 1
    for passes in range(step, MOST_PASSES + 1, step):
        with watch:
            model.fit_offline(batches, num_collection_passes=step)
        theta, phi = model.get_theta().T, model.get_phi()
        terms = [int(name if isinstance(name, str) else name[-1]) for name in phi.index]
        yield (
            passes,
            theta.to_numpy()[np.argsort(theta.index.astype(int))],
            phi.to_numpy()[np.argsort(terms)].T,
        )


def race(
    name: str, steps: Iterator[Factors], watch: Stopwatch, counts: sparse.coo_array, goal: float
) -> float:
    """Print the time that `steps` take to reach `goal`, and return the likelihood reached."""
    for passes, left, right in steps:
        likelihood = log_likelihood(counts, left, right)
        row = f"| {name} | {passes} | {likelihood:.4f} | {watch.cpu:.2f} | {watch.wall:.2f} |"
        if likelihood >= goal:
            break
    print(row if likelihood >= goal else f"{row} goal not reached", flush=True)
    return likelihood


def time_product(corpus: Corpus, topics: int = 250) -> None:
    watch = Stopwatch()
    with watch:
        topic_terms = train_positional(corpus.documents, len(corpus.labels["word"]), topics, 0, silent)
    print(f"\ntrain_positional, {topics} topics: {watch.cpu:.1f} s of CPU, {watch.wall:.1f} s wall")
    term_topics = np.ascontiguousarray(topic_terms.T)
    owners = np.split(corpus.sentences, np.cumsum([len(document) for document in corpus.documents])[:-1])
    pages = [
        np.split(document, np.flatnonzero(np.diff(sentences)) + 1)
        for document, sentences in zip(corpus.documents, owners, strict=True)
    ]
    random.Random(0).shuffle(pages)  # neighbouring pages would find their terms in the CPU's cache
    for function in (partial(topic_segments), partial(best_passage, topic=0, keyword=0)):
        function(pages[0], term_topics)
        watch = Stopwatch()
        with watch:
            for page in pages:
                function(page, term_topics)
        cpu, wall = (1e6 * seconds / len(pages) for seconds in (watch.cpu, watch.wall))
        print(f"{function.func.__name__}: {cpu:.0f} µs of CPU a page, {wall:.0f} µs wall")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--topics", type=int, default=100)
    parser.add_argument("--passes", type=int, default=50, help="of scikit-learn, which sets the goal")
    options = parser.parse_args()
    pages = list(read_pages([options.data / "history" / "corpus.jsonl"], refuse))
    corpus = Corpus.of_pages(pages, Analyzer.for_language("english"))
    documents = [document for document in corpus.documents if len(document)]
    positions = Positions.of_documents(documents, len(corpus.labels["word"])).merged()
    cells = (positions.documents.astype(np.int32), positions.words)
    counts = sparse.coo_array((positions.weights, cells))
    start = random_start(positions, options.topics, seed=0)

    print(f"{counts.shape[0]} pages, {counts.shape[1]} terms, {counts.nnz} cells, {options.topics} topics\n")
    print("| Solver | Passes | Log-likelihood | CPU s | Wall s |\n|---|---|---|---|---|")
    watch = Stopwatch()
    goal = race("scikit-learn NMF", run_nmf(counts, start, options.passes, watch), watch, counts, -np.inf)
    watch = Stopwatch()
    race("this engine", run_engine(positions, counts, start, watch), watch, counts, goal)
    if importlib.util.find_spec("artm"):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # it logs to the current one
            for inner in (1, 10):
                watch = Stopwatch()
                steps = run_bigartm(documents, options.topics, inner, watch)
                race(f"BigARTM, inner passes: {inner}", steps, watch, counts, goal)
    time_product(corpus)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
