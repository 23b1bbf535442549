import numpy as np
import pytest

from hotter_rerank.research.judging.agreement import fleiss_kappa, krippendorff_alpha


def test_the_worked_example_of_fleiss_kappa():
    """Fourteen raters, ten subjects and five categories, as in Wikipedia's article."""
    votes = [
        [0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1],
        [7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7],
    ]  # fmt: skip
    assert fleiss_kappa(np.array(votes), 14) == pytest.approx(0.210, abs=5e-4)
    assert fleiss_kappa(np.array([*votes, [13, 0, 0, 0, 0]]), 14) == pytest.approx(0.210, abs=5e-4)


@pytest.mark.parametrize(
    ("observers", "alpha"),
    [
        (["0100000010", "1110010000"], 0.095),
        (["aabbdcccedda", "babbbccceddd"], 0.692),
        (["123321412...", "1233224125.3", ".3332342251.", "12332441251."], 0.743),
    ],
)
def test_the_worked_examples_of_krippendorff_2011(observers, alpha):
    categories = sorted(set("".join(observers)) - {"."})
    votes = [[item.count(category) for category in categories] for item in zip(*observers, strict=True)]
    assert krippendorff_alpha(np.array(votes)) == pytest.approx(alpha, abs=5e-4)


@pytest.mark.parametrize(("votes", "judges"), [([[0, 3], [0, 3]], 3), ([[1, 0], [0, 1]], 1), ([], 2)])
def test_agreement_is_undefined_without_variation_or_a_second_judge(votes, judges):
    votes = np.array(votes, dtype=int).reshape(-1, 2)
    assert (fleiss_kappa(votes, judges), krippendorff_alpha(votes)) == (None, None)
