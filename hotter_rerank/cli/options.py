"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Sources = Annotated[list[Path], Argument(help="Files or folders with pages; see docs/formats.md.")]
Index = Annotated[str, Option(envvar="HOTTER_INDEX", help="A folder; with --url, an index or alias.")]
Url = Annotated[
    str | None,
    Option(
        envvar="HOTTER_URL",
        help="An Elasticsearch or OpenSearch cluster. Credentials come from HOTTER_ES_API_KEY, or "
        "HOTTER_ES_USERNAME and HOTTER_ES_PASSWORD; a CA file from HOTTER_ES_CA_CERTS.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Books = Annotated[list[str] | None, Option("--book", help="Only this book. May be repeated.")]

Language = Annotated[str | None, Option(help="Such as en or german. Detected unless given.")]
Encoder = Annotated[str | None, Option(help="A Hugging Face name or folder. The default suits the language.")]
Layer = Annotated[int | None, Option(help="The encoder's layer; by default the last.")]
Variant = Annotated[str | None, Option(help="The aggregation: S, A, M, T (the default) or static.")]
Vectors = Annotated[
    Path | None, Option(help="A GloVe or word2vec file, for the static variant or explainer.")
]
Topics = Annotated[int | None, Option(help="How many. The default suits the amount of text.")]
TopicModel = Annotated[str | None, Option(help="positional (the default), lda or a plugin.")]
Seed = Annotated[int | None, Option(help="The same pages and seed give the same model.")]
Tagger = Annotated[
    str | None,
    Option(help="Make topics of nouns and names only: hanta, a plugin, or none. Or say hanta:NOUN,ADJ."),
]

Queue = Annotated[bool, Option("--async", help="Hand the job to the workers, and print its id.")]
Broker = Annotated[str | None, Option(envvar="HOTTER_BROKER", help="The workers' Redis URL.")]
