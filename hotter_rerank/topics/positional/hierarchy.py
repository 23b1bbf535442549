"""Words in sentences in documents, by the paper's two training schemes.

Both need a `start` that already has topics, such as PLSA's. A sentence and its document confirm each
other, so from a random start they settle on an arbitrary topic before the words have a say.
"""

from dataclasses import replace

from hotter_rerank.topics.positional.engine import Embeddings, average, fit
from hotter_rerank.topics.positional.positions import DOCUMENT, WORD, Positions

SENTENCE = "sentence"


def fit_triples(positions: Positions, start: Embeddings, passes: int) -> Embeddings:
    """One corpus of (word, sentence, document) triples: equation 5."""
    return fit(positions, _with_sentences(positions, start), passes)


def fit_pairs(positions: Positions, start: Embeddings, passes: int) -> Embeddings:
    """A corpus of (word, sentence) pairs and one of (sentence, document) pairs take turns.

    The second intersects each sentence with its document, so the first then intersects all three.
    """
    words = positions.only(WORD, SENTENCE)
    sentences = positions.only(SENTENCE, DOCUMENT).merged()
    embeddings = _with_sentences(positions, start)
    for _ in range(passes):
        embeddings = fit(words, fit(sentences, embeddings, 1), 1)
    # The words moved the sentences last, so the documents are half a step behind.
    return _with_means(positions, embeddings, DOCUMENT, of=SENTENCE)


def _with_sentences(positions: Positions, start: Embeddings) -> Embeddings:
    """Begin each sentence as the mean of its words."""
    return start if SENTENCE in start.vectors else _with_means(positions, start, SENTENCE, of=WORD)


def _with_means(positions: Positions, embeddings: Embeddings, name: str, of: str) -> Embeddings:
    means = average(positions.only(of), embeddings, positions.feature(name))
    return replace(embeddings, vectors={**embeddings.vectors, name: means})
