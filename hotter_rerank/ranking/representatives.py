"""The pages that stand for each topic's keywords (HOTTER, section 4.2)."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from hotter_rerank.arrays import Ints, offsets_of
from hotter_rerank.model.features import (
    HEADER,
    PageFeatures,
    dominant_topic,
    hash_in,
    text_hash,
    unpack_features,
)
from hotter_rerank.model.model import Model
from hotter_rerank.model.packing import pack, unpack
from hotter_rerank.pages import Page, PageRef
from hotter_rerank.ranking.passages import passage_spans

_MOST_PROBABLE = 40  # pages per topic
_SEEN_PER_CHOSEN = 3  # leaves room to spread them over books
_PER_KEYWORD = 3
_SHORTEST = 0.25  # of the mean length; captions and title pages have pure topic mixes, but explain nothing

_Chosen = tuple[PageRef, bytes, list[int]]  # with the places of its keywords in their topic


class Representatives:
    """References to pages, ordered by topic. The table holds no text: passages are cut from the live page."""

    def __init__(self, model: Model, refs: list[PageRef], features: list[bytes], passages: Ints) -> None:
        self.refs = refs
        self.pages: PageFeatures = unpack_features(model, features)
        self.passages = passages  # (m, 4), ordered: row of the page, the keyword's term id, start, end
        self.topic_offsets = np.searchsorted(self.pages.dominant_topics(), np.arange(len(model.topics) + 1))
        self.passage_offsets = np.searchsorted(passages[:, 0], np.arange(len(refs) + 1))
        self._features = features

    def to_bytes(self) -> bytes:
        """The stored form."""
        arrays = {
            "features": np.frombuffer(b"".join(self._features), dtype=np.uint8),
            "offsets": offsets_of([len(one) for one in self._features]),
            "passages": self.passages,
        }
        return pack({"refs": [list(ref) for ref in self.refs]}, arrays)

    @classmethod
    def from_bytes(cls, model: Model, packed: bytes) -> "Representatives":
        """Open the stored form."""
        fields, arrays = unpack(packed, "table of representative pages")
        joined = arrays["features"].tobytes()
        features = [joined[start:end] for start, end in pairwise(arrays["offsets"].tolist())]
        return cls(model, [PageRef(*ref) for ref in fields["refs"]], features, arrays["passages"])


class RepresentativeFinder:
    """Sees every page's features once, in any order, and keeps a bounded number of them."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._shortest = _SHORTEST * model.vocabulary.mean_length
        self._heaps: list[list[tuple[int, bytes, str, PageRef]]] = [[] for _ in range(len(model.topics))]

    def add(self, ref: PageRef, features: bytes) -> None:
        """Consider one page."""
        topic, weight, length = dominant_topic(features)
        if weight and length >= self._shortest:
            heap, entry = self._heaps[topic], (weight, features, repr(ref), ref)
            full = len(heap) >= _MOST_PROBABLE * _SEEN_PER_CHOSEN
            (heapq.heappushpop if full else heapq.heappush)(heap, entry)

    def table(self, read: Callable[[Sequence[PageRef]], Sequence[Page | None]]) -> Representatives:
        """Choose the representatives, and `read` them to find their passages."""
        refs: list[PageRef] = []
        features, passages = [], []
        topics = self._model.topics
        for topic in range(len(topics)):
            chosen = list(self._chosen(topic))
            for (ref, own, places), page in zip(chosen, read([one[0] for one in chosen]), strict=True):
                if page is not None and text_hash(page.text) == hash_in(own):
                    keywords = topics.keywords[topic, places].tolist()
                    spans = passage_spans(topics, page.text, topic, keywords)
                    passages += [(len(refs), term, *span) for term, span in zip(keywords, spans, strict=True)]
                    refs.append(ref)
                    features.append(own)
        return Representatives(self._model, refs, features, np.array(passages, dtype=np.int32).reshape(-1, 4))

    def _chosen(self, topic: int) -> Iterator[_Chosen]:
        distinct = {hash_in(features): (ref, features) for _, features, _, ref in sorted(self._heaps[topic])}
        pages = list(distinct.values())[::-1]
        headers = np.frombuffer(b"".join(features[: HEADER.itemsize] for _, features in pages), dtype=HEADER)
        pool = _spread_over_books(headers["book"].tolist())[:_MOST_PROBABLE]
        closeness = headers["closeness"][pool].astype(np.int64)
        ranks = np.argsort(np.argsort(-closeness, axis=0, kind="stable"), axis=0)
        for position, represents in zip(pool, (ranks < _PER_KEYWORD) & (closeness > 0), strict=True):
            if represents.any():
                yield *pages[position], np.flatnonzero(represents).tolist()


def _spread_over_books(books: list[int]) -> list[int]:
    """Positions, with every book's best page before any book's second best."""
    seen: Counter[int] = Counter()
    turns = []
    for book in books:
        seen[book] += 1
        turns.append(seen[book])
    return sorted(range(len(books)), key=turns.__getitem__)
