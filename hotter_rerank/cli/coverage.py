"""The coverage command."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import note, progress_bar, show


def coverage(
    units: Annotated[Path, Argument(help="Learning units as CSV, XLSX, JSON Lines, Markdown or text.")],
    index: options.Index,
    out: Annotated[Path, Option(help="The folder for coverage.csv, unmatched.csv and report.html.")],
    url: options.Url = None,
    books: options.Books = None,
    seed: Annotated[int, Option(help="Draws the probes that calibrate the thresholds.")] = 0,
) -> None:
    """Report which books cover which learning units, and which pages match none."""
    from hotter_rerank.sources import read_units

    wanted = read_units(units)
    from hotter_rerank.reranker import Reranker
    from hotter_rerank.research.coverage import assess_coverage, write_report
    from hotter_rerank.research.coverage.results import VERDICTS
    from hotter_rerank.stores.protocol import Scope

    reranker = Reranker.open(index, url)
    out.mkdir(parents=True, exist_ok=True)  # fails before the work
    with progress_bar() as progress:
        result = assess_coverage(reranker, wanted, Scope(books or None), seed=seed, progress=progress)
    # A report is passed around, and a URL may hold a password.
    command = ["hotter", "coverage", str(units), "--index", index, *(["--url", "URL"] if url else [])]
    command += [word for book in books or () for word in ("--book", book)]
    result.settings["Command"] = shlex.join([*command, "--seed", str(seed), "--out", str(out)])
    write_report(result, out)
    counts = Counter((finding.book, finding.verdict) for finding in result.findings)
    for book in result.books:
        verdicts = ", ".join(f"{counts[book.name, one]} {one}" for one in VERDICTS if counts[book.name, one])
        show(f"{book.name}: {verdicts}; {len(book.unmatched):,} of {book.pages:,} pages match no unit")
    note(f"Open {out / 'report.html'}")
