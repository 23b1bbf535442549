"""The search command."""

import shutil
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import note, progress_bar, show, show_json
from hotter_rerank.errors import InputError

if TYPE_CHECKING:
    from hotter_rerank.ranking.results import Explanation, Hit

_RUN_TOP = 100


def search(
    index: options.Index,
    query: Annotated[str | None, Argument(help="From two words to a whole learning unit.")] = None,
    url: options.Url = None,
    top: Annotated[int | None, Option(help=f"How many hits: 10, or {_RUN_TOP} in a run.")] = None,
    ranker: Annotated[str, Option(help="default, hotter (the distance alone) or bm25.")] = "default",
    books: options.Books = None,
    explainer: Annotated[str, Option(help="contextual, static, keywords or a plugin.")] = "contextual",
    depth: Annotated[int, Option(help="How many candidates BM25 gives.")] = 100,
    whole_corpus: Annotated[
        bool,
        Option(
            "--whole-corpus", help="Take the candidates from all pages by HOTTER distance, not from BM25."
        ),
    ] = False,
    details: Annotated[bool, Option("--details", help="Show each score's parts and topic flows.")] = False,
    as_json: options.Json = False,
    queries: Annotated[Path | None, Option(help="A file of queries, in place of QUERY.")] = None,
    run: Annotated[Path | None, Option(help="The TREC run to write for --queries.")] = None,
) -> None:
    """Print the best pages, each with the page that explains it."""
    if (query is None) == (queries is None) or (queries is None) != (run is None):
        raise InputError("Give either a query, or --queries FILE with --run FILE.")
    if query is not None and not query.strip():
        raise InputError("The query is empty.")
    from hotter_rerank.reranker import Reranker

    reranker = Reranker.open(index, url)

    def hits_for(text: str, usual_top: int, explainer: str | None) -> "list[Hit]":
        return reranker.search(
            text,
            usual_top if top is None else top,
            ranker=ranker,
            books=books,
            explainer=explainer,
            depth=depth,
            whole_corpus=whole_corpus,
        )

    if queries and run:
        from hotter_rerank.research.runs import write_run
        from hotter_rerank.sources import read_units

        with progress_bar() as progress:
            write_run(run, read_units(queries), lambda text: hits_for(text, _RUN_TOP, None), ranker, progress)
        return
    hits = hits_for(query or "", 10, explainer)
    if as_json:
        show_json([asdict(hit) for hit in hits])
    elif not hits:
        note("No page matches.")
    for rank, hit in enumerate([] if as_json else hits, 1):
        _show_hit(rank, hit, details)


def _show_hit(rank: int, hit: "Hit", details: bool) -> None:
    width, indent = min(max(shutil.get_terminal_size((100, 0)).columns, 40), 120), " " * 4
    show(f"{rank:>2}. {_citation(hit)}  {hit.score:.2f}")
    show(indent + textwrap.shorten(hit.text[: 4 * width], width - len(indent), placeholder=" ..."))
    if explanation := hit.explanation:
        reason = f'Like {_citation(explanation)} on "{explanation.keyword}": {explanation.passage}'
        shown = reason if explanation.id else f"Keywords: {explanation.keyword}"
        show(textwrap.fill(shown, width, initial_indent=indent + "> ", subsequent_indent=indent + "  "))
    if details:
        show(indent + "= " + " + ".join(f"{value:.2f} {name}" for name, value in hit.parts.items()))
        for flow in hit.flows:
            source, target = (", ".join(words) or "..." for words in (flow.source_words, flow.target_words))
            route = f"stays in [{source}]" if flow.source == flow.target else f"[{source}] -> [{target}]"
            show(f"{indent}{flow.mass:4.0%} {route}")
    show()


def _citation(page: "Hit | Explanation") -> str:
    number = page.label or page.page
    return f"{page.book}, p. {number}" if page.book and number is not None else str(page.id)
