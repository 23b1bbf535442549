"""BTM and WNTM: the same engine, on positions that are pairs of nearby words."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from hotter_rerank.arrays import Ints, offsets_of
from hotter_rerank.errors import InputError
from hotter_rerank.topics.positional.positions import WORD, Feature, Positions

CONTEXT = "context"


def wntm_positions(documents: Sequence[Ints], terms: int, radius: int) -> Positions:
    """The Word Network Topic Model: every pair in both directions, with separate context vectors."""
    forward = _forward_pairs(documents, terms, radius)
    return _as_positions(forward + forward.T, CONTEXT)


def btm_positions(documents: Sequence[Ints], terms: int, radius: int) -> Positions:
    """The Biterm Topic Model: both words use the same vectors, so one direction is enough."""
    forward = _forward_pairs(documents, terms, radius)
    return _as_positions(sparse.triu(forward) + sparse.triu(forward.T, 1), WORD)


def _forward_pairs(documents: Sequence[Ints], terms: int, radius: int) -> sparse.csr_array:
    """How often each term comes at most `radius` places before each other one, in one document."""
    positions = Positions.of_words(documents, terms)
    words, owners = positions.words, positions.documents
    counts = sparse.csr_array((terms, terms), dtype=np.float32)
    for gap in range(1, min(radius + 1, int(np.diff(positions.bounds).max()))):
        firsts = np.flatnonzero(owners[:-gap] == owners[gap:])
        pairs = (words[firsts], words[firsts + gap])
        counts += sparse.csr_array((positions.weights[firsts], pairs), shape=counts.shape)
    if not counts.nnz:
        raise InputError("No two words stand within the radius of each other, so there are no pairs.")
    return counts


def _as_positions(counts: sparse.csr_array, partner: str) -> Positions:
    pairs, terms = counts.tocoo(), counts.shape[0]
    features = (Feature(WORD, pairs.row, terms), Feature(partner, pairs.col, terms))
    return Positions(features, pairs.data, offsets_of([pairs.nnz]))
