"""The paper's models, each a choice of features for the one engine."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from hotter_rerank.errors import InputError
from hotter_rerank.progress import Progress, silent
from hotter_rerank.topics.positional.cooccurrence import btm_positions, wntm_positions
from hotter_rerank.topics.positional.corpus import Corpus
from hotter_rerank.topics.positional.engine import NO_WINDOW, Embeddings, Window, fit, random_start
from hotter_rerank.topics.positional.hierarchy import SENTENCE, fit_pairs, fit_triples
from hotter_rerank.topics.positional.positions import WORD, Positions
from hotter_rerank.topics.positional.trainer import PASSES, fit_sampled_plsa

Kind = Literal["plsa", "btm", "wntm", "context", "window", "hierarchy", "hierarchy-pairs"]

_FULL_PASSES = 50
_REFINING_PASSES = 3  # nested features confirm each other, and more passes leave one topic a page
_PAIRINGS = {"btm": btm_positions, "wntm": wntm_positions}
_REFITS = {"context": 0, "window": 1}
_SCHEMES = {"hierarchy": fit_triples, "hierarchy-pairs": fit_pairs}


@dataclass(frozen=True, slots=True)
class Configuration:
    """Which model to learn, and how large."""

    kind: Kind = "plsa"
    topics: int = 100
    passes: int | None = None  # by default 300 sampled ones for the kinds with documents, else 50
    radius: int = 5  # of pairs and windows, in terms
    seed: int = 0

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise InputError(f"Unknown kind {self.kind!r}. Choose one of: {', '.join(get_args(Kind))}.")
        if self.radius < 1 or (self.passes is not None and self.passes < 1):
            raise InputError("The radius and the number of passes must be at least one.")

    def fit(self, corpus: Corpus, progress: Progress = silent) -> Embeddings:
        """Learn the topics; then let the corpus's tags and modalities refine them."""
        documents, terms, window = corpus.documents, len(corpus.labels[WORD]), NO_WINDOW
        if self.kind in _PAIRINGS:
            if corpus.annotations:
                raise InputError(f"The pairs of {self.kind} have no tags or modalities; use 'context'.")
            return self._from_random(_PAIRINGS[self.kind](documents, terms, self.radius), window, progress)
        if self.kind in _REFITS:
            positions, window = Positions.of_words(documents, terms), Window(self.radius, _REFITS[self.kind])
            embeddings = self._from_random(positions, window, progress)
        else:
            positions = Positions.of_documents(documents, terms)
            embeddings = fit_sampled_plsa(positions, self.topics, self.seed, self.passes or PASSES, progress)
        if self.kind in _SCHEMES:
            positions = positions.with_feature(SENTENCE, corpus.sentences)
            embeddings = _SCHEMES[self.kind](positions, embeddings, _REFINING_PASSES)
        if not corpus.annotations:
            return embeddings
        annotated = replace(positions, features=positions.features + corpus.annotations)
        return fit(annotated, embeddings, _REFINING_PASSES, window=window)

    def _from_random(self, positions: Positions, window: Window, progress: Progress) -> Embeddings:
        start = random_start(positions, self.topics, self.seed)
        return fit(positions, start, self.passes or _FULL_PASSES, window=window, progress=progress)
