"""Build and maintain an index from Python. The commands of the same names call this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from typing import Any

from hotter_rerank.errors import InputError, JobError, NotReadyError
from hotter_rerank.indexing import jobs
from hotter_rerank.indexing.dry_run import describe_plan
from hotter_rerank.indexing.queue import broker_url, wake_workers
from hotter_rerank.indexing.stages import SAMPLE_PAGES
from hotter_rerank.indexing.status import IndexStatus, index_status
from hotter_rerank.indexing.steps import run_job
from hotter_rerank.indexing.workbench import Workbench
from hotter_rerank.model.topics import language_of
from hotter_rerank.model.training import Training, checked_choices
from hotter_rerank.pages import Page, check_page
from hotter_rerank.progress import Progress, silent
from hotter_rerank.stores import open_store
from hotter_rerank.stores.catalogue import Catalogue, ModelEntry, change_catalogue, read_catalogue
from hotter_rerank.stores.cluster.inspection import layout_for
from hotter_rerank.stores.cluster.layout import Layout
from hotter_rerank.stores.cluster.store import ClusterStore
from hotter_rerank.stores.encoders import shared_name
from hotter_rerank.stores.protocol import Store

_PAGES_FOR_LANGUAGE = 2000
_GROWTH_FOR_RETRAINING = 2


@dataclass
class Indexer:
    """Methods that start a job return its id. They wait for it, unless `queue=True` hands it to workers.

    Their other keywords are the fields of `Training`; what is left out stays as it was.
    """

    store: Store
    progress: Progress = silent
    broker: str | None = None  # by default HOTTER_BROKER
    threads: int | None = None  # by default all cores
    batch_pages: int = 64

    @classmethod
    def open(
        cls, index: str | PathLike[str], url: str | None = None, client: Any = None, **access: Any
    ) -> "Indexer":
        """The arguments are those of `Reranker.open`. The index need not exist yet."""
        return cls(open_store(index, url, client, **access))

    def index(self, pages: Iterable[Page], *, queue: bool = False, **training: Any) -> str:
        """Add or replace pages. Trains for a new index, for other settings, or if it has doubled."""
        choices = self._checked(training, queue)
        left = map(check_page, pages)
        first = list(islice(left, _PAGES_FOR_LANGUAGE))
        if not first:
            raise InputError("There are no pages to index.")
        language = choices.get("language") or language_of([page.text for page in first])
        self.store.add(self._counted(chain(first, left)), language)
        return self._start(choices, queue, if_outgrown=True)

    def describe_attachment(
        self,
        fields: Sequence[str],
        book_field: str | None = None,
        page_field: str | None = None,
        in_place: bool = False,
    ) -> list[str]:
        """Make every check of `attach` and say what it would do, without writing anything."""
        store = self._cluster("Attaching")
        return describe_plan(store, self._layout(fields, book_field, page_field, in_place))

    def attach(
        self,
        fields: Sequence[str],
        book_field: str | None = None,
        page_field: str | None = None,
        in_place: bool = False,
        *,
        queue: bool = False,
        **training: Any,
    ) -> str:
        """Rerank someone else's index. Unless `in_place`, it is only ever read."""
        choices = self._checked(training, queue)
        self._cluster("Attaching").attach(self._layout(fields, book_field, page_field, in_place))
        return self._start(choices, queue)

    def reindex(self, retrain: bool = False, *, queue: bool = False, **training: Any) -> str:
        """Catch up with new, changed and deleted pages; or fill in a new model and then switch to it."""
        choices = self._checked(training, queue)
        if choices and not retrain:
            raise InputError(f"Changing {', '.join(choices)} needs a new model: add --retrain.")
        self.store.refresh()
        self.store.count()  # an index that is gone is an error now; a job would wait for it
        return self._start(choices, queue, retrain=retrain, resume=True)

    def rollback(self) -> str:
        """Make the previous model live again, and return its id."""

        def switch(catalogue: Catalogue) -> None:
            previous = catalogue.slots[catalogue.spare]
            if catalogue.live is None or previous is None or previous.representatives is None:
                raise NotReadyError(f"{self.store.name} has no previous model to return to.")
            catalogue.live = catalogue.spare

        job = jobs.current_job(self.store)
        if job and job.status == "running" and job.choices is not None:
            raise JobError(f"The job {job.id} is training a new model. Stop it with `hotter cancel` first.")
        entry = change_catalogue(self.store, switch).live_entry
        return entry.id if entry else ""

    def cancel(self) -> str | None:
        """Stop the running job, and return its id. The live model stays."""
        job = jobs.current_job(self.store)
        if job is None or job.status != "running":
            return None
        jobs.end(self.store, job, "cancelled")
        return job.id

    def detach(self) -> None:
        """Remove our models, features and state. The pages stay."""
        jobs.halt(self.store)
        self.store.detach()

    def status(self, count_backlog: bool = True) -> IndexStatus:
        """The models, the job and the pages that need attention."""
        self.store.refresh()
        return index_status(self.store, count_backlog)

    def _layout(self, fields: Sequence[str], book: str | None, page: str | None, in_place: bool) -> Layout:
        store = self._cluster("Attaching")
        names = [fields] if isinstance(fields, str) else fields
        layout = layout_for(store.connection, store.name, names, book, page, in_place)
        store.check_layout(layout)
        return layout

    def _checked(self, training: dict[str, Any], queue: bool) -> dict[str, Any]:
        if queue:
            self._cluster("Queueing a job")
            broker_url(self.broker)
        return checked_choices(training)

    def _cluster(self, what: str) -> ClusterStore:
        if not isinstance(self.store, ClusterStore):
            raise InputError(f"{what} needs a cluster: give its URL with --url.")
        return self.store

    def _counted(self, pages: Iterable[Page]) -> Iterator[Page]:
        for count, page in enumerate(pages):
            if count % 100 == 0:
                self.progress("Storing pages", count, None)
            yield page

    def _start(
        self,
        asked: dict[str, Any],
        queue: bool,
        *,
        retrain: bool = False,
        if_outgrown: bool = False,
        resume: bool = False,
    ) -> str:
        store = self.store
        if encoder := asked.get("encoder"):
            asked = asked | {"encoder": shared_name(store.state, encoder)}
        live, last = read_catalogue(store).live_entry, jobs.current_job(store)
        choices: dict[str, Any] | None = None
        if live is None:
            choices = asked
            if last and not asked and (resume or last.status == "running"):  # go on with the first job
                choices = last.choices or {}
        elif retrain or _differs(live, asked) or (if_outgrown and _is_outgrown(live, store.count())):
            choices = live.choices | asked
        if choices is not None:
            Training(**choices).check()
        job = jobs.submit(store, jobs.new_job(choices, live.id if live else None, self.batch_pages, queue))
        if queue:
            wake_workers(broker_url(self.broker), store.name)
        else:
            run_job(Workbench(store, self.threads), job, self.progress)
        return job.id


def _differs(live: ModelEntry, asked: dict[str, Any]) -> bool:
    return any(live.training.get(name) != value for name, value in asked.items())


def _is_outgrown(live: ModelEntry, pages: int) -> bool:
    return min(pages, SAMPLE_PAGES) >= _GROWTH_FOR_RETRAINING * live.trained_pages
