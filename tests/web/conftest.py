"""Headless Chromium, and the service over the sample with a book whose text is markup."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from hotter_rerank import Indexer, Page, Reranker
from tests.service.running import serving

KEY = "a-key-for-the-tests"
MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"
MARKUP_BOOK = "<b>Tags</b> & more"


@pytest.fixture(scope="package")
def service(books, tmp_path_factory):
    folder = shutil.copytree(books, tmp_path_factory.mktemp("web") / "books")
    text = f"{MARKUP} The zeppelin was an airship, and it crossed the ocean with its passengers."
    Indexer.open(folder).index([Page("<i>1</i>", text, MARKUP_BOOK, 1, "<u>i</u>")])
    with serving(Reranker.open(folder), api_key=KEY) as http:
        yield http


@pytest.fixture(scope="module")
def browser():
    path = shutil.which(os.environ.get("HOTTER_TEST_BROWSER", "chromium"))
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("Install Chromium (apt-get install chromium), or set HOTTER_TEST_BROWSER to its path.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def tab(browser, service):
    """The open page. A script error, a policy violation or a request to elsewhere fails the test."""
    faults, url = [], str(service.base_url)
    with browser.new_context(base_url=url, http_credentials={"username": "", "password": KEY}) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        tab.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        tab.goto("/_hotter")
        yield tab
        assert tab.title() == "hotter-rerank"
    assert not faults
