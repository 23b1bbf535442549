"""From the judges' answers to the paper's Table 1, and to relevance judgments."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from hotter_rerank.arrays import Ints
from hotter_rerank.research.judging.agreement import fleiss_kappa, krippendorff_alpha
from hotter_rerank.research.judging.answers import Answers
from hotter_rerank.research.judging.key import Key


@dataclass(frozen=True, slots=True)
class Result:
    """For one ranker or explainer. What cannot be worked out is None."""

    name: str
    measure: str  # such as "P@20"; for an explainer, "useful"
    mean: float | None  # of `by_unit`
    deviation: float | None  # between units
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    items: int
    judged: int
    by_unit: dict[str, float]


def results_of(key: Key, answers: Sequence[Answers]) -> list[Result]:
    """An item counts with its share of yes votes. Unjudged items count like the unit's judged ones."""
    rankers = [_result(name, items, answers, key.top) for name, items in key.rankers.items()]
    return rankers + [_result(name, items, answers, None) for name, items in key.explainers.items()]


def write_qrels(key: Key, answers: Sequence[Answers], path: str | Path) -> None:
    """In BEIR's format. A page is relevant if more than half of its judges say so."""
    votes = _votes(list(key.hits), answers).tolist()
    rows = [
        (*hit, int(yes > no)) for hit, (no, yes) in zip(key.hits.values(), votes, strict=True) if no + yes
    ]
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([("query-id", "corpus-id", "score"), *sorted(rows)])


def _result(name: str, items: dict[str, list[str]], answers: Sequence[Answers], top: int | None) -> Result:
    by_unit = {}
    for unit, own in items.items():
        shares = [yes / (no + yes) for no, yes in _votes(own, answers).tolist() if no + yes]
        if shares:  # places that a ranker left empty count as not relevant
            by_unit[unit] = fmean(shares) * (len(own) / top if top else 1)
        elif top and not own:
            by_unit[unit] = 0.0
    votes = _votes([item for own in items.values() for item in own], answers)
    return Result(
        name,
        f"P@{top}" if top else "useful",
        fmean(by_unit.values()) if by_unit else None,
        stdev(by_unit.values()) if len(by_unit) > 1 else None,
        fleiss_kappa(votes, len(answers)),
        krippendorff_alpha(votes),
        len(votes),
        int(np.count_nonzero(votes.sum(axis=1))),
        by_unit,
    )


def _votes(items: list[str], answers: Sequence[Answers]) -> Ints:
    """Each item's numbers of no and yes."""
    given = ([judge.get(item) for judge in answers] for item in items)
    return np.array([(own.count(False), own.count(True)) for own in given], dtype=int).reshape(-1, 2)
