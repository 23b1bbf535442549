"""The searches in a `_search` or `_msearch` request, and the way back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from urllib.parse import unquote

import orjson

from hotter_rerank.integration.exact_json import parse_request
from hotter_rerank.stores.cluster.calls import Reply, lines_of

_SEARCH_PATH = re.compile(r"/(?:(?P<target>_all|[^/_][^/]*)/)?_(?P<multi>m)?search/?")


class Request(NamedTuple):
    """What a caller sent to the cluster."""

    method: str
    path: str  # percent-encoded
    params: Mapping[str, str]
    content: bytes
    headers: Mapping[str, str]  # those that say who is asking


@dataclass(frozen=True, eq=False)
class Search:
    """One search, as the cluster can take it."""

    target: str  # indices, aliases or patterns
    params: Mapping[str, str]
    body: dict[str, Any]
    wishes: Any = None  # what stood under `ext.hotter`
    line: dict[str, Any] = field(default_factory=dict)  # its header in a multi-search


def is_search(method: str, path: str) -> bool:
    """Whether it is `_search` or `_msearch`."""
    return method in ("GET", "POST") and _SEARCH_PATH.fullmatch(path) is not None


def param_text(value: Any) -> str:
    """A parameter as it stands in a URL."""
    if isinstance(value, list | tuple):
        return ",".join(map(param_text, value))
    if isinstance(value, bytes):
        return value.decode()
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Batch:
    """The searches of one request."""

    request: Request
    searches: list[Search]
    is_multi: bool

    @classmethod
    def of(cls, request: Request) -> "Batch":
        """Raises `ValueError` for a body that only the cluster should judge."""
        route = _SEARCH_PATH.fullmatch(request.path)
        assert route is not None
        target = unquote(route["target"] or "_all", errors="strict")
        if not route["multi"]:
            return cls(request, [_search(target, request.params, _object(request.content), {})], False)
        *lines, rest = request.content.split(b"\n")
        if rest or not lines or not lines[0] or not all(map(bytes.strip, lines[1::2])):
            raise ValueError("Not pairs of lines.")
        searches = []
        for line, body in zip(map(_object, lines[::2]), map(_object, lines[1::2]), strict=True):
            params = {**request.params, **{key: param_text(value) for key, value in line.items()}}
            searches.append(_search(params.pop("index", target), params, body, line))
        return cls(request, searches, True)

    def unfiltered(self) -> "Batch":
        """Without `filter_path`, which could remove what we need from the hits."""
        if "filter_path" not in self.request.params:
            return self
        searches = [replace(one, params=_without_filter(one.params)) for one in self.searches]
        return Batch(
            self.request._replace(params=_without_filter(self.request.params)), searches, self.is_multi
        )

    def request_for(self, searches: Sequence[Search]) -> Request:
        """The caller's own request, byte for byte, unless something has to differ."""
        if searches == self.searches and all(search.wishes is None for search in searches):
            return self.request
        if self.is_multi:
            return self.request._replace(
                content=lines_of(x for one in searches for x in (one.line, one.body))
            )
        (search,) = searches
        return self.request._replace(method="POST", params=search.params, content=orjson.dumps(search.body))

    def replies_in(self, reply: Reply) -> list[Reply] | None:
        """One for each search; None if a multi-search failed as a whole or was filtered."""
        if not self.is_multi:
            return [reply]
        if not isinstance(reply.body, dict) or "filter_path" in self.request.params:
            return None
        return [Reply(one.get("status", 200), one) for one in reply.body.get("responses", ())] or None


def _without_filter(params: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in params.items() if name != "filter_path"}


def _object(content: bytes) -> dict[str, Any]:
    value = parse_request(content) if content.strip() else {}
    if not isinstance(value, dict):
        raise ValueError("Not an object.")
    return value


def _search(target: str, params: Mapping[str, str], body: dict[str, Any], line: dict[str, Any]) -> Search:
    extensions, wishes = body.get("ext"), None
    if isinstance(extensions, dict) and "hotter" in extensions:  # the cluster would refuse it
        wishes = extensions.pop("hotter")
        wishes = True if wishes is None else wishes
        if not extensions:
            del body["ext"]
    return Search(target, params, body, wishes, line)
