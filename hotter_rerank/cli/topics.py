"""The command that describes an index's topics."""

import textwrap
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import progress_bar, show, show_json

if TYPE_CHECKING:
    from hotter_rerank.research.topics import Topic, TopicReport

_WIDTH = 110


def topics(
    index: options.Index,
    url: options.Url = None,
    words: Annotated[int, Option(help="How many of each topic's top 20 words to keep, by TF-ITF.")] = 10,
    pages: Annotated[int, Option(help="How many representative pages to show.")] = 3,
    sample: Annotated[int, Option(help="How many pages to encode for SelfSim and MEV; 0 skips them.")] = 200,
    as_json: options.Json = False,
) -> None:
    """Show each topic's keywords, coherence and representative pages, largest topic first."""
    from hotter_rerank.reranker import Reranker
    from hotter_rerank.research.topics import describe_topics

    with progress_bar() as progress:
        report = describe_topics(Reranker.open(index, url), words, pages, sample, progress)
    if as_json:
        show_json(report)
        return
    show(f"{len(report.topics)} topics on {report.pages:,} pages{_measures(report)}")
    if report.baseline_similarity is not None:
        show(f"Different keywords have a similarity of {report.baseline_similarity:.2f}.")
    for topic in report.topics:
        show(f"\nTopic {topic.topic}: {topic.share:.1%}{_measures(topic)}")
        show("  " + ", ".join(keyword.word for keyword in topic.keywords))
        for page in topic.pages:
            show("  " + textwrap.shorten(f"> {page.id}: {page.passage}", _WIDTH, placeholder=" ..."))


def _measures(of: "Topic | TopicReport") -> str:
    named = {"coherence": of.coherence, "SelfSim": of.self_similarity, "MEV": of.mev}
    return "".join(f", {name} {value:.2f}" for name, value in named.items() if value is not None)
