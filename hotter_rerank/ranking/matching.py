"""Match a query's terms and phrases against the stored term ids of its candidates."""

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled
from hotter_rerank.model.vocabulary import TERM_IDS

# BM25's k1 and b. Repeats say more about a subject than the usual k1 of 1.2 allows.
_SATURATION = 3.0
_LENGTH_EFFECT = 0.75


@compiled
def match_terms(
    query: Ints, weights: Floats, offsets: Ints, terms: Ints, relative_lengths: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each page's BM25 score under `weights`, its share of the query's adjacent pairs, and of its terms.

    All are divided by the most that a page could reach, so they lie between 0 and 1.
    """
    slots = np.zeros(TERM_IDS, dtype=np.uint16)  # slot 0 gathers the terms that the query lacks
    slot_weights, distinct = np.zeros(len(query) + 1), 0
    for term in query:
        if not slots[term]:
            distinct += 1
            slots[term] = distinct
        slot_weights[slots[term]] += weights[term]
    pairs = np.unique(query[:-1].astype(np.int64) * TERM_IDS + query[1:])
    pair_weights = np.minimum(weights[pairs // TERM_IDS], weights[pairs % TERM_IDS])

    pages = len(offsets) - 1
    scores, phrases, shares = np.zeros(pages), np.zeros(pages), np.zeros(pages)
    counts, last_seen = np.zeros(distinct + 1), np.full(len(pairs), -1)
    for page in range(len(scores)):
        counts[:] = 0
        previous = np.int64(-1)
        for term in terms[offsets[page] : offsets[page + 1]]:
            slot = slots[term]
            if slot:
                counts[slot] += 1
                if previous >= 0:
                    key = previous * TERM_IDS + term
                    pair = np.searchsorted(pairs, key)
                    if pair < len(pairs) and pairs[pair] == key and last_seen[pair] != page:
                        last_seen[pair] = page
                        phrases[page] += pair_weights[pair]
            previous = np.int64(term) if slot else np.int64(-1)
        half = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_lengths[page])
        for slot in range(1, distinct + 1):
            scores[page] += slot_weights[slot] * counts[slot] / (counts[slot] + half)
            shares[page] += slot_weights[slot] * (counts[slot] > 0)
    most = max(slot_weights.sum(), 1e-12)
    return scores / most, phrases / max(pair_weights.sum(), 1e-12), shares / most
