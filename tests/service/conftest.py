import pytest

from tests.service.running import serving


@pytest.fixture(scope="session")
def http(reranker):
    """The service on the embedded store."""
    with serving(reranker, max_body_bytes=4 * 2**20) as client:
        yield client
