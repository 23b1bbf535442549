"""Keep features that are stored on the pages out of responses."""

import re
from typing import Any

from hotter_rerank.stores.cluster.in_place import FIELDS

_SHOWS_DOCUMENTS = re.compile(r"/_(m?search|async_search|doc|source|mget|explain|update)(/|$)")
_PREFIX = FIELDS[0][:-1].encode()
# Quotes are escaped inside strings, so this can only match a key. In a mapping its value is an object.
_VALUE = rb'(?:"[^"]*+"|null)'
_MEMBER = rb'"(?:%s)"\s*+:\s*+(?:%s|\[\s*+%s\s*+\])' % ("|".join(FIELDS).encode(), _VALUE, _VALUE)
_MEMBERS = re.compile(rb"(\{)(?:\s*+%s\s*+,?)++|,\s*+%s" % (_MEMBER, _MEMBER))


def may_show_features(method: str, path: str) -> bool:
    """Whether the response to this request can hold documents."""
    is_read = method == "GET" or (method == "POST" and "/_doc" not in path)
    return is_read and _SHOWS_DOCUMENTS.search(path) is not None


def without_features(content: bytes) -> bytes:
    """JSON text, with every other byte as it was."""
    return _MEMBERS.sub(rb"\1", content) if _PREFIX in content else content


def remove_features(value: Any) -> None:
    """The same for parsed JSON, in place."""
    if isinstance(value, dict):
        for name in FIELDS:
            value.pop(name, None)
        value = value.values()
    elif not isinstance(value, list):
        return
    for inner in value:
        if isinstance(inner, dict | list):
            remove_features(inner)
