"""The commands that build and maintain an index."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Exit, Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import note, progress_bar, show, show_json
from hotter_rerank.pages import Page

if TYPE_CHECKING:
    from hotter_rerank.indexing.indexer import Indexer
    from hotter_rerank.indexing.status import IndexStatus, ModelStatus

_DRIFT_WORTH_RETRAINING = 0.05
_IN_PLACE_CAUTION = (
    "In place, each page's _version rises by one. If your indexer sets external versions or uses "
    "if_seq_no, its next write can be refused: then attach without --in-place."
)


def index(
    context: Context,
    sources: options.Sources,
    index: options.Index,
    url: options.Url = None,
    language: options.Language = None,
    encoder: options.Encoder = None,
    layer: options.Layer = None,
    variant: options.Variant = None,
    vectors: options.Vectors = None,
    topics: options.Topics = None,
    topic_model: options.TopicModel = None,
    seed: options.Seed = None,
    tagger: options.Tagger = None,
    queue: options.Queue = False,
    broker: options.Broker = None,
) -> None:
    """Add or replace pages, and make them searchable."""
    with _read(sources) as pages, _job(context) as (indexer, settings):
        job = indexer.index(pages, **settings)
        _report(indexer, job, queue)


def attach(
    context: Context,
    index: options.Index,
    fields: Annotated[list[str], Option("--field", help="A field with the pages' text. May be repeated.")],
    url: options.Url = None,
    book_field: Annotated[str | None, Option(help="The field that names a page's book.")] = None,
    page_field: Annotated[str | None, Option(help="The field with a page's position in its book.")] = None,
    in_place: Annotated[bool, Option("--in-place", help="Store features on the pages themselves.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check, show the plan and write nothing.")] = False,
    language: options.Language = None, encoder: options.Encoder = None, layer: options.Layer = None,
    variant: options.Variant = None, vectors: options.Vectors = None, topics: options.Topics = None,
    topic_model: options.TopicModel = None, seed: options.Seed = None, tagger: options.Tagger = None,
    queue: options.Queue = False, broker: options.Broker = None,
) -> None:  # fmt: skip
    """Rerank an existing index. By default it is only ever read."""
    with _job(context) as (indexer, settings):
        if in_place:
            note(_IN_PLACE_CAUTION)
        if dry_run:
            for line in indexer.describe_attachment(fields, book_field, page_field, in_place):
                show(line)
        else:
            _report(indexer, indexer.attach(fields, book_field, page_field, in_place, **settings), queue)


def reindex(
    context: Context,
    index: options.Index,
    url: options.Url = None,
    retrain: Annotated[bool, Option("--retrain", help="Fill in a new model, then switch to it.")] = False,
    language: options.Language = None, encoder: options.Encoder = None, layer: options.Layer = None,
    variant: options.Variant = None, vectors: options.Vectors = None, topics: options.Topics = None,
    topic_model: options.TopicModel = None, seed: options.Seed = None, tagger: options.Tagger = None,
    queue: options.Queue = False, broker: options.Broker = None,
) -> None:  # fmt: skip
    """Catch up with new, changed and deleted pages."""
    with _job(context) as (indexer, settings):
        _report(indexer, indexer.reindex(retrain, **settings), queue)


def status(
    index: options.Index,
    url: options.Url = None,
    quick: Annotated[bool, Option("--quick", help="Do not walk the index to count the backlog.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show the models, the job, the backlog and failed pages."""
    found = _open(index, url).status(count_backlog=not quick)
    if as_json:
        show_json(found)
    else:
        show("\n".join(_status_lines(found)))


def cancel(index: options.Index, url: options.Url = None) -> None:
    """Stop the running job. The live model stays."""
    job = _open(index, url).cancel()
    show(f"Cancelled the job {job}." if job else "No job is running.")


def rollback(index: options.Index, url: options.Url = None) -> None:
    """Make the previous model live again."""
    show(f"The model {_open(index, url).rollback()} is live. Run `hotter reindex` to catch it up.")


def detach(index: options.Index, url: options.Url = None) -> None:
    """Remove our models and features. The pages stay."""
    _open(index, url).detach()
    show(f"Detached {index}.")


def pages(sources: options.Sources) -> None:
    """Print the pages of files as JSON Lines."""
    with _read(sources) as found:
        for page in found:
            extras = {"label": page.label, "metadata": page.metadata}
            fields = {"id": page.id, "book": page.book, "page": page.page, "text": page.text}
            show_json(fields | {name: value for name, value in extras.items() if value}, indent=False)


def _open(index: str, url: str | None) -> "Indexer":
    from hotter_rerank.indexing.indexer import Indexer

    return Indexer.open(index, url)


@contextmanager
def _read(sources: list[Path]) -> Iterator[Iterator[Page]]:
    """What can be read goes in; the rest is named as it is met, and sets the exit status at the end."""
    from hotter_rerank.sources import Problem, read_pages

    problems = 0

    def report(problem: Problem) -> None:
        nonlocal problems
        problems += 1
        note(str(problem))

    yield read_pages(sources, report)
    if problems:
        note(f"Problems with the input: {problems}; see above. Everything else was read.")
        raise Exit(1)


@contextmanager
def _job(context: Context) -> Iterator[tuple["Indexer", dict[str, Any]]]:
    from hotter_rerank.model.training import Training

    given = context.params
    indexer = _open(given["index"], given["url"])
    with progress_bar() as indexer.progress:
        indexer.broker = given["broker"]
        yield indexer, {name: given[name] for name in (*Training.__dataclass_fields__, "queue")}


def _report(indexer: "Indexer", job: str, queued: bool) -> None:
    if queued:
        show(job)
        return
    found = indexer.status(count_backlog=False)
    for model in found.models:
        if model.role == "live":
            show(f"{found.index}: {found.pages:,} pages, {_described(model)}")
    if found.failed:
        note("\n".join(_failure_lines(found)))
        raise Exit(1)


def _described(model: "ModelStatus") -> str:
    training = model.training
    vectors = training["encoder"] or Path(training["vectors"]).name
    topics = f"{training['topics']} topics by {training['topic_model']}"
    return f"model {model.id} ({training['language']}, {topics}, variant {training['variant']} of {vectors})"


def _status_lines(found: "IndexStatus") -> Iterator[str]:
    backlog = "" if found.backlog is None else f", {found.backlog:,} without current features"
    yield f"{found.index}: {found.pages:,} pages{backlog}, {'tuned' if found.tuned else 'shipped'} blend"
    for model in found.models:
        day = datetime.fromtimestamp(model.trained_at, UTC)
        yield f"{model.role}: {_described(model)}, trained {day:%Y-%m-%d} on {model.trained_pages:,} pages"
        if model.unknown_share is not None and model.drift is not None:
            advice = "; consider `hotter reindex --retrain`" if model.drift > _DRIFT_WORTH_RETRAINING else ""
            yield f"  unknown words: {model.unknown_share:.1%}, a drift of {model.drift:+.1%}{advice}"
    if job := found.job:
        yield f"job {job.id}: {job.activity or job.status}" + (f": {job.error}" if job.error else "")
        if job.status in ("failed", "cancelled"):
            yield "  Workers start no routine reindex until you run `hotter reindex`."
        if job.pages_per_second is not None:
            yield f"  {job.pages_done:,} of {job.pages:,} pages, {job.pages_per_second:.1f} a second"
    yield from _failure_lines(found)


def _failure_lines(found: "IndexStatus") -> Iterator[str]:
    if found.failed:
        yield f"Pages set aside: {found.failed:,}. Until a reindex succeeds, their features are estimated."
    yield from (f"  {failure['id']}: {failure['reason']}" for failure in found.failures)
