"""The `hotter` command. Results go to stdout, and everything else to stderr.

Commands import what they need when they run, so that help and errors come at once.
"""

import atexit
import gc
import logging
import os
import sys

import typer

from hotter_rerank.cli import (
    adapt,
    coverage,
    distances,
    evaluating,
    indexing,
    judging,
    plugins,
    positional,
    searching,
    serving,
    topics,
    worker,
)
from hotter_rerank.cli.output import note
from hotter_rerank.errors import HotterError

app = typer.Typer(
    help="Rerank and explain textbook search with optimal transport between topics.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show credentials
    rich_markup_mode=None,
)
for command in (
    indexing.index,
    searching.search,
    serving.serve,
    evaluating.evaluate,
    evaluating.tune,
    coverage.coverage,
    indexing.attach,
    indexing.reindex,
    indexing.status,
    indexing.cancel,
    indexing.rollback,
    indexing.detach,
    worker.worker,
    indexing.pages,
    topics.topics,
    adapt.adapt,
    distances.distances,
    distances.classify,
    plugins.plugins,
):
    app.command()(command)

_positional = typer.Typer(
    help="Probabilistic embeddings of words, sentences and senses.", no_args_is_help=True
)
for subcommand in (positional.train, positional.embed, positional.segment, positional.senses):
    _positional.command()(subcommand)
app.add_typer(_positional, name="positional")
app.add_typer(judging.commands, name="judging")


def main() -> None:
    """Run the command line, turning our errors into one line and exit status 1."""
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any need to search them for it at the end
    logging.basicConfig(format="%(message)s")
    logging.getLogger("elastic_transport").setLevel(logging.ERROR)
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        app(prog_name="hotter")
    except (HotterError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(1)
