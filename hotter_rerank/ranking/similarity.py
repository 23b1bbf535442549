"""How close candidates are to the query by transport, and how much they resemble each other."""

from dataclasses import dataclass

import numpy as np

from hotter_rerank.arrays import Floats, compiled
from hotter_rerank.model.model import Model
from hotter_rerank.ranking.lazy import lazy
from hotter_rerank.transport import Mixes, batches


@dataclass(frozen=True, eq=False)
class Transport:
    """One topic mix, to be moved onto each of several. None needs to sum to one."""

    query: Floats
    pages: Mixes
    model: Model

    @lazy
    def closeness(self) -> Floats:
        """One less the exact HOTTER distance as a share of the largest cost; zero where a mix is empty."""
        if not self.query.any():
            return np.zeros(len(self.pages.offsets) - 1)
        distances = batches.all_distances(self.query / self.query.sum(), self.pages, self.model.costs, True)
        return np.maximum(1 - distances / self.model.largest_cost, 0)


def leading_topics(mixes: Mixes, count: int) -> Mixes:
    """The first `count` topics of each mix; in features these are the heaviest."""
    sizes = np.diff(mixes.offsets)
    kept = np.arange(len(mixes.topics)) - np.repeat(mixes.offsets[:-1], sizes) < count
    return Mixes(np.append(0, np.minimum(sizes, count).cumsum()), mixes.topics[kept], mixes.weights[kept])


@compiled
def peer_weights(embeddings: Floats, mixes: Mixes, topics: int) -> Floats:
    """Weights between pages, from their embeddings and shared topics. Rows sum to one, or to zero."""
    pages = len(embeddings)
    weights, roots = np.zeros((pages, pages)), np.zeros((topics, pages), dtype=np.float32)
    overlaps = np.empty(pages, dtype=np.float32)
    for page in range(pages):
        overlaps[:page] = 0
        for entry in range(mixes.offsets[page], mixes.offsets[page + 1]):
            root, others = np.sqrt(mixes.weights[entry]), roots[mixes.topics[entry]]
            for other in range(page):
                overlaps[other] += root * others[other]
            others[page] = root
        for other in range(page):
            cosine = np.float32(0)
            for dimension in range(embeddings.shape[1] if overlaps[other] > 0 else 0):
                cosine += embeddings[page, dimension] * embeddings[other, dimension]
            # High powers leave the weight with a page's few closest peers.
            weights[page, other] = weights[other, page] = (cosine > 0) * cosine**4 * overlaps[other] ** 2
    for row in weights:
        row /= row.sum() + 1e-9
    return weights
