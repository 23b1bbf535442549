"""What a wrapper or proxy does by default, and what one request may change."""

from dataclasses import dataclass, replace
from typing import Any

from hotter_rerank import plugins
from hotter_rerank.errors import InputError
from hotter_rerank.ranking.rankers import MAX_CANDIDATES, Ranker, check_ranker
from hotter_rerank.reranker import DEPTH

_TYPES: dict[str, tuple[type, ...]] = {
    "query": (str, type(None)),
    "ranker": (str,),
    "explainer": (str, type(None)),
    "window": (int,),
    "best_per_book": (bool,),
    "flows": (bool,),
}


@dataclass(frozen=True)
class Options:
    """All but `deadline` can be changed under `ext.hotter` in a request's body."""

    query: str | None = None  # in place of the text found in the request
    ranker: Ranker = "default"
    explainer: str | None = "contextual"
    window: int = DEPTH  # the same for every page of results, or hits would repeat
    best_per_book: bool = False
    flows: bool = False
    deadline: float = 2.0  # seconds from the cluster's answer

    def __post_init__(self) -> None:
        for name, types in _TYPES.items():
            if type(getattr(self, name)) not in types:
                raise InputError(f"The option {name} must be of type {types[0].__name__}.")
        check_ranker(self.ranker)
        check_explainer(self.explainer)
        if not 1 <= self.window <= MAX_CANDIDATES:
            raise InputError(f"The window holds 1 to {MAX_CANDIDATES} hits, not {self.window}.")
        if not 0 < self.deadline <= 3600:
            raise InputError("The deadline must be more than 0 and at most 3600 seconds.")

    def changed_by(self, wishes: Any) -> "Options":
        """`wishes` is the value of `ext.hotter`."""
        if wishes is None or wishes is True:
            return self
        if wishes is False:
            return replace(self, ranker="bm25")
        if not isinstance(wishes, dict) or not wishes.keys() <= _TYPES.keys():
            raise InputError(f"ext.hotter is false, or an object with some of {', '.join(_TYPES)}.")
        return replace(self, **wishes)


def check_explainer(name: str | None) -> str | None:
    """`name`, if a caller may ask for it."""
    if name is not None and name not in (installed := plugins.available("explainers")):
        raise InputError(f"The explainer is null or one of {', '.join(installed)}.")
    return name
