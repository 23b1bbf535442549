"""The three ways to order candidates."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.errors import InputError
from hotter_rerank.ranking.blend import Blend, signal_values
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.similarity import Transport

Ranker = Literal["default", "hotter", "bm25"]
RANKERS: tuple[Ranker, ...] = get_args(Ranker)
MAX_CANDIDATES = 1000


class Ranking(NamedTuple):
    """All arrays but `order` follow the candidates as given."""

    order: Ints  # best first; ties keep the given order
    scores: Floats  # finite and not negative; higher is better
    parts: dict[str, Floats]  # by signal; they add up to the scores
    transport: Transport | None  # the topic mixes behind the scores, if there are any


def check_ranker(name: str) -> Ranker:
    """`name`, if there is such a ranker."""
    for ranker in RANKERS:
        if ranker == name:
            return ranker
    raise InputError(f"The ranker is one of {', '.join(RANKERS)}, not {name!r}.")


def rank(evidence: Evidence, ranker: Ranker, blend: Blend) -> Ranking:
    """Order the candidates. A query of which the model knows too little keeps the engine's order."""
    query = evidence.query
    if len(evidence) and ranker == "default" and query.is_known:
        return ranking_of(blend.parts(evidence), evidence.feedback_transport)
    if len(evidence) and ranker == "hotter" and query.mix.any():
        return ranking_of({"hotter": signal_values(evidence, "plain_hotter")}, evidence.plain_transport)
    return ranking_of({"bm25": np.maximum(evidence.engine_scores, 0)}, None)


def ranking_of(parts: dict[str, Floats], transport: Transport | None) -> Ranking:
    """The ranking by the sum of `parts`."""
    scores = np.sum(list(parts.values()), axis=0)
    return Ranking(np.argsort(-scores, kind="stable"), scores, parts, transport)
