"""Cut pages into the windows that are trained on and held out."""

import hashlib
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from hotter_rerank.arrays import Ints
from hotter_rerank.embeddings.bert import WINDOW
from hotter_rerank.errors import InputError
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.reprints import originals

_FEWEST_PAGES = 10
_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 100  # pages
_SORTED_TOGETHER = 16  # batches; windows of like length need little padding


class Windows(NamedTuple):
    """Subword ids, between the tokenizer's opening and closing ones, by page."""

    trained: list[list[Ints]]
    held_out: list[list[Ints]]

    def digest(self) -> str:
        """Changes whenever the text does."""
        digest = hashlib.sha256()
        for window in chain(*self.trained, *self.held_out):
            digest.update(window.tobytes())
        return digest.hexdigest()


def cut_windows(tokenizer: Any, texts: Sequence[str], seed: int) -> Windows:
    """Reprints count once, so that no held-out page is also trained on. The order of `texts` is ignored."""
    encoded = (
        tokenizer.encode(normalize(text), add_special_tokens=False, split_special_tokens=True, verbose=False)
        for text in sorted(texts)
    )
    subwords = [np.array(ids, dtype=np.int32) for ids in encoded if ids]
    counted = list(originals(subwords))
    if len(counted) < _FEWEST_PAGES:
        raise InputError(f"Adapting needs at least {_FEWEST_PAGES} different pages, not {len(counted)}.")
    pages: list[list[Ints]] = [
        [
            np.array([tokenizer.cls_token_id, *part, tokenizer.sep_token_id], dtype=np.int32)
            for part in np.array_split(subwords[page], -(-len(subwords[page]) // (WINDOW - 2)))
        ]
        for page in np.random.default_rng(seed).permutation(counted)
    ]
    held_out = min(max(round(_HELD_OUT_SHARE * len(pages)), 2), _MOST_HELD_OUT)
    return Windows(pages[held_out:], pages[:held_out])


def shuffled_batches(pages: list[list[Ints]], size: int, seed: Sequence[int]) -> list[list[Ints]]:
    """Every window once. Only one batch may be smaller than `size`."""
    random, windows = np.random.default_rng(seed), list(chain(*pages))
    order, group = random.permutation(len(windows)), size * _SORTED_TOGETHER
    batches = []
    for start in range(0, len(order), group):
        alike = sorted((windows[place] for place in order[start : start + group]), key=len)
        batches += [alike[first : first + size] for first in range(0, len(alike), size)]
    return [batches[place] for place in random.permutation(len(batches))]
