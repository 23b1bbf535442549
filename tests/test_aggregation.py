"""Equations 3 to 6 and Algorithm 1 on a case small enough for paper.

Vectors have one dimension. Term 0 is a keyword of the topic that only the first page represents.

    page   term 0    term 1   mean of the page
    first  1, 3      4        2
    second 8         6, 10    7
"""

import numpy as np
import pytest

from hotter_rerank.embeddings.aggregation import Aggregation, represented_topics, topic_depths
from hotter_rerank.embeddings.alignment import PageVectors, align
from hotter_rerank.embeddings.protocol import Subwords

TERMS = np.array([0, 1])
PAGES = [
    (PageVectors(np.array([2.0]), TERMS, np.array([2, 1]), np.array([[4.0], [4.0]])), np.array([0])),
    (PageVectors(np.array([7.0]), TERMS, np.array([1, 2]), np.array([[8.0], [16.0]])), np.array([], int)),
]
EXPECTED = {
    "S": [(1 + 3 + 8) / 3, (4 + 6 + 10) / 3, 0],
    "A": [(2 + 7) / 2, (2 + 7) / 2, 0],
    "M": [2, (2 + 7) / 2, 0],
    "T": [(1 + 3) / 2, (4 + 6 + 10) / 3, 0],
}


@pytest.mark.parametrize("variant", EXPECTED)
def test_each_variant_streamed_or_merged_from_parts(variant):
    streamed, merged = Aggregation(variant, 3, 1), Aggregation(variant, 3, 1)
    for page, keywords in PAGES:
        streamed.add(page, keywords)
        part = Aggregation(variant, 3, 1)
        part.add(page, keywords)
        merged.merge(part.partial())
    for aggregation in (streamed, merged):
        assert aggregation.vectors().ravel() == pytest.approx(EXPECTED[variant])
        assert aggregation.occurrence_means().ravel() == pytest.approx(EXPECTED["S"])


def test_a_topic_that_leads_no_page_takes_those_where_it_comes_second():
    mixes = np.array([[0.6, 0.1, 0.3, 0], [0.3, 0.6, 0.1, 0]])
    depths = topic_depths(mixes, 4)
    assert [np.flatnonzero(represented_topics(mix, depths)).tolist() for mix in mixes] == [[0, 2], [1]]


def test_a_word_is_the_mean_of_the_subwords_at_its_offsets():
    # "un fair, un fair x": the tokenizer has dropped the x.
    spans = np.array([[0, 2], [2, 6], [6, 7], [8, 10], [10, 14]])
    subwords = Subwords(spans, np.array([[1], [3], [100], [5], [11]], dtype=np.float32))
    page = align(subwords, np.array([7, 7, 2]), [(0, 6), (8, 14), (15, 16)])
    assert (page.terms.tolist(), page.counts.tolist(), page.sums.tolist()) == ([7], [2], [[2 + 8]])
    assert page.mean.tolist() == [24]
