"""Compare the rankers on a user's own judgments."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Floats
from hotter_rerank.errors import InputError
from hotter_rerank.progress import Progress, silent
from hotter_rerank.ranking.rankers import RANKERS, check_ranker, rank
from hotter_rerank.reranker import DEPTH, Reranker
from hotter_rerank.research.metrics import MEASURES, Interval, measures, paired_interval
from hotter_rerank.research.runs import trec_id
from hotter_rerank.sources import Unit

Judgments = Mapping[str, Mapping[str, int]]  # query id -> page id -> grade


class JudgedQuery(NamedTuple):
    """A query with its relevant pages. Pages that were not judged count as not relevant."""

    text: str
    relevant: dict[str, int]

    def grades(self, ids: Iterable[str]) -> Floats:
        """The grade of each page; an id that comes twice counts once."""
        left = dict(self.relevant)
        return np.array([left.pop(trec_id(id_), 0) for id_ in ids], dtype=np.float64)


@dataclass(frozen=True)
class RankerResult:
    """One ranker's means over the queries."""

    ranker: str
    queries: int
    scores: dict[str, float]  # by measure
    gains: dict[str, Interval]  # over BM25, query by query


def judged_queries(queries: Sequence[Unit], judgments: Judgments) -> list[JudgedQuery]:
    """Those of the queries that have a relevant page."""
    by_query = {
        trec_id(query): {trec_id(page): grade for page, grade in grades.items() if grade > 0}
        for query, grades in judgments.items()
    }
    found = [JudgedQuery(unit.query, by_query.get(trec_id(unit.id), {})) for unit in queries]
    if not any(query.relevant for query in found):
        asked, judged = (
            ", ".join(map(repr, ids[:3])) for ids in ([unit.id for unit in queries], [*judgments])
        )
        raise InputError(
            f"No query has a relevant page. The queries' ids begin {asked}; the judged ones {judged}."
        )
    return [query for query in found if query.relevant]


def evaluate(
    reranker: Reranker,
    queries: Sequence[Unit],
    judgments: Judgments,
    rankers: Sequence[str] = RANKERS,
    depth: int = DEPTH,
    progress: Progress = silent,
) -> list[RankerResult]:
    """BM25's result, then that of each other ranker, each searching as `Reranker.search` does."""
    judged = judged_queries(queries, judgments)
    names = list(dict.fromkeys(map(check_ranker, ["bm25", *rankers])))
    table = np.zeros((len(names), len(judged), len(MEASURES)))
    for column, query in enumerate(judged):
        progress("Evaluating", column, len(judged))
        for row, name in enumerate(names):
            found = reranker.candidates(query.text, name, depth=depth)
            order = rank(found.evidence, name, found.snapshot.blend).order
            table[row, column] = measures(
                query.grades(found.refs[place].id for place in order), query.relevant.values()
            )
    if not table.any():
        example = next(iter(judged[0].relevant))
        raise InputError(
            f"No ranker found any relevant page. Are ids such as {example!r} those of the index?"
        )
    return [
        RankerResult(
            name,
            len(judged),
            dict(zip(MEASURES, scores.mean(axis=0).tolist(), strict=True)),
            dict(zip(MEASURES, map(paired_interval, (scores - table[0]).T), strict=True)),
        )
        for name, scores in zip(names, table, strict=True)
    ]
