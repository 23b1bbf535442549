"""Imports point one way."""

import ast

import pytest

from tests.support import ROOT

# Each may import those that stand before it.
LAYERS = [
    "errors", "arrays", "progress", "pages", "plugins", "text", "transport", "topics", "embeddings",
    "sources", "model", "ranking", "stores", "reranker", "integration", "indexing", "research",
    "service", "cli",
]  # fmt: skip
PACKAGE = ROOT / "hotter_rerank"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_part_has_its_place():
    parts = {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}
    assert parts == {"__init__", *LAYERS}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_lower_ones(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        for top, *rest in imported_by(path):
            assert top != "hotter_workers", path
            assert top != "hotter_rerank" or rest[0] in allowed, f"{path} imports {rest[0]}"


def test_ranking_does_no_input_or_output():
    libraries = {name[0] for path in PACKAGE.glob("ranking/*.py") for name in imported_by(path)}
    assert "numpy" in libraries
    assert not libraries & {"sqlite3", "socket", "httpx", "elasticsearch", "elastic_transport", "tantivy"}
