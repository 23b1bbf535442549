from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hotter_rerank.errors import InputError
from hotter_rerank.topics.positional import Embeddings, Feature, Positions, Window, average, fit, random_start
from hotter_rerank.topics.positional.cooccurrence import btm_positions, wntm_positions
from hotter_rerank.topics.positional.hierarchy import fit_pairs, fit_triples
from tests.topics import planted

DOCUMENTS = planted.documents()
PLSA = Positions.of_documents(DOCUMENTS, planted.TERMS)
TRIPLES = PLSA.with_feature("sentence", np.arange(len(PLSA)) // 8)
EXACT = {
    "plsa": PLSA,
    "triples": TRIPLES,
    "tags and books": PLSA.with_feature("tag", PLSA.words % 3).with_modality("book", np.arange(80) % 5),
    "btm": btm_positions(DOCUMENTS, planted.TERMS, 3),
    "wntm": wntm_positions(DOCUMENTS, planted.TERMS, 3),
}


def normalised(vectors):
    return vectors / vectors.sum(axis=-1, keepdims=True)


def position_vectors(positions, embeddings, window=None):
    each = Feature("position", np.arange(len(positions)), len(positions))
    return average(positions, embeddings, each, window or Window(0))


def test_one_pass_worked_by_hand():
    positions = Positions.of_documents([np.array([0, 1])], terms=2)
    vectors = {"word": np.array([[0.5, 0.5], [0.2, 0.8]]), "document": np.array([[0.5, 0.5]])}
    found = fit(positions, Embeddings(vectors, prior=np.array([0.25, 0.75])), passes=1)
    assert_allclose(found.words, [[3 / 4, 1 / 4], [3 / 7, 4 / 7]], rtol=1e-5)
    assert_allclose(found.vectors["document"], [[33 / 56, 23 / 56]], rtol=1e-5)


def test_word_and_document_give_textbook_plsa():
    start = fit(PLSA, random_start(PLSA, 5, seed=0), 1)
    counts = np.array([np.bincount(document, minlength=planted.TERMS) for document in DOCUMENTS])
    theta, phi = start.vectors["document"], normalised(start.words.T * counts.sum(axis=0))
    for _ in range(5):
        likelihood = (counts * np.log(theta @ phi / normalised(counts.sum(axis=0)))).sum() / counts.sum()
        ratio = counts / (theta @ phi)
        theta, phi = normalised(theta * (ratio @ phi.T)), normalised(phi * (theta.T @ ratio))
    for positions in (PLSA, PLSA.merged()):
        found = fit(positions, start, 5)
        assert_allclose(found.vectors["document"], theta, atol=1e-4)
        assert found.gains[-1] == pytest.approx(likelihood, abs=1e-4)


@pytest.mark.parametrize("name", EXACT)
def test_likelihood_never_falls(name):
    # The random start is no joint distribution, so the first figure is no likelihood.
    gains = fit(EXACT[name], random_start(EXACT[name], 6, seed=1), 40).gains[1:]
    assert np.diff(gains).min() > -1e-5
    assert gains[-1] > gains[0] + 0.1


def test_lemma_3_wntm_started_with_equal_vectors_stays_btm():
    start = random_start(EXACT["btm"], 5, seed=0)
    wntm = fit(EXACT["wntm"], replace(start, vectors={"word": start.words, "context": start.words}), 15)
    assert_allclose(wntm.vectors["context"], wntm.words, atol=1e-4)
    assert_allclose(fit(EXACT["btm"], start, 15).words, wntm.words, atol=1e-4)
    assert np.abs(wntm.words - start.words).max() > 0.3


def test_pairs_stay_within_the_radius_and_the_document():
    pairs = btm_positions([np.array([1, 0, 1, 2]), np.array([3])], terms=4, radius=2)
    found = zip(
        *(feature.classes.tolist() for feature in pairs.features), pairs.weights.tolist(), strict=True
    )
    assert set(found) == {(0, 1, 2), (1, 1, 1), (0, 2, 1), (1, 2, 1)}


@pytest.mark.parametrize("refits", [0, 1, 3])
def test_online_windows_equal_stored_ones(refits):
    random = np.random.default_rng(0)
    lengths = [700, 0, 1, 2, 5]  # the first spans three blocks
    positions = Positions.of_documents([random.integers(20, size=length) for length in lengths], 20)
    embeddings = replace(random_start(positions, 3, seed=0), prior=np.array([0.2, 0.3, 0.5]))
    gaps = np.abs(np.subtract.outer(*[np.arange(len(positions))] * 2))
    near = (gaps > 0) & (gaps <= 4) & np.equal.outer(positions.documents, positions.documents)
    psi = embeddings.words[positions.words]
    stored = psi * embeddings.vectors["document"][positions.documents] / embeddings.prior
    for _ in range(refits + 1):
        windows = np.where(near.any(axis=1, keepdims=True), near @ psi, embeddings.prior)
        psi = normalised(stored * windows / embeddings.prior)
    assert_allclose(position_vectors(positions, embeddings, Window(4, refits)), psi, atol=1e-5)


def test_the_scheme_of_pairs_makes_the_same_first_update_as_equation_5():
    start = fit(TRIPLES, random_start(TRIPLES, 4, seed=0), 1)
    # The prior moves between the two half steps, which is all that tells them apart.
    assert_allclose(fit_pairs(TRIPLES, start, 1).words, fit_triples(TRIPLES, start, 1).words, atol=0.02)


@pytest.mark.parametrize("scheme", [fit_triples, fit_pairs])
def test_a_hierarchy_finds_each_sentence_s_topic(scheme):
    found = scheme(TRIPLES, fit(PLSA, random_start(PLSA, planted.TOPICS, seed=0), 60), 3)
    expected = planted.learned_topics(found.words)[np.ravel(planted.plans())]
    assert (found.vectors["sentence"].argmax(axis=1) == expected).all()
    of_sentences = found.vectors["sentence"].reshape(len(DOCUMENTS), -1, planted.TOPICS).mean(axis=1)
    assert_allclose(found.vectors["document"], of_sentences, atol=1e-5)


def test_an_empty_document_gets_the_prior():
    positions = Positions.of_documents([*DOCUMENTS, np.array([])], planted.TERMS)
    found = fit(positions, random_start(positions, 3, seed=0), 2)
    assert_allclose(found.vectors["document"][-1], found.prior, rtol=1e-5)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Positions.of_words([np.array([5])], 5), "between 0 and 4"),
        (lambda: Positions.of_words([np.array([-1])], 5), "between 0 and 4"),
        (lambda: Positions.of_words([np.array([0.5])], 5), "one integer"),
        (lambda: Positions.of_documents([], 5), "no words"),
        (lambda: PLSA.with_feature("tag", [0, 1]), "one integer"),
        (lambda: PLSA.with_feature("word", PLSA.words % 2), "same size"),
        (lambda: PLSA.with_modality("book", [0]), "80 documents"),
        (lambda: replace(PLSA, bounds=PLSA.bounds + 1), "bounds"),
        (lambda: replace(PLSA, weights=-PLSA.weights), "weights"),
        (lambda: fit_pairs(PLSA, random_start(PLSA, 2, 0), 1), "no feature named 'sentence'"),
        (lambda: btm_positions([np.array([0]), np.array([1])], 2, 5), "no pairs"),
        (lambda: random_start(PLSA, 0, 0), "at least one topic"),
        (lambda: fit(PLSA, random_start(PLSA, 2, 0), 0), "at least one pass"),
        (lambda: fit(PLSA, random_start(Positions.of_words([np.array([0])], 1), 2, 0), 1), "shape"),
        (lambda: Window(-1), "negative"),
    ],
)
def test_bad_input_is_refused(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
