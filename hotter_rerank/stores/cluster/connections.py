"""Reach a cluster by URL, or through the user's own client.

The official client refuses OpenSearch and other major versions, so a URL uses its transport layer alone.
"""

import json
import os
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

import orjson

from hotter_rerank.errors import InputError, StoreError, UnavailableError
from hotter_rerank.stores.cluster.calls import Call, Reply

DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True)
class Access:
    """A cluster's address, without credentials, and how we prove who we are."""

    url: str
    headers: dict[str, str] = field(repr=False)
    ca_certs: str | None

    @classmethod
    def of(
        cls,
        url: str,
        api_key: str | None = None,
        basic_auth: tuple[str, str] | None = None,
        ca_certs: str | os.PathLike[str] | None = None,
    ) -> "Access":
        """From the arguments, else from the URL, else from the environment."""
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:  # the message leaves the URL out, since it may hold a password
            raise InputError("The cluster's URL must look like http://localhost:9200 or https://HOST:PORT.")
        if parts.username and not basic_auth:
            basic_auth = unquote(parts.username), unquote(parts.password or "")
        if not api_key and not basic_auth:
            api_key, user = os.environ.get("HOTTER_ES_API_KEY"), os.environ.get("HOTTER_ES_USERNAME")
            basic_auth = (user, os.environ.get("HOTTER_ES_PASSWORD", "")) if user else None
        headers = {}
        if api_key:
            if not (api_key := api_key.strip()).isascii() or not api_key.isprintable():
                raise InputError("The API key holds characters that cannot be in one.")
            headers["authorization"] = f"ApiKey {api_key}"
        elif basic_auth:
            headers["authorization"] = "Basic " + b64encode(":".join(basic_auth).encode()).decode()
        ca_certs = (ca_certs or os.environ.get("HOTTER_ES_CA_CERTS")) if parts.scheme == "https" else None
        if ca_certs and not os.access(ca_certs, os.R_OK):
            raise InputError(f"The CA file {ca_certs} cannot be read.")
        address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        return cls(address, headers, os.fspath(ca_certs) if ca_certs else None)


def encoded(call: Call) -> tuple[dict[str, str], bytes | None]:
    """The plain JSON headers that every server accepts, and the body."""
    if call.body is None:
        return {"accept": "application/json"}, None
    is_lines = isinstance(call.body, bytes)
    kind = "application/x-ndjson" if is_lines else "application/json"
    return {"accept": "application/json", "content-type": kind}, call.body if is_lines else orjson.dumps(
        call.body
    )


def identifying(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A caller's headers but those about the body. Any other may tell a cluster who is asking."""
    return {name: value for name, value in headers if not name.lower().startswith(("accept", "content-"))}


def target_of(call: Call) -> str:
    """The path with its query string."""
    return f"{call.path}?{urlencode(call.params)}" if call.params else call.path


def parsed(status: int, content: bytes) -> Reply:
    """A gateway in between may answer with something that is not JSON."""
    for loads in (orjson.loads, json.loads):  # orjson refuses a page that was cut in the middle of an emoji
        with suppress(ValueError, RecursionError):
            return Reply(status, loads(content))
    return Reply(status, None)


class UrlConnection:
    """One HTTP connection pool. It never retries, since only the caller knows what is safe to repeat."""

    def __init__(self, url: str, timeout: float = DEFAULT_TIMEOUT, **credentials: Any) -> None:
        from elastic_transport import Urllib3HttpNode
        from elastic_transport.client_utils import url_to_node_config

        self.access = Access.of(url, **credentials)
        config = url_to_node_config(self.access.url, use_default_ports_for_scheme=True)
        config = config.replace(
            request_timeout=timeout, connections_per_node=32, ca_certs=self.access.ca_certs
        )
        self._node = Urllib3HttpNode(config)

    def __call__(self, call: Call) -> Reply:
        from elastic_transport import HttpHeaders, TlsError, TransportError

        headers, body = encoded(call)
        headers |= self.access.headers if call.headers is None else call.headers
        try:
            response = self._node.perform_request(call.method, target_of(call), body, HttpHeaders(headers))
        except TransportError as error:
            kind = StoreError if isinstance(error, TlsError) else UnavailableError
            cause = error.errors[0] if error.errors else error
            raise kind(f"The cluster at {self.access.url} cannot be reached: {cause}") from error
        return parsed(response.meta.status, response.body)


class ClientConnection:
    """The user's `Elasticsearch` or `OpenSearch` object, with its own credentials, retries and timeouts."""

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "transport"):
            raise InputError(
                f"client must be an Elasticsearch or OpenSearch object, not {type(client).__name__}."
            )
        self.client = client

    def __call__(self, call: Call) -> Reply:
        try:
            return self.reply_to(self.send(call))
        except Exception as error:
            return self.reply_for(error)

    def send(self, call: Call) -> Any:
        """Start the request. An asynchronous client returns an awaitable."""
        if call.headers is not None:
            raise InputError(
                "A client object always uses its own credentials; per-request headers need a URL."
            )
        headers, body = encoded(call)
        # Elasticsearch keeps its credentials on the client, OpenSearch on the transport.
        sender = self.client if hasattr(self.client, "perform_request") else self.client.transport
        return sender.perform_request(
            call.method, call.path, params=dict(call.params), headers=headers, body=body
        )

    @staticmethod
    def reply_to(response: Any) -> Reply:
        """From what the client returned."""
        return Reply(200, getattr(response, "body", response))

    @staticmethod
    def reply_for(error: Exception) -> Reply:
        """From what the client raised. Both libraries raise for every error status."""
        status = getattr(error, "status_code", None)
        if type(error).__name__ == "UnsupportedProductError":
            raise StoreError("The Elasticsearch client refuses this server. Give its URL instead.") from error
        if isinstance(status, int):
            return Reply(status, getattr(error, "info", None))
        if type(error).__module__.startswith(("elastic", "opensearchpy")):
            raise UnavailableError(f"The cluster cannot be reached: {type(error).__name__}") from error
        raise error
