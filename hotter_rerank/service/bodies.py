"""Read a request's body, within limits."""

import zlib

import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request

from hotter_rerank.service.settings import MAX_NESTING

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_STEPS = np.zeros(256, dtype=np.int8)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1


async def read_body(request: Request, limit: int) -> bytes:
    """The whole body, decompressed. It stops reading as soon as the limit is passed."""
    too_large = HTTPException(413, f"The limit for a request's body is {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > limit:
            raise too_large
    body = _decompressed(bytes(content), request.headers.get("content-encoding", "identity"), limit + 1)
    if len(body) > limit:
        raise too_large
    if "json" in request.headers.get("content-type", "json") and _is_too_deep(body):
        raise HTTPException(400, f"The limit for nesting in JSON is {MAX_NESTING} levels.")
    return body


def _decompressed(content: bytes, encoding: str, most: int) -> bytes:
    if not content or encoding.lower() == "identity":
        return content
    if encoding.lower() not in ("gzip", "deflate"):
        raise HTTPException(415, "A body may be compressed with gzip or deflate only.")
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        body = inflater.decompress(content, most)
    except zlib.error:
        body = b""
    if len(body) < most and (not inflater.eof or inflater.unused_data):
        raise HTTPException(400, f"The body is not one whole {encoding} stream.")
    return body


def _is_too_deep(body: bytes) -> bool:
    if body.count(b"{") + body.count(b"[") <= MAX_NESTING:
        return False
    unescaped = np.frombuffer(body.replace(b"\\\\", b"").replace(b'\\"', b""), dtype=np.uint8)
    in_string = np.logical_xor.accumulate(unescaped == ord('"'))
    steps = _STEPS[unescaped[~in_string]]
    return bool(steps[steps != 0].cumsum(dtype=np.int32).max(initial=0) > MAX_NESTING)
