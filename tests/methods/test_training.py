"""Reprints, the second topic model and the paper's other two explanation kinds, end to end."""

import json
from dataclasses import replace

import numpy as np
import pytest

from hotter_rerank import Indexer, Reranker
from hotter_rerank.errors import InputError
from hotter_rerank.model.topics import learn_topics
from hotter_rerank.model.training import Training
from hotter_rerank.research.distances import distance_matrix
from hotter_rerank.text.reprints import is_reprint, originals
from tests.support import COLD_WAR, COLD_WAR_PAGES, SAMPLE


def test_a_reprint_shares_most_runs_of_the_shorter_page():
    page = np.arange(100)
    assert is_reprint(page, page[30:60])
    assert is_reprint(np.where(page % 20, page, 999), page)
    assert not is_reprint(page, page + 50)
    assert not is_reprint(page, page[::-1].copy())
    assert list(originals([page[10:], page + 200, page, page])) == [1, 2]


def test_reprints_count_once_in_training(texts):
    reprints = [texts[0], texts[5].replace("the", "The"), " ".join(texts[9].split()[6:])]
    _, counted = learn_topics([*texts, *reprints], Training(topics=5))
    assert counted == list(range(len(texts)))


def test_many_reprints_win_no_topics_and_stay_searchable(pages, quick, tmp_path):
    copies = [replace(pages[0], id=f"copy-{number}", book=f"edition-{number}") for number in range(12)]
    Indexer.open(tmp_path).index([*pages, *copies], **quick)
    reranker = Reranker.open(tmp_path)
    topics = reranker.live.current().model.topics
    assert topics.term_topics[topics.vocabulary.known_id("Tiber")].max() < 0.02
    assert {copy.id for copy in copies} <= {hit.id for hit in reranker.search("Tiber", top=20, ranker="bm25")}


@pytest.mark.parametrize("name", ["lda", "positional"])
def test_hotter_runs_on_either_topic_model(run, quick, tmp_path, name):
    source = SAMPLE / "en" / "pages.jsonl"
    run("index", source, "--index", tmp_path, "--encoder", quick["encoder"], "--topic-model", name)
    topics = Reranker.open(tmp_path).live.current().model.topics
    assert topics.training.topic_model == name
    query = "Soviet Union, United States and the Cold War"
    hits = json.loads(
        run("search", query, "--index", tmp_path, "--ranker", "hotter", "--top", 5, "--json").stdout
    )
    assert len({hit["id"] for hit in hits} & COLD_WAR_PAGES) >= 3


def test_the_keywords_explainer_names_the_dominant_topics_words_on_the_hit(reranker, model):
    hits = reranker.search(COLD_WAR, explainer="keywords")
    assert len(hits) == 10
    for hit in hits:
        terms = model.vocabulary.ids(hit.text)
        keywords = model.topics.keywords[model.topics.mix(terms).argmax()]
        expected = ", ".join(model.vocabulary.words[term] for term in keywords if term in terms)
        assert (hit.explanation.id, hit.explanation.keyword) == (None, expected)


def test_each_page_explainer_prefers_the_page_that_its_own_distance_does(both, full_model, pages):
    reranker, text_of, differences = Reranker.open(both), {page.id: page.text for page in pages}, 0
    for page in pages:
        contextual, static = (
            reranker.search(page.text, 1, explainer=kind)[0] for kind in ("contextual", "static")
        )
        assert (contextual.explanation is None) == (static.explanation is None)
        if static.explanation and static.explanation.id != contextual.explanation.id:
            differences += 1
            chosen = [text_of[hit.explanation.id] for hit in (contextual, static)]
            assert distance_matrix(full_model, [static.text], chosen, "hotter").argmin() == 0
            assert distance_matrix(full_model, [static.text], chosen, "hott").argmin() == 1
    assert differences


def test_static_explanations_need_vectors(reranker):
    with pytest.raises(InputError, match="--vectors"):
        reranker.search(COLD_WAR, explainer="static")
