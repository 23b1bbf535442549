"""The web page, and the routes that only it needs."""

from fastapi import APIRouter

from hotter_rerank.service.web import browsing, coverage, files

router = APIRouter(tags=["web page"])
for _part in (files, browsing, coverage):
    router.include_router(_part.router)
