"""Every Python recipe in docs/integration.md runs."""

import re

import pytest

from hotter_rerank import Reranker
from tests.service.running import serving, url_of
from tests.support import ROOT


def test_the_recipes_run(companion_library):
    server, url, index, _ = companion_library
    if server != "elasticsearch-9":
        pytest.skip("the Elasticsearch client needs Elasticsearch 9")
    text = (ROOT / "docs" / "integration.md").read_text().replace('"pages"', repr(index))
    results = []
    with serving(Reranker.open(index, url)) as http:
        text = text.replace("http://localhost:9200", url).replace("http://localhost:8000", url_of(http))
        for recipe in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
            exec(recipe, names := {})
            results.append(names["result"])
    by_wrapper, by_proxy, texts, own = results
    assert any(explanation for _, explanation in by_wrapper)
    assert (len(by_proxy), texts[0].index, len(own)) == (10, 1, 3)
