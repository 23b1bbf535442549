"""Run any encoder that transformers knows, in torch, on CUDA when present."""

from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModel
from transformers.utils import logging

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError


def load_network(folder: Path, layer: int) -> Callable[[Ints, int], Floats]:
    """A function from the subword ids of one window to their vectors at `layer`."""
    logging.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        model = AutoModel.from_pretrained(folder).float().to(device).eval()
    except (OSError, ValueError) as error:
        raise InputError(f"The encoder in {folder} cannot be loaded: {error}") from error

    def network(ids: Ints, _threads: int) -> Floats:
        # Windows already run side by side; more threads inside torch can also hang after a fork.
        torch.set_num_threads(1)
        with torch.inference_mode():
            output = model(input_ids=torch.from_numpy(ids)[None].to(device), output_hidden_states=True)
        vectors: Floats = output.hidden_states[layer][0].cpu().numpy()
        return vectors

    return network
