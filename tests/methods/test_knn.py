"""The classifier, as scikit-learn and the command line use it."""

import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from hotter_rerank.errors import InputError
from hotter_rerank.model.training import Training
from hotter_rerank.research.distances import distance_matrix
from hotter_rerank.research.knn import TransportClassifier
from hotter_rerank.sources import read_judgments
from tests.support import COLD_WAR_PAGES, SAMPLE


@pytest.fixture(scope="module")
def labels(pages):
    """The learning unit that each page belongs to."""
    unit_of = {
        page: unit for unit, own in read_judgments(SAMPLE / "en" / "qrels.tsv").items() for page in own
    }
    return [unit_of[page.id] for page in pages]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_it_votes_as_scikit_learn_does_on_the_full_matrix(full_model, pages, texts, weights):
    labels = [page.id in COLD_WAR_PAGES for page in pages][::2]
    ours = TransportClassifier(5, model=full_model, weights=weights).fit(texts[::2], labels)
    theirs = KNeighborsClassifier(5, weights=weights, metric="precomputed").fit(
        distance_matrix(full_model, texts[::2]), labels
    )
    across = distance_matrix(full_model, texts[1::2], texts[::2])
    assert ours.predict(texts[1::2]).tolist() == theirs.predict(across).tolist()
    assert ours.predict_proba(texts[1::2]) == pytest.approx(theirs.predict_proba(across), abs=1e-8)
    assert ours.kneighbors(texts[1::2])[0] == pytest.approx(theirs.kneighbors(across)[0])


def test_a_tie_goes_to_the_nearest_and_an_empty_text_to_the_commonest(full_model, texts):
    classifier = TransportClassifier(2, "wmd", full_model).fit(texts[:3], ["z", "b", "b"])
    assert classifier.predict([texts[0], ""]).tolist() == ["z", "b"]
    assert classifier.kneighbors([""])[1].tolist() == [[-1, -1]]


def test_cross_validation_trains_a_model_for_each_fold(texts, labels, glove):
    classifier = TransportClassifier(3, "rwmd", training=Training(variant="static", vectors=glove))
    assert cross_val_score(classifier, texts, labels, cv=3, error_score="raise").mean() > 0.6


def test_a_grid_search_shares_a_given_model(full_model, texts, labels):
    classifier = TransportClassifier(model=full_model)
    assert clone(classifier).get_params()["model"].id == full_model.id
    grid = {"distance": ["hotter", "wcd"], "n_neighbors": [1, 3]}
    assert GridSearchCV(classifier, grid, cv=2, error_score="raise").fit(texts, labels).best_score_ > 0.8


def test_a_fitted_classifier_can_reach_another_process(texts, labels, quick):
    classifier = TransportClassifier(1, training=Training(**quick)).fit(np.array(texts), labels)
    copy = pickle.loads(pickle.dumps(classifier))
    assert np.array_equal(copy.kneighbors(texts), classifier.kneighbors(texts))
    assert copy.score(texts, labels) > 0.9


@pytest.mark.parametrize(
    ("settings", "count", "message"),
    [
        ({}, 7, "8 texts"),
        ({"n_neighbors": 9}, 8, "neighbours"),
        ({"n_neighbors": 1.5}, 8, "neighbours"),
        ({"weights": "rank"}, 8, "uniform"),
        ({"distance": "l2"}, 8, "one of"),
        ({"training": Training()}, 8, "not both"),
    ],
)
def test_bad_settings_are_named(full_model, texts, settings, count, message):
    classifier = TransportClassifier(model=full_model, **settings)
    with pytest.raises(InputError, match=message):
        classifier.fit(texts[:8], range(count))
    with pytest.raises(NotFittedError):
        classifier.predict(texts)


def test_the_command_labels_pages_and_counts_mistakes(run, both, pages, labels, tmp_path):
    rows = [
        {"id": page.id, "text": page.text, "label": label} for page, label in zip(pages, labels, strict=True)
    ]
    (tmp_path / "known.json").write_text(json.dumps(rows[::2]))
    (tmp_path / "new.json").write_text(json.dumps(rows[1::2]))
    arguments = "classify", tmp_path / "new.json", "--labelled", tmp_path / "known.json", "--index", both
    result = run(*arguments, "--neighbours", 3, "--distance", "wmd")
    found = list(map(json.loads, result.stdout.splitlines()))
    wrong = sum(one["label"] != label for one, label in zip(found, labels[1::2], strict=True))
    assert wrong < 8 and f"Wrong on {wrong} of the 36" in result.stderr
    assert {len(one["neighbours"]) for one in found} == {3}
    with pytest.raises(InputError, match="has no 'subject'"):
        run(*arguments, "--by", "subject")
