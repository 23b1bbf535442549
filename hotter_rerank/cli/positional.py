"""The commands under `hotter positional`. Each prints JSON Lines."""

import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from hotter_rerank import plugins
from hotter_rerank.errors import InputError
from hotter_rerank.pages import Page

if TYPE_CHECKING:
    from hotter_rerank.text.tagging import Tagger
    from hotter_rerank.topics.positional.configurations import Kind

_EXAMPLE_PAGES = 3

ModelFile = Annotated[Path, typer.Argument(help="A file written by `hotter positional train`.")]
Sources = Annotated[list[Path], typer.Argument(help="Files or folders with pages.")]


def train(
    sources: Sources,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    kind: Annotated[
        str, typer.Option(help="plsa, btm, wntm, context, window, hierarchy or hierarchy-pairs.")
    ] = "plsa",
    topics: Annotated[int, typer.Option(min=1, help="The length of each embedding.")] = 100,
    passes: Annotated[
        int | None, typer.Option(min=1, help="Rounds of EM; the kind sets the default.")
    ] = None,
    radius: Annotated[int, typer.Option(min=1, help="How many terms a pair or window reaches.")] = 5,
    modality: Annotated[
        list[str] | None, typer.Option(help="Also embed `book` or a metadata field. May be repeated.")
    ] = None,
    tagger: Annotated[
        str | None, typer.Option(help="Also embed parts of speech: hanta or a plugin. Needs --language.")
    ] = None,
    language: Annotated[str | None, typer.Option(help="Detected unless given.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
) -> None:
    """Learn probabilistic embeddings, and print the keywords of each topic and modality."""
    from hotter_rerank.topics.positional import Configuration, PositionalModel, save_model
    from hotter_rerank.topics.positional.corpus import TAG

    configuration = Configuration(cast("Kind", kind), topics, passes, radius, seed)
    if out.is_dir() or not out.parent.is_dir():  # say so before the training, not after it
        raise InputError(f"Cannot write {out}: name a file in a folder that exists.")
    modalities = modality or []
    model = PositionalModel.train(
        _pages(sources),
        configuration,
        language=language,
        modalities=modalities,
        tagger=_tagger(tagger, language) if tagger else None,
    )
    save_model(model, out)
    for topic in range(topics):
        _print(topic=topic, keywords=model.keywords(topic))
    for name in [*modalities, *([TAG] if tagger else [])]:
        for label in model.labels[name]:
            _print(modality=name, value=label, keywords=model.keywords(model.vector(name, label)))


def embed(
    model: ModelFile,
    texts: Annotated[
        list[str] | None, typer.Argument(help="Sentences; by default, the lines of standard input.")
    ] = None,
    bag_of_words: Annotated[
        bool, typer.Option("--bag-of-words", help="Average the word vectors instead of fitting positions.")
    ] = False,
) -> None:
    """Print each sentence's topic probabilities; all zero if the model knows none of its words."""
    from hotter_rerank.topics.positional import load_model

    loaded = load_model(model)
    embedding = loaded.bag_of_words if bag_of_words else loaded.embed
    for text in texts or (line.rstrip("\r\n") for line in sys.stdin):
        _print(text=text, vector=[round(value, 6) for value in embedding(text).tolist()])


def segment(model: ModelFile, sources: Sources) -> None:
    """Divide each page where its topic changes."""
    from hotter_rerank.topics.positional import load_model

    loaded = load_model(model)
    keywords = cache(loaded.keywords)
    for page in _pages(sources):
        for topic, sentences in loaded.segments(page.text):
            _print(id=page.id, topic=topic, keywords=keywords(topic), text=" ".join(sentences))


def senses(
    model: ModelFile,
    word: Annotated[str, typer.Argument(help="The word to study.")],
    sources: Sources,
    most: Annotated[int, typer.Option(min=1, help="The largest number of senses.")] = 5,
) -> None:
    """Find the senses in which the pages use a word."""
    from hotter_rerank.topics.positional import load_model

    loaded = load_model(model)
    for vector, share, pages in loaded.senses(word, _pages(sources), most):
        _print(share=round(share, 4), keywords=loaded.keywords(vector), pages=pages[:_EXAMPLE_PAGES])


def _tagger(name: str, language: str | None) -> "Tagger":
    from hotter_rerank.text.languages import language_named
    from hotter_rerank.text.tagging import TaggerOpener

    if language is None:
        raise InputError("--tagger needs --language.")
    opener: TaggerOpener = plugins.load("taggers", name)
    return opener(language_named(language))


def _pages(sources: list[Path]) -> Iterator[Page]:
    from hotter_rerank.sources import read_pages

    return read_pages(sources, lambda problem: typer.echo(problem, err=True))


def _print(**fields: object) -> None:
    typer.echo(json.dumps(fields, ensure_ascii=False))
