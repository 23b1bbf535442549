"""From topics and encoded pages to a model. Batches can be encoded apart, on any machine."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hotter_rerank.arrays import Floats, has_any, unit_rows
from hotter_rerank.embeddings.aggregation import Aggregation
from hotter_rerank.embeddings.protocol import Encoder
from hotter_rerank.embeddings.static import read_static_vectors
from hotter_rerank.errors import InputError, JobError
from hotter_rerank.model.features import text_hash
from hotter_rerank.model.model import Model
from hotter_rerank.model.packing import pack, unpack
from hotter_rerank.model.readings import Reading, read_with
from hotter_rerank.model.topics import Topics, top_terms
from hotter_rerank.progress import Progress, silent


def encode_batch(encoder: Encoder, topics: Topics, texts: Sequence[str]) -> bytes:
    """One batch's partial sums, with each page's reading so that no page is encoded twice."""
    aggregation = Aggregation(topics.training.variant, len(topics.vocabulary), encoder.dimensions)
    readings = list(read_with(encoder, topics, texts, aggregation))
    embeddings = np.array([reading.embedding for reading in readings], dtype=np.float16)
    keywords = np.array([reading.keyword_vectors for reading in readings], dtype=np.float16)
    keywords = keywords.reshape(len(texts), topics.keywords.shape[1], encoder.dimensions)
    present = has_any(keywords)
    arrays = {
        "embeddings": embeddings.reshape(len(texts), encoder.dimensions),
        "present": present,
        "keywords": keywords[present],
    }
    fields = {"encoder": encoder.identity, "texts": [text_hash(text).hex() for text in texts]}
    return pack(fields, arrays | aggregation.partial())


def readings_in(batch: bytes) -> dict[bytes, Reading]:
    """The readings that `encode_batch` kept, by the hash of their text."""
    fields, arrays = unpack(batch, "encoded batch")
    keywords = np.zeros((*arrays["present"].shape, arrays["embeddings"].shape[1]), dtype=np.float16)
    keywords[arrays["present"]] = arrays["keywords"]
    readings = map(Reading, arrays["embeddings"], keywords)
    return dict(zip(map(bytes.fromhex, fields["texts"]), readings, strict=True))


def assemble_model(topics: Topics, batches: Iterable[bytes], progress: Progress = silent) -> Model:
    """Sum the encoded batches and price the topics. The static variant needs no batches."""
    training, vocabulary = topics.training, topics.vocabulary
    static = None
    if training.vectors is not None:
        static = read_static_vectors(Path(training.vectors), vocabulary.known_id, len(vocabulary))
    if training.variant == "static" and static is not None:
        identity, plain, vectors, mean_embedding = None, static, static, np.zeros_like(static[0])
    else:
        identity, aggregation, mean_embedding = _summed(topics, batches)
        plain, vectors = aggregation.occurrence_means(), aggregation.vectors()
    seen = has_any(plain)
    weights = (np.array(vocabulary.page_counts) * seen).astype(np.float32)
    costs = _costs(topics, vectors, progress)
    model = Model(
        topics,
        identity,
        costs,
        static_costs=np.zeros((0, 0))
        if static is None
        else costs
        if identity is None
        else _costs(topics, static, progress),
        term_vectors=(plain - np.einsum("i,ij->j", weights, plain) / weights.sum()) * seen[:, None],
        keyword_vectors=vectors[topics.keywords],
        mean_embedding=mean_embedding,
    )
    return Model.from_bytes(model.to_bytes())  # so that it is exactly what every other process loads


def _summed(topics: Topics, batches: Iterable[bytes]) -> tuple[str, Aggregation, Floats]:
    aggregation: Aggregation | None = None
    identities, sums, pages = set(), [], 0
    for batch in batches:
        fields, arrays = unpack(batch, "encoded batch")
        embeddings = arrays["embeddings"].astype(np.float32)
        identities.add(fields["encoder"])
        if len(identities) > 1:
            raise JobError(f"The workers have different versions of the encoder {topics.training.encoder}.")
        if aggregation is None:
            aggregation = Aggregation(topics.training.variant, len(topics.vocabulary), embeddings.shape[1])
        aggregation.merge(arrays)
        sums.append(unit_rows(embeddings).sum(axis=0))
        pages += len(embeddings)
    if aggregation is None or not pages:
        raise JobError("The encoder could read none of the pages. `hotter status` gives the reasons.")
    return identities.pop(), aggregation, np.sum(sums, axis=0) / np.float32(pages)


def _costs(topics: Topics, vectors: Floats, progress: Progress) -> Floats:
    from hotter_rerank.transport.costs import topic_costs

    # A word without a vector gives its place to the next one.
    term_topics = (topics.term_topics + 1e-30) * has_any(vectors[: len(topics.term_topics)])[:, None]
    if not term_topics.any():
        raise InputError("None of the topics' words has a vector.")
    keywords = top_terms(term_topics)
    return topic_costs(keywords, np.take_along_axis(term_topics.T, keywords, axis=1), vectors, progress)
