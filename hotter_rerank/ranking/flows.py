"""The heaviest topic-to-topic flows from a query to its hits."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hotter_rerank.model.vocabulary import TERM_IDS
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.ranking.results import TopicFlow
from hotter_rerank.ranking.similarity import Transport
from hotter_rerank.transport import batches

_FLOWS = 3
_WORDS = 3


def main_flows(evidence: Evidence, transport: Transport | None, rows: Sequence[int]) -> list[list[TopicFlow]]:
    """The flows from the query to each of the candidates `rows`.

    A topic is named by those of its keywords that the query or these pages contain. Its other keywords
    could come from pages that the reader may not see.
    """
    if transport is None or not transport.query.any():
        return [[] for _ in rows]
    model, pages = evidence.model, evidence.pages
    visible = np.zeros(TERM_IDS, dtype=bool)
    visible[np.concatenate([evidence.query.terms, *map(pages.terms_of, rows)])] = True

    @cache
    def words(topic: int) -> tuple[str, ...]:
        keywords = model.topics.keywords[topic]
        return tuple([model.vocabulary.words[term] for term in keywords[visible[keywords]][:_WORDS].tolist()])

    def flow(source: int, target: int, mass: float) -> TopicFlow:
        cost = model.costs.item(source, target) / model.largest_cost
        return TopicFlow(source, target, round(mass, 4), round(cost, 4), words(source), words(target))

    whole = transport.query / transport.query.sum()
    plans = (batches.plan(whole, transport.pages, row, model.costs, True) for row in rows)
    return [list(map(flow, *(column[:_FLOWS].tolist() for column in plan))) for plan in plans]
