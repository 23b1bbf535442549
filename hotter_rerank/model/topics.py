"""The first half of a model: terms and topics, learned from text alone."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from hotter_rerank import plugins
from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.embeddings.aggregation import topic_depths
from hotter_rerank.errors import InputError, PluginError
from hotter_rerank.model.training import Training, default_encoder, default_topics
from hotter_rerank.model.vocabulary import Vocabulary, build_vocabulary
from hotter_rerank.progress import Progress, silent
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.text.reprints import originals
from hotter_rerank.text.tagging import NO_TAGGER, terms_tagged
from hotter_rerank.topics.inference import infer_mix, truncate_mix

KEYWORDS = 20  # a topic is its top 20 words, as in HOTT
_PAGES_FOR_LANGUAGE = 500


@dataclass(frozen=True, eq=False)
class Topics:
    """A topic model over a vocabulary."""

    training: Training  # with every choice made
    vocabulary: Vocabulary
    term_topics: Floats = field(repr=False)  # (topical terms, k): p(term | topic)
    depths: Ints = field(repr=False)  # (k,): see `topic_depths`

    def __len__(self) -> int:
        return int(self.term_topics.shape[1])

    def mix(self, terms: Ints) -> Floats:
        """The truncated topic mix of a text's term ids; all zero if none of them is topical."""
        return truncate_mix(infer_mix(terms, self.term_topics))

    @cached_property
    def keywords(self) -> Ints:
        """The ids of each topic's most probable terms, best first: shape (k, at most 20)."""
        return top_terms(self.term_topics)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """As fields and arrays for `pack`."""
        fields = {"training": asdict(self.training), "vocabulary": self.vocabulary.to_json()}
        return fields, {"term_topics": self.term_topics, "depths": self.depths, "keywords": self.keywords}

    @classmethod
    def from_stored(cls, fields: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Topics":
        """The reverse of `stored`."""
        vocabulary = Vocabulary.from_json(fields["vocabulary"])
        topics = cls(Training(**fields["training"]), vocabulary, arrays["term_topics"], arrays["depths"])
        vars(topics)["keywords"] = arrays["keywords"]  # sorting them again would slow every start
        return topics


def top_terms(term_topics: Floats) -> Ints:
    """The `KEYWORDS` heaviest rows of each column, best first."""
    return np.array([np.argsort(-column, kind="stable")[:KEYWORDS].copy() for column in term_topics.T])


def learn_topics(
    texts: Sequence[str], training: Training, progress: Progress = silent
) -> tuple[Topics, list[int]]:
    """Train on `texts`, counting reprints once. Also returns the positions of the texts that count."""
    training.check()
    progress("Reading words", 0, None)
    analyzer = Analyzer.for_language(training.language or language_of(texts))
    if training.tagger is None or training.tagger == NO_TAGGER:
        vocabulary = build_vocabulary(analyzer, texts)
    else:
        tagged = partial(terms_tagged, training.tagger, analyzer, texts, progress=progress)
        vocabulary = build_vocabulary(analyzer, texts, tagged)
    if not vocabulary.topical:
        raise InputError("The pages hold no words to learn topics from.")
    documents = [vocabulary.ids(text) for text in texts]
    counted = sorted(position for position in originals(documents) if len(documents[position]))
    documents = [documents[position][documents[position] < vocabulary.topical] for position in counted]
    count = training.topics or default_topics(sum(map(len, documents)))
    trainer = plugins.load("topic_models", training.topic_model)
    topic_terms = np.asarray(trainer(documents, vocabulary.topical, count, training.seed, progress))
    if topic_terms.shape != (count, vocabulary.topical) or not np.allclose(topic_terms.sum(axis=1), 1, 1e-2):
        raise PluginError(f"The topic model {training.topic_model!r} gave no distribution for each topic.")
    term_topics = np.ascontiguousarray(topic_terms.T, dtype=np.float32)
    depths = topic_depths((infer_mix(document, term_topics) for document in documents), count)
    encoder = None if training.variant == "static" else training.encoder or default_encoder(analyzer.language)
    chosen = replace(training, language=analyzer.language, topics=count, encoder=encoder)
    return Topics(chosen, vocabulary, term_topics, depths), counted


def language_of(texts: Sequence[str]) -> str:
    """The language of most of the text, judged from an even sample."""
    from hotter_rerank.text.languages import detect_language

    return detect_language(text[:5000] for text in texts[:: len(texts) // _PAGES_FOR_LANGUAGE + 1])
