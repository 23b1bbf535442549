"""Tables 1 and 2 of Potapenko (2018), trained on the English text of a data folder.

python benchmarks/positional_tables.py DATA
"""

import argparse
import csv
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
from scipy.stats import pearsonr, spearmanr
from sklearn.linear_model import LogisticRegression, RidgeCV

from hotter_rerank.arrays import Floats, unit_rows
from hotter_rerank.pages import Page
from hotter_rerank.sources import read_pages
from hotter_rerank.sources.protocol import refuse
from hotter_rerank.topics.positional import Configuration, PositionalModel
from hotter_rerank.topics.positional.configurations import Kind

TRAINING = ["history/corpus", "society/corpus", "cisi/corpus", "bbcsport/docs", "r8/docs"]
WORD_SETS = ["ws-353-sim", "ws-353-rel", "ws-353-all", "simlex-999", "men-tr-3k", "rw-stanford", "mturk-287"]
STS_SETS = ["deft-forum", "deft-news", "headlines", "images", "tweet-news", "OnWN"]

Embed = Callable[[str], Floats]
Models = Mapping[str, PositionalModel]


class Pair(NamedTuple):
    first: str
    second: str
    score: float
    entailment: str = ""


def read_pairs(path: Path) -> list[Pair]:
    with path.open(encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    rows = [row[1:] for row in rows] if header[0] == "pair_ID" else rows
    return [Pair(first, second, float(score), *rest) for first, second, score, *rest in rows]


def training_pages(data: Path) -> list[Page]:
    return [page for name in TRAINING for page in read_pages([data / f"{name}.jsonl"], refuse)]


def embedded(pairs: list[Pair], embed: Embed) -> tuple[Floats, Floats]:
    return np.array([embed(pair.first) for pair in pairs]), np.array([embed(pair.second) for pair in pairs])


def correlations(predicted: Floats, pairs: list[Pair]) -> tuple[float, float]:
    scores = [pair.score for pair in pairs]
    return pearsonr(predicted, scores)[0], spearmanr(predicted, scores)[0]


def word_similarity(pairs: list[Pair], model: PositionalModel) -> float:
    """Spearman's correlation of the dot product, as in the paper."""
    first, second = embedded(pairs, model.bag_of_words)
    return correlations((first * second).sum(axis=1), pairs)[1]


def sentence_similarity(pairs: list[Pair], embed: Embed) -> tuple[float, float]:
    first, second = map(unit_rows, embedded(pairs, embed))
    return correlations((first * second).sum(axis=1), pairs)


def sick(train: list[Pair], test: list[Pair], embed: Embed) -> tuple[tuple[float, float], float]:
    """Relatedness and entailment, by linear models on |u - v| and u * v."""

    def features(pairs: list[Pair]) -> Floats:
        first, second = map(unit_rows, embedded(pairs, embed))
        return np.hstack([np.abs(first - second), first * second]).astype(np.float64)

    known, asked = features(train), features(test)
    ridge = RidgeCV(np.logspace(-3, 3, 7)).fit(known, [pair.score for pair in train])
    classifier = LogisticRegression(max_iter=1000).fit(known, [pair.entailment for pair in train])
    accuracy = classifier.score(asked, [pair.entailment for pair in test])
    return correlations(ridge.predict(asked), test), 100 * accuracy


def coverage(pairs: list[Pair], model: PositionalModel) -> str:
    """The share of the sentences' terms that the model knows."""
    text = " ".join(f"{pair.first} {pair.second}" for pair in pairs)
    return f"{len(model.term_ids(text)) / len(model.analyzer.terms(text)):.0%}"


def print_row(label: str, cells: Iterable[str]) -> None:
    print("|", " | ".join([label, *cells]), "|", flush=True)


def print_header(columns: list[str]) -> None:
    print()
    print_row("Model", columns)
    print("|---" * (len(columns) + 1) + "|")


def table_1(data: Path, models: Models) -> None:
    known = next(iter(models.values())).term_ids  # every model has the same vocabulary
    sets = [read_pairs(data / "wordsim" / f"{name}.tsv") for name in WORD_SETS]
    covered = [
        [pair for pair in pairs if known(pair.first).size and known(pair.second).size] for pairs in sets
    ]
    print_header(WORD_SETS)
    print_row(
        "pairs covered", (f"{len(part) / len(whole):.0%}" for part, whole in zip(covered, sets, strict=True))
    )
    for name, model in models.items():
        print_row(name, (f"{word_similarity(pairs, model):.2f}" for pairs in covered))


def table_2(data: Path, models: Models) -> None:
    sets = [read_pairs(data / "sts2014" / f"{name}.tsv") for name in STS_SETS]
    train, test = (read_pairs(data / "sick" / f"{name}.tsv") for name in ("train", "test"))
    print_header([*STS_SETS, "STS mean", "SICK rel.", "SICK ent."])
    columns = [*sets, [pair for pairs in sets for pair in pairs], test, test]
    print_row("terms covered", (coverage(pairs, next(iter(models.values()))) for pairs in columns))
    for name, model in models.items():
        for method, embed in (("bag of words", model.bag_of_words), ("fitted", model.embed)):
            results = [sentence_similarity(pairs, embed) for pairs in sets]
            relatedness, accuracy = sick(train, test, embed)
            figures = [*results, np.mean(results, axis=0), relatedness]
            print_row(
                f"{name}, {method}", [*("{:.2f}/{:.2f}".format(*both) for both in figures), f"{accuracy:.1f}"]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--kinds", nargs="+", choices=get_args(Kind), default=get_args(Kind))
    parser.add_argument("--topics", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    pages, models = training_pages(options.data), {}
    for kind in options.kinds:
        began = time.process_time()
        configuration = Configuration(kind, options.topics, seed=options.seed)
        model = models[kind] = PositionalModel.train(pages, configuration, language="english", min_count=5)
        size = f"{len(pages)} texts, {model.counts.sum()} positions, {len(model.counts)} terms"
        print(f"{kind}: {size}, {time.process_time() - began:.0f} s of CPU", file=sys.stderr)
    table_1(options.data, models)
    table_2(options.data, models)


if __name__ == "__main__":
    main()
