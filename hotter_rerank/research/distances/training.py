"""Train a model in memory, without an index."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from hotter_rerank.model.fitting import assemble_model, encode_batch
from hotter_rerank.model.model import Model
from hotter_rerank.model.readings import open_encoder
from hotter_rerank.model.topics import Topics, learn_topics
from hotter_rerank.model.training import Training, checked_choices
from hotter_rerank.progress import Progress, silent
from hotter_rerank.research.distances.space import checked_texts

_TEXTS_PER_BATCH = 256


def train_model(
    texts: Sequence[str], training: Training | None = None, progress: Progress = silent, threads: int = 1
) -> Model:
    """What `hotter index` would learn, but from all of `texts` instead of a sample."""
    listed = checked_texts(texts)
    topics, counted = learn_topics(
        listed, Training(**checked_choices(asdict(training or Training()))), progress
    )
    batches = _encoded(topics, [listed[position] for position in counted], progress, threads)
    return assemble_model(topics, batches, progress)


def _encoded(topics: Topics, texts: list[str], progress: Progress, threads: int) -> Iterator[bytes]:
    if topics.training.encoder is not None:
        encoder = open_encoder(topics.training.encoder, topics.training.layer, threads)
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            progress("Encoding texts", start, len(texts))
            yield encode_batch(encoder, topics, texts[start : start + _TEXTS_PER_BATCH])
