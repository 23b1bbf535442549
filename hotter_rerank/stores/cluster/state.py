"""Records and blobs in a hidden index, one for each attached name."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from typing import Any

from hotter_rerank.errors import NotReadyError, StoreError
from hotter_rerank.stores.cluster import indices
from hotter_rerank.stores.cluster.bulk import Hit, bulk_all, get_many, scroll
from hotter_rerank.stores.cluster.calls import Call, Connection, ask, body_of, path_of
from hotter_rerank.stores.state import Record, update

_CHUNK_BYTES = 750_000
_CHUNKS_PER_READ = 8


class ClusterState:
    """See `State`. A blob is chunks, named after their content, and a record that is written last."""

    def __init__(self, connection: Connection, index: str) -> None:
        self._connection = connection
        self._index = index
        self.alias = indices.STATE_PREFIX + index

    def create(self) -> None:
        """Create the index if need be."""
        indices.ensure_hidden(self._connection, self.alias, "state")

    def get(self, name: str) -> Record | None:
        document = ask(self._connection, Call("GET", path_of(self.alias, "_doc", name)), tolerate=[404])
        return _record(document) if document else None

    def swap(self, record: Record) -> Record | None:
        guard = {"op_type": "create"}
        if record.version is not None:
            guard = {"if_seq_no": str(record.version[0]), "if_primary_term": str(record.version[1])}
        path = path_of(self.alias, "_doc", record.name)
        call = Call("PUT", path, _source(record), guard | {"require_alias": "true"})
        reply = self._connection(call)
        if reply.status == 404:
            raise NotReadyError(f"{self._index} is not attached. Run `hotter attach` or `hotter index`.")
        written = body_of(call, reply, tolerate=[409])
        return record._replace(version=(written["_seq_no"], written["_primary_term"])) if written else None

    def add(self, records: Iterable[Record]) -> None:
        self._create(map(_source, records))

    def under(self, prefix: str) -> Iterator[Record]:
        return map(_record, self._walk(prefix, {"seq_no_primary_term": True}))

    def due(self, prefix: str, now: float, limit: int) -> list[Record]:
        return list(map(_record, self._search(prefix, {"lte": now}, limit)["hits"]))

    def count(self, prefix: str, due_after: float | None = None) -> int:
        return int(
            self._search(prefix, None if due_after is None else {"gt": due_after}, 0)["total"]["value"]
        )

    def delete(self, prefix: str) -> None:
        names = (hit["_id"] for hit in self._walk(prefix, {"_source": False}))
        bulk_all(self._connection, ([{"delete": {"_index": self.alias, "_id": name}}] for name in names), 404)

    def put_blob(self, name: str, content: bytes) -> None:
        digest = hashlib.sha256(content).hexdigest()[:16]
        starts = range(0, len(content), _CHUNK_BYTES)
        self._create(
            {
                "prefixes": _prefixes(f"{name}/{digest}/{number}"),
                "chunk": b64encode(content[start : start + _CHUNK_BYTES]).decode(),
            }
            for number, start in enumerate(starts)
        )
        update(self, name, lambda record: record._replace(body={"digest": digest, "chunks": len(starts)}))

    def get_blob(self, name: str) -> bytes:
        missing = StoreError(f"The index {self.alias} lacks its {name}.")
        if not (record := self.get(name)):
            raise missing
        digest, count = record.body["digest"], record.body["chunks"]
        wanted = [{"_index": self.alias, "_id": f"{name}/{digest}/{number}"} for number in range(count)]
        chunks = []
        for start in range(0, count, _CHUNKS_PER_READ):
            for document in get_many(self._connection, wanted[start : start + _CHUNKS_PER_READ]):
                if document is None:
                    raise missing
                chunks.append(b64decode(document["_source"]["chunk"]))
        return b"".join(chunks)

    def _create(self, sources: Iterable[dict[str, Any]]) -> None:
        actions = (
            [{"create": {"_index": self.alias, "_id": source["prefixes"][0]}}, source] for source in sources
        )
        bulk_all(self._connection, actions, tolerate=409, require_alias="true")

    def _walk(self, prefix: str, options: dict[str, Any]) -> Iterator[Hit]:
        if self.count(prefix):
            for hits in scroll(self._connection, self.alias, {"query": _named(prefix)} | options):
                yield from hits

    def _search(self, prefix: str, due: dict[str, float] | None, size: int) -> Any:
        indices.refresh(self._connection, self.alias)
        filters = [_named(prefix), *([{"range": {"due": due}}] if due else [])]
        body = {"query": {"bool": {"filter": filters}}, "size": size, "track_total_hits": not size}
        call = Call("POST", path_of(self.alias, "_search"), body | {"seq_no_primary_term": True})
        found = ask(self._connection, call, tolerate=[404])
        return found["hits"] if found else {"hits": [], "total": {"value": 0}}


def _named(prefix: str) -> dict[str, Any]:
    # A prefix query would be refused where `search.allow_expensive_queries` is off.
    return {"term": {"prefixes": prefix}} if prefix else {"match_all": {}}


def _prefixes(name: str) -> list[str]:
    return [name, *(name[: place + 1] for place, character in enumerate(name) if character == "/")]


def _source(record: Record) -> dict[str, Any]:
    return {"prefixes": _prefixes(record.name), "due": record.due, "body": record.body}


def _record(hit: Hit) -> Record:
    source = hit["_source"]
    return Record(
        hit["_id"], source.get("body", {}), source.get("due"), (hit["_seq_no"], hit["_primary_term"])
    )
