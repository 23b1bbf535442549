"""The serve command."""

import os
from typing import Annotated

from typer import Option

from hotter_rerank.cli import options
from hotter_rerank.cli.output import note


def serve(
    index: options.Index,
    url: options.Url = None,
    host: Annotated[str, Option(help="Any address but loopback needs HOTTER_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, Option(help="Another name that Host and Origin may hold. May be repeated.")
    ] = None,
    window: Annotated[int, Option(help="How many hits the proxy reranks.")] = 100,
    deadline: Annotated[
        float, Option(help="Seconds that the proxy may add before BM25's order stands.")
    ] = 2.0,
    wait: Annotated[bool, Option("--wait", help="Start even if the index has no model yet.")] = False,
) -> None:
    """Serve search and the rerank API; with --url, also a proxy that reranks the cluster's searches."""
    from hotter_rerank.integration.options import Options
    from hotter_rerank.reranker import Reranker
    from hotter_rerank.service.app import create_app
    from hotter_rerank.service.server import listen, run
    from hotter_rerank.service.settings import PREFIX, Settings
    from hotter_rerank.stores import open_store

    names = tuple(name.lower() for name in allow_host or ())
    key = os.environ.get("HOTTER_API_KEY", "").strip()
    settings = Settings(host, key, names, options=Options(window=window, deadline=deadline))
    with listen(host, port) as listener:
        reranker = Reranker(open_store(index, url)) if wait else Reranker.open(index, url)
        address = f"{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        note(f"Serving {index} at http://{address}{PREFIX if url else ''}/")
        run(create_app(reranker, settings), listener)
