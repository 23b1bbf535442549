"""Recognise a page that repeats another, as editions of one textbook do."""

from collections.abc import Iterator, Sequence

import numpy as np

from hotter_rerank.arrays import Ints, compiled

_SHARED_RUNS = 0.6  # of the shorter page's runs of three terms
_SKETCH = 6
_PAGES_PER_RUN = 8  # a run on more pages than this is a stock phrase


@compiled
def _runs(terms: Ints) -> Ints:
    """The hash of each run of three terms; a shorter text is one run."""
    hashes = np.zeros(max(len(terms) - 2, 1), dtype=np.uint64)
    for start in range(len(hashes)):
        for term in terms[start : start + 3]:
            mixed = (hashes[start] + np.uint64(term) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
            hashes[start] = mixed ^ (mixed >> np.uint64(29))
    return hashes


@compiled
def is_reprint(first: Ints, second: Ints) -> bool:
    """Whether most of the shorter sequence of term ids recurs in the longer one."""
    shorter, longer = (first, second) if len(first) < len(second) else (second, first)
    seen, wanted = set(_runs(longer)), _runs(shorter)
    shared = 0
    for run in wanted:
        shared += run in seen
    return shared >= _SHARED_RUNS * len(wanted)


def originals(documents: Sequence[Ints]) -> Iterator[int]:
    """The positions of the documents that are no reprint of a longer or earlier one, longest first."""
    holders: dict[int, list[int]] = {}
    for position in sorted(range(len(documents)), key=lambda position: -len(documents[position])):
        terms = documents[position]
        # Two pages that share most runs almost surely share one of their lowest hashes.
        buckets = [holders.setdefault(run, []) for run in np.unique(_runs(terms))[:_SKETCH].tolist()]
        suspects = {other for bucket in buckets for other in bucket}
        if not any(is_reprint(terms, documents[other]) for other in suspects):
            yield position
            for bucket in buckets:
                if len(bucket) < _PAGES_PER_RUN:
                    bucket.append(position)
