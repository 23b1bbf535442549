"""Translate between a client library's `perform_request` and our requests and replies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hotter_rerank.integration.plan import Answer
from hotter_rerank.integration.requests import Request, param_text
from hotter_rerank.stores.cluster.calls import Call, Reply
from hotter_rerank.stores.cluster.connections import encoded, identifying

_FOR_THE_CLIENT = ("request_timeout", "ignore")  # OpenSearch's client keeps them among the parameters


@dataclass(frozen=True)
class ClientCall:
    """One intercepted call. With an asynchronous client, the methods that send return awaitables."""

    perform: Callable[..., Any]
    serialize: Callable[[Any, str], bytes | str]
    method: str
    path: str
    arguments: dict[str, Any]
    standing_headers: Mapping[str, str] = field(default_factory=dict)  # the client adds them itself

    @cached_property
    def request(self) -> Request:
        """The search, with its body as the client would send it."""
        body, given = self.arguments.get("body"), self.arguments.get("params") or {}
        content = b"" if body is None else self.serialize(body, self._media_type)
        params = {name: param_text(value) for name, value in given.items() if name not in _FOR_THE_CLIENT}
        names = (*self.standing_headers, *self._headers)
        return Request(
            self.method,
            self.path,
            params,
            content.encode(errors="surrogatepass") if isinstance(content, str) else content,
            {name.lower(): "" for name in names},  # the client holds the values
        )

    def as_it_is(self) -> Any:
        """Send the call unchanged."""
        return self.perform(self.method, self.path, **self.arguments)

    def forward(self, request: Request) -> Any:
        """Send the caller's search, or a changed one."""
        if request is self.request:
            return self.as_it_is()
        given = self.arguments.get("params") or {}
        params = {name: value for name, value in given.items() if name in (*request.params, *_FOR_THE_CLIENT)}
        changed = {"params": params, "body": request.content}
        changed["headers"] = self._headers | {"content-type": self._media_type}
        return self.perform(request.method, request.path, **self.arguments | changed)

    def send(self, call: Call) -> Any:
        """Send a call of ours with the caller's credentials."""
        headers, body = encoded(call)
        headers |= identifying(self._headers.items())
        return self.perform(call.method, call.path, params=dict(call.params), headers=headers, body=body)

    @staticmethod
    def reply_to(response: Any) -> Reply:
        """From what the client returned; with `ignore_status` that can be an error."""
        body = getattr(response, "body", response)
        status = body.get("status", 200) if isinstance(body, dict) and "error" in body else 200
        return Reply(status, body, response)

    @staticmethod
    def reply_for(error: Exception) -> Reply:
        """From what the client raised for an error status. Any other error is the caller's to see."""
        if not isinstance(status := getattr(error, "status_code", None), int):
            raise error
        return Reply(status, getattr(error, "info", None), error)

    @property
    def _headers(self) -> dict[str, str]:
        return {name.lower(): value for name, value in (self.arguments.get("headers") or {}).items()}

    @property
    def _media_type(self) -> str:
        return "application/x-ndjson" if "/_msearch" in self.path else "application/json"


def response_of(answer: Answer) -> Any:
    """What the client would have returned or raised, with our changes."""
    response, body = answer.reply.origin, answer.body
    if isinstance(response, Exception):
        raise response
    if answer.flag:
        body = answer.reply.body | {"_hotter": answer.flag}
    if body is None:
        return response
    return type(response)(body=body, meta=response.meta) if hasattr(response, "meta") else body
