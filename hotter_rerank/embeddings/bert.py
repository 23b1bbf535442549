"""Hugging Face encoders of the BERT family, reading texts of any length."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.embeddings.checkpoints import cuda_is_present, local_checkpoint, weight_files
from hotter_rerank.embeddings.protocol import Subwords
from hotter_rerank.errors import InputError

# Short windows are faster, since attention is quadratic, and sentence encoders were trained on them.
WINDOW = 128

Network = Callable[[Ints, int], Floats]  # subword ids (n,), threads -> vectors (n, dimensions)


class BertEncoder:
    """Reads a text in windows. Each window runs alone, so no result depends on its batch."""

    def __init__(
        self, tokenizer: Tokenizer, network: Network, dimensions: int, identity: str, threads: int
    ) -> None:
        self.dimensions = dimensions
        self.identity = identity
        self._network = network
        self._threads = threads
        self._tokenizer = tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" on a page is text
        probe = tokenizer.encode("a")
        first = probe.special_tokens_mask.index(0)
        self._opening = probe.ids[:first]
        self._closing = probe.ids[first + probe.special_tokens_mask.count(0) :]

    def encode(self, texts: Sequence[str]) -> Iterator[Subwords]:
        """Yield the subword vectors of each text, holding only a few texts' worth at a time."""
        if self._threads == 1 or len(texts) == 1:
            yield from (self._encode_one(text, self._threads) for text in texts)
            return
        with ThreadPoolExecutor(self._threads) as pool:
            running: deque[Future[Subwords]] = deque()
            for text in texts:
                running.append(
                    pool.submit(self._encode_one, text, 1)
                )  # whole texts side by side scale better
                if len(running) > 2 * self._threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()

    def _encode_one(self, text: str, threads: int) -> Subwords:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        ids = encoding.ids
        spans = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2)
        vectors = np.empty((len(ids), self.dimensions), dtype=np.float32)
        skip = len(self._opening)
        for start, end in _windows(encoding.word_ids, WINDOW - skip - len(self._closing)):
            window = np.array(self._opening + ids[start:end] + self._closing, dtype=np.int64)
            vectors[start:end] = self._network(window, threads)[skip : skip + end - start]
        return Subwords(spans, vectors)


def _windows(words: list[int | None], size: int) -> Iterator[tuple[int, int]]:
    """Cut subwords into windows of about equal length, between words where possible."""
    start = 0
    while start < len(words):
        left = len(words) - start
        end = start + min(size, -(-left // -(-left // size)) + 4, left)
        if end < len(words):
            end = next((cut for cut in range(end, start, -1) if words[cut] != words[cut - 1]), end)
        yield start, end
        start = end


def open_bert(name: str | Path, layer: int, threads: int) -> BertEncoder:
    """Open an encoder by its Hugging Face name or folder.

    Plain BERT on a CPU runs in 8-bit ONNX Runtime; other architectures, and CUDA, run in torch.
    """
    folder = local_checkpoint(name)
    config: dict[str, Any] = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    layers = config.get("num_hidden_layers") or config.get("n_layers") or 0
    if not -layers - 1 <= layer <= layers:
        raise InputError(f"{name} has the layers 0 to {layers}; there is no layer {layer}.")
    layer %= layers + 1
    checksum = weights_checksum(folder)

    from hotter_rerank.embeddings import quantized

    if quantized.can_run(folder, config) and not cuda_is_present():
        network = quantized.load_network(folder, config, layer, checksum)
    else:
        from hotter_rerank.embeddings import full_precision

        network = full_precision.load_network(folder, layer)
    tokenizer = _load_tokenizer(folder)
    dimensions = network(np.array(tokenizer.encode("a").ids, dtype=np.int64), threads).shape[1]
    return BertEncoder(tokenizer, network, dimensions, f"{checksum}/layer-{layer}", threads)


def _load_tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    from transformers import AutoTokenizer

    tokenizer: Tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    return tokenizer


def weights_checksum(folder: Path) -> str:
    """Changes whenever the checkpoint's weights do."""
    digest = hashlib.sha256()
    for path in weight_files(folder):
        with path.open("rb") as weights:
            digest.update(hashlib.file_digest(weights, "sha256").digest())
    return digest.hexdigest()[:16]
