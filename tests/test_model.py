from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotter_rerank import Indexer, Page, Reranker
from hotter_rerank.errors import HotterError, InputError, StoreError
from hotter_rerank.model.features import MAX_BYTES, NO_PAGE, reused, unpack_features
from hotter_rerank.model.featurize import features_of
from hotter_rerank.model.model import Model
from hotter_rerank.model.topics import learn_topics
from hotter_rerank.model.training import Training
from hotter_rerank.ranking.blend import shipped_blend
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.query import Query
from hotter_rerank.ranking.rankers import rank
from hotter_rerank.topics.inference import infer_mix, truncate_mix
from tests.support import COLD_WAR


def test_the_seed_decides_the_topics(pages):
    texts = [page.text for page in pages]
    first, again, other = (learn_topics(texts, Training(seed=seed))[0].term_topics for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_inference_finds_the_mix_that_made_the_text():
    term_topics = np.array([[0.5, 0, 0], [0.5, 0, 0], [0, 1, 0], [0, 0, 1]], dtype=np.float32)
    assert infer_mix(np.array([0, 1, 0, 2, 99]), term_topics) == pytest.approx([0.75, 0.25, 0])
    assert not infer_mix(np.array([99]), term_topics).any()
    assert truncate_mix(np.array([0.5, 0.3, 0.2])) == pytest.approx([0.625, 0.375, 0])


def test_topic_costs_are_a_metric(model):
    costs = model.costs
    assert np.array_equal(costs, costs.T)
    assert np.array_equal(costs > 0, ~np.eye(len(costs), dtype=bool))
    assert (costs[:, None, :] <= costs[:, :, None] + costs[None] + 1e-12).all()


def test_a_model_keeps_its_id_and_notices_damage(model):
    packed = model.to_bytes()
    assert Model.from_bytes(packed).id == model.id
    for damaged, cause in [
        (packed[:-1], "damaged"),
        (packed[:-9] + bytes([packed[-9] ^ 1]) + packed[-8:], "damaged"),
        (packed[:6] + b"\x63\x00" + packed[8:], "Upgrade"),
        (b"\x80\x04pickle", "not in a format"),
    ]:
        with pytest.raises(StoreError, match=cause):
            Model.from_bytes(damaged)


def test_features_come_back_as_they_went_in(model, pages):
    unpacked = unpack_features(model, [features_of(model, page) for page in (Page("blank", ""), pages[3])])
    terms = model.vocabulary.ids(pages[3].text)
    assert np.array_equal(unpacked.terms_of(1), terms)
    assert unpacked.mixes.dense(len(model.topics))[1] == pytest.approx(model.topics.mix(terms), abs=1e-4)
    assert unpacked.embeddings[1] @ model.estimated_embedding(terms) > 0.999
    assert unpacked.headers["page"].tolist() == [NO_PAGE, pages[3].page]
    assert unpacked.dominant_topics().tolist() == [-1, model.topics.mix(terms).argmax()]


def test_a_very_long_page_fits_in_four_kilobytes_with_its_last_word(model, pages):
    text = " ".join(page.text for page in pages[:30]) * 20 + " quagga"
    features = features_of(model, Page("long", text))
    assert len(features) <= MAX_BYTES
    assert set(unpack_features(model, [features]).terms) == set(model.vocabulary.ids(text))


def test_features_are_reused_only_for_the_same_text_and_model(model, pages):
    features, moved = features_of(model, pages[0]), replace(pages[0], book="Other", page=9)
    assert reused(features, model, moved) == features_of(model, moved) != features
    assert reused(features, model, replace(moved, text=moved.text + "!")) is None
    assert reused(features, replace(model, id="0" * 16), moved) is None
    with pytest.raises(StoreError, match="another model"):
        unpack_features(replace(model, id="0" * 16), [features])


@given(
    st.lists(st.tuples(st.integers(0, 140), st.integers(0, 255)), max_size=6),
    st.sampled_from([None, 0, 30, -1]),
)
@settings(derandomize=True, max_examples=300, deadline=None)
def test_damaged_features_are_refused_or_harmless(model, pages, changes, end):
    damaged = bytearray(features_of(model, pages[0]))
    for place, value in changes:
        damaged[place] = value
    try:
        unpacked = unpack_features(model, [bytes(damaged[:end]), features_of(model, pages[1])])
    except StoreError:
        return
    ranking = rank(Evidence(Query(COLD_WAR, model), unpacked, np.ones(2)), "default", shipped_blend())
    assert np.isfinite(ranking.scores).all()


@pytest.mark.parametrize("variant", ["S", "A", "M"])
def test_each_variant_gives_a_working_index(tmp_path, pages, quick, variant):
    Indexer.open(tmp_path).index(pages, variant=variant, **quick)
    reranker = Reranker.open(tmp_path)
    assert reranker.live.current().model.topics.training.variant == variant
    assert len(reranker.live.current().representatives.refs) > 20
    assert "Berlin" in reranker.search("Berlin wall")[0].text


@pytest.mark.parametrize("texts", [["Rome"], ["Rome fell.", "Rome fell.", ""], ["1 2 3", "Rome 4"]])
def test_even_a_tiny_corpus_can_be_searched(tmp_path, quick, texts):
    Indexer.open(tmp_path).index([Page(str(number), text) for number, text in enumerate(texts)], **quick)
    assert {hit.text for hit in Reranker.open(tmp_path).search("rome")} == {
        one for one in texts if "Rome" in one
    }


def test_a_corpus_without_words_is_refused(tmp_path, quick):
    with pytest.raises(HotterError, match="no words"):
        Indexer.open(tmp_path).index([Page("a", ""), Page("b", "... the")], **quick)


@pytest.mark.parametrize(
    ("settings_", "cause"),
    [
        ({"topics": 1}, "from 2"),
        ({"variant": "X"}, "one of"),
        ({"topic": 5}, "no setting"),
        ({"variant": "static"}, "GloVe"),
    ],
)
def test_bad_settings_are_named(tmp_path, pages, settings_, cause):
    with pytest.raises(InputError, match=cause):
        Indexer.open(tmp_path).index(pages, **settings_)
