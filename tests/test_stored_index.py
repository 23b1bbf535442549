"""An index in format 1, as its release wrote it. Never rebuild it: every later release must open it."""

import json
import shutil

import pytest

from hotter_rerank import Indexer, Page, Reranker
from hotter_rerank.errors import StoreError
from tests.support import ROOT, stored_features

STORED = ROOT / "tests" / "stored_index"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "format-1", tmp_path / "books")


def test_it_gives_the_distances_and_explanations_that_it_gave(folder):
    expected = json.loads((STORED / "format-1.json").read_text(encoding="utf-8"))
    reranker = Reranker.open(folder)
    hits = {
        hit.id: hit for hit in reranker.search(expected["query"], 100, ranker="hotter", whole_corpus=True)
    }
    assert reranker.live.current().model.id == expected["model"]
    assert {id_: hit.score for id_, hit in hits.items()} == pytest.approx(expected["scores"], abs=1e-5)
    assert any(hit.explanation and hit.explanation.passage for hit in hits.values())
    assert "Bastille" in reranker.search("Bastille", ranker="bm25")[0].text


def test_it_takes_new_pages_and_keeps_its_features(folder):
    indexer = Indexer.open(folder)
    before = stored_features(indexer.store)
    indexer.index([Page("new", "Quagga herds.")])
    assert all(before.values())
    assert stored_features(indexer.store).items() > before.items()
    assert Reranker.open(folder).search("quagga")[0].id == "new"


def test_a_bm25_index_that_cannot_be_read_is_rebuilt(folder):
    next(folder.glob("bm25-*/meta.json")).write_text("{")
    with pytest.raises(StoreError, match="hotter reindex"):
        Reranker.open(folder).search("Bastille")
    Indexer.open(folder).reindex()
    assert Reranker.open(folder).search("Bastille")
