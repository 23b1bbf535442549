"""The Cohere and TEI routes, with real clients. The numbers continue integration/test_complaints.py."""

import cohere
import numpy as np
import pytest
from langchain_cohere import CohereRerank
from langchain_core.documents import Document

from hotter_rerank import Indexer, Reranker
from hotter_rerank.embeddings.bert import BertEncoder
from tests.service.running import serving, url_of
from tests.support import COLD_WAR, sample_pages

TEXTS = ["Farmers along the Nile grew wheat.", "Stalin and Truman began the Cold War.", "A steam engine."]


def scores(http, query, texts):
    response = http.post("/rerank", json={"query": query, "texts": texts}).raise_for_status()
    return [one["score"] for one in sorted(response.json(), key=lambda one: one["index"])]


def test_the_cohere_sdk_works_on_both_versions(http, reranker):
    access = {"api_key": "unused", "base_url": url_of(http)}
    second = cohere.ClientV2(**access).rerank(model="hotter", query=COLD_WAR, documents=TEXTS, top_n=2)
    assert [(one.index, one.relevance_score) for one in second.results] == [
        (one.index, one.score) for one in reranker.rerank(COLD_WAR, TEXTS, 2)
    ]
    documents = [{"title": "A page", "body": text} for text in TEXTS]
    first = cohere.Client(**access).rerank(
        query=COLD_WAR, documents=documents, rank_fields=["title", "body"], return_documents=True
    )
    assert (first.results[0].index, first.results[0].document.text) == (1, f"A page\n{TEXTS[1]}")
    with pytest.raises(cohere.UnprocessableEntityError, match="rank_fields"):
        cohere.Client(**access).rerank(query=COLD_WAR, documents=documents)


def test_langchain_works(http):
    compressor = CohereRerank(model="hotter", cohere_api_key="unused", base_url=url_of(http), top_n=1)
    (best,) = compressor.compress_documents([Document(text) for text in TEXTS], COLD_WAR)
    assert best.page_content == TEXTS[1]
    assert 0 < best.metadata["relevance_score"] <= 1


def test_the_shapes_are_those_that_strict_clients_parse(http):
    probe = {"model": "x", "query": "test query", "documents": ["how big", ""], "top_n": None, "priority": 0}
    for path in ("/v1/rerank", "/v2/rerank", "/rerank"):
        response = http.post(path, json=probe)
        assert [set(one) for one in response.json()["results"]] == [{"index", "relevance_score"}] * 2
        assert '"relevance_score":0.0}' in response.text  # OpenSearch's connector refuses a bare 0
    body = {"query": COLD_WAR, "texts": TEXTS, "truncate": None, "truncation_direction": "Right"}
    assert set(http.post("/rerank", json=body).json()[0]) == {"index", "score"}
    assert http.post("/rerank", json=body | {"return_text": True}).json()[0]["text"] == TEXTS[1]


def test_09_one_threshold_serves_different_queries(http):
    queries = ["wheat farming in ancient Egypt", COLD_WAR, "How did steam engines change industry?"]
    found = np.array([scores(http, query, TEXTS) for query in queries])
    assert (
        0 <= found.min() <= found[~np.eye(3, dtype=bool)].max() < found.diagonal().min() <= found.max() <= 1
    )


def test_10_the_ends_of_long_texts_and_queries_count(http):
    filler = "Farmers along the Nile grew wheat. " * 500
    without, with_ = scores(http, COLD_WAR, [filler, filler + TEXTS[1]])
    assert with_ > without
    assert scores(http, filler + TEXTS[1], TEXTS)[1] > scores(http, filler, TEXTS)[1]


def test_16_a_thousand_texts_score_as_they_do_in_small_batches(http, pages):
    texts = [f"{pages[number % len(pages)].text[number % 90 :]}" for number in range(1000)]
    together = scores(http, COLD_WAR, texts)
    assert scores(http, COLD_WAR, texts[:1]) + scores(http, COLD_WAR, texts[1:32]) == together[:32]


def test_17_blank_texts_unknown_words_and_an_empty_list_are_normal(http):
    for query in (COLD_WAR, "", "xqzt"):
        assert [0 <= score <= 1 for score in scores(http, query, ["", " ", "xqzt", "xqzt"])] == [True] * 4
    assert scores(http, COLD_WAR, []) == []


def test_20_german_texts_are_ranked_with_one_encoder_call_at_any_depth(tmp_path, quick, monkeypatch):
    pages = sample_pages("de")
    Indexer.open(tmp_path).index(pages, **quick)
    encoded, encode = [], BertEncoder.encode
    with serving(Reranker.open(tmp_path)) as http:
        monkeypatch.setattr(
            BertEncoder, "encode", lambda self, texts: encoded.append(texts) or encode(self, texts)
        )
        found = scores(http, "Ursachen des Kalten Krieges", [page.text for page in pages])
    assert "Kalte" in pages[found.index(max(found))].text
    assert [len(texts) for texts in encoded] == [1]
