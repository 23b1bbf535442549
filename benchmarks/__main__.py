"""Every feature beside its peer, in one table: python -m benchmarks DATA [PART...]"""

from benchmarks.corpora import parser_for
from benchmarks.timing import Row, print_rows


def solver(data):
    from benchmarks.solver import measure

    return measure(data)


def reranking(data):
    from benchmarks.reranking import measure

    return measure(data)


def indexing(data):
    from benchmarks.indexing import measure

    return measure(data)


def proxy(data):
    from benchmarks.proxy import measure

    for row in measure(data):
        if row.unit == "ms" and row.baseline:
            interface = "Python" if row.work.startswith("wrapper") else "HTTP"
            yield Row(
                row.work.capitalize(),
                interface,
                "history",
                row.value / 1000,
                "plain request",
                row.baseline / 1000,
            )


def workers(data):
    from benchmarks.workers import measure

    times = measure(data)
    pages = f"{times.pages} changed pages"
    yield Row(
        "Reindex, two workers",
        "worker",
        pages,
        times.two_workers_seconds,
        "one worker",
        times.one_worker_seconds,
    )


def coverage(data):
    from benchmarks.coverage import measure

    rows = measure(data)
    for ours, peer in zip(rows[::2], rows[1::2], strict=True):
        units = f"{ours[0]}, {ours[2] + ours[4]} units"
        yield Row("Coverage", "Python", units, float(ours[-1]), "BM25 scores alone", float(peer[-1]))


def knn(data):
    from benchmarks.knn import measure

    for row in measure(data):
        texts = f"{row.labelled_texts:,} texts"
        yield Row("k-NN of one text", "Python", texts, row.ours / 1000, "loop over `ot.emd2`", row.pot / 1000)


def readers(data):
    from benchmarks.readers import measure

    for row in measure(data):
        yield Row(
            f"Read {row.format}", "Python", f"{row.pages:,} pages", row.seconds, row.peer, row.peer_seconds
        )


PARTS = {
    part.__name__: part for part in (solver, reranking, indexing, proxy, workers, coverage, knn, readers)
}

if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default all of: {', '.join(PARTS)}")
    arguments = parser.parse_args()
    print_rows(row for part in arguments.parts or PARTS for row in PARTS[part](arguments.data))
