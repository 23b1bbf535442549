"""The commands that compare whole texts under an index's model."""

import csv
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import note, progress_bar, show, show_json
from hotter_rerank.errors import InputError
from hotter_rerank.pages import Page

Distance = Annotated[str, Option(help="hotter, hott, hoftt, wmd, rwmd or wcd.")]


def distances(
    index: options.Index,
    out: Annotated[Path, Option(help="The matrix: .csv with ids, or .npy with FILE.ids.json beside it.")],
    sources: Annotated[list[Path] | None, Argument(help="The rows; by default the index's pages.")] = None,
    against: Annotated[list[Path] | None, Option(help="The columns; by default the rows.")] = None,
    url: options.Url = None,
    distance: Distance = "hotter",
) -> None:
    """Write the distances between all pairs of pages."""
    if out.suffix.lower() not in (".csv", ".npy") or out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: name a .csv or .npy file in a folder that exists.")
    import numpy as np
    import orjson

    from hotter_rerank.reranker import Reranker
    from hotter_rerank.research.distances.matrix import check_distance, check_size, distance_matrix
    from hotter_rerank.research.stored_pages import page_refs, stored_pages

    name, reranker = check_distance(distance), Reranker.open(index, url)
    columns = _pages(against) if against else None
    if sources:
        rows = _pages(sources)
    else:
        count = reranker.store.count()
        check_size(count, len(columns) if columns else count)
        rows = list(stored_pages(reranker.store, page_refs(reranker.store)))
    with progress_bar() as progress:
        model = reranker.live.current().model
        matrix = distance_matrix(model, _texts(rows), _texts(columns) if columns else None, name, progress)
    ids = {"rows": [page.id for page in rows], "columns": [page.id for page in columns or rows]}
    if out.suffix.lower() == ".npy":
        with out.open("wb") as binary:
            np.save(binary, matrix)
        out.with_suffix(".ids.json").write_bytes(orjson.dumps(ids))
    else:
        with out.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["id", *ids["columns"]])
            table.writerows([id_, *row.tolist()] for id_, row in zip(ids["rows"], matrix, strict=True))
    if np.isinf(matrix).any():
        note("Some pages have no word that the model can use. Their distances are inf.")
    show(f"Wrote {len(rows):,} by {matrix.shape[1]:,} {name} distances to {out}.")


def classify(
    sources: options.Sources,
    labelled: Annotated[list[Path], Option(help="Pages whose class is known. May be repeated.")],
    index: options.Index,
    url: options.Url = None,
    by: Annotated[str, Option(help="What holds the class: label, book or a metadata field.")] = "label",
    neighbours: Annotated[int, Option(help="How many vote.")] = 7,
    distance: Distance = "hotter",
) -> None:
    """Give each page the class of its nearest labelled pages, as JSON Lines."""
    known, asked = _pages(labelled), _pages(sources)
    if unlabelled := next((page for page in known if not _class_of(page, by)), None):
        raise InputError(f"The labelled page {unlabelled.id!r} has no {by!r}. Name the field with --by.")
    from hotter_rerank.reranker import Reranker
    from hotter_rerank.research.knn import TransportClassifier

    classifier = TransportClassifier(neighbours, distance, Reranker.open(index, url).live.current().model)
    classifier.fit(_texts(known), [_class_of(page, by) for page in known])
    mistakes = []
    for page in asked:
        gaps, rows = classifier.kneighbors([page.text])
        label = str(classifier.vote(gaps, rows)[0])
        nearest = [
            {"id": known[row].id, "distance": gap}
            for row, gap in zip(rows[0].tolist(), gaps[0].tolist(), strict=True)
            if row >= 0
        ]
        show_json({"id": page.id, "label": label, "neighbours": nearest}, indent=False)
        if given := _class_of(page, by):
            mistakes.append(given != label)
    if mistakes:
        share = sum(mistakes) / len(mistakes)
        note(f"Wrong on {sum(mistakes):,} of the {len(mistakes):,} pages that name their class: {share:.1%}.")


def _class_of(page: Page, field: str) -> str:
    return {"label": page.label, "book": page.book}.get(field, page.metadata.get(field)) or ""


def _pages(sources: list[Path]) -> list[Page]:
    from hotter_rerank.sources import read_pages
    from hotter_rerank.sources.protocol import refuse

    pages = list(read_pages(sources, refuse))
    if not pages:
        raise InputError(f"There are no pages in {', '.join(map(str, sources))}.")
    return pages


def _texts(pages: list[Page]) -> list[str]:
    return [page.text for page in pages]
