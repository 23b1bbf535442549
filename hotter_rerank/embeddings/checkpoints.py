"""Find an encoder's files, and the hardware to run it on."""

import ctypes
import os
import sys
from pathlib import Path

from hotter_rerank.errors import InputError

_SETTINGS = ["config.json", "tokenizer*", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model"]
_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")  # the first kind that exists is used


def local_checkpoint(name: str | Path) -> Path:
    """The folder of the encoder `name`. The Hugging Face hub is asked only if it is not on this machine."""
    folder = Path(name) if Path(name).is_dir() else _cached(str(name)) or _download(str(name))
    checkpoint_files(folder)
    return folder


def checkpoint_files(folder: Path) -> list[Path]:
    """The files that make up the encoder in `folder`."""
    settings = sorted({path for pattern in _SETTINGS for path in folder.glob(pattern) if path.is_file()})
    if folder / "config.json" not in settings or len(settings) < 2 or not weight_files(folder):
        raise InputError(
            f"{folder} is not a Hugging Face encoder: it needs config.json, a tokenizer and weights."
        )
    return settings + weight_files(folder)


def weight_files(folder: Path) -> list[Path]:
    """The files of its weights."""
    return next(filter(None, (sorted(folder.glob(pattern)) for pattern in _WEIGHTS)), [])


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
        return checkpoint_files(Path(config).parent)[0].parent if isinstance(config, str) else None
    except ValueError:  # not a hub name, or only partly downloaded
        return None


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(name, allow_patterns=[*_SETTINGS, weights]))
            if weight_files(folder):
                break
    except Exception as error:  # the hub raises its HTTP library's errors as well as its own
        reason = " ".join(str(error).split())[:300]
        raise InputError(f"The encoder {name!r} is no folder and cannot be downloaded: {reason}") from error
    return folder


def available_cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cuda_is_present() -> bool:
    """Whether torch can use a GPU. Importing torch takes seconds, so look for the driver first."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()
