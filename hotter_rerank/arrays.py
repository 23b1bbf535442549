"""Array types, and the one way that we compile numeric code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "cache": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "nsz"},
}


def compiled(function: _Function) -> _Function:
    """Compile with numba: without the GIL, and cached on disk.

    Sums may be reordered so that they vectorise; infinities and NaN keep their meaning.
    """
    return cast(_Function, numba.njit(**_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """Compile a step of a hot loop into its caller. It must not allocate arrays."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "_nrt": False}
    return cast(_Function, numba.njit(**options)(function))


def has_any(array: np.ndarray) -> Flags:
    """Which vectors along the last axis are not all zero."""
    return np.asarray(array.any(axis=-1))


def unit_rows(vectors: Floats) -> Floats:
    """Scale along the last axis to length one. Zero vectors stay zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return cast(Floats, vectors / np.maximum(lengths, 1e-12))


def offsets_of(lengths: list[int]) -> Ints:
    """Where each of several concatenated runs starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets
