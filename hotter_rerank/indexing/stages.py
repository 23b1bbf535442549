"""The stages that one worker does alone. Each opens a round of batches, and returns the job's changes."""

import hashlib
import heapq
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from hotter_rerank.errors import InputError, JobError
from hotter_rerank.indexing.batches import Batch, failures_of, in_batches, open_batches
from hotter_rerank.indexing.jobs import Job
from hotter_rerank.indexing.survey import Survey
from hotter_rerank.indexing.workbench import Workbench, topics_blob
from hotter_rerank.model.fitting import assemble_model
from hotter_rerank.model.packing import pack
from hotter_rerank.model.topics import learn_topics
from hotter_rerank.model.training import Training
from hotter_rerank.pages import PageRef
from hotter_rerank.progress import Progress
from hotter_rerank.stores.catalogue import install
from hotter_rerank.stores.protocol import EVERYTHING, Store

SAMPLE_PAGES = 10_000
_SAMPLE_CHARACTERS = 50_000_000
_PAGES_PER_READ = 100
_MAX_PLANS = 4  # on an index that never stops changing, the next job takes over

Changes = dict[str, Any]


def train(bench: Workbench, job: Job, new_round: str, progress: Progress) -> Changes:
    """Learn topics from a bounded sample, and hand the sample out for encoding."""
    store = bench.store
    refs, texts = _sample(store, progress)
    topics, counted = learn_topics(texts, Training(**(job.choices or {})), progress)
    job = replace(job, round=new_round)
    store.state.put_blob(topics_blob(job), pack(*topics.stored()))
    batches = in_batches((refs[position] for position in counted), job.batch_pages)
    return open_batches(store.state, job, batches) | {"stage": "assemble"}


def _sample(store: Store, progress: Progress) -> tuple[list[PageRef], list[str]]:
    """The pages whose ids have the lowest hashes: the same ones in any store, whatever its order."""

    def everything() -> Iterator[PageRef]:
        for seen, entry in enumerate(store.scan(None, EVERYTHING)):
            if seen % 1000 == 0:
                progress("Listing pages", seen, None)
            yield entry.ref

    chosen = heapq.nsmallest(
        SAMPLE_PAGES,
        everything(),
        key=lambda ref: (hashlib.sha256(ref.id.encode()).digest(), ref.index_name, ref.routing or ""),
    )
    refs: list[PageRef] = []
    texts, characters = [], 0
    for batch in in_batches(chosen, _PAGES_PER_READ):
        if characters > _SAMPLE_CHARACTERS:
            break
        progress("Sampling pages", len(refs), len(chosen))
        for one in store.check_out(batch.refs, None):
            refs.append(one.ref)
            texts.append(one.page.text)
            characters += len(one.page.text)
    if not texts:
        raise InputError(f"{store.name} has no pages.")
    return refs, texts


def assemble(
    bench: Workbench, job: Job, new_round: str, progress: Progress, confirm: Callable[[], None]
) -> Changes:
    """Sum the encoded batches into a model, and hand the sample out again for its features."""
    state = bench.store.state
    # A batch that was split has no result of its own, so each page counts once.
    done = sorted(
        (record for record in state.under(job.batch_prefix) if "result" in record.body),
        key=lambda one: one.name,
    )
    blobs = (state.get_blob(record.body["result"]) for record in done)
    model = assemble_model(bench.topics(job), blobs, progress)
    progress("Storing the model", 0, None)
    confirm()  # a cancelled job must not evict the previous model
    bench.store.prepare(install(bench.store, model, job.choices or {}))
    batches = (Batch(Batch.of(record).refs, record.body["result"]) for record in done)
    return open_batches(state, replace(job, round=new_round), batches) | {
        "stage": "plan",
        "model_id": model.id,
    }


def plan(
    bench: Workbench, job: Job, new_round: str, progress: Progress, confirm: Callable[[], None]
) -> Changes:
    """Hand out every page without current features. If there is none, publish the model and finish."""
    store, slot = bench.store, bench.slot(job)
    failed = {failure.ref for failure in failures_of(store.state, job)}
    store.prepare(slot)
    survey = Survey(store, slot, progress)
    stale = (ref for ref in survey.stale_pages() if ref not in failed and job.plans < _MAX_PLANS)
    changes = open_batches(store.state, replace(job, round=new_round), in_batches(stale, job.batch_pages))
    if changes["round_batches"]:
        return changes | {"plans": job.plans + 1}
    if len(failed) > survey.current:
        raise JobError(
            f"{len(failed):,} pages have failed, most of the index. `hotter status` gives the reasons."
        )
    survey.publish(go_live=job.choices is not None, confirm=confirm)
    return changes | {"status": "done"}
