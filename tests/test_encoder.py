import shutil

import numpy as np
import pytest

from hotter_rerank import Indexer, Reranker
from hotter_rerank.arrays import unit_rows
from hotter_rerank.embeddings import quantized
from hotter_rerank.embeddings.bert import open_bert
from hotter_rerank.errors import InputError, JobError, StoreError
from hotter_rerank.model.training import ENGLISH_ENCODER
from hotter_rerank.stores.encoders import check_encoder


@pytest.fixture(scope="module")
def encoder():
    return open_bert(ENGLISH_ENCODER, -1, 2)


@pytest.mark.parametrize("layer", [-1, 3])
def test_eight_bit_vectors_agree_with_torch(pages, layer, monkeypatch):
    (fast,) = open_bert(ENGLISH_ENCODER, layer, 1).encode([pages[0].text])
    monkeypatch.setattr(quantized, "can_run", lambda *_: False)
    (exact,) = open_bert(ENGLISH_ENCODER, layer, 1).encode([pages[0].text])
    assert np.array_equal(fast.spans, exact.spans)
    assert not np.array_equal(fast.vectors, exact.vectors)
    assert unit_rows(fast.vectors.mean(axis=0)) @ unit_rows(exact.vectors.mean(axis=0)) > 0.98
    assert np.median((unit_rows(fast.vectors) * unit_rows(exact.vectors)).sum(axis=1)) > 0.97


def test_a_long_page_is_read_to_its_end(encoder, pages):
    text = " ".join(page.text for page in pages[:8])
    (subwords,) = encoder.encode([text])
    assert len(subwords.vectors) > 700
    assert "".join(text[start:end] for start, end in subwords.spans) == "".join(text.split())
    assert np.linalg.norm(subwords.vectors, axis=1).min() > 0.1


def test_a_text_is_encoded_the_same_alone_and_in_a_batch(encoder, pages):
    (alone,) = encoder.encode([pages[1].text])
    _, blank, together = encoder.encode([pages[0].text, "", pages[1].text])
    assert np.array_equal(alone.vectors, together.vectors)
    assert blank.vectors.shape == (0, 384)


def test_what_is_no_encoder_or_layer_is_named(tmp_path, pages):
    with pytest.raises(InputError, match="layers 0 to 6"):
        open_bert(ENGLISH_ENCODER, 7, 1)
    with pytest.raises(InputError, match=r"config\.json"):
        open_bert(tmp_path, -1, 1)
    with pytest.raises((InputError, JobError), match="no folder"):
        Indexer.open(tmp_path / "books").index(pages, encoder="/no/such/folder")


def test_an_index_keeps_working_when_its_encoder_folder_is_gone(tmp_path, pages, quick):
    folder = shutil.copytree(quick["encoder"], tmp_path / "encoder")
    Indexer.open(tmp_path / "books").index(pages, encoder=folder)
    shutil.rmtree(folder)
    assert Reranker.open(tmp_path / "books").search("Berlin wall")


def test_another_encoder_than_the_models_is_refused(model, quick):
    with pytest.raises(StoreError, match="has changed"):
        check_encoder(open_bert(quick["encoder"], -1, 1), model)
