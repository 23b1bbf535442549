"""Keep a loaded, warmed-up model at hand, so that no request waits for one."""

import logging
import threading

import numpy as np

from hotter_rerank.errors import HotterError
from hotter_rerank.model.features import unpack_features
from hotter_rerank.model.featurize import features_of
from hotter_rerank.pages import Page
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.explainers import propose
from hotter_rerank.ranking.flows import main_flows
from hotter_rerank.ranking.rankers import rank
from hotter_rerank.reranker import Reranker
from hotter_rerank.stores.live import Snapshot

_log = logging.getLogger(__name__)


class Readiness:
    """Follows the index in the background. Safe to share between threads."""

    def __init__(self, reranker: Reranker) -> None:
        self.reranker = reranker
        self._logged = ""
        self._is_warm = False
        self._refreshing = threading.Lock()

    def snapshot(self) -> Snapshot | None:
        """The latest one, or None if there is none yet. It never blocks."""
        live = self.reranker.live
        if (live.is_due or not self._is_warm) and self._refreshing.acquire(blocking=False):
            threading.Thread(target=self._refresh, name="hotter-refresh").start()
        return live.snapshot if self._is_warm else None

    def wait(self) -> None:
        """Load and warm up now, or raise."""
        snapshot = self.reranker.live.current()
        if not self._is_warm:
            _warm_up(self.reranker, snapshot)
            self._is_warm = True

    def _refresh(self) -> None:
        try:
            self.wait()
        except HotterError as error:
            if str(error) != self._logged:
                _log.warning("Not reranking: %s", error)
            self._logged = str(error)
        finally:
            self._refreshing.release()


def _warm_up(reranker: Reranker, snapshot: Snapshot) -> None:
    """The first ranking in a process loads numba code, or even compiles it."""
    model = snapshot.model
    texts = [" ".join(model.vocabulary.words[term] for term in terms) for terms in model.topics.keywords[:2]]
    pages = unpack_features(model, [features_of(model, Page("", text)) for text in texts])
    evidence = Evidence(snapshot.query(texts[0]), pages, np.ones(len(texts)))
    main_flows(evidence, rank(evidence, "default", snapshot.blend).transport, [0])
    propose("contextual", evidence, [0], snapshot.representatives)
    reranker.rerank(texts[0], texts)
