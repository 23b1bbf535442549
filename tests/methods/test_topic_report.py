"""`hotter topics` and its measures."""

import json
from math import log

import numpy as np
import pytest

from hotter_rerank import Indexer, Reranker
from hotter_rerank.errors import InputError
from hotter_rerank.research.topics import describe_topics
from hotter_rerank.research.topics.contextuality import explainable_variance, self_similarity
from hotter_rerank.research.topics.keywords import coherence, tf_itf
from tests.support import new_name


def test_a_word_of_every_topic_scores_nothing():
    scores = tf_itf(np.array([[0, 1], [0, 2], [0, 2]]), np.full((3, 2), 0.5))
    assert scores == pytest.approx(np.array([[0, log(3)], [0, log(1.5)], [0, log(1.5)]]) / 2)


@pytest.mark.parametrize(
    ("together", "expected"),
    [
        ([[2, 2], [2, 2]], 1),
        ([[8, 8], [8, 8]], 1),
        ([[4, 2], [2, 4]], 0),
        ([[4, 0], [0, 4]], -1),
        ([[4, 2], [2, 2]], 0.5),
        ([[4, 0], [0, 0]], None),
    ],
)
def test_coherence_on_eight_pages(together, expected):
    assert coherence(np.array(together), 8) == pytest.approx(expected)


def test_contextuality_of_worked_cases():
    assert self_similarity(np.array([[1.0, 0], [2, 0], [0, 3]])) == pytest.approx(1 / 3)
    assert explainable_variance(np.array([[1.0, 1], [2, 2]])) == pytest.approx(1)
    assert explainable_variance(np.array([[3.0, 0], [0, 4]])) == pytest.approx(16 / 25)


def test_the_report_agrees_with_the_pages(reranker, model, pages):
    report = describe_topics(reranker, words=5, pages=2)
    terms_of = [set(model.vocabulary.ids(page.text).tolist()) for page in pages]
    shares = np.mean([model.topics.mix(model.vocabulary.ids(page.text)) for page in pages], axis=0)
    text_of = {page.id: " ".join(page.text.split()) for page in pages}
    assert [topic.share for topic in report.topics] == pytest.approx(sorted(shares, reverse=True), abs=1e-4)
    for topic in report.topics:
        terms = [model.vocabulary.known_id(keyword.word) for keyword in topic.keywords]
        assert len(terms) == 5 and set(terms) <= set(model.topics.keywords[topic.topic])
        together = np.array([[sum({a, b} <= own for own in terms_of) for a in terms] for b in terms])
        assert topic.coherence == pytest.approx(coherence(together, len(pages)))
        assert [keyword.mev is not None for keyword in topic.keywords] == (together.diagonal() >= 5).tolist()
        assert topic.keywords == sorted(topic.keywords, key=lambda keyword: -keyword.tf_itf)
        assert all(page.keyword and page.passage in text_of[page.id] for page in topic.pages)
    assert max(len(topic.pages) for topic in report.topics) == 2
    assert report.baseline_similarity + 0.3 < report.self_similarity < report.mev < 1


def test_the_command_prints_text_and_json(run, books):
    report = json.loads(run("topics", "--index", books, "--sample", 0, "--json").stdout)
    assert report["mev"] is None and report["pages"] == 72
    text, largest = run("topics", "--index", books, "--sample", 30).stdout, report["topics"][0]
    assert ", ".join(keyword["word"] for keyword in largest["keywords"]) in text
    assert f"> {largest['pages'][0]['id']}: " in text and "SelfSim" in text
    with pytest.raises(InputError, match="words must be from 1 to 20"):
        run("topics", "--index", books, "--words", 21)


def test_a_cluster_gives_the_same_report(any_server, pages, quick, tmp_path):
    reports = []
    for place in ((tmp_path,), (new_name(), any_server.url)):
        Indexer.open(*place).index(pages, **quick)
        reports.append(describe_topics(Reranker.open(*place), sample=40))
    assert reports[0].mev == pytest.approx(reports[1].mev)
    assert [(topic.keywords, topic.pages, topic.coherence) for topic in reports[0].topics] == [
        (topic.keywords, topic.pages, topic.coherence) for topic in reports[1].topics
    ]
