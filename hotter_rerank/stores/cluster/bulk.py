"""Read and write many documents."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from hotter_rerank.errors import HotterError, StoreError, UnavailableError
from hotter_rerank.stores.cluster.calls import BUSY, Call, Connection, ask, lines_of, path_of, reason_in

Hit = dict[str, Any]
Action = Sequence[Any]  # its one or two lines
_REQUEST_BYTES = 4_000_000
_PAUSES = (0.2, 1, 3, 8)  # seconds between tries while the cluster is busy
_SCROLL_SIZE = 1000


def absent(index: str) -> UnavailableError:
    """The error for an index that is gone. Its owner may be rebuilding it, so jobs wait."""
    return UnavailableError(f"The index {index} does not exist at the moment.")


def bulk(connection: Connection, actions: Iterable[Action], **params: str) -> Iterator[Hit]:
    """Send actions that are safe to repeat, and yield each one's outcome in order."""
    waiting: list[bytes] = []
    size = 0
    for action in actions:
        waiting.append(lines_of(action))
        size += len(waiting[-1])
        if size >= _REQUEST_BYTES:
            yield from _send(connection, waiting, params)
            waiting, size = [], 0
    if waiting:
        yield from _send(connection, waiting, params)


def bulk_all(connection: Connection, actions: Iterable[Action], tolerate: int = 0, **params: str) -> None:
    """The same where any refusal, other than with the tolerated status, is an error."""
    for outcome in bulk(connection, actions, **params):
        if "error" in outcome and outcome["status"] != tolerate:
            raise StoreError(f"{outcome['_index']} refused {outcome['_id']!r}: {reason_in(outcome['error'])}")


def _send(connection: Connection, actions: list[bytes], params: Mapping[str, str]) -> list[Hit]:
    outcomes: dict[int, Hit] = {}
    for pause in (0, *_PAUSES):
        time.sleep(pause)
        left = [place for place in range(len(actions)) if place not in outcomes]
        try:
            body = ask(
                connection, Call("POST", "/_bulk", b"".join([actions[place] for place in left]), params)
            )
        except UnavailableError as error:
            reason = str(error)
            continue
        for place, item in zip(left, body["items"], strict=True):
            (outcome,) = item.values()
            if outcome["status"] in BUSY:  # the request as a whole answers 200 all the same
                reason = f"{outcome['_index']} takes no writes: {reason_in(outcome['error'])}"
            else:
                outcomes[place] = outcome
        if len(outcomes) == len(actions):
            return [outcomes[place] for place in range(len(actions))]
    raise UnavailableError(reason)


def scroll(
    connection: Connection, index: str, body: Mapping[str, Any], headers: Mapping[str, str] | None = None
) -> Iterator[list[Hit]]:
    """All hits, a thousand at a time. Scrolling is the one complete walk that all four servers have."""
    search = {**body, "size": _SCROLL_SIZE, "sort": ["_doc"], "track_total_hits": True}
    params = {"scroll": "5m", "allow_partial_search_results": "false"}
    page = ask(connection, Call("POST", path_of(index, "_search"), search, params, headers), tolerate=[404])
    if page is None:
        raise absent(index)
    left, cursor = page["hits"]["total"]["value"], page.get("_scroll_id")
    try:
        while page and (hits := page["hits"]["hits"]):
            yield hits
            left, cursor = left - len(hits), page["_scroll_id"]
            onward = Call("POST", "/_search/scroll", {"scroll": "5m", "scroll_id": cursor}, headers=headers)
            page = left and ask(connection, onward, tolerate=[404])
    finally:
        with suppress(HotterError):  # it expires by itself
            if cursor:
                connection(Call("DELETE", "/_search/scroll", {"scroll_id": [cursor]}, headers=headers))
    if left:
        raise UnavailableError(f"The walk through {index} broke off with {left} documents unseen.")


def get_many(connection: Connection, wanted: Sequence[Mapping[str, Any]]) -> list[Hit | None]:
    """The latest version of each document, even if no search sees it yet; None if it is gone."""
    documents = ask(connection, Call("POST", "/_mget", {"docs": wanted}))["docs"] if wanted else []
    for document in documents:
        reason = reason_in(document.get("error"))
        if reason and not reason.startswith("index_not_found"):
            kind = StoreError if reason.startswith(("security", "index_closed")) else UnavailableError
            raise kind(f"{document['_index']} cannot be read: {reason}")
    return [document if document.get("found") else None for document in documents]
