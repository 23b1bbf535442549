"""The output folder: a checkpoint while training runs, then an encoder. No step leaves it half written."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from hotter_rerank.errors import InputError, JobError

Losses = list[tuple[int, float]]

_PLAN, _LOSSES, _CHECKPOINT = "adaptation.json", "losses.json", "checkpoint.safetensors"
_CONFIG = "config.json"  # moved in last: without it, nobody takes the folder for an encoder
_LOCK, _SCRATCH = ".lock", ".partial"


class AdaptationFolder:
    """Belongs to one plan: the same encoder, text and settings."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._scratch = path / _SCRATCH
        others = {entry.name for entry in path.iterdir()} - {_LOCK, _SCRATCH} if path.is_dir() else set()
        if path.is_file() or (others and _PLAN not in others):
            raise InputError(f"{path} holds something else. Name a new or empty folder.")

    @contextmanager
    def claimed(self, plan: dict[str, Any]) -> Iterator[None]:
        """Keep other runs out, and refuse a folder that was begun with another plan."""
        self._path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._path / _LOCK, timeout=0):
                if not (self._path / _PLAN).exists():
                    self._publish(lambda into: (into / _PLAN).write_text(json.dumps(plan, indent=2)))
                begun = self._json(_PLAN)
                if changed := [name for name in plan if begun.get(name) != plan[name]]:
                    raise InputError(
                        f"{self._path} was begun with other settings ({', '.join(changed)}). "
                        "Repeat that command to resume, or name a new folder."
                    )
                yield
        except Timeout:
            raise JobError(f"Another adaptation is writing to {self._path}.") from None

    def final_losses(self) -> Losses | None:
        """None unless the encoder is complete."""
        return list(map(tuple, self._json(_LOSSES))) if (self._path / _CONFIG).exists() else None

    def resume(self, restore: Callable[[dict[str, Tensor]], None]) -> Losses:
        """Hand the checkpoint to `restore`. Returns the losses up to its step; none without a checkpoint."""
        file = self._path / _CHECKPOINT
        if not file.exists():
            return []
        try:
            restore(load_file(file))
            with safe_open(file, "pt") as checkpoint:
                return list(map(tuple, json.loads(checkpoint.metadata()["losses"])))
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{file} is damaged ({error}). Delete it to start again.") from error

    def checkpoint(self, tensors: dict[str, Tensor], losses: Losses) -> None:
        """Replace the checkpoint."""
        self._publish(lambda into: save_file(tensors, into / _CHECKPOINT, {"losses": json.dumps(losses)}))

    def finish(self, save_encoder: Callable[[Path], None], losses: Losses) -> None:
        """Replace the checkpoint by the encoder."""
        self._publish(lambda into: (into / _LOSSES).write_text(json.dumps(losses)))
        self._publish(save_encoder)
        (self._path / _CHECKPOINT).unlink(missing_ok=True)

    def _json(self, name: str) -> Any:
        try:
            return json.loads((self._path / name).read_bytes())
        except ValueError as error:
            raise InputError(f"{self._path / name} is damaged ({error}). Name a new folder.") from error

    def _publish(self, write: Callable[[Path], object]) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir()
        try:
            write(self._scratch)
        except SafetensorError as error:  # its name for a full disk
            raise InputError(f"Cannot write to {self._path}: {error}") from error
        for file in sorted(self._scratch.iterdir(), key=lambda file: file.name == _CONFIG):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
            file.chmod(self._scratch.stat().st_mode & 0o666)  # safetensors writes for its owner alone
            file.replace(self._path / file.name)
        self._scratch.rmdir()
