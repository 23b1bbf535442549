"""Tell whether stored features are current, without reading the page's text.

A stamp goes in front of the features: which page they are for, the UUID of its index, and its version.
"""

import binascii
import hashlib
import struct
from functools import lru_cache

from hotter_rerank.pages import PageRef

KEY_BYTES = 12
_STAMP = struct.Struct(f"<{KEY_BYTES}s8sQQ")
STAMP_BYTES = _STAMP.size


@lru_cache(maxsize=50_000)
def key_of(ref: PageRef) -> bytes:
    """A short name for a page."""
    identity = f"{ref.index_name}\n{len(ref.id)}\n{ref.id}\n{ref.routing or ''}"
    return hashlib.blake2b(identity.encode(), digest_size=KEY_BYTES).digest()


def stamp_of(ref: PageRef, index_uuid: str, number: int, primary_term: int = 0) -> bytes:
    """Sequence numbers start again when an index is rebuilt, but its UUID is new then."""
    return _STAMP.pack(key_of(ref), index_uuid.encode(), number, primary_term)


def to_field(stamp: bytes, features: bytes) -> str:
    """The value of a binary field."""
    return binascii.b2a_base64(stamp + features, newline=False).decode()


def from_field(value: object) -> bytes:
    """The stamp and features in a binary field; empty if it holds something else."""
    try:
        return binascii.a2b_base64(f"{value or ''}==")  # OpenSearch leaves the padding off
    except ValueError:
        return b""
