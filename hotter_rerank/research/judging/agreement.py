"""How far judges agree beyond chance. `votes` (items, categories) counts the judges who chose each."""

import numpy as np

from hotter_rerank.arrays import Ints


def fleiss_kappa(votes: Ints, judges: int) -> float | None:
    """Fleiss (1971), over the items that every judge rated. None if there is no variation to explain."""
    votes = votes[votes.sum(axis=1) == judges]
    if judges < 2 or np.count_nonzero(votes.sum(axis=0)) < 2:
        return None
    observed = (votes * (votes - 1)).sum(axis=1).mean() / (judges * (judges - 1))
    expected = ((votes.sum(axis=0) / votes.sum()) ** 2).sum()
    return float((observed - expected) / (1 - expected))


def krippendorff_alpha(votes: Ints) -> float | None:
    """For nominal data, over the items with at least two votes. None as for `fleiss_kappa`."""
    votes = votes[votes.sum(axis=1) > 1]
    per_item, per_category = votes.sum(axis=1), votes.sum(axis=0)
    if np.count_nonzero(per_category) < 2:
        return None
    observed = ((per_item**2 - (votes**2).sum(axis=1)) / (per_item - 1)).sum()
    expected = (votes.sum() ** 2 - (per_category**2).sum()) / (votes.sum() - 1)
    return float(1 - observed / expected)
