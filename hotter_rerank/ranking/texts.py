"""Score raw texts from any search engine, without the encoder and each on its own."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from hotter_rerank.errors import InputError
from hotter_rerank.model.features import text_hash, unpack_features
from hotter_rerank.model.featurize import features_of
from hotter_rerank.model.model import Model
from hotter_rerank.pages import MAX_PAGE_CHARACTERS, Page
from hotter_rerank.ranking.blend import shipped_blend
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.query import Query
from hotter_rerank.ranking.rankers import Ranking, ranking_of

MAX_TEXTS = 10_000
_CACHED_TEXTS = 20_000


class TextScorer:
    """Remembers the features of recent texts by their hash. Safe to share between threads."""

    def __init__(self, cached_texts: int = _CACHED_TEXTS) -> None:
        self._size = cached_texts
        self._cache: OrderedDict[tuple[str, bytes], bytes] = OrderedDict()
        self._lock = threading.Lock()

    def evidence(self, query: Query, texts: Sequence[str]) -> Evidence:
        """The texts as candidates."""
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError("The texts must be a list of strings.")
        if len(texts) > MAX_TEXTS or max(map(len, texts), default=0) > MAX_PAGE_CHARACTERS:
            raise InputError(f"The limit is {MAX_TEXTS:,} texts of {MAX_PAGE_CHARACTERS:,} characters each.")
        features = [self._features(query.model, text) for text in texts]
        return Evidence(query, unpack_features(query.model, features), np.zeros(len(texts)))

    def rank(self, query: Query, texts: Sequence[str]) -> Ranking:
        """Each score is from 0 to 1, and depends only on the query and that text."""
        return ranking_of(shipped_blend("texts").absolute_parts(self.evidence(query, texts)), None)

    def _features(self, model: Model, text: str) -> bytes:
        key = model.id, text_hash(text)
        features = self._cache.get(key) or features_of(model, Page("", text))
        with self._lock:
            self._cache[key] = features
            self._cache.move_to_end(key)
            if len(self._cache) > self._size:
                self._cache.popitem(last=False)
        return features
