"""A page's features, packed into at most 4 KB. docs/architecture.md gives the layout."""

import hashlib
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hotter_rerank.arrays import Floats, Ints, compiled, offsets_of
from hotter_rerank.errors import StoreError
from hotter_rerank.model.model import Model
from hotter_rerank.model.topics import KEYWORDS
from hotter_rerank.pages import Page
from hotter_rerank.transport import Mixes

FORMAT = 1
MAX_BYTES = 4000  # a store adds its stamp
NO_PAGE = -(2**31)
HEADER = np.dtype(
    [
        ("format", "<u2"),
        ("model", "V8"),
        ("text_hash", "V12"),
        ("book", "<u8"),  # a hash; 0 if there is none
        ("page", "<i4"),
        ("length", "<u4"),  # in terms, before any were left out to fit
        ("unknown", "<u4"),  # how many of them the model does not know
        ("topics", "<u2"),
        ("terms", "<u2"),
        ("closeness", "u1", (KEYWORDS,)),  # to each keyword of the dominant topic; 0 if it is absent
    ]
)
_IDENTITY = struct.Struct("<H8s12sQi")  # the header's first five fields
_SIZES = struct.Struct(f"<IIHH{KEYWORDS}s")


def text_hash(text: str) -> bytes:
    """Tells whether features still belong to a text."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()[:12]


def book_hash(book: str | None) -> int:
    """How features name their book."""
    return 0 if book is None else int.from_bytes(text_hash(book)[:8], "little") or 1


def _identity(model_id: str, page: Page) -> bytes:
    placed = page.book is not None and page.page is not None and abs(page.page) < -NO_PAGE
    position = page.page if placed else NO_PAGE
    return _IDENTITY.pack(
        FORMAT, bytes.fromhex(model_id), text_hash(page.text), book_hash(page.book), position
    )


def pack_features(
    model: Model, page: Page, terms: Ints, mix: Floats, embedding: Floats, closeness: Ints
) -> bytes:
    """The header; then topics, their weights and term ids, all uint16; then the embedding as int8."""
    room = (MAX_BYTES - HEADER.itemsize - len(embedding)) // 2
    topics = np.flatnonzero(mix)
    topics = topics[np.argsort(-mix[topics], kind="stable")][: room // 8]  # the dominant one is first
    weights = np.maximum(np.rint(mix[topics] * 65535), 1)
    kept = _thinned(terms, room - 2 * len(topics), model.vocabulary.idf)
    unknown = np.count_nonzero(terms >= len(model.vocabulary))
    levels = np.rint(embedding * (127 / max(np.abs(embedding).max(), 1e-12))).astype(np.int8)
    sizes = _SIZES.pack(len(terms), unknown, len(topics), len(kept), closeness.astype(np.uint8).tobytes())
    numbers = np.concatenate([topics, weights, kept], dtype="<u2", casting="unsafe")
    return b"".join([_identity(model.id, page), sizes, numbers.tobytes(), levels.tobytes()])


def _thinned(terms: Ints, room: int, idf: Floats) -> Ints:
    """At most `room` of the terms, in order. Late repeats go first, since they add least to a match."""
    if len(terms) <= room:
        return terms
    order = np.argsort(terms, kind="stable")
    ordered = terms[order]
    first = np.searchsorted(ordered, ordered)
    counts = np.searchsorted(ordered, ordered, side="right") - first
    worth = np.log1p(counts) * idf[ordered] / (1 + np.arange(len(terms)) - first) ** 2
    return terms[np.sort(order[np.argsort(-worth, kind="stable")[:room]])]


def are_whole(features: bytes, model: Model) -> bool:
    """Whether these are complete features of this model."""
    if len(features) < HEADER.itemsize:
        return False
    version, model_id, *_ = _IDENTITY.unpack_from(features)
    _, _, topics, terms, _ = _SIZES.unpack_from(features, _IDENTITY.size)
    size = HEADER.itemsize + 4 * topics + 2 * terms + model.dimensions
    return bool(version == FORMAT and model_id.hex() == model.id and len(features) == size)


def hash_in(features: bytes) -> bytes:
    """The hash of the text that the features were made from."""
    return features[10:22]


def dominant_topic(features: bytes) -> tuple[int, int, int]:
    """The heaviest topic, its weight out of 65,535 (0 if there is none), and the page's length."""
    length, _, topics, _, _ = _SIZES.unpack_from(features, _IDENTITY.size)
    numbers = struct.unpack_from(f"<{topics + 1}H", features, HEADER.itemsize) if topics else (0, 0)
    return numbers[0], numbers[-1], length


def term_counts(features: bytes) -> tuple[int, int]:
    """How many terms the page has, and how many of them the model does not know."""
    length, unknown, *_ = _SIZES.unpack_from(features, _IDENTITY.size)
    return length, unknown


def reused(features: bytes | None, model: Model, page: Page) -> bytes | None:
    """`features` at the page's present book and position, if they were made from its text."""
    if features is None or not are_whole(features, model):
        return None
    moved = _identity(model.id, page) + features[_IDENTITY.size :]
    return moved if hash_in(moved) == hash_in(features) else None


class PageFeatures(NamedTuple):
    """The features of several pages as arrays."""

    headers: np.ndarray  # (n,) of HEADER
    mixes: Mixes  # each page's heaviest topic is first; a page without topical words has none
    term_offsets: Ints
    terms: Ints  # uint16, in reading order
    embeddings: Floats  # (n, d): unit length, or zero

    def terms_of(self, row: int) -> Ints:
        """One page's term ids."""
        return self.terms[self.term_offsets[row] : self.term_offsets[row + 1]]

    def dominant_topics(self) -> Ints:
        """Each page's heaviest topic, or -1."""
        offsets = self.mixes.offsets
        return np.where(
            offsets[:-1] < offsets[1:], np.append(self.mixes.topics, 0)[offsets[:-1]].astype(int), -1
        )


def unpack_features(model: Model, features: Sequence[bytes]) -> PageFeatures:
    """Decode the features of several pages, refusing any that are damaged or of another model."""
    heads = b"".join([one[: HEADER.itemsize].ljust(HEADER.itemsize) for one in features])
    headers = np.frombuffer(heads, dtype=HEADER)
    topic_sizes, term_sizes = headers["topics"].astype(np.int64), headers["terms"].astype(np.int64)
    offsets = offsets_of([len(one) for one in features])
    sizes = HEADER.itemsize + 4 * topic_sizes + 2 * term_sizes + model.dimensions
    ours = (headers["model"] == np.void(bytes.fromhex(model.id))) & (headers["format"] == FORMAT)
    if ours.all() and (sizes == np.diff(offsets)).all():
        joined = np.frombuffer(b"".join(features), dtype=np.uint8)
        starts = offsets[:-1] + HEADER.itemsize
        topic_offsets, topics, weights, term_offsets, terms, embeddings, valid = _decode(
            joined, starts, topic_sizes, term_sizes, model.dimensions, len(model.topics)
        )
        if valid:
            return PageFeatures(
                headers, Mixes(topic_offsets, topics, weights), term_offsets, terms, embeddings
            )
    raise StoreError("A page's features are damaged or belong to another model. Run `hotter reindex`.")


@compiled
def _decode(
    joined: Ints, starts: Ints, topic_sizes: Ints, term_sizes: Ints, dimensions: int, all_topics: int
) -> tuple[Ints, Ints, Floats, Ints, Ints, Floats, bool]:
    pages = len(starts)
    topic_offsets, term_offsets = np.zeros(pages + 1, np.int64), np.zeros(pages + 1, np.int64)
    topic_offsets[1:], term_offsets[1:] = np.cumsum(topic_sizes), np.cumsum(term_sizes)
    topics, weights = np.empty(topic_offsets[-1], np.uint16), np.empty(topic_offsets[-1], np.float32)
    terms, embeddings = np.empty(term_offsets[-1], np.uint16), np.empty((pages, dimensions), np.float32)
    last_page_of = np.full(all_topics, -1)
    valid = True
    for page in range(pages):
        own = topics[topic_offsets[page] : topic_offsets[page + 1]]
        shares = weights[topic_offsets[page] : topic_offsets[page + 1]]
        rest = _read_uint16(joined[starts[page] :], own)
        rest = _read_uint16(_read_uint16(rest, shares), terms[term_offsets[page] : term_offsets[page + 1]])
        for place, topic in enumerate(own):
            if topic >= all_topics or last_page_of[topic] == page or shares[place] == 0:
                valid = False
            else:
                last_page_of[topic] = page
        shares /= max(shares.sum(), np.float32(1))
        embedding, square = embeddings[page], np.float32(1e-12)
        for dimension in range(dimensions):
            embedding[dimension] = np.int8(rest[dimension])
            square += embedding[dimension] ** 2
        embedding *= np.float32(1) / np.sqrt(square)
    return topic_offsets, topics, weights, term_offsets, terms, embeddings, valid


@compiled
def _read_uint16(source: Ints, target: np.ndarray) -> Ints:
    """Fill `target`, and return the rest of `source`."""
    for place in range(len(target)):
        target[place] = source[2 * place] + 256 * np.uint16(source[2 * place + 1])
    return source[2 * len(target) :]
