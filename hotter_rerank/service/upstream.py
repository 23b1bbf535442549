"""The proxy's connections to its one cluster."""

import ssl
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
from yarl import URL

from hotter_rerank.errors import UnavailableError
from hotter_rerank.stores.cluster.calls import Call, Reply
from hotter_rerank.stores.cluster.connections import Access, encoded, parsed, target_of

_CONNECT_SECONDS = 10


class Upstream:
    """It adds no credentials, keeps no cookies, follows no redirects and decompresses nothing."""

    _session: aiohttp.ClientSession

    def __init__(self, access: Access) -> None:
        self._access = access

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Open the pool, and close it afterwards."""
        ca_certs = self._access.ca_certs
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=ssl.create_default_context(cafile=ca_certs)),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("accept", "accept-encoding", "content-type", "user-agent"),
            timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS),  # a reindex may take hours
        ) as self._session:
            yield

    @asynccontextmanager
    async def request(
        self, method: str, target: str, headers: Iterable[tuple[str, str]], body: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """`target` is an encoded path, with its query string."""
        assert target.startswith("/")  # anything else could name another host
        url = URL(self._access.url + target, encoded=True)
        try:
            async with self._session.request(
                method, url, headers=list(headers), data=body, allow_redirects=False
            ) as response:
                yield response
        except aiohttp.ClientError as error:
            raise UnavailableError(f"The cluster cannot be reached: {type(error).__name__}") from error

    async def __call__(self, call: Call) -> Reply:
        """Like `UrlConnection`."""
        headers, body = encoded(call)
        headers |= self._access.headers if call.headers is None else call.headers
        async with self.request(call.method, target_of(call), headers.items(), body) as response:
            return parsed(response.status, await response.read())
