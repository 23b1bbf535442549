"""Errors as HTTP responses."""

from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from hotter_rerank.errors import AccessError, HotterError, InputError, NotReadyError, UnavailableError

_STATUSES = {InputError: 422, NotReadyError: 503, UnavailableError: 503}
_TEI_TYPES = {429: "Overloaded", 502: "Backend", 503: "Unhealthy"}
_HEADERS = {401: {"www-authenticate": 'Basic realm="hotter"'}, 429: {"retry-after": "1"}}


class Failure(BaseModel):
    """Cohere's clients read `message`, and those of text-embeddings-inference the other two."""

    message: str
    error: str
    error_type: str


def failure(error: HTTPException) -> JSONResponse:
    """The response of our own routes."""
    status, message = error.status_code, error.detail.encode(errors="replace").decode()
    body = Failure(message=message, error=message, error_type=_TEI_TYPES.get(status, "Validation"))
    return JSONResponse(body.model_dump(), status, {**_HEADERS.get(status, {}), **(error.headers or {})})


def cluster_failure(error: HTTPException) -> JSONResponse:
    """The proxy's response, in the shape that a cluster's clients parse."""
    cause = {"type": "hotter_exception", "reason": error.detail}
    body = {"error": {"root_cause": [cause], **cause}, "status": error.status_code}
    return JSONResponse(body, error.status_code, _HEADERS.get(error.status_code))


def http_error(error: HotterError) -> HTTPException:
    """One of our errors, with its status."""
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 502)
    return HTTPException(error.status if isinstance(error, AccessError) else status, str(error))
