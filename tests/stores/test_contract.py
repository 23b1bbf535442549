"""One suite for every store."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hotter_rerank import Indexer, Page, Reranker
from hotter_rerank.errors import InputError, NotReadyError, StoreError
from hotter_rerank.stores import open_store
from hotter_rerank.stores.state import Record, update
from tests.servers import SEARCH_SERVER_NAMES
from tests.support import COLD_WAR, COLD_WAR_PAGES, new_name, stored_features

STORES = ["embedded", *(pytest.param(name, marks=pytest.mark.server) for name in SEARCH_SERVER_NAMES)]


@pytest.fixture(scope="module", params=STORES)
def new_store(request, tmp_path_factory):
    if request.param == "embedded":
        return lambda: open_store(tmp_path_factory.mktemp("store") / "books")
    url = request.getfixturevalue("shared_server")(request.param).url
    return lambda: open_store(new_name(), url)


@pytest.fixture(scope="module")
def store(new_store, pages, quick):
    store = new_store()
    Indexer(store).index(pages, **quick)
    return store


@pytest.fixture(scope="module")
def clean_features(tmp_path_factory, pages, quick):
    indexer = Indexer.open(tmp_path_factory.mktemp("clean"))
    indexer.index(pages[::-1], **quick)
    return stored_features(indexer.store)


def test_every_store_gives_the_same_model_and_features(store, clean_features):
    assert stored_features(store) == clean_features
    assert all(clean_features.values())


@pytest.mark.parametrize("ranker", ["default", "hotter", "bm25"])
def test_each_ranker_finds_the_subject(store, ranker):
    hits = Reranker(store).search("Soviet Union, United States and the Cold War", top=5, ranker=ranker)
    assert len({hit.id for hit in hits} & COLD_WAR_PAGES) >= 3
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_book_filter_binds_hits_and_explanations(store, pages):
    books = sorted({page.book for page in pages})[:2]
    hits = Reranker(store).search("war, government, workers and people", top=40, books=books)
    explanations = [hit.explanation for hit in hits if hit.explanation]
    assert explanations
    assert {page.book for page in hits + explanations} == set(books)
    assert Reranker(store).search(COLD_WAR, books=[]) == []


@pytest.mark.parametrize("query", ["", "the of and", "xylophonic", "\x00\ud800"])
def test_a_query_without_matching_words_finds_nothing(store, query):
    assert Reranker(store).search(query) == []


def test_query_syntax_is_plain_text(store):
    plain, odd = (
        Reranker(store).search(query, ranker="bm25") for query in ("Berlin wall", '-"Berlin AND (wall:*')
    )
    assert plain
    assert [hit.id for hit in odd] == [hit.id for hit in plain]


def test_a_query_with_thousands_of_words_works(store, pages):
    filler = " ".join(f"word{number}" for number in range(400))
    query = " ".join(page.text for page in pages) + filler
    assert len(Reranker(store).search(query)) == 10


def test_whole_corpus_search_is_the_hotter_ranking_of_all_pages(store):
    reranker = Reranker(store)
    everything = reranker.search(COLD_WAR, top=72, ranker="hotter", whole_corpus=True, explainer=None)
    nearest = reranker.search(COLD_WAR, top=5, depth=5, ranker="hotter", whole_corpus=True, explainer=None)
    assert len(everything) == 72
    assert [hit.score for hit in nearest] == [hit.score for hit in everything[:5]]


def test_indexing_again_adds_and_replaces_and_a_new_model_can_be_rolled_back(new_store, pages, quick):
    indexer = Indexer(new_store())
    with pytest.raises(NotReadyError, match="hotter index"):
        Reranker(indexer.store).search(COLD_WAR)
    indexer.index(pages, **quick)
    reranker, before = Reranker(indexer.store), stored_features(indexer.store)
    odd = Page('a/b?c "ü"', "Zeppelins crossed the Atlantic.", "Air & Sea", 3, "iii", {"year": "1929"})
    indexer.index([replace(pages[0], text="Quagga herds grazed."), odd, Page("blank", "")])

    after = stored_features(indexer.store)
    assert {id_ for id_ in after if after[id_] != before.get(id_)} == {pages[0].id, odd.id, "blank"}
    assert [hit.id for hit in reranker.search("quagga")] == [pages[0].id]
    (hit,) = reranker.search("zeppelins")
    assert (hit.id, hit.book, hit.page, hit.label, hit.text) == (odd.id, odd.book, 3, "iii", odd.text)

    first = reranker.live.refresh().model
    indexer.reindex(retrain=True, topics=7)
    assert len(reranker.live.refresh().model.topics) == 7
    assert indexer.rollback() == first.id == reranker.live.refresh().model.id
    assert stored_features(indexer.store) == after
    status = indexer.status()
    assert (status.pages, status.backlog, [model.role for model in status.models]) == (
        74,
        0,
        ["live", "previous"],
    )

    indexer.detach()
    assert indexer.store.count() == 74
    with pytest.raises(NotReadyError):
        reranker.live.refresh()


def test_pages_that_cannot_be_stored_are_refused(store):
    for page, cause in [
        (Page("", "x"), "id"),
        (Page("a" * 513, "x"), "id"),
        (Page("a", "\ud800"), "valid text"),
    ]:
        with pytest.raises(InputError, match=cause):
            Indexer(store).index([page])


def test_only_one_of_two_writers_wins(store):
    first = store.state.swap(Record("test/swap", {"n": 1}))
    assert store.state.swap(Record("test/swap", {"n": 2})) is None
    assert store.state.swap(first._replace(body={"n": 3}))
    assert store.state.swap(first._replace(body={"n": 4})) is None
    assert store.state.get("test/swap").body == {"n": 3}


def test_concurrent_updates_all_count(store):
    def count(_):
        update(
            store.state, "test/count", lambda record: record._replace(body={"n": record.body.get("n", 0) + 1})
        )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(20)))
    assert store.state.get("test/count").body == {"n": 20}


def test_records_are_found_by_prefix_and_due_time(store):
    state, now = store.state, time.time()
    state.add(
        [
            Record("w/1/free", {}, 0.0),
            Record("w/1/held", {}, now + 60),
            Record("w/1/done", {}),
            Record("w/10/x", {}, 0.0),
        ]
    )
    state.add([Record("w/1/done", {"again": True}, 0.0)])
    assert [record.name for record in state.due("w/1/", now, 10)] == ["w/1/free"]
    assert [state.count("w/1/", after) for after in (None, -1, now)] == [3, 2, 1]
    state.delete("w/1/")
    assert [record.name for record in state.under("w/")] == ["w/10/x"]


def test_blobs_come_back_whole(store):
    for content in (bytes(range(256)) * 7000, b"shorter", b""):
        store.state.put_blob("test/blobs/one", content)
        assert store.state.get_blob("test/blobs/one") == content
    store.state.delete("test/blobs/")
    with pytest.raises(StoreError, match="lacks"):
        store.state.get_blob("test/blobs/one")
