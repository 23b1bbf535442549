"""Where pages, features and models are kept: a folder, or an Elasticsearch or OpenSearch cluster."""

from os import PathLike, fspath
from pathlib import Path
from typing import Any

from hotter_rerank.errors import InputError
from hotter_rerank.stores.protocol import Store


def open_store(
    index: str | PathLike[str], url: str | None = None, client: Any = None, **access: Any
) -> Store:
    """A folder, or an index on the cluster behind `url` or `client`. Nothing is read or created yet.

    `access` goes with a URL: `api_key`, `basic_auth`, `ca_certs` and `timeout`.
    """
    if (access and url is None) or (url is not None and client is not None):
        raise InputError(f"Give either client, or url with {', '.join(access) or 'its credentials'}.")
    if url is None and client is None:
        from hotter_rerank.stores.embedded.store import EmbeddedStore

        return EmbeddedStore(Path(index))
    from hotter_rerank.stores.cluster.connections import ClientConnection, UrlConnection
    from hotter_rerank.stores.cluster.store import ClusterStore

    return ClusterStore(
        ClientConnection(client) if url is None else UrlConnection(url, **access), fspath(index)
    )
