"""All of `hotter index`, beside sentence-transformers only encoding the same text with the same model."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import HOTTER, Row, run_measured
from hotter_rerank.sources import read_pages

SAMPLE = Path(__file__).parents[1] / "examples" / "sample" / "en" / "pages.jsonl"
PEER = "sentence-transformers, encoding only"
WORDS_PER_CHUNK = 90  # about our window; long enough for none to be cut off, and quicker than longer ones


def measure(data):
    for label, source in (
        ("sample, 72 pages", SAMPLE),
        ("history, 2,919 pages", data / "history" / "corpus.jsonl"),
    ):
        with TemporaryDirectory() as folder:
            ours, peak = run_measured(*HOTTER, "index", source, "--index", folder)
            again, _ = run_measured(*HOTTER, "reindex", "--index", folder)
        peer, _ = run_measured(sys.executable, "-m", "benchmarks.indexing", source)
        yield Row("Index", "CLI", f"{label}, peak {peak:,.0f} MB", ours, PEER, peer)
        yield Row("Reindex, nothing changed", "CLI", label, again, PEER, peer)


def encode_whole(source):
    from benchmarks.peers import sentence_encoder

    pages = (page.text.split() for page in read_pages([source], print))
    sentence_encoder().encode(
        [
            " ".join(words[start : start + WORDS_PER_CHUNK])
            for words in pages
            for start in range(0, len(words), WORDS_PER_CHUNK)
        ]
    )


if __name__ == "__main__":
    encode_whole(sys.argv[1])
