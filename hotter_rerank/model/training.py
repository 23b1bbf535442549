"""The choices that define a model."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, get_args

from hotter_rerank import plugins
from hotter_rerank.embeddings.aggregation import Variant
from hotter_rerank.errors import InputError
from hotter_rerank.text.tagging import NO_TAGGER, parse_tagger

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
    topic_model: str = "positional"
    seed: int = 0
    tagger: str | None = None  # a plugin, alone or with the parts of speech for topics: "hanta:NOUN,ADJ"

    def check(self) -> None:
        """Raise now for a choice that would otherwise fail after minutes of work."""
        checked_choices(asdict(self))
        if self.variant == "static" and self.vectors is None:
            raise InputError("The static variant needs a GloVe or word2vec file: give it with --vectors.")


def checked_choices(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the settings that are not None, each checked and spelled in one way."""
    from hotter_rerank.text.languages import language_named

    choices = {name: value for name, value in given.items() if value is not None}
    for name in choices.keys() - Training.__dataclass_fields__:
        raise InputError(
            f"There is no setting {name!r}. They are: {', '.join(Training.__dataclass_fields__)}."
        )
    if "language" in choices:
        choices["language"] = language_named(choices["language"])
    if "variant" in choices:
        variants = {variant.lower(): variant for variant in get_args(Variant)}
        if choices["variant"].lower() not in variants:
            raise InputError(
                f"The variant is one of {', '.join(variants.values())}, not {choices['variant']!r}."
            )
        choices["variant"] = variants[choices["variant"].lower()]
    if "encoder" in choices:
        choices["encoder"] = str(choices["encoder"])
        if choices.get("variant") == "static" and "vectors" not in choices:  # the file is its encoder
            choices["vectors"] = choices.pop("encoder")
    if "vectors" in choices:
        if not Path(choices["vectors"]).is_file():
            raise InputError(f"The vector file {choices['vectors']} does not exist.")
        choices["vectors"] = str(Path(choices["vectors"]).absolute())
    for name, (least, most) in {"topics": (2, MAX_TOPICS), "seed": (0, 2**32 - 1)}.items():
        if not least <= choices.get(name, least) <= most:
            raise InputError(f"{name} must be from {least} to {most}, not {choices[name]}.")
    if "topic_model" in choices:
        plugins.load("topic_models", choices["topic_model"])
    if choices.get("tagger", NO_TAGGER) != NO_TAGGER:
        parse_tagger(choices["tagger"])
    return choices


def default_encoder(language: str) -> str:
    """The encoder for a language; docs/quality.md compares them."""
    return ENGLISH_ENCODER if language == "english" else MULTILINGUAL_ENCODER


def default_topics(terms_in_all_pages: int) -> int:
    """More text supports finer topics: about 20 for 70 short pages, 250 for 3,000 full ones."""
    return max(2, min(round(terms_in_all_pages**0.5 / 3), 500))
