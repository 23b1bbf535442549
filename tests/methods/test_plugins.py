"""The example package, installed for real, beside a package of broken plugins."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import COLD_WAR, COLD_WAR_PAGES, ROOT, SAMPLE, hotter

PAGES = SAMPLE / "en" / "pages.jsonl"
BROKEN = """
[hotter_rerank.topic_models]
crashing = crashing:train
[hotter_rerank.signals]
leaving = leaving:signal
[hotter_rerank.explainers]
constant = math:pi
[hotter_rerank.readers]
lost = no_such_module:read
[hotter_rerank.taggers]
absent = no_such_module:open [more]
"""
BLENDED = """
import sys
from hotter_rerank import Reranker
from hotter_rerank.ranking.blend import Blend
from hotter_rerank.ranking.rankers import rank

found = Reranker.open(sys.argv[1]).candidates("war")
order = rank(found.evidence, "default", Blend({"length": {"always": 1}})).order
print(found.evidence.pages.headers["length"][order].tolist())
"""


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """The environment of a process that sees both packages."""
    folder = tmp_path_factory.mktemp("plugins")
    source, target = shutil.copytree(ROOT / "examples" / "plugin", folder / "source"), folder / "site"
    pip = (
        ["uv", "pip", "install", "--python", sys.executable]
        if shutil.which("uv")
        else [sys.executable, "-m", "pip", "install"]
    )
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, *offline, "--target", target, source], check=True, cwd=folder)
    (record := target / "broken-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(BROKEN)
    (target / "crashing.py").write_text("raise RuntimeError('no licence')")
    (target / "leaving.py").write_text("raise SystemExit(0)")
    return {"PYTHONPATH": str(target)}


@pytest.fixture(scope="module")
def index(env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugged")
    (folder / "play.fountain").write_text("A zeppelin lands.\n\n===\n\nThe zeppelin leaves Atlantis.\n")
    choices = "--topic-model", "nmf", "--encoder", "letters:64", "--tagger", "capitals"
    hotter("index", PAGES, folder / "play.fountain", "--index", folder / "index", *choices, env=env)
    return folder / "index"


def test_listing_imports_nothing(env):
    rows = json.loads(hotter("plugins", "--json", env=env).stdout)
    kinds = {
        package: [row["kind"] for row in rows if row["package"] == package]
        for package in ("hotter-example", "hotter-rerank")
    }
    assert kinds["hotter-example"] == [
        "topic_models",
        "encoders",
        "signals",
        "explainers",
        "readers",
        "taggers",
    ]
    assert set(kinds["hotter-rerank"]) == set(kinds["hotter-example"])
    assert "crashing" in {row["name"] for row in rows}


def test_checking_names_each_fault(env):
    result = hotter("plugins", "--check", env=env, check=False)
    states = {line.split()[0]: line for line in result.stdout.splitlines()}
    assert result.returncode == 1
    assert states["nmf"].endswith("ok") and states["lda"].endswith("ok")
    assert "no licence" in states["crashing"] and "SystemExit" in states["leaving"]
    assert "not a function" in states["constant"] and "No module named" in states["lost"]
    assert "pip install 'broken[more]'" in states["absent"]


def test_the_examples_train_read_and_explain(env, index):
    found = hotter(
        "search",
        f"{COLD_WAR} in Atlantis",
        "--index",
        index,
        "--explainer",
        "shared",
        "--top",
        20,
        "--json",
        env=env,
    )
    hits = json.loads(found.stdout)
    assert len({hit["id"] for hit in hits[:5]} & COLD_WAR_PAGES) >= 3
    (play,) = [hit for hit in hits if hit["text"] == "The zeppelin leaves Atlantis."]
    assert (play["page"], play["explanation"]["keyword"]) == (2, "Atlantis")


def test_the_example_signal_enters_a_blend(env, index):
    result = subprocess.run(
        [sys.executable, "-c", BLENDED, index], env=os.environ | env, capture_output=True, check=True
    )
    lengths = json.loads(result.stdout)
    assert lengths == sorted(lengths, reverse=True) and lengths[0] > lengths[-1]


def test_using_a_broken_plugin_fails_before_any_work(env, tmp_path):
    result = hotter(
        "index", PAGES, "--index", tmp_path / "new", "--topic-model", "crashing", env=env, check=False
    )
    assert (
        result.returncode == 1 and "topic model 'crashing' (crashing:train) failed to load" in result.stderr
    )
    assert not (tmp_path / "new").exists()


def test_without_hanta_the_error_gives_the_install_command(tmp_path):
    script = "import sys; sys.modules['HanTa'] = None; from hotter_rerank.cli import main; main()"
    command = [sys.executable, "-c", script, "index", PAGES, "--index", tmp_path, "--tagger", "hanta"]
    assert (
        "pip install 'hotter-rerank[hanta]'" in subprocess.run(command, capture_output=True, text=True).stderr
    )
