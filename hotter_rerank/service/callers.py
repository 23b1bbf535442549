"""Who is calling: a hostile web page, a holder of our key, a user of the cluster."""

from base64 import b64decode
from collections.abc import Iterable
from contextlib import suppress
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from hotter_rerank.service.settings import Settings, is_loopback

_HOP_BY_HOP = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect", "host"}
_HOP_BY_HOP |= {"proxy-authorization", "proxy-authenticate", "proxy-connection"}
_KEY_HEADERS = ("x-api-key", "authorization")


def refuse_other_sites(headers: Headers, settings: Settings) -> None:
    """Any web page can make a browser send requests here, or point its own name at this machine."""
    host, origin = headers.get("host", "localhost"), headers.get("origin")
    name = _name_in(f"//{host}")
    if is_loopback(settings.host) and not is_loopback(name) and name not in settings.allowed_hosts:
        raise HTTPException(403, "This service answers to localhost. Add other names with --allow-host.")
    if origin is None:
        is_embedded = headers.get("sec-fetch-dest", "document") != "document"
        is_foreign = is_embedded and headers.get("sec-fetch-site") in ("cross-site", "same-site")
    else:
        is_foreign = origin.partition("://")[2] != host and _name_in(origin) not in settings.allowed_hosts
    if is_foreign:
        raise HTTPException(403, "Pages of other sites may not call this service. See --allow-host.")


def require_key(headers: Headers, settings: Settings) -> None:
    """If there is a key."""
    if settings.api_key and not any(_is_key(headers.get(name, ""), settings) for name in _KEY_HEADERS):
        raise HTTPException(401, "Send the service's key as X-API-Key, a bearer token or a password.")


def end_to_end(headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Without the headers that concern one connection only."""
    pairs = [(name.lower(), value) for name, value in headers]
    named = {one.strip().lower() for name, value in pairs if name == "connection" for one in value.split(",")}
    return [(name, value) for name, value in pairs if name not in _HOP_BY_HOP and name not in named]


def forwarded(headers: Headers, settings: Settings) -> list[tuple[str, str]]:
    """The caller's headers for the cluster. Our key stays here."""
    return [
        (name, value)
        for name, value in end_to_end(headers.items())
        if not (name in _KEY_HEADERS and _is_key(value, settings))
    ]


def _is_key(value: str, settings: Settings) -> bool:
    """Bare, after `Bearer`, or as the password that a browser asks for."""
    scheme, _, token = value.partition(" ")
    offered = (token if scheme.lower() == "bearer" else value).encode("latin-1")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            offered = b64decode(token).partition(b":")[2]
    return bool(settings.api_key and compare_digest(offered, settings.api_key.encode()))


def _name_in(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
