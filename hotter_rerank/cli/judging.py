"""The commands of a judging study."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from hotter_rerank.cli import options
from hotter_rerank.cli.output import note, progress_bar, show, show_json

commands = Typer(help="Have people judge hits and explanations, blind.", no_args_is_help=True)


@commands.command()
def sheets(
    units: Annotated[Path, Argument(help="The learning units or queries to search for.")],
    index: options.Index,
    out: Annotated[Path, Option(help="A new folder for the sheets and key.json.")],
    url: options.Url = None,
    books: options.Books = None,
    top: Annotated[int, Option(help="How many hits each ranker adds to the pool.")] = 20,
    rankers: Annotated[
        list[str] | None,
        Option("--ranker", help="default, hotter or bm25; all unless given. May be repeated."),
    ] = None,
    explained: Annotated[int, Option(help="How many of the first ranker's hits get explanations.")] = 20,
    judges: Annotated[int, Option(help="How many sheets, each in its own order.")] = 3,
    as_csv: Annotated[bool, Option("--csv", help="Write CSV in place of XLSX.")] = False,
    seed: Annotated[int, Option(help="Shuffles the rows.")] = 0,
) -> None:
    """Write one sheet for each judge, and the key that says which ranker found what."""
    from hotter_rerank.ranking.rankers import RANKERS
    from hotter_rerank.reranker import Reranker
    from hotter_rerank.research.judging import check_folder, pool, write_sheets
    from hotter_rerank.sources import read_units
    from hotter_rerank.stores.protocol import Scope

    check_folder(out, judges)
    wanted, scope = read_units(units), Scope(books or None)
    with progress_bar() as progress:
        study = pool(Reranker.open(index, url), wanted, rankers or RANKERS, top, explained, scope, progress)
    for path in write_sheets(study, out, judges, as_csv=as_csv, seed=seed):
        show(str(path))
    note(f"Each sheet has {len(study.items):,} rows to judge. Keep {out / 'key.json'} from the judges.")


@commands.command()
def score(
    key: Annotated[Path, Argument(help="The study's key.json.")],
    filled: Annotated[list[Path], Argument(help="The filled sheets, one for each judge.")],
    qrels: Annotated[
        Path | None, Option(help="Write the majority's judgments here, for `hotter tune`.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Print each ranker's precision, each explainer's usefulness, and how far the judges agree."""
    from hotter_rerank.research.judging import read_key, read_sheets, results_of, write_qrels

    study = read_key(key)
    answers = read_sheets(filled, study)
    results = results_of(study, answers)
    if qrels:
        write_qrels(study, answers, qrels)
    if as_json:
        show_json([asdict(result) for result in results])
        return
    show(f"{'':<12}{'measure':<9}{'mean':>7}{'sd':>7}{'kappa':>7}{'alpha':>7}  judged")
    for one in results:
        values = (one.mean, one.deviation, one.fleiss_kappa, one.krippendorff_alpha)
        numbers = "".join(f"{'-':>7}" if value is None else f"{value:7.2f}" for value in values)
        show(f"{one.name:<12}{one.measure:<9}{numbers}  {one.judged} of {one.items}")
