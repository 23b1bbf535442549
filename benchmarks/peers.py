"""What we compare with: bm25s, a BM25 + sentence-embedding hybrid, and a cross-encoder."""

import json
from functools import cache, cached_property

import numpy as np

from benchmarks.corpora import BUILD, pages_of
from hotter_rerank.model.training import ENGLISH_ENCODER
from hotter_rerank.ranking.evidence import standardized

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
CANDIDATES = 100


@cache
def sentence_encoder():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(ENGLISH_ENCODER, device="cpu")


@cache
def cross_encoder():
    from sentence_transformers import CrossEncoder

    return CrossEncoder(CROSS_ENCODER, device="cpu")


class Peers:
    """On one collection. Each ranks BM25's top 100, given as rows of the corpus."""

    def __init__(self, data, name):
        import bm25s
        import Stemmer

        self.name, self.pages = name, pages_of(data, name)
        language = "german" if name in ("xquad-de", "klexikon-wiki") else "english"
        stemmer = Stemmer.Stemmer(language)
        self._terms = lambda texts: bm25s.tokenize(
            texts, stopwords=language, stemmer=stemmer, return_ids=False, show_progress=False
        )
        self._bm25 = bm25s.BM25(k1=1.2, b=0.75)
        self._bm25.index(self._terms([page.text for page in self.pages]), show_progress=False)

    def bm25(self, query):
        """The rows and scores of the candidates, best first."""
        rows, scores = self._bm25.retrieve(self._terms([query]), k=CANDIDATES, show_progress=False)
        return rows[0], scores[0].astype(np.float64)

    @cached_property
    def embeddings(self):
        path = BUILD / f"{self.name}-sentence-embeddings.npy"
        if not path.exists():
            np.save(path, sentence_encoder().encode([page.text for page in self.pages]))
        return np.load(path)

    def hybrid_signals(self, query, rows, scores):
        """Standardised BM25 scores and cosines, shape (2, candidates)."""
        cosines = self.embeddings[rows] @ sentence_encoder().encode(query)
        return np.array([standardized(scores), standardized(cosines.astype(np.float64))])

    def cross_scores(self, query, rows):
        """Remembered on disk, since each call takes seconds."""
        path = BUILD / f"{self.name}-cross-encoder.json"
        known = json.loads(path.read_text()) if path.exists() else {}
        if query not in known:
            known[query] = cross_encoder().predict(self.pairs(query, rows), batch_size=8).tolist()
            path.write_text(json.dumps(known))
        return np.array(known[query])

    def pairs(self, query, rows):
        return [(query, self.pages[row].text) for row in rows]


def fixed_sample(queries, size):
    """Evenly spread over the books."""
    return [queries[place] for place in np.linspace(0, len(queries) - 1, size).round().astype(int)]
