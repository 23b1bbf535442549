"""Health and metrics."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from hotter_rerank.errors import NotReadyError

router = APIRouter(tags=["monitoring"])


class Health(BaseModel):
    """The service is ready."""

    status: str
    model: str


@router.get("/health")
async def health(request: Request) -> Health:
    """200 once the model is loaded and warm; until then 503. It needs no key."""
    if (snapshot := request.app.state.readiness.snapshot()) is None:
        raise NotReadyError("The model is not ready. If this lasts, the service's log says why.")
    return Health(status="ready", model=snapshot.model.id)
