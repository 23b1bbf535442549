"""The two heavy passes, one batch at a time. Both are safe to repeat."""

from collections.abc import Callable

from hotter_rerank.indexing.batches import Batch, Failure, set_aside
from hotter_rerank.indexing.jobs import Job
from hotter_rerank.indexing.workbench import Workbench
from hotter_rerank.model.features import reused, text_hash
from hotter_rerank.model.featurize import features_of
from hotter_rerank.model.fitting import encode_batch, readings_in
from hotter_rerank.model.readings import read_with
from hotter_rerank.stores.encoders import check_encoder


def encode(bench: Workbench, job: Job, batch: Batch, name: str, confirm: Callable[[], None]) -> str | None:
    """Store the batch's partial sums under its own name, so that a second run replaces the first."""
    topics = bench.topics(job)
    if (encoder := bench.encoder(topics.training)) is None:
        return None
    texts = [one.page.text for one in bench.store.check_out(batch.refs, None)]
    blob = name.replace("/batches/", "/encoded/")
    encoded = encode_batch(encoder, topics, texts)
    confirm()  # a worker that was given up for dead must not replace the result that counts
    bench.store.state.put_blob(blob, encoded)
    return blob


def give_features(bench: Workbench, job: Job, batch: Batch, confirm: Callable[[], None]) -> None:
    """Write the features of the batch's pages. Only text that has not been read before is encoded."""
    store, slot = bench.store, bench.slot(job)
    model = slot.model
    pages = [
        one._replace(features=reused(one.features, model, one.page))
        for one in store.check_out(batch.refs, slot)
    ]
    readings = readings_in(store.state.get_blob(batch.encoded)) if batch.encoded else {}
    texts = {text_hash(one.page.text): one.page.text for one in pages if one.features is None}
    unread = {key: text for key, text in texts.items() if key not in readings}
    if unread and (encoder := bench.encoder(model.topics.training)):
        check_encoder(encoder, model)
        readings |= zip(unread, read_with(encoder, model.topics, list(unread.values())), strict=True)
    pages = [
        one._replace(
            features=one.features or features_of(model, one.page, readings.get(text_hash(one.page.text)))
        )
        for one in pages
    ]
    confirm()  # after a cancel or a detach, nothing more may be written
    set_aside(store.state, job, [Failure(*refusal) for refusal in store.check_in(pages, slot).items()])
