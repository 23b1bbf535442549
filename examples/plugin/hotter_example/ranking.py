"""A signal and an explainer."""

import numpy as np

from hotter_rerank.arrays import Flags, Floats
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.explainers import Proposal
from hotter_rerank.ranking.representatives import Representatives


def length(evidence: Evidence) -> Floats:
    """Prefer full pages to captions and title pages."""
    values: Floats = np.log1p(evidence.pages.headers["length"], dtype=np.float64)
    return values


def shared_words(
    evidence: Evidence, row: int, table: Representatives, allowed: Flags, count: int
) -> list[Proposal]:
    """No page, only the query's words that the hit has too."""
    vocabulary = evidence.model.vocabulary
    shared = np.intersect1d(evidence.query.terms, evidence.pages.terms_of(row))
    words = sorted(vocabulary.words[term] for term in shared[shared < len(vocabulary)])
    return [Proposal(None, ", ".join(words))] if words else []
