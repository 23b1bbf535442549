"""Distances between texts, against POT and worked cases."""

import csv
import json
from dataclasses import replace

import numpy as np
import ot
import pytest
from scipy.spatial.distance import cdist

from hotter_rerank.errors import InputError
from hotter_rerank.model.training import Training
from hotter_rerank.research.distances import DISTANCES, distance_matrix, text_space, train_model
from hotter_rerank.topics.inference import infer_mix
from tests.support import SAMPLE


def reference(model, distance, first, second):
    terms = [model.vocabulary.ids(text) for text in (first, second)]
    if distance.startswith("ho"):
        infer = (
            (lambda ids: infer_mix(ids, model.topics.term_topics))
            if distance == "hoftt"
            else model.topics.mix
        )
        p, q = (infer(ids).astype(np.float64) for ids in terms)
        return ot.emd2(p / p.sum(), q / q.sum(), model.static_costs if distance == "hott" else model.costs)
    # One point per occurrence, where the code under test has one per word.
    x, y = (model.term_vectors[ids].astype(np.float64) for ids in terms)
    gaps = cdist(x, y)
    return {
        "wmd": ot.emd2(ot.unif(len(x)), ot.unif(len(y)), gaps),
        "rwmd": max(gaps.min(axis=0).mean(), gaps.min(axis=1).mean()),
        "wcd": np.linalg.norm(x.mean(axis=0) - y.mean(axis=0)),
    }[distance]


@pytest.mark.parametrize("distance", DISTANCES)
def test_both_kinds_of_matrix_equal_the_reference(full_model, texts, distance):
    some = [*texts[::12], "Rome", "Rome and the Soviet Union"]
    expected = np.array(
        [[reference(full_model, distance, first, second) for second in some] for first in some]
    )
    square = distance_matrix(full_model, some, distance=distance)
    assert square == pytest.approx(expected, abs=1e-8)
    assert (square == square.T).all() and not square.diagonal().any()
    assert distance_matrix(full_model, some[:3], some[2:], distance) == pytest.approx(
        expected[:3, 2:], abs=1e-8
    )


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("count", [1, 5, 500])
def test_pruning_finds_what_sorting_finds(full_model, texts, distance, count):
    space = text_space(full_model, ["", *texts[4:], "qqq"], distance)
    for text in texts[:4]:
        everything = space.distances(text)
        rows, distances = space.nearest(text, count)
        assert distances == pytest.approx(np.sort(everything)[: min(count, len(texts) - 4)])
        assert everything[rows] == pytest.approx(distances)


@pytest.mark.parametrize(("distance", "expected"), [("wmd", [2, 1.5]), ("rwmd", [1, 1]), ("wcd", [2, 1])])
def test_a_case_worked_on_a_line(tmp_path, distance, expected):
    # Cat (at 0) has 3/4 of the first text and dog (4) the rest. Fox (1) and owl (5) each have half the
    # second: 1/2 moves by 1, 1/4 by 5 and 1/4 by 1. Elk (3) in owl's place makes 1/4 move backwards.
    (tmp_path / "line.txt").write_text("cat 0 1\ndog 4 1\nfox 1 1\nowl 5 1\nelk 3 1\n")
    training = Training("en", variant="static", vectors=str(tmp_path / "line.txt"), topics=2)
    model = train_model(["cat dog", "fox owl elk"], training)
    found = distance_matrix(model, ["cat cat cat dog"], ["fox owl", "fox elk"], distance)[0]
    assert found == pytest.approx(expected, abs=1e-2)


@pytest.mark.parametrize("distance", DISTANCES)
def test_a_text_without_usable_words_is_infinitely_far(full_model, distance):
    matrix = distance_matrix(full_model, ["", "Roman consuls", "the qqq"], distance=distance)
    assert np.isfinite(matrix).tolist() == [[False] * 3, [False, True, False], [False] * 3]
    assert np.isinf(distance_matrix(full_model, ["consuls"], [""], distance)).all()
    assert distance_matrix(full_model, ["consuls"], [], distance).shape == (1, 0)
    assert not len(text_space(full_model, ["consuls"], distance).nearest("", 1)[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: distance_matrix(model, ["a"], distance="cosine"), "one of hotter"),
        (lambda model: distance_matrix(model, "one text"), "list of texts"),
        (lambda model: distance_matrix(model, ["a", None]), "row 1 is not a string"),
        (lambda model: distance_matrix(model, [""] * 10_001), "too many"),
        (lambda model: text_space(model, ["a"]).nearest("a", 0), "at least 1"),
        (lambda model: text_space(model, [" ".join(model.vocabulary.words)], "wmd"), "at most 1,000"),
        (lambda model: text_space(replace(model, static_costs=np.zeros(0)), [], "hott"), "--vectors"),
    ],
)
def test_bad_input_is_named(full_model, call, message):
    with pytest.raises(InputError, match=message):
        call(full_model)


def test_the_command_writes_the_index_as_csv(run, both, full_model, pages, tmp_path):
    run("distances", "--index", both, "--out", tmp_path / "all.csv")
    header, *rows = csv.reader((tmp_path / "all.csv").read_text().splitlines())
    text_of = {page.id: page.text for page in pages}
    assert header[1:] == [row[0] for row in rows] == sorted(text_of)
    expected = distance_matrix(full_model, map(text_of.get, header[1:]))
    assert np.array([row[1:] for row in rows], dtype=float) == pytest.approx(expected)


def test_the_command_compares_files(run, both, full_model, texts, tmp_path):
    (tmp_path / "new.csv").write_text("id,text\nnew,The Senate of Rome\n")
    against = SAMPLE / "en" / "pages.jsonl"
    arguments = "distances", tmp_path / "new.csv", "--against", against, "--index", both, "--distance", "WMD"
    run(*arguments, "--out", tmp_path / "m.npy")
    expected = distance_matrix(full_model, ["The Senate of Rome"], texts, "wmd")
    assert np.load(tmp_path / "m.npy") == pytest.approx(expected)
    assert json.loads((tmp_path / "m.ids.json").read_text())["rows"] == ["new"]
    with pytest.raises(InputError, match=r"\.csv or \.npy"):
        run(*arguments, "--out", tmp_path / "m.txt")
