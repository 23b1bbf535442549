"""GloVe and word2vec files, and the static variant."""

import gzip
import struct

import numpy as np
import pytest

from hotter_rerank import Reranker
from hotter_rerank.embeddings.static import read_static_vectors
from hotter_rerank.errors import InputError
from tests.support import COLD_WAR_PAGES, SAMPLE

ROWS = {"king": 0, "Kings": 0, "über": 1, "absent": 2}
GLOVE = "king 1 2\nother 9 9\nKings 3 4e0\nking . . 7 7\nüber -1 0.5\n".encode()
ENTRIES = [("king", 1, 2), ("other", 9, 9), ("Kings", 3, 4), ("über", -1, 0.5)]


def binary(separator=b"\n"):
    return b"4 2\n" + b"".join(
        f"{word} ".encode() + struct.pack("<2f", *xy) + separator for word, *xy in ENTRIES
    )


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return read_static_vectors(tmp_path / name, ROWS.get, 3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("word2vec.vec", b"5 2\n" + GLOVE.replace(b"\n", b" \n")),
        ("windows.txt", b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n\r\n")),
        ("tabs.tsv", GLOVE.replace(b" ", b"\t")),
        ("glove.txt.gz", gzip.compress(GLOVE)),
        ("word2vec.bin", binary()),
        ("gensim.BIN.gz", gzip.compress(binary(b""))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_gives_the_mean_of_a_terms_words(tmp_path, name, content):
    assert read(tmp_path, name, content).tolist() == [[2, 3], [-1, 0.5], [0, 0]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b"", "none of the pages' words"),
        ("foreign.txt", b"roi 1 2\n", "none of the pages' words"),
        ("ragged.txt", b"king 1 2\nKings 1\n", "2 finite numbers"),
        ("ragged-first.txt", b"other 1 2\nking 1\n", "2 finite numbers"),
        ("wider.txt", b"other 1 2\nking 1 2\nKings 1.0 2 3\n", "2 finite numbers"),
        ("nan.txt", b"king 1 nan\n", "finite"),
        ("commas.txt", b"king 1,5 2,5\n", "1,5"),
        ("cut.vec", b"9 2\n" + GLOVE, "before its 9 words"),
        ("cut.bin", binary()[:20], "before its 4 words"),
        ("cut-late.bin", binary()[:-5], "before its 4 words"),
        ("text.bin", GLOVE, "header"),
        ("huge.bin", b"1 99999999999\nking ", "header"),
        ("plain.gz", GLOVE, "gzip"),
        ("damaged.gz", gzip.compress(GLOVE)[:10] + b"\xff" * 20, "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_the_static_variant_is_the_same_from_each_format(run, glove, word_vectors, full_model, tmp_path):
    header = f"{len(word_vectors)} 8\n".encode()
    (tmp_path / "w.vec").write_bytes(header + glove.read_bytes())
    entries = (f"{word} ".encode() + vector.tobytes() for word, vector in word_vectors.items())
    (tmp_path / "w.bin").write_bytes(header + b"\n".join(entries))
    for file in (glove, tmp_path / "w.vec", tmp_path / "w.bin"):
        folder = tmp_path / file.suffix[1:]
        run(
            "index",
            SAMPLE / "en" / "pages.jsonl",
            "--index",
            folder,
            "--variant",
            "static",
            "--vectors",
            file,
        )
        reranker = Reranker.open(folder)
        assert reranker.live.current().encoder is None
        assert np.array_equal(reranker.live.current().model.costs, full_model.static_costs)
        assert {hit.id for hit in reranker.search("Soviet Union and the Cold War", 3)} <= COLD_WAR_PAGES
