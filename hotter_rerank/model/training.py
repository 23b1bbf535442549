"""The choices that define a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from hotter_rerank import plugins
from hotter_rerank.embeddings.aggregation import Variant
from hotter_rerank.errors import InputError

MAX_TOPICS = 2000
ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True, slots=True)
class Training:
    """How to train a model. What is None is chosen to suit the pages."""

    language: str | None = None
    encoder: str | None = None  # a Hugging Face name, a folder, or "plugin:name"
    layer: int = -1
    variant: Variant = "T"
    vectors: str | None = None  # a GloVe or word2vec file
    topics: int | None = None
    topic_model: str = "lda"
    seed: int = 0

    def check(self) -> None:
        """Raise now for a choice that would otherwise fail after minutes of work."""
        from hotter_rerank.text.languages import language_named

        if self.language is not None:
            language_named(self.language)
        if self.variant not in get_args(Variant):
            raise InputError(f"The variant is one of {', '.join(get_args(Variant))}, not {self.variant!r}.")
        if self.topics is not None and not 2 <= self.topics <= MAX_TOPICS:
            raise InputError(f"The number of topics must be from 2 to {MAX_TOPICS}, not {self.topics}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if self.variant == "static" and self.vectors is None:
            raise InputError("The static variant needs a GloVe or word2vec file: give it with --vectors.")
        if self.vectors is not None and not Path(self.vectors).is_file():
            raise InputError(f"The vector file {self.vectors} does not exist.")
        plugins.load("topic_models", self.topic_model)


def default_encoder(language: str) -> str:
    """The encoder for a language; docs/quality.md compares them."""
    return ENGLISH_ENCODER if language == "english" else MULTILINGUAL_ENCODER


def default_topics(terms_in_all_pages: int) -> int:
    """More text supports finer topics: about 20 for 70 short pages, 250 for 3,000 full ones."""
    return max(2, min(round(terms_in_all_pages**0.5 / 3), 500))
