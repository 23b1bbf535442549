"""Add signals up to one score, with weights that depend on the kind of query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
import orjson

from hotter_rerank import plugins
from hotter_rerank.arrays import Floats
from hotter_rerank.errors import PluginError
from hotter_rerank.ranking.evidence import TRAITS, Evidence, standardized

Weights = dict[str, dict[str, float]]  # signal -> trait -> weight


@dataclass(frozen=True)
class Blend:
    """A signal's weight is the sum of its weights per trait, each times that trait's value."""

    weights: Weights

    def matrix(self, signals: Sequence[str]) -> Floats:
        """The weights in the shape (signals, traits); zero for a signal that the blend lacks."""
        return np.array(
            [[self.weights.get(name, {}).get(trait, 0.0) for trait in TRAITS] for name in signals]
        )

    def parts(self, evidence: Evidence) -> dict[str, Floats]:
        """Each signal's share of each score. No share is negative, and the shares add up."""
        signals = list(self.weights)
        shares = standard_signals(evidence, signals) * (self.matrix(signals) @ evidence.traits())[:, None]
        return dict(zip(self.weights, shares - shares.min(axis=1, keepdims=True), strict=True))

    def absolute_parts(self, evidence: Evidence) -> dict[str, Floats]:
        """The same for signals from 0 to 1 that look at one page alone; their sum is then like that too."""
        total = sum(by_trait["always"] for by_trait in self.weights.values())
        has_terms = evidence.pages.headers["length"] > 0
        return {
            name: signal_values(evidence, name) * has_terms * (by_trait["always"] / total)
            for name, by_trait in self.weights.items()
        }


def signal_values(evidence: Evidence, name: str) -> Floats:
    """What the signal plugin `name` says about each candidate."""
    values = np.asarray(plugins.load("signals", name)(evidence), dtype=np.float64)
    if values.shape != (len(evidence),) or not np.isfinite(values).all():
        raise PluginError(f"The signal {name!r} did not give one finite number per candidate.")
    return values


def standard_signals(evidence: Evidence, names: Sequence[str]) -> Floats:
    """One standardised row per signal, so that neither the engine's scale nor the query's matters."""
    return np.array([standardized(signal_values(evidence, name)) for name in names])


@cache
def shipped_blend(use: Literal["search", "texts"] = "search") -> Blend:
    """The blend for a search's candidates, or for single texts. benchmarks/fit_weights.py writes both."""
    return Blend(orjson.loads(files(__package__).joinpath("weights.json").read_bytes())[use])
