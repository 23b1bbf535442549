import ir_measures
import numpy as np
import pytest
from ir_measures import RR, P, R, nDCG
from scipy.stats import ttest_1samp

from hotter_rerank import Reranker
from hotter_rerank.errors import InputError
from hotter_rerank.ranking.blend import shipped_blend
from hotter_rerank.research.blend_fitting import Example, fit_weights
from hotter_rerank.research.evaluation import evaluate
from hotter_rerank.research.metrics import paired_interval
from hotter_rerank.research.tuning import set_blend, tune
from hotter_rerank.sources import Unit, read_judgments, read_units
from tests.support import SAMPLE

UNITS, JUDGMENTS = read_units(SAMPLE / "en" / "units.csv"), read_judgments(SAMPLE / "en" / "qrels.tsv")


def test_the_measures_are_those_of_trec_eval(reranker):
    for result in evaluate(reranker, UNITS, JUDGMENTS):
        searches = {unit.id: reranker.search(unit.query, 100, ranker=result.ranker) for unit in UNITS}
        run = {id_: {hit.id: -float(rank) for rank, hit in enumerate(hits)} for id_, hits in searches.items()}
        wanted = [nDCG @ 10, P @ 20, RR, R @ 100]
        expected = ir_measures.calc_aggregate(wanted, JUDGMENTS, run)
        assert list(result.scores.values()) == pytest.approx([expected[measure] for measure in wanted])


def test_gains_are_over_bm25_and_the_default_does_not_lose(reranker):
    bm25, default = evaluate(reranker, UNITS, JUDGMENTS, ["default"])
    assert default.gains["nDCG@10"].mean == pytest.approx(default.scores["nDCG@10"] - bm25.scores["nDCG@10"])
    assert default.scores["nDCG@10"] >= bm25.scores["nDCG@10"] - 0.01


def test_the_interval_is_students():
    differences = np.random.default_rng(0).normal(0.1, 1, 12)
    assert paired_interval(differences)[1:] == pytest.approx(
        ttest_1samp(differences, 0).confidence_interval()
    )


@pytest.mark.parametrize(
    ("judgments", "cause"),
    [({"other": {"paths-1": 1}}, "ids begin 'u1'"), ({"u1": {"elsewhere": 1}}, "'elsewhere'")],
)
def test_judgments_that_do_not_fit_are_named(reranker, judgments, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(reranker, UNITS, judgments)


def test_fitting_recovers_planted_weights():
    random, planted = np.random.default_rng(0), np.array([[1.0, 0.5], [0.0, -1.0]])
    examples = []
    for _ in range(200):
        signals, traits = random.normal(size=(2, 30)), np.array([1, random.normal()])
        examples.append(Example(signals, traits, np.exp(planted @ traits @ signals), [1]))
    assert fit_weights(examples, np.zeros((2, 2)), 1e-6) == pytest.approx(planted, abs=0.01)


def judged_by(reranker, pages, ranker):
    units = [Unit(page.id, "", " ".join(page.text.split()[3:40:4])) for page in pages]
    return units, {
        unit.id: {hit.id: 1 for hit in reranker.search(unit.text, 6, ranker=ranker)} for unit in units
    }


def test_a_blend_that_wins_is_kept_for_every_reader(own_books, pages):
    reranker = Reranker.open(own_books)
    units, judgments = judged_by(reranker, pages, "hotter")
    result = tune(reranker, units, judgments, ["plain_hotter"])
    assert result.kept
    assert result.after > result.before + 0.1
    assert "plain_hotter" in Reranker.open(own_books).search("Cold War")[0].parts
    set_blend(reranker, None)
    assert Reranker.open(own_books).live.current().blend == shipped_blend()


def test_a_blend_that_does_not_win_is_dropped(own_books, pages):
    reranker = Reranker.open(own_books)
    assert not tune(reranker, *judged_by(reranker, pages[:20], "default")).kept
    assert reranker.live.refresh().blend == shipped_blend()
    with pytest.raises(InputError, match="needs 5 queries"):
        tune(reranker, UNITS[:3], JUDGMENTS)
