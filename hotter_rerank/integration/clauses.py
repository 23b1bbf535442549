"""Split a query into the reader's words and everything else, which may be a permission.

Only what is understood is taken out. Any other clause stays as it is, and so binds explanations.
"""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from hotter_rerank.errors import InputError
from hotter_rerank.integration.query_strings import Reading, read_lucene, read_simple
from hotter_rerank.pages import MAX_QUERY_CHARACTERS
from hotter_rerank.stores.cluster.layout import Field

ANYTHING: dict[str, Any] = {"match_all": {}}
_ON_ONE_FIELD = ("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix")
_ON_MANY_FIELDS = ("multi_match", "combined_fields", "query_string", "simple_query_string")
_ONLY_SCORING = {"function_score": "query", "script_score": "query", "boosting": "positive"}
_MOST_CHARACTERS = 8 * MAX_QUERY_CHARACTERS  # applications repeat the words in several clauses


class Split(NamedTuple):
    """`restriction` matches the pages that the query could have returned but for its text match."""

    text: str
    restriction: Any


class _TextClause(NamedTuple):
    words: str
    is_pure: bool  # it searches no other fields
    without_words: Any


def split_query(query: Any, fields: Sequence[Field], named_text: str | None = None) -> Split:
    """`fields` hold the pages' text."""
    reader = _Reader(fields)
    _rewritten(query, reader.note)
    found = list(reader.found.values())
    texts = list(dict.fromkeys(clause.words for clause in found))
    # A second clause that searches all fields for other words, say "public", may well be a permission.
    readers_own = {clause.words for clause in found if clause.is_pure}
    if named_text is not None:
        readers_own.add(" ".join(named_text.split()))
    elif len(texts) == 1:
        readers_own.add(texts[0])

    def relaxed(clause: Any) -> Any:
        known = reader.found.get(id(clause))
        return known.without_words if known and known.words in readers_own else clause

    return Split(_joined(texts) if named_text is None else named_text, _rewritten(query, relaxed))


def _joined(texts: list[str]) -> str:
    """Without those that only repeat words of longer ones, as phrase boosts do."""
    seen: set[str] = set()
    kept = set()
    for text in sorted(texts, key=len, reverse=True):
        if not seen.issuperset(words := text.casefold().split()):
            seen.update(words)
            kept.add(text)
    return " ".join(text for text in texts if text in kept)


def _rewritten(clause: Any, leaf: Callable[[Any], Any]) -> Any:
    """The clause with `leaf` applied to the leaves that score. Filters and negations are not entered."""
    if not isinstance(clause, dict) or len(clause) != 1:
        return clause
    ((kind, body),) = clause.items()
    if not isinstance(body, dict):
        return clause
    if kind == "bool":
        return _bool(body, leaf)
    if kind == "dis_max" and (queries := _listed(body.get("queries"))):
        return _bool({"should": queries}, leaf)
    if kind == "nested" and "query" in body:
        kept = {key: value for key, value in body.items() if key != "inner_hits"}
        return {kind: kept | {"query": _rewritten(body["query"], leaf)}}
    if kind in _ONLY_SCORING and isinstance(inner := body.get(_ONLY_SCORING[kind], ANYTHING), dict):
        inner = _rewritten(inner, leaf)
        return clause if "min_score" in body else inner  # with it, scores select pages
    return leaf(clause)


def _bool(body: dict[str, Any], leaf: Callable[[Any], Any]) -> Any:
    scoring = {
        occurrence: [_rewritten(one, leaf) for one in _listed(body[occurrence])]
        for occurrence in ("must", "should")
        if occurrence in body
    }
    must, should = scoring.get("must", []), scoring.get("should", [])
    is_open = all(one == ANYTHING for one in must) if must else ANYTHING in should
    return ANYTHING if is_open and body.keys() <= {*scoring, "boost", "_name"} else {"bool": body | scoring}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class _Reader:
    """Collects the leaves that search the pages' text."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.found: dict[int, _TextClause] = {}  # by the clause's identity
        self._names = {name for field in fields for name in (field.name, field.source)}
        self._characters = 0

    def note(self, clause: dict[str, Any]) -> Any:
        ((kind, body),) = clause.items()
        if kind in _ON_ONE_FIELD and len(body) == 1:
            ((field, value),) = body.items()
            patterns, string = [field], value.get("query") if isinstance(value, dict) else value
        elif kind in _ON_MANY_FIELDS:
            patterns, string = (
                _listed(body.get("fields") or body.get("default_field", "*")),
                body.get("query"),
            )
        else:
            return clause
        if type(string) not in (str, int) or not all(isinstance(pattern, str) for pattern in patterns):
            return clause
        patterns = [pattern.partition("^")[0] for pattern in patterns]
        reading = self._read(kind, body, str(string), any(map(self._covers, patterns)))
        if words := " ".join(reading.words.split()):
            # We cannot tell how the server would count the clauses of a rewritten string.
            rest = clause if "minimum_should_match" in body else {kind: body | {"query": reading.rest}}
            is_pure = all(map(self._is_text, patterns))
            self.found[id(clause)] = _TextClause(words, is_pure, ANYTHING if reading.rest is None else rest)
        return clause

    def _read(self, kind: str, body: dict[str, Any], string: str, covers_text: bool) -> Reading:
        self._characters += len(string)
        if self._characters > _MOST_CHARACTERS:
            raise InputError("The query is too long.")
        if kind == "query_string" and body.get("escape") not in (True, "true"):
            return read_lucene(string, lambda field: covers_text if field is None else self._is_text(field))
        if not covers_text:
            return Reading("", string)
        return read_simple(string) if kind == "simple_query_string" else Reading(string, None)

    def _is_text(self, pattern: str) -> bool:
        return any(pattern == name or pattern.startswith(name + ".") for name in self._names)

    def _covers(self, pattern: str) -> bool:
        return self._is_text(pattern) or any(fnmatchcase(name, pattern) for name in self._names)
