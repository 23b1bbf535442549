"""Serve the page's own files."""

from functools import cache
from importlib.resources import files

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

router = APIRouter(include_in_schema=False)

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    # With trusted types and no policy, the browser refuses every way of turning a string into markup.
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


@cache
def _contents() -> dict[str, bytes]:
    shared = files("hotter_rerank.research").joinpath("coverage", "heat_map.css")
    own = files(__package__).joinpath("static").iterdir()
    return {file.name: file.read_bytes() for file in (shared, *own)}


@router.get("/")
def page(request: Request) -> Response:
    """Its links are relative, so that it works under any prefix."""
    if not request.url.path.endswith("/"):
        return RedirectResponse(request.url.path + "/")
    return static("index.html")


@router.get("/static/{name}")
def static(name: str) -> Response:
    """A script, style sheet or picture."""
    if name not in _contents():
        raise HTTPException(404, "There is no such file.")
    return Response(_contents()[name], headers=_HEADERS, media_type=_TYPES[name.rpartition(".")[2]])
