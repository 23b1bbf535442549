"""Pool the hits of several rankers and the explanations of several explainers."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from hotter_rerank.errors import InputError
from hotter_rerank.progress import Progress, silent
from hotter_rerank.ranking.rankers import RANKERS, Ranker, check_ranker, rank
from hotter_rerank.ranking.results import Explanation, Hit
from hotter_rerank.reranker import DEPTH, Reranker
from hotter_rerank.research.judging.key import Key
from hotter_rerank.sources import Unit
from hotter_rerank.stores.protocol import EVERYTHING, Scope

MAX_TOP = 100
MAX_HITS = 10_000  # units times top


class Item(NamedTuple):
    """One row to judge: a page for a unit, or an explanation for that page."""

    unit: Unit
    page: str
    explanation: str


class Study(NamedTuple):
    """What several rankers or explainers have in common is one item."""

    key: Key
    items: dict[str, Item]


def pool(
    reranker: Reranker,
    units: Sequence[Unit],
    rankers: Sequence[str] = RANKERS,
    top: int = 20,
    explained: int = 20,
    scope: Scope = EVERYTHING,
    progress: Progress = silent,
) -> Study:
    """Each ranker's `top` hits for each unit, and explanations of the first ranker's first `explained`."""
    if not 1 <= top <= MAX_TOP or len(units) * top > MAX_HITS or explained < 0:
        raise InputError(
            f"top is from 1 to {MAX_TOP}, units times top at most {MAX_HITS:,}, and explained not negative."
        )
    chosen, model = [check_ranker(name) for name in dict.fromkeys(rankers)], reranker.live.current().model
    explainers = ["contextual", *(["static"] if model.static_costs.size else []), "keywords"]
    key = Key(model=model.id, top=top, units=[unit.id for unit in units], hits={}, rankers={}, explainers={})
    study = Study(key, {})
    for done, unit in enumerate(units):
        progress("Searching", done, len(units))
        for ranker in chosen:
            asked = explainers if explained and ranker == chosen[0] else []
            _add(study, reranker, unit, ranker, asked, min(explained, top), scope)
    if not study.items:
        raise InputError("No page matches any of the units.")
    return study


def _add(
    study: Study,
    reranker: Reranker,
    unit: Unit,
    ranker: Ranker,
    explainers: list[str],
    count: int,
    scope: Scope,
) -> None:
    found = reranker.candidates(unit.query, ranker, scope, DEPTH)
    ranking, key = rank(found.evidence, ranker, found.snapshot.blend), study.key
    hits = {_item(study, unit, hit): hit for hit in reranker.explained(found, ranking, key.top, scope, None)}
    key.hits.update({item: (unit.id, hit.id) for item, hit in hits.items()})
    key.rankers.setdefault(ranker, {})[unit.id] = list(hits)
    for explainer in explainers:
        key.explainers.setdefault(explainer, {})[unit.id] = [
            _item(study, unit, hit, _wording(hit.explanation))
            for hit in reranker.explained(found, ranking, count, scope, explainer)
            if hit.explanation
        ]


def _wording(explanation: Explanation) -> str:
    return f"{explanation.keyword}: {explanation.passage}" if explanation.id else explanation.keyword


def _item(study: Study, unit: Unit, hit: Hit, explanation: str = "") -> str:
    """The id follows from what the row shows. Its first letter keeps a spreadsheet from seeing a number."""
    digest = hashlib.sha256(repr((unit.id, unit.query, hit.id, hit.text, explanation)).encode())
    name = ("x" if explanation else "p") + digest.hexdigest()[:10]
    study.items[name] = Item(unit, hit.text, explanation)
    return name
