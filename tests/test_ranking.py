import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import ot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotter_rerank import Indexer, Page, Reranker
from hotter_rerank.errors import InputError
from hotter_rerank.model.features import unpack_features
from hotter_rerank.model.featurize import features_of
from hotter_rerank.pages import MAX_QUERY_CHARACTERS
from hotter_rerank.ranking import signals
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.matching import match_terms
from hotter_rerank.ranking.query import Query
from hotter_rerank.text.words import split_sentences
from tests.support import COLD_WAR, COLD_WAR_PAGES


def test_the_best_pages_are_about_the_subject(reranker):
    on_subject = [hit.id in COLD_WAR_PAGES for hit in reranker.search(COLD_WAR)]
    assert all(on_subject[:3])
    assert sum(on_subject) >= 7


def test_parts_add_up_and_none_is_negative(reranker):
    for hit in reranker.search(COLD_WAR, top=50):
        assert sum(hit.parts.values()) == pytest.approx(hit.score)
        assert min(hit.parts.values()) >= 0
        assert "hotter" in hit.parts


def test_the_hotter_ranker_is_the_papers_distance(reranker, model):
    costs, query = model.costs, Query(COLD_WAR, model).mix
    for hit in reranker.search(COLD_WAR, ranker="hotter"):
        page = model.topics.mix(model.vocabulary.ids(hit.text)).astype(np.float64)
        distance = ot.emd2(query / query.sum(), page / page.sum(), costs)
        assert hit.score == pytest.approx(1 - distance / costs.max(), abs=1e-4)


def test_flows_are_named_by_words_that_the_reader_can_see(reranker, model):
    hits = reranker.search(COLD_WAR, top=2)
    visible = set(model.vocabulary.ids(" ".join([COLD_WAR, *(hit.text for hit in hits)])))
    for hit in hits:
        masses = [flow.mass for flow in hit.flows]
        assert masses == sorted(masses, reverse=True)
        assert 0.2 < sum(masses) <= 1.001
        words = [word for flow in hit.flows for word in flow.source_words + flow.target_words]
        assert words
        assert set(model.vocabulary.ids(" ".join(words))) <= visible


def test_topic_words_find_pages_that_share_no_word_with_the_query(reranker):
    literal = {hit.id for hit in reranker.search("Khrushchev", ranker="bm25")}
    hits = [hit.id for hit in reranker.search("Khrushchev", top=6)]
    assert set(hits[: len(literal)]) == literal
    assert (set(hits) - literal) & COLD_WAR_PAGES


def test_a_quotation_finds_its_page(reranker, pages):
    for page in pages[::6]:
        assert reranker.search(max(split_sentences(page.text), key=len), top=1)[0].id == page.id


def test_a_rare_name_finds_a_page_that_has_it(reranker, model):
    vocabulary = model.vocabulary
    names = [
        word
        for word, pages in zip(vocabulary.words, vocabulary.page_counts, strict=True)
        if pages == 1 and word.istitle()
    ]
    found = [
        vocabulary.known_id(name) in vocabulary.ids(reranker.search(name, top=1)[0].text)
        for name in names[::5]
    ]
    assert len(found) > 20
    assert np.mean(found) > 0.95


def test_a_query_of_unknown_words_keeps_the_order_of_bm25(own_books):
    Indexer.open(own_books).index([Page("once", "A quagga near Rome."), Page("twice", "Quagga, quagga.")])
    hits = Reranker.open(own_books).search("quagga")
    assert [(hit.id, list(hit.parts)) for hit in hits] == [("twice", ["bm25"]), ("once", ["bm25"])]


def test_term_and_phrase_scores_on_paper():
    weights = np.array([0, 1, 3, 1], dtype=np.float32)
    pages, offsets = np.array([1, 2, 0, 2, 2, 0, 1], dtype=np.uint16), np.array([0, 4, 7, 7])
    scores, phrases, shares = match_terms(
        np.array([1, 2, 3], dtype=np.uint16), weights, offsets, pages, np.ones(3)
    )
    assert scores == pytest.approx([(1 / 4 + 3 * 2 / 5) / 5, (1 / 4 + 3 / 4) / 5, 0])
    assert shares == pytest.approx([4 / 5, 4 / 5, 0])
    assert phrases == pytest.approx([1 / 2, 0, 0])


def test_only_nearby_pages_of_the_same_book_are_neighbours(model):
    places = [("A", 5), ("A", 6), ("A", 8), ("B", 6), ("A", 500), (None, 6), ("A", None), ("A", 4)]
    texts = ["The Cold War began."] + ["The Soviet Union and the United States were rivals."] * 6
    texts.append("Rome had an emperor.")
    features = [features_of(model, Page("", text, *place)) for text, place in zip(texts, places, strict=True)]
    values = signals.neighbours(
        Evidence(Query(COLD_WAR, model), unpack_features(model, features), np.ones(8))
    )
    assert values[1] > values[2] > 0
    assert not values[3:7].any()
    assert values[7] < values[1] / 4  # next to the best page, but about something else


def test_an_explanation_is_another_page_of_the_hits_topic_with_a_shared_keyword(reranker, model, pages):
    texts, vocabulary = {page.id: " ".join(page.text.split()) for page in pages}, model.vocabulary
    hits = [hit for query in (COLD_WAR, "factories", "Roman empire") for hit in reranker.search(query)]
    explained = [hit for hit in hits if hit.explanation]
    assert len(explained) > len(hits) / 3
    for hit in explained:
        why = hit.explanation
        topic, other = (model.topics.mix(vocabulary.ids(texts[id_])).argmax() for id_ in (hit.id, why.id))
        assert (why.id != hit.id, topic) == (True, other)
        assert why.passage in texts[why.id]
        assert len(why.passage) <= 480
        for holder in (model.topics.keywords[topic], vocabulary.ids(why.passage), vocabulary.ids(hit.text)):
            assert vocabulary.known_id(why.keyword) in holder


def test_a_reprint_never_explains_its_original(own_books, pages):
    reprints = [
        replace(page, id=f"{page.id}/2", book="Reprint", text=f"New edition. {page.text}")
        for page in pages[:60]
    ]
    Indexer.open(own_books).index(reprints)
    hits = [hit for hit in Reranker.open(own_books).search(COLD_WAR, top=40) if hit.explanation]
    assert hits
    assert all(hit.id.removesuffix("/2") != hit.explanation.id.removesuffix("/2") for hit in hits)


def test_a_page_that_has_changed_explains_nothing_until_it_is_indexed(own_books):
    reranker = Reranker.open(own_books)
    used = next(hit.explanation.id for hit in reranker.search(COLD_WAR) if hit.explanation)
    reranker.store.add([Page(used, "Withdrawn. " * 60)], "english")
    assert used not in {hit.explanation.id for hit in reranker.search(COLD_WAR) if hit.explanation}


def test_raw_texts_are_ranked_by_subject(reranker):
    texts = ["", "Bake the bread for an hour.", "Washington and Moscow became rivals after 1945.", "zzz qqq"]
    ranked = reranker.rerank(COLD_WAR, texts)
    assert [ranked[0].index, ranked[-1].index, ranked[-1].score] == [2, 0, 0]
    assert reranker.rerank(COLD_WAR, texts, top=1) == ranked[:1]
    assert reranker.rerank(COLD_WAR, []) == []


@given(st.text(max_size=30), st.lists(st.text() | st.just("The Cold War."), min_size=1, max_size=5))
@settings(derandomize=True, max_examples=60, deadline=None)
def test_a_texts_score_is_from_zero_to_one_and_its_own(reranker, noise, texts):
    for query in (noise, f"{noise} war"):
        together = {one.index: one.score for one in reranker.rerank(query, texts)}
        assert all(0 <= score <= 1 for score in together.values())
        assert together[0] == reranker.rerank(query, texts[:1])[0].score


def test_threads_get_the_same_results(reranker):
    queries = [COLD_WAR, "Roman empire", "child labour in factories", "elections"] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reranker.search, queries)) == list(map(reranker.search, queries))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"top": 0}, "top must"),
        ({"depth": 5000}, "depth must"),
        ({"ranker": "best"}, "ranker is one of"),
        ({"books": "One"}, "lists"),
        ({"filters": [{"match_all": {}}]}, "need a cluster"),
        ({"query": "a" * (MAX_QUERY_CHARACTERS + 1)}, "limit"),
    ],
)
def test_bad_arguments_are_named(reranker, arguments, cause):
    with pytest.raises(InputError, match=cause):
        reranker.search(**{"query": COLD_WAR} | arguments)


def test_a_search_imports_nothing_that_only_training_needs(books):
    search = f"hotter_rerank.Reranker.open({os.fspath(books)!r}).search('war')"
    script = f"import sys, hotter_rerank; {search}; print(*sys.modules)"
    loaded = set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stdout.split()
    )
    assert "hotter_rerank.ranking.signals" in loaded
    assert not loaded & {"torch", "tomotopy", "ot", "transformers", "hotter_rerank.research", "celery"}
