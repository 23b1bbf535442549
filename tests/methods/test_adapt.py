"""Continued training of a tiny BERT."""

import json
from dataclasses import replace

import numpy as np
import pytest
from filelock import FileLock
from safetensors.numpy import load_file
from transformers import AutoTokenizer

from hotter_rerank import Indexer, Reranker
from hotter_rerank.embeddings.checkpoints import local_checkpoint
from hotter_rerank.errors import InputError, JobError
from hotter_rerank.research.adapt import Adaptation, adapt_encoder
from hotter_rerank.research.adapt.run import rate_share
from hotter_rerank.research.adapt.windows import cut_windows, shuffled_batches


@pytest.fixture(scope="module")
def settings(quick):
    return Adaptation(quick["encoder"], epochs=2, batch=16, learning_rate=3e-3)


@pytest.fixture(scope="module")
def adapted(tmp_path_factory, texts, settings):
    folder = tmp_path_factory.mktemp("adapted")
    return folder, adapt_encoder(texts, folder, settings, checkpoint_every=3)


def break_off(texts, folder, settings, step):
    def progress(task, done, total):
        if done == step:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        adapt_encoder(texts, folder, settings, progress, checkpoint_every=3)


def test_held_out_loss_falls_in_both_phases(adapted):
    _, outcome = adapted
    losses = dict(outcome.losses)
    assert losses[0] > losses[outcome.head_steps] > losses[outcome.head_steps + outcome.steps]
    assert (outcome.trained_pages, outcome.held_out_pages) == (68, 4)


def test_the_result_is_an_encoder_and_holds_no_pickle(adapted, pages, tmp_path):
    folder, _ = adapted
    assert {file.suffix for file in folder.iterdir()} <= {".json", ".safetensors", ".txt", ""}
    assert not (folder / "checkpoint.safetensors").exists()
    Indexer.open(tmp_path).index(pages, encoder=folder)
    assert "Rome" in Reranker.open(tmp_path).search("consuls of Rome")[0].text


def test_an_encoder_with_a_head_goes_on_from_where_it_stands(adapted, texts, settings, tmp_path):
    folder, first = adapted
    second = adapt_encoder(texts, tmp_path, replace(settings, encoder=str(folder), epochs=0.1))
    assert second.head_steps == 0
    assert second.losses[0][1] == pytest.approx(first.losses[-1][1])


@pytest.mark.parametrize("step", [1, 4, 13])
def test_a_resumed_run_equals_an_unbroken_one(adapted, texts, settings, tmp_path, step):
    folder, outcome = adapted
    break_off(texts, tmp_path, settings, step)
    with pytest.raises(InputError, match="not a Hugging Face encoder"):
        local_checkpoint(tmp_path)
    (tmp_path / ".partial").mkdir()
    (tmp_path / ".partial" / "checkpoint.safetensors").write_text("cut short by a crash")
    seen = []
    resumed = adapt_encoder(
        texts[::-1], tmp_path, settings, lambda _, done, total: total and seen.append(done), 3
    )
    assert step - 3 < seen[0] <= step
    assert resumed == outcome
    assert (tmp_path / "model.safetensors").read_bytes() == (folder / "model.safetensors").read_bytes()


def test_the_encoder_stays_as_it_is_while_a_new_head_learns(texts, settings, tmp_path):
    break_off(texts, tmp_path, settings, 3)
    saved = load_file(tmp_path / "checkpoint.safetensors")
    for name, weight in load_file(f"{settings.encoder}/model.safetensors").items():
        assert (saved[f"weight/bert.{name}"] == weight).all()
    (tmp_path / "checkpoint.safetensors").write_text("damaged")
    with pytest.raises(InputError, match="Delete it"):
        adapt_encoder(texts, tmp_path, settings)


def test_a_folder_belongs_to_one_run(adapted, texts, settings, quick):
    folder, outcome = adapted
    assert adapt_encoder(texts, folder, settings) == outcome
    with pytest.raises(InputError, match=r"\(seed, text\)"):
        adapt_encoder(texts[1:], folder, replace(settings, seed=1))
    with FileLock(folder / ".lock"), pytest.raises(JobError, match="Another"):
        adapt_encoder(texts, folder, settings)
    with pytest.raises(InputError, match="something else"):
        adapt_encoder(texts, quick["encoder"], settings)


def test_no_held_out_page_is_trained_on_even_as_a_reprint(texts, quick):
    tokenizer = AutoTokenizer.from_pretrained(quick["encoder"])
    windows = cut_windows(tokenizer, [*texts, *(text.split(" ", 4)[-1] for text in texts), ""], seed=0)
    assert windows.digest() == cut_windows(tokenizer, texts, seed=0).digest()
    batched = [window for batch in shuffled_batches(windows.trained, 5, [0]) for window in batch]
    assert sorted(map(bytes, batched)) == sorted(bytes(one) for page in windows.trained for one in page)
    assert not set(map(bytes, batched)) & {bytes(one) for page in windows.held_out for one in page}
    assert max(map(len, batched)) <= 128


def test_the_learning_rate_rises_and_falls():
    shares = [rate_share(step, 20) for step in range(20)]
    assert shares[:2] == [0.5, 1] and (np.diff(shares[1:]) < 0).all() and shares[-1] > 0
    assert rate_share(0, 1) == 1


def test_bad_input_is_named(texts, settings, tmp_path):
    with pytest.raises(InputError, match="at least 10 different pages, not 1"):
        adapt_encoder(texts[:1] * 20, tmp_path / "out", settings)
    with pytest.raises(InputError, match="epochs must be"):
        Adaptation(epochs=float("nan"))
    with pytest.raises(InputError, match="at most 500,000,000"):
        adapt_encoder(["a" * 10**6] * 501, tmp_path / "out", settings)
    assert not (tmp_path / "out").exists()


def test_the_command_reads_an_index(run, both, quick, tmp_path):
    arguments = "adapt", "--index", both, "--out", tmp_path, "--encoder", quick["encoder"], "--epochs", 0.3
    outcome = json.loads(run(*arguments, "--json").stdout)
    assert outcome["trained_pages"] == 68
    assert f"{outcome['losses'][-1][1]:.3f}" in run(*arguments).stdout
    with pytest.raises(InputError, match="or --index"):
        run("adapt", "--out", tmp_path)
