"""Say what attaching would do."""

from hotter_rerank.indexing.stages import SAMPLE_PAGES
from hotter_rerank.stores.cluster import indices
from hotter_rerank.stores.cluster.in_place import FIELDS
from hotter_rerank.stores.cluster.layout import Layout
from hotter_rerank.stores.cluster.store import ClusterStore


def describe_plan(store: ClusterStore, layout: Layout) -> list[str]:
    """One line for each thing that is read, created or changed."""
    pages, concrete = store.count(), ", ".join(sorted(indices.uuids_of(store.connection, store.name)))
    book, page = (field.name if field else "none" for field in (layout.book, layout.page))
    lines = [
        f"Read {pages:,} pages of {concrete}.",
        f"Text: {', '.join(field.name for field in layout.text)}. Book: {book}. Page: {page}.",
        f"Train a model on {min(pages, SAMPLE_PAGES):,} of them.",
        f"Keep it in {indices.STATE_PREFIX}{store.name}.",
    ]
    if layout.in_place:
        return [
            *lines,
            f"Map the binary fields {' and '.join(FIELDS)} in {concrete}, and update each page once.",
        ]
    return [
        *lines,
        f"Keep features in {indices.COMPANION_PREFIX}MODEL-{store.name}. Write nothing to {concrete}.",
    ]
