"""Generated requests, valid and not, against what our OpenAPI document promises."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, assume, given, settings
from schemathesis.specs.openapi import checks

from tests.service.running import url_of

CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_every_route_keeps_to_its_schema(http, mode):
    schema = schemathesis.openapi.from_url(f"{url_of(http)}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = {}
    for operation in operations:
        if mode.is_negative and not (operation.body or operation.query):
            continue

        @given(operation.as_strategy(generation_mode=mode))
        @settings(
            max_examples=20,
            phases=[Phase.generate],
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        def check(case):
            assume(len(ascii(case.query)) < 10_000)  # the HTTP server itself refuses a URL of 64 KiB
            statuses.setdefault(case.path, set()).add(case.call_and_validate(checks=CHECKS).status_code)

        check()
    for path in ("/search", "/rerank", "/v1/rerank", "/v2/rerank"):
        assert (422 if mode.is_negative else 200) in statuses[path]
