"""The command that adapts an encoder to a corpus."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import progress_bar, show, show_json
from hotter_rerank.errors import InputError


def adapt(
    out: Annotated[Path, Option(help="The folder for checkpoints, and then the encoder.")],
    sources: Annotated[
        list[Path] | None, Argument(help="Files or folders; else the pages of --index.")
    ] = None,
    index: Annotated[str | None, Option(envvar="HOTTER_INDEX", help="An index, in place of SOURCES.")] = None,
    url: options.Url = None,
    encoder: options.Encoder = None,
    epochs: Annotated[float, Option(help="Passes over the pages; may be a fraction.")] = 1.0,
    batch: Annotated[int, Option(help="Windows of 128 subwords in a step.")] = 32,
    learning_rate: Annotated[float, Option(help="At its peak.")] = 5e-5,
    seed: Annotated[int, Option(help="Sets the held-out pages, the order and the masks.")] = 0,
    checkpoint_every: Annotated[int, Option(help="In steps.")] = 100,
    as_json: options.Json = False,
) -> None:
    """Train an encoder further on your pages. Repeat the command to resume."""
    if not sources and index is None:
        raise InputError("Give files or folders with pages, or --index.")
    from hotter_rerank.research.adapt import Adaptation, adapt_encoder
    from hotter_rerank.research.stored_pages import page_refs, stored_pages
    from hotter_rerank.sources import read_pages
    from hotter_rerank.sources.protocol import refuse
    from hotter_rerank.stores import open_store

    settings = Adaptation(encoder, epochs, batch, learning_rate, seed)
    if sources:
        pages = read_pages(sources, refuse)
    else:
        store = open_store(index or "", url)
        store.refresh()
        pages = stored_pages(store, page_refs(store))
    with progress_bar() as progress:
        outcome = adapt_encoder((page.text for page in pages), out, settings, progress, checkpoint_every)
    if as_json:
        show_json(outcome)
        return
    show(f"Trained {outcome.encoder} on {outcome.trained_pages:,} pages.")
    show(f"Loss on {outcome.held_out_pages} held-out pages:")
    for step, loss in outcome.losses:
        remark = "  (so far only its new head has learned)" if 0 < step == outcome.head_steps else ""
        show(f"  step {step:>5}  {loss:.3f}{remark}")
    show(f"Use it with --encoder {out}")
