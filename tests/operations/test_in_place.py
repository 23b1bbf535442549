"""The ways in which writing on someone else's documents can do harm."""

from dataclasses import replace

import pytest

from hotter_rerank.errors import InputError, JobError, StoreError
from hotter_rerank.stores.protocol import EVERYTHING
from tests.operations.checks import FIELDS, assert_current, owners_part, source_of
from tests.operations.watched import wait_for
from tests.support import Owner, live_slot, new_name

TEXT = {"content": {"type": "text"}}


@pytest.fixture
def few(pages):
    return pages[:24]


@pytest.fixture
def attach(indexer_of, watch):
    def attach(owner, name):
        indexer = indexer_of(owner, name)
        indexer.attach(*FIELDS, in_place=True, **watch.training)
        return indexer

    return attach


def assert_refused(owner, indexer, why):
    name = indexer.store.name
    before = owner.documents(name), owner("GET", f"/{name}")
    with pytest.raises(InputError, match=why):
        indexer.attach(["content"], in_place=True)
    assert (owner.documents(name), owner("GET", f"/{name}")) == before
    assert not owner.indices_about(f"hotter*{name}")


@pytest.mark.parametrize(
    ("mapping", "why"),
    [
        ({"_source": {"excludes": ["secret"]}}, "would erase them"),
        ({"_source": {"includes": ["content"]}}, "would erase them"),
        ({"properties": TEXT | {"hotter_features_a": {"type": "text"}}}, "of another kind"),
    ],
)
def test_one_unsafe_index_behind_an_alias_refuses_all(owner, indexer_of, few, mapping, why):
    alias = new_name()
    owner.create(few, aliases={alias: {}})
    unsafe = owner.create(few, aliases={alias: {}}, mappings={"properties": TEXT} | mapping)
    assert_refused(owner, indexer_of(owner, alias), f"{unsafe}: .*{why}")


def test_an_index_without_source_is_refused(owner, indexer_of, few):
    name = owner.create(few, mappings={"_source": {"enabled": False}})
    with pytest.raises(InputError, match="keeps no _source"):
        indexer_of(owner, name).attach(["content"], in_place=True)


def test_derived_source_is_refused(shared_server, indexer_of, few):
    owner = Owner(shared_server("opensearch-3").url)
    properties = {"content": {"type": "text", "store": True}, "work": {"type": "keyword"}}
    name = owner.create(few, mappings={"properties": properties}, settings={"derived_source.enabled": True})
    assert_refused(owner, indexer_of(owner, name), "reshape")


def test_a_write_block_is_refused(owner, indexer_of, few):
    name = owner.create(few)
    owner("PUT", f"/{name}/_settings", {"index.blocks.write": True})
    assert_refused(owner, indexer_of(owner, name), "blocked for writing")


def test_external_versions_are_refused(owner, indexer_of):
    name = owner.create()
    owner.put(name, {"1": {"content": "text"}}, lambda _: {"version": 5, "version_type": "external"})
    assert_refused(owner, indexer_of(owner, name), "external versions")


def test_a_section_number_sent_as_a_decimal_is_refused(owner, indexer_of):
    name = owner.create()
    owner("POST", f"/{name}/_bulk", b'{"index":{}}\n{"content":"text","work":1.10}\n', refresh="true")
    assert_refused(owner, indexer_of(owner, name), "1.10 into 1.1")


def test_two_names_cannot_share_the_fields(owner, indexer_of, attach, few):
    alias = new_name()
    name = owner.create(few, aliases={alias: {}})
    attach(owner, name)
    assert_refused(owner, indexer_of(owner, alias), f"already hold the features of {name}")


def test_hazards_that_come_later_are_caught_too(owner, attach, few):
    alias = new_name()
    name = owner.create(few, aliases={alias: {}})
    indexer = attach(owner, alias)
    owner.put(name, {"late": {"content": "text"}}, lambda _: {"version": 1000, "version_type": "external"})
    indexer.reindex()
    (failure,) = indexer.status().failures
    assert (failure["id"], "external versions" in failure["reason"]) == ("late", True)
    assert owner.documents(name)[name, "late"][0] == 1000

    unsafe = owner.create(few, aliases={alias: {}}, mappings={"_source": {"excludes": ["work"]}})
    before = owner.documents(unsafe), owner("GET", f"/{unsafe}")
    with pytest.raises(JobError, match="would erase them"):
        indexer.reindex()
    indexer.detach()
    assert (owner.documents(unsafe), owner("GET", f"/{unsafe}")) == before


@pytest.mark.parametrize("dynamic", ["strict", "false"])
def test_the_owners_mapping_and_searches_stay_as_they_were(owner, attach, few, dynamic):
    properties = {
        "content": {"type": "text", "store": True, "copy_to": "all"},
        "all": {"type": "text"},
        "work": {"type": "keyword"},
        "leaf": {"type": "integer"},
    }
    name = owner.create(few, mappings={"dynamic": dynamic, "_meta": {"by": "us"}, "properties": properties})

    def seen():
        owner("POST", f"/{name}/_refresh")
        mapping = owner("GET", f"/{name}/_mapping")[name]["mappings"]
        counts = [owner("GET", f"/{name}/_count", q=query)["count"] for query in ("all:war", "war", "1")]
        return mapping["dynamic"], mapping["_meta"], counts

    before = seen()
    assert_current(attach(owner, name).store, few)
    assert seen() == before


def test_pipelines_do_not_run_again_and_detach_removes_the_keys(opensearch, attach, few):
    pipeline = new_name()
    processors = [{"append": {"field": "runs", "value": "once"}}]
    opensearch("PUT", f"/_ingest/pipeline/{pipeline}", {"processors": processors})
    name = opensearch.create(few, settings={"default_pipeline": pipeline, "final_pipeline": pipeline})
    before = owners_part(opensearch.documents(name))
    attach(opensearch, name).detach()
    assert {key: source for key, (*_, source) in opensearch.documents(name).items()} == before


def test_detach_removes_features_that_no_search_sees_yet(search_server, attach, few):
    owner = Owner(search_server.url)
    name = owner.create(few, settings={"refresh_interval": -1})
    before = owners_part(owner.documents(name))
    indexer = attach(owner, name)
    assert_current(indexer.store, few)
    indexer.detach()
    after = owner.documents(name)
    assert owners_part(after) == before
    assert not any(source.get("hotter_features_a") for *_, source in after.values())
    assert owner.indices_about(name) == [name]


def test_detach_from_a_blocked_index_says_why_and_can_be_repeated(owner, attach, few):
    name = owner.create(few)
    indexer = attach(owner, name)
    owner("PUT", f"/{name}/_settings", {"index.blocks.write": True})
    with pytest.raises(StoreError, match="blocked for writing"):
        indexer.detach()
    owner("PUT", f"/{name}/_settings", {"index.blocks.write": False})
    indexer.detach()
    assert owner.indices_about(name) == [name]


@pytest.mark.parametrize("event", ["edited", "deleted", "index deleted", "index rebuilt"])
def test_features_of_a_page_that_has_changed_since_are_not_written(owner, attach, few, event):
    alias = new_name()
    owner.create(few, aliases={alias: {}})
    name = owner.create(aliases={alias: {}})
    store = attach(owner, alias).store
    owner.put(name, {"new": {"content": "Quagga"}})
    slot = live_slot(store)
    (ref,) = (entry.ref for entry in store.scan(slot, EVERYTHING) if entry.features is None)
    (taken,) = store.check_out([ref], slot)
    if event != "edited":
        owner("DELETE", f"/{name}/_doc/new" if event == "deleted" else f"/{name}")
    if event == "index rebuilt":  # the same id gets the same sequence number
        owner.create(name=name, aliases={alias: {}})
    if event in ("edited", "index rebuilt"):
        owner.put(name, {"new": {"content": "Okapi"}})
    before = owner.documents(alias), owner.indices_about(name)
    assert store.check_in([taken._replace(features=b"late")], slot) == {}
    assert (owner.documents(alias), owner.indices_about(name)) == before


def test_a_full_disk_is_waited_out(owner, attach, few, background, caplog, monkeypatch):
    monkeypatch.setattr("hotter_rerank.stores.cluster.bulk._PAUSES", (0.01,))
    name = owner.create(few)
    indexer, edited = attach(owner, name), replace(few[0], text="Quagga herds grazed.")
    owner.put(name, {edited.id: source_of(edited)})
    owner("PUT", f"/{name}/_settings", {"index.blocks.read_only_allow_delete": True})  # writes get 429
    job = background(indexer.reindex)
    wait_for(lambda: caplog.text.count("takes no writes") > 1)
    owner("PUT", f"/{name}/_settings", {"index.blocks.read_only_allow_delete": None})
    job.result()
    assert_current(indexer.store, [edited, *few[1:]])
