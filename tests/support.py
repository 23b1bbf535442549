"""What tests in several folders need."""

import json
import os
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import numpy as np

from hotter_rerank.sources import read_pages
from hotter_rerank.stores.catalogue import load_model, read_catalogue
from hotter_rerank.stores.cluster.calls import Call, ask, lines_of
from hotter_rerank.stores.cluster.connections import UrlConnection
from hotter_rerank.stores.protocol import EVERYTHING, Slot

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "examples" / "sample"
COLD_WAR = "Explain the causes of the Cold War"
COLD_WAR_PAGES = {
    f"{book}-{page}"
    for book, first in (("paths", 21), ("modern", 17), ("citizens", 13))
    for page in range(first, first + 4)
}


def sample_pages(language):
    def refuse(problem):
        raise AssertionError(problem)

    return list(read_pages([SAMPLE / language / "pages.jsonl"], refuse))


def new_name():
    """An index name that no other test uses."""
    return f"test-{uuid4().hex[:10]}"


def hotter(*arguments, env=None, check=True):
    """Run the real command."""
    command = [sys.executable, "-m", "hotter_rerank.cli", *map(str, arguments)]
    result = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=300
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert not check or result.returncode == 0, result.stderr
    return result


def live_slot(store):
    catalogue = read_catalogue(store)
    return Slot(catalogue.live, load_model(store, catalogue.live_entry.id))


def stored_features(store):
    """Each page's current features by id; None where there are none."""
    return {entry.ref.id: entry.features for entry in store.scan(live_slot(store), EVERYTHING)}


class Owner:
    """A library's own access to its cluster."""

    def __init__(self, url):
        self.url = url
        self.connection = UrlConnection(url)

    def __call__(self, method, path, body=None, **params):
        return ask(self.connection, Call(method, path, body, params))

    def create(self, pages=(), name=None, **definition):
        """An index with the fields `content`, `work` and `leaf`, unless other mappings are given."""
        name = name or new_name()
        properties = {"content": {"type": "text"}, "work": {"type": "keyword"}, "leaf": {"type": "integer"}}
        self("PUT", f"/{name}", {"mappings": {"properties": properties}} | definition)
        self.put(
            name, {page.id: {"content": page.text, "work": page.book, "leaf": page.page} for page in pages}
        )
        return name

    def put(self, index, documents, meta=lambda id_: {}):
        lines = [
            line
            for id_, source in documents.items()
            for line in ({"index": {"_id": id_} | meta(id_)}, source)
        ]
        if lines:
            assert not self("POST", f"/{index}/_bulk", lines_of(lines), refresh="true")["errors"]

    def documents(self, index):
        """Everything about the documents that a write would change."""
        self("POST", f"/{index}/_refresh")
        body = {"size": 10_000, "version": True, "seq_no_primary_term": True}
        hits = self("POST", f"/{index}/_search", body)["hits"]["hits"]
        return {
            (hit["_index"], hit["_id"]): (hit["_version"], hit["_seq_no"], hit["_source"]) for hit in hits
        }

    def indices_about(self, name):
        return sorted(self("GET", f"/*{name}*/_alias", expand_wildcards="all"))


def write_tiny_bert(folder, pages, seed=0):
    """A BERT checkpoint with one layer and random weights, whose subwords are letters and common words."""
    from safetensors.numpy import save_file
    from tokenizers import BertWordPieceTokenizer

    words = sorted({word for page in pages for word in page.text.lower().split() if word.isalpha()})
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    subwords = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *letters,
        *(f"##{one}" for one in letters),
        *words,
    ]
    vocabulary = {subword: number for number, subword in enumerate(dict.fromkeys(subwords))}
    BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    size, random = 32, np.random.default_rng(seed)
    tables = {"word": len(vocabulary), "position": 128, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(0, 1 / (1 + place) ** 2, (rows, size))
        for place, (name, rows) in enumerate(tables.items())
    }
    layer = "encoder.layer.0"
    for name in (
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ):
        weights |= {
            f"{layer}.{name}.weight": random.normal(0, 0.1, (size, size)),
            f"{layer}.{name}.bias": np.zeros(size),
        }
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(size), f"{name}.LayerNorm.bias": np.zeros(size)}
    save_file(
        {name: array.astype(np.float32) for name, array in weights.items()},
        folder / "model.safetensors",
        {"format": "pt"},
    )
    config = {
        "model_type": "bert", "vocab_size": len(vocabulary), "hidden_size": size, "intermediate_size": size,
        "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 128,
    }  # fmt: skip
    (folder / "config.json").write_text(json.dumps(config))
    return folder
