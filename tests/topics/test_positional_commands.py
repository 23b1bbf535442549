import json

import pytest
import typer
from typer.testing import CliRunner

from hotter_rerank.cli import positional
from hotter_rerank.errors import InputError
from tests.topics import planted

APP = typer.Typer()
for command in (positional.train, positional.embed, positional.segment, positional.senses):
    APP.command()(command)


def run(*arguments, stdin=None):
    result = CliRunner().invoke(APP, [str(each) for each in arguments], input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def source(tmp_path):
    rows = [{"id": page.id, "text": page.text, "book": page.book} for page in planted.pages()]
    path = tmp_path / "pages.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_train_then_embed_segment_and_find_senses(source, tmp_path):
    model = tmp_path / "model.safetensors"
    trained = run("train", source, "--out", model, "--topics", 4, "--modality", "book", "--language", "en")
    assert [row.get("topic", row.get("value")) for row in trained[2:6]] == [2, 3, "book 0", "book 1"]

    text = f"{planted.WORDS[0]} bank"
    fitted, unknown = run("embed", model, stdin=f"{text}\nunheard\n")
    (averaged,) = run("embed", model, text, "--bag-of-words")
    assert max(fitted["vector"]) > 0.95 > max(averaged["vector"])
    assert unknown == {"text": "unheard", "vector": [0, 0, 0, 0]}

    segments = [row["text"] for row in run("segment", model, source) if row["id"] == "p5"]
    assert [segment.count(".") for segment in segments] == [4, 2]

    senses = run("senses", model, "Bank", source)
    assert [row["share"] for row in senses] == pytest.approx([0.5, 0.5], abs=0.1)
    assert set(senses[0]["keywords"]) & set(senses[1]["keywords"]) <= {"bank"}


def test_a_model_file_that_cannot_be_written_is_refused(source, tmp_path):
    with pytest.raises(InputError, match="folder that exists"):
        run("train", source, "--out", tmp_path)
