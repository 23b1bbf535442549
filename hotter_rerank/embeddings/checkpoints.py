"""Find an encoder's files, and the hardware to run it on."""

from ctypes.util import find_library
from pathlib import Path

from hotter_rerank.errors import InputError

_SETTINGS = ["config.json", "tokenizer*", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model"]


def local_checkpoint(name: str | Path) -> Path:
    """The folder of the encoder `name`, downloaded from the Hugging Face hub if it is not a folder."""
    folder = Path(name) if Path(name).is_dir() else _download(str(name))
    if not (folder / "config.json").exists():
        raise InputError(f"{name} is not a Hugging Face encoder: it has no config.json.")
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, allow_patterns=[*_SETTINGS, "model*.safetensors*"]))
        if not any(folder.glob("*.safetensors")):
            snapshot_download(name, allow_patterns=["pytorch_model*.bin*"])
    except (OSError, ValueError) as error:
        reason = " ".join(str(error).split())[:300]
        raise InputError(f"The encoder {name!r} is no folder and cannot be downloaded: {reason}") from error
    return folder


def cuda_is_present() -> bool:
    """Whether torch can use a GPU. Importing torch takes seconds, so look for the driver first."""
    if not (find_library("cuda") or find_library("nvcuda")):
        return False
    import torch

    return torch.cuda.is_available()
