"""The stored form of everything we learn: JSON and arrays under one checksum. Never pickle."""

import hashlib
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
from safetensors.numpy import load, save

from hotter_rerank.errors import StoreError

FORMAT = 1
_HEADER = struct.Struct("<6sH32sQ")  # magic, format, SHA-256 of the rest, length of the JSON
_MAGIC = b"HOTTER"


def pack(fields: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    """The same fields and arrays always give the same bytes."""
    text = orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)
    body = text + save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
    return _HEADER.pack(_MAGIC, FORMAT, hashlib.sha256(body).digest(), len(text)) + body


def unpack(packed: bytes, what: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The fields and arrays of `packed`, which `what` names in errors."""
    if len(packed) < _HEADER.size or not packed.startswith(_MAGIC):
        raise StoreError(f"The {what} is not in a format of hotter-rerank.")
    _, version, checksum, length = _HEADER.unpack_from(packed)
    if version > FORMAT:
        raise StoreError(f"The {what} has format {version}. Upgrade hotter-rerank to read it.")
    body = memoryview(packed)[_HEADER.size :]
    if hashlib.sha256(body).digest() != checksum or length > len(body):
        raise StoreError(f"The {what} is damaged: its checksum is wrong. Run `hotter reindex --retrain`.")
    return orjson.loads(body[:length]), load(bytes(body[length:]))


def content_id(packed: bytes) -> str:
    """Sixteen hex digits that change whenever the content does."""
    checksum: bytes = _HEADER.unpack_from(packed)[2]
    return checksum[:8].hex()
