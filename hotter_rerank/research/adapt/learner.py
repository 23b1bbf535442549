"""An encoder that learns to fill in masked subwords, in torch, on CUDA when present."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoModelForMaskedLM, AutoTokenizer, DataCollatorForLanguageModeling
from transformers.utils import logging

from hotter_rerank.arrays import Ints
from hotter_rerank.embeddings.bert import WINDOW
from hotter_rerank.errors import InputError

_NOT_MASKED = -100  # the collator's label for a subword that is not asked for
_LONGEST_GRADIENT = 1.0


@contextmanager
def _seeded(*seed: int) -> Iterator[None]:
    """Masks and dropout follow from the step alone, so a resumed run equals an unbroken one."""
    with torch.random.fork_rng():
        torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
        yield


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers would print a table of the missing head's weights."""
    verbosity = logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


class Learner:
    """Masks as BERT does: 15% of the subwords, of which a tenth are swapped and a tenth kept."""

    def __init__(self, folder: Path, seed: int) -> None:
        try:
            with _quiet(), _seeded(seed):
                self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
                model, loading = AutoModelForMaskedLM.from_pretrained(folder, output_loading_info=True)
            self._collate = DataCollatorForLanguageModeling(self.tokenizer)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            reason = " ".join(str(error).split())[:200]
            raise InputError(f"The encoder in {folder} cannot learn masked words: {reason}") from error
        if getattr(model.config, "max_position_embeddings", WINDOW) < WINDOW:
            raise InputError(f"The encoder in {folder} reads fewer than {WINDOW} subwords at a time.")
        self.lacks_head = bool(loading["missing_keys"])  # as sentence encoders do
        self._seed = seed
        self._model = model.float().to("cuda" if torch.cuda.is_available() else "cpu")
        self._weights = dict(self._model.named_parameters())
        self._optimizer = torch.optim.AdamW(self._weights.values(), fused=True)

    def guess_by_frequency(self, windows: Iterable[Ints]) -> None:
        """Start a new head from how common each subword is, which it would take many steps to learn."""
        bias = self._model.get_output_embeddings().bias
        if bias is not None:
            counts = np.bincount(np.concatenate(list(windows)), minlength=len(bias)) + 0.1
            bias.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))

    def learn(self, windows: Sequence[Ints], step: int, rate: float, only_head: bool) -> None:
        """Take one step of AdamW."""
        self._model.train()
        self._model.base_model.requires_grad_(not only_head)
        self._optimizer.param_groups[0]["lr"] = rate
        with _seeded(self._seed, 1, step):
            loss, masked = self._summed_loss(windows)
        if not loss.isfinite():
            raise InputError(f"Training diverged at step {step}. Start again with a lower learning rate.")
        (loss / max(masked, 1)).backward()
        torch.nn.utils.clip_grad_norm_(self._weights.values(), _LONGEST_GRADIENT)
        self._optimizer.step()
        self._optimizer.zero_grad()

    def loss_on(self, batches: Iterable[Sequence[Ints]]) -> float:
        """The mean loss per masked subword. The masks are the same in every call."""
        self._model.eval()
        with _seeded(self._seed, 2), torch.no_grad():
            losses, counts = zip(*map(self._summed_loss, batches), strict=True)
        return float(sum(losses) / max(sum(counts), 1))

    def _summed_loss(self, windows: Sequence[Ints]) -> tuple[torch.Tensor, int]:
        batch = self._collate([{"input_ids": window.tolist()} for window in windows])
        inputs = {name: batch[name].to(self._model.device) for name in ("input_ids", "attention_mask")}
        labels = batch["labels"].to(self._model.device)
        masked = labels != _NOT_MASKED

        # A small encoder's head costs more than its layers, so the head sees only the masked places.
        def keep_masked(module: Any, arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[masked][None]

        with self._model.base_model.register_forward_hook(keep_masked):
            logits = self._model(**inputs).logits[0]
        return torch.nn.functional.cross_entropy(logits, labels[masked], reduction="sum"), len(logits)

    def state(self) -> dict[str, torch.Tensor]:
        """The weights and the optimiser's moments, by name."""
        tensors = {f"weight/{name}": weight.detach() for name, weight in self._weights.items()}
        for number, moments in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{kind}/{number}": tensor for kind, tensor in moments.items()}
        return tensors

    def restore(self, tensors: dict[str, torch.Tensor]) -> None:
        """The reverse of `state`."""
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            kind, name = key.split("/")
            if kind == "weight":
                self._weights[name].data.copy_(tensor)
            else:
                moments.setdefault(int(name), {})[kind] = tensor.clone()
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})

    def save(self, folder: Path) -> None:
        """Write a Hugging Face checkpoint, head included, so that it can be adapted further."""
        with _quiet():
            self._model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
