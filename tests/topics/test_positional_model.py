from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hotter_rerank.errors import InputError
from hotter_rerank.pages import Page
from hotter_rerank.topics.positional import Configuration, PositionalModel, load_model, save_model, storage
from hotter_rerank.topics.positional.configurations import Kind
from hotter_rerank.topics.positional.senses import word_senses
from tests.topics import planted
from tests.topics.planted import BLOCK, TOPICS, WORDS

PAGES = planted.pages()


def train(kind="plsa", **options):
    return PositionalModel.train(PAGES, Configuration(kind, TOPICS), language="en", **options)


def learned_topics(model):
    return planted.learned_topics([model.bag_of_words(word) for word in WORDS])


@pytest.fixture(scope="module")
def model():
    return train()


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_kind_recovers_the_planted_topics(kind):
    model = train(kind)
    assert set(model.keywords(learned_topics(model)[2], BLOCK)) == set(WORDS[2 * BLOCK : 3 * BLOCK])


@pytest.mark.parametrize("kind", ["plsa", "window", "hierarchy"])
def test_books_and_tags_are_embedded(kind):
    def tagger(words):
        return [f"block {WORDS.index(word.lower()) // BLOCK}" for word in words]

    model = train(kind, modalities=["book", "year"], tagger=tagger)
    for number, topic in enumerate(learned_topics(model)):
        assert model.vector("book", f"book {number}").argmax() == topic
        assert model.vector("tag", f"block {number}")[topic] > 0.9
    assert model.labels["year"] == ["0", "1"]


def test_fitting_drops_the_other_sense_that_the_bag_of_words_keeps(model):
    meant, other = learned_topics(model)[:2]
    text = f"{WORDS[0]} bank"
    assert model.bag_of_words(text)[other] == pytest.approx(0.25, abs=0.05)
    assert model.embed(text)[meant] > 0.99


def test_text_without_known_words_embeds_as_zero(model):
    assert not model.embed("the unheard").any()
    assert not model.bag_of_words("").any()


def test_text_is_segmented_where_the_topic_changes(model):
    found = [(topic, len(sentences)) for topic, sentences in model.segments(PAGES[5].text)]
    assert found == [(learned_topics(model)[1], 4), (learned_topics(model)[2], 2)]


def test_planted_senses_are_recovered(model):
    documents = [model.term_ids(page.text) for page in PAGES]
    senses = word_senses(documents, model.term_ids("bank")[0], model.embeddings)
    meant = np.repeat(np.ravel(planted.plans()), 8)[np.concatenate(planted.documents()) == planted.AMBIGUOUS]
    assert len(senses.vectors) == 2
    assert (senses.vectors.argmax(axis=1)[senses.labels] == learned_topics(model)[meant]).mean() > 0.95
    assert_allclose(senses.shares @ senses.vectors, model.bag_of_words("bank"), atol=0.05)


def test_an_unambiguous_word_has_one_sense(model):
    assert [len(model.senses(word, PAGES)) for word in WORDS[::BLOCK]] == [1, 1, 1, 1, 2]
    assert len(model.senses("bank", PAGES, most=1)) == 1


def test_a_saved_model_answers_the_same(tmp_path):
    model = train("hierarchy", modalities=["book"])
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert loaded.configuration == model.configuration
    assert np.array_equal(loaded.embed(PAGES[5].text), model.embed(PAGES[5].text))
    assert np.array_equal(loaded.vector("document", "p7"), model.vector("document", "p7"))


def test_unreadable_files_are_refused(model, tmp_path, monkeypatch):
    path = tmp_path / "model"
    with pytest.raises(InputError, match="Cannot read"):
        load_model(path)
    save_model(model, path)
    monkeypatch.setattr(storage, "FORMAT", 2)
    with pytest.raises(InputError, match="format 1, not 2"):
        load_model(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="Cannot read"):
        load_model(path)
    with pytest.raises(InputError, match="Cannot write"):
        save_model(model, tmp_path / "missing" / "model")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda _: train("lsa"), "Choose one of"),
        (lambda _: train("btm", modalities=["book"]), "no tags or modalities"),
        (lambda _: train(modalities=["subject"]), "No page has"),
        (lambda _: train(modalities=["word"]), "built-in"),
        (lambda _: train(tagger=lambda words: ["noun"]), "1 tags for 8 words"),
        (lambda _: PositionalModel.train([Page("a", "the and")]), "no word"),
        (lambda model: model.vector("book", "book 0"), "no book"),
        (lambda model: model.senses("unheard", PAGES), "not a single word"),
        (lambda model: model.senses("bank", []), "does not occur"),
    ],
)
def test_bad_input_is_refused(model, mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(model)
