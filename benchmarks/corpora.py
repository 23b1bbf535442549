"""The benchmark collections, and their indexes, which are built once under build/."""

import argparse
import os
from collections import defaultdict
from functools import cache
from itertools import chain
from pathlib import Path
from random import Random

from hotter_rerank import Indexer, Page, Reranker
from hotter_rerank.research.evaluation import JudgedQuery, judged_queries
from hotter_rerank.sources import read_judgments, read_pages, read_units
from hotter_rerank.text.analyzer import Analyzer
from hotter_rerank.text.normalize import normalize

BUILD = Path(os.environ.get("HOTTER_BENCH_FOLDER", Path(__file__).parents[1] / "build" / "bench"))
TEXTBOOKS = ("history", "society")
OTHERS = ("cisi", "xquad-de", "klexikon-wiki")
KINDS = ("chapter", "section", "objective", "quote", "name")


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the collections")
    return parser


@cache
def pages_of(data, name):
    return list(read_pages([data / name / "corpus.jsonl"], print))


def recombined(data, count, words):
    """New pages in books of 300: half from a page of `history`, half from one shortly after it."""
    sources, random = [page.text.split() for page in pages_of(data, "history")], Random(0)

    def excerpt(position):
        source = sources[position % len(sources)]
        start = random.randrange(max(len(source) - words // 2, 1))
        return source[start : start + words // 2]

    texts = (" ".join(excerpt(number) + excerpt(number + random.randint(1, 20))) for number in range(count))
    return [
        Page(f"p{number}", text, f"Book {number // 300}", number % 300) for number, text in enumerate(texts)
    ]


def name_queries(pages, count=200):
    """A rare capitalised word, and up to two others from nearby. Each page with all of them is relevant."""
    analyzer, random = Analyzer.for_language("english"), Random(0)
    tokens, holders = [analyzer.tokens(normalize(page.text)) for page in pages], defaultdict(set)
    for page, own in zip(pages, tokens, strict=True):
        for token in own:
            holders[token.term].add(page.id)
    queries = []
    while len(queries) < count:
        own = random.choice(tokens)
        if rare := [
            place for place, one in enumerate(own) if one.word.istitle() and len(holders[one.term]) <= 12
        ]:
            place = random.choice(rare)
            others = own[max(place - 10, 0) : place + 10]
            chosen = {one.term: one.word for one in [own[place], *random.choices(others, k=len(queries) % 3)]}
            relevant = set.intersection(*(holders[term] for term in chosen))
            queries.append(JudgedQuery(" ".join(chosen.values()), dict.fromkeys(sorted(relevant), 1)))
    return queries


@cache
def queries_of(data, name, kind=None):
    if kind == "name":
        return name_queries(pages_of(data, name))
    suffix = f"-{kind}" if kind else ""
    units = read_units(data / name / f"queries{suffix}.jsonl")
    return judged_queries(units, read_judgments(data / name / f"qrels{suffix}.tsv"))


def tasks_of(name):
    """The kinds of query that a collection has."""
    return KINDS if name in TEXTBOOKS else (None,)


def index_folder(data, name, **training):
    """An index with default settings but for `training`."""
    folder = BUILD / "-".join([name, *(str(value).replace("/", "-") for value in training.values())])
    if not (folder / ".complete").exists():
        Indexer.open(folder).index(pages_of(data, name), **training)
        (folder / ".complete").touch()
    return folder


@cache
def reranker_of(data, name, **training):
    return Reranker.open(index_folder(data, name, **training))


def print_table(header, rows):
    """In Markdown, ready for the docs."""
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (
            f"{cell:.3f}".replace("0.", ".", cell < 1) if isinstance(cell, float) else str(cell)
            for cell in row
        )
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
