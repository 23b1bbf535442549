"""The commands that use relevance judgments."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import note, progress_bar, show, show_json
from hotter_rerank.errors import InputError

_QUERIES = Option(help="BEIR or TREC queries, or any file of learning units.")
_QRELS = Option(help="BEIR or TREC relevance judgments.")


def evaluate(
    queries: Annotated[Path, _QUERIES],
    qrels: Annotated[Path, _QRELS],
    index: options.Index,
    url: options.Url = None,
    rankers: Annotated[list[str] | None, Option("--ranker", help="Beside bm25; by default all.")] = None,
    depth: Annotated[int, Option(help="How many candidates BM25 gives.")] = 100,
    as_json: options.Json = False,
) -> None:
    """Measure each ranker on your judgments, with 95% intervals for its gain over BM25."""
    from hotter_rerank.ranking.rankers import RANKERS
    from hotter_rerank.reranker import Reranker
    from hotter_rerank.research.evaluation import evaluate
    from hotter_rerank.sources import read_judgments, read_units

    units, judgments = read_units(queries), read_judgments(qrels)
    with progress_bar() as progress:
        results = evaluate(Reranker.open(index, url), units, judgments, rankers or RANKERS, depth, progress)
    if results[0].queries < len(units):
        note(f"Left out, since no page is judged relevant: {len(units) - results[0].queries} queries.")
    if as_json:
        show_json(
            [
                asdict(one) | {"gains": {name: gain._asdict() for name, gain in one.gains.items()}}
                for one in results
            ]
        )
        return
    show(f"{'ranker':8} {'measure':8} {'mean':>5}  gain over bm25, {results[0].queries} queries")
    for measure in results[0].scores:
        for result in results:
            gain = (
                ""
                if result.ranker == "bm25"
                else "  {:+.3f} [{:+.3f}, {:+.3f}]".format(*result.gains[measure])
            )
            show(f"{result.ranker:8} {measure:8} {result.scores[measure]:.3f}{gain}")


def tune(
    index: options.Index,
    queries: Annotated[Path | None, _QUERIES] = None,
    qrels: Annotated[Path | None, _QRELS] = None,
    url: options.Url = None,
    signals: Annotated[
        list[str] | None, Option("--signal", help="Also try this plugin. May be repeated.")
    ] = None,
    reset: Annotated[bool, Option("--reset", help="Return to the shipped blend.")] = False,
) -> None:
    """Fit the default ranker to your judgments, and keep the result only if it wins in cross-validation."""
    if (queries or qrels) if reset else not (queries and qrels):
        raise InputError("Give either --queries and --qrels, or --reset.")
    from hotter_rerank.reranker import Reranker
    from hotter_rerank.research.tuning import set_blend, tune
    from hotter_rerank.sources import read_judgments, read_units

    if not (queries and qrels):
        set_blend(Reranker.open(index, url), None)
        show("The shipped blend is in use.")
        return
    units, judgments = read_units(queries), read_judgments(qrels)
    with progress_bar() as progress:
        result = tune(Reranker.open(index, url), units, judgments, signals or (), progress)
    show(
        f"nDCG@10 on {result.queries} queries: {result.before:.3f} now, {result.after:.3f} tuned (held out)."
    )
    show("The gain is {:+.3f} [{:+.3f}, {:+.3f}].".format(*result.gain))
    show("The tuned blend is in use." if result.kept else "That is no clear win, so nothing was changed.")
