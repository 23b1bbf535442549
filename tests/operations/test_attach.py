"""Attaching to indices of many shapes."""

import json
from dataclasses import replace

import pytest

from hotter_rerank import Page, Reranker
from hotter_rerank.errors import InputError, NotReadyError, UnavailableError
from tests.operations.checks import FIELDS, assert_current, owners_part, source_of
from tests.support import COLD_WAR, COLD_WAR_PAGES, Owner, hotter, new_name

both_homes = pytest.mark.parametrize("in_place", [False, True], ids=["companion", "in place"])


def test_a_companion_never_touches_the_owners_index(search_server, indexer_of, pages, watch, clean_features):
    owner = Owner(search_server.url)
    name = owner.create(pages)
    before = owner.documents(name), owner("GET", f"/{name}")
    indexer = indexer_of(owner, name)
    indexer.attach(*FIELDS, **watch.training)
    assert watch.encoded() == len(pages)
    assert_current(indexer.store, pages)
    assert indexer.status().models[0].id == next(iter(clean_features.values()))[2:10].hex()
    assert {hit.id for hit in Reranker(indexer.store).search(COLD_WAR)} & COLD_WAR_PAGES
    indexer.detach()
    assert (owner.documents(name), owner("GET", f"/{name}")) == before
    assert owner.indices_about(name) == [name]


def test_text_comes_from_paths_arrays_nested_objects_and_multi_fields(owner, indexer_of, pages, watch):
    text, words = {"type": "text"}, {"fields": {"words": {"type": "text"}}}
    properties = {
        "head": {"type": "keyword"} | words,
        "ocr": {"properties": {"lines": text}},
        "notes": {"type": "nested", "properties": {"body": text}},
        "work": {"properties": {"title": text | {"fields": {"raw": {"type": "keyword"}}}}},
    }
    name = owner.create(mappings={"properties": properties})
    documents = {page.id: {"ocr": {"lines": page.text}, "work": {"title": page.book}} for page in pages}
    documents["odd"] = {
        "head": "Quagga",
        "ocr.lines": ["okapi", None, ["tapir"]],
        "notes": [{"body": "dugong"}, {"body": ["narwhal"]}],
        "work": [{"title": "Odd Beasts"}],
    }
    owner.put(name, documents | {"empty": {}})
    indexer = indexer_of(owner, name)
    indexer.attach(["head.words", "ocr.lines", "notes.body"], "work.title", **watch.training)
    odd = Page("odd", "Quagga\nokapi\ntapir\ndugong\nnarwhal", "Odd Beasts")
    assert_current(indexer.store, [*(replace(page, page=None) for page in pages), odd, Page("empty", "")])
    reranker = Reranker(indexer.store)
    for word in odd.text.split():
        assert [hit.text for hit in reranker.search(word, books=["Odd Beasts"])] == [odd.text]


@pytest.mark.parametrize(
    ("field", "why"),
    [("contents", "is not mapped"), ("leaf", "mapped as integer"), ("all", "in no document's _source")],
)
def test_a_field_without_text_is_an_error_that_lists_likely_ones(owner, indexer_of, field, why):
    text = {"type": "text", "copy_to": "all"}
    properties = {"content": text, "title": text, "all": {"type": "text"}, "leaf": {"type": "integer"}}
    name = owner.create(mappings={"properties": properties})
    owner.put(name, {"1": {"title": "Short", "content": "A good deal longer", "leaf": 1}})
    with pytest.raises(InputError, match=f"{why}. Likely fields: content, title.$"):
        indexer_of(owner, name).attach([field])
    assert owner.indices_about(name) == [name]


def test_a_missing_or_empty_index_is_an_error(owner, indexer_of):
    with pytest.raises(NotReadyError, match="no index or alias"):
        indexer_of(owner, new_name()).attach(["content"])
    with pytest.raises(InputError, match="no documents"):
        indexer_of(owner, owner.create()).attach(["content"])


@both_homes
def test_an_alias_may_hold_the_same_id_twice(owner, indexer_of, pages, watch, in_place):
    twin, alias = replace(pages[0], text="Quagga herds grazed."), new_name()
    owner.create(pages, aliases={alias: {}})
    owner.create([twin], aliases={alias: {"is_write_index": True}})
    before = owners_part(owner.documents(alias))
    indexer = indexer_of(owner, alias)
    indexer.attach(*FIELDS, in_place, **watch.training)
    assert_current(indexer.store, [*pages, twin])
    assert [hit.text for hit in Reranker(indexer.store).search("quagga", ranker="bm25")] == [twin.text]
    assert owners_part(owner.documents(alias)) == before


@both_homes
def test_a_filtered_alias_hides_pages_from_training_hits_and_explanations(
    owner, indexer_of, pages, watch, in_place
):
    alias, hidden = new_name(), pages[0].book
    visible = {"bool": {"must_not": {"term": {"work": hidden}}}}
    name = owner.create(pages, aliases={alias: {"filter": visible}})
    indexer = indexer_of(owner, alias)
    indexer.attach(*FIELDS, in_place, **watch.training)
    shown = [page for page in pages if page.book != hidden]
    assert watch.encoded() == len(shown)
    assert_current(indexer.store, shown)

    last = shown[-1].book  # a filter that narrows binds at once, before any reindex
    owner("PUT", f"/{name}/_alias/{alias}", {"filter": {"term": {"work": last}}})
    hits = Reranker(indexer.store).search("war, government, workers and people", top=40)
    assert {page.book for page in hits + [hit.explanation for hit in hits if hit.explanation]} == {last}
    indexer.detach()
    assert not any(source.get("hotter_features_a") for *_, source in owner.documents(name).values())


@both_homes
def test_custom_routing_is_carried_from_each_hit(owner, indexer_of, pages, watch, in_place):
    mappings = {"_routing": {"required": True}}
    name = owner.create(mappings=mappings, settings={"number_of_shards": 3})
    owner.put(name, {page.id: source_of(page) for page in pages}, lambda id_: {"routing": f"r{id_[::-1]}"})
    before = owners_part(owner.documents(name))
    indexer = indexer_of(owner, name)
    indexer.attach(*FIELDS, in_place, **watch.training)
    assert_current(indexer.store, pages)
    assert len(Reranker(indexer.store).search(COLD_WAR)) == 10
    indexer.detach()
    assert owners_part(owner.documents(name)) == before


@both_homes
def test_a_data_stream_is_reached_through_its_backing_index(opensearch, indexer_of, pages, watch, in_place):
    name = new_name()
    opensearch("PUT", f"/_index_template/{name}", {"index_patterns": [name], "data_stream": {}})
    for page in pages[:24]:
        opensearch("PUT", f"/{name}/_create/{page.id}", source_of(page) | {"@timestamp": "2020-01-01"})
    opensearch("POST", f"/{name}/_refresh")
    indexer = indexer_of(opensearch, name)
    indexer.attach(*FIELDS, in_place, **watch.training)
    assert_current(indexer.store, pages[:24])


@both_homes
def test_reindex_handles_only_what_has_changed(owner, indexer_of, pages, watch, in_place):
    name = owner.create(pages)
    indexer = indexer_of(owner, name)
    indexer.attach(*FIELDS, in_place, **watch.training)
    before = owner.documents(name)
    watch.reset()
    indexer.reindex()
    assert (watch.encoded(), owner.documents(name)) == (0, before)

    edited, moved, new = (
        replace(pages[0], text="Quagga herds."),
        replace(pages[1], page=99),
        Page("new", "Okapi"),
    )
    for page in edited, moved:  # a partial update keeps features in place, now stale
        owner("POST", f"/{name}/_update/{page.id}", {"doc": source_of(page)})
    owner("DELETE", f"/{name}/_doc/{pages[2].id}")
    owner.put(name, {new.id: source_of(new)})
    assert indexer.status().backlog == 3
    indexer.reindex()
    assert watch.encoded() == 2
    assert_current(indexer.store, [edited, moved, new, *pages[3:]])
    if not in_place:
        assert owner("GET", f"/hotter-features-{indexer.status().models[0].id}-{name}/_count")["count"] == 72


@both_homes
def test_pages_with_missing_or_stale_features_rank_fairly(owner, indexer_of, pages, watch, in_place):
    name = owner.create(pages)
    indexer = indexer_of(owner, name)
    indexer.attach(*FIELDS, in_place, **watch.training)

    def ranking():
        owner("POST", f"/{name}/_refresh")
        return [hit.id for hit in Reranker(indexer.store).search(COLD_WAR, top=72, ranker="hotter")]

    best = next(page for page in pages if page.id == ranking()[0])
    other = next(page for page in pages if page.id not in COLD_WAR_PAGES)
    owner("POST", f"/{name}/_update/{other.id}", {"doc": {"content": best.text}})
    owner("POST", f"/{name}/_update/{best.id}", {"doc": {"content": other.text + " cold"}})
    owner.put(name, {"copy": source_of(best)})
    before = ranking()
    indexer.reindex()
    for ranked in before, ranking():
        assert {other.id, "copy"} <= set(ranked[:5])
        assert best.id not in ranked[:8]


def test_nothing_is_encoded_again_when_an_alias_moves_to_a_rebuilt_index(owner, indexer_of, pages, watch):
    alias = new_name()
    old = owner.create(pages, aliases={alias: {}})
    indexer = indexer_of(owner, alias)
    indexer.attach(*FIELDS, **watch.training)
    owner("DELETE", f"/{old}")
    with pytest.raises(UnavailableError, match="does not exist"):
        indexer.reindex()
    new = owner.create(aliases={alias: {}})
    indexer.reindex()  # while it is still empty
    owner.put(new, {page.id: source_of(page) for page in pages[::-1]})
    watch.reset()
    indexer.reindex()
    assert watch.encoded() == 0
    assert_current(indexer.store, pages)
    assert owner("GET", f"/hotter-features-{indexer.status().models[0].id}-{alias}/_count")["count"] == 72


def test_half_an_emoji_in_a_page_does_not_stop_the_job(owner, indexer_of, pages, watch):
    name = owner.create(pages)
    owner(
        "POST",
        f"/{name}/_bulk",
        b'{"index":{"_id":"cut"}}\n{"content":"Quagga \\ud83d herds"}\n',
        refresh="true",
    )
    indexer = indexer_of(owner, name)
    indexer.attach(*FIELDS, **watch.training)
    assert indexer.status().backlog == 0
    assert [hit.id for hit in Reranker(indexer.store).search("quagga", ranker="bm25")] == ["cut"]


def test_index_refuses_someone_elses_index(owner, indexer_of, pages):
    name = owner.create(pages[:2])
    before = owner.documents(name)
    with pytest.raises(InputError, match="left alone"):
        indexer_of(owner, name).index(pages)
    assert (owner.documents(name), owner.indices_about(name)) == (before, [name])


def test_the_commands_from_a_dry_run_to_detach(owner, pages, watch):
    name = owner.create(pages)
    where = "--url", owner.url, "--index", name
    attach = "attach", *where, "--field", "content", "--encoder", watch.training["encoder"]
    before = owner.documents(name), owner("GET", f"/{name}")
    plan = hotter(*attach, "--in-place", "--dry-run")
    assert "Read 72 pages" in plan.stdout
    assert "external versions" in plan.stderr
    assert (owner.documents(name), owner("GET", f"/{name}")) == before
    assert owner.indices_about(name) == [name]
    assert "72 pages, model" in hotter(*attach).stdout
    status = json.loads(hotter("status", *where, "--json").stdout)
    assert (status["backlog"], status["job"]["status"], status["models"][0]["drift"]) == (0, "done", 0)
    hotter("detach", *where)
    assert owner.indices_about(name) == [name]
