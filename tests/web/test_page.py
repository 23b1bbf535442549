import re

from playwright.sync_api import expect

from tests.support import COLD_WAR, SAMPLE
from tests.web.conftest import MARKUP, MARKUP_BOOK


def search(tab, query):
    tab.get_by_label("Query").fill(query)
    tab.keyboard.press("Enter")


def upload(tab, name, content):
    tab.get_by_role("link", name="Coverage", exact=True).click()
    tab.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    tab.get_by_role("button", name="Assess", exact=True).click()


def fits(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_search_by_keyboard_shows_both_orders_and_opens_a_page(tab, reranker):
    for _ in range(5):  # three views, the books, the query
        tab.keyboard.press("Tab")
    tab.keyboard.type(COLD_WAR + "\n")
    hits = tab.locator("#ours > li")
    expect(hits).to_have_count(10)
    baseline = reranker.search(COLD_WAR, ranker="bm25")[0]
    expect(tab.locator("#bm25 button").first).to_have_text(f"{baseline.book}, p. {baseline.page}")
    expect(tab.locator("#ours blockquote mark").first).to_be_visible()
    expect(hits.first.get_by_role("img", name="Topic flow")).to_be_visible()
    for key in ("Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("#reader")).to_contain_text(hits.first.locator(".excerpt").text_content())
    tab.keyboard.press("Escape")
    expect(hits.first.get_by_role("button")).to_be_focused()


def test_the_book_filter_binds_hits_and_explanations_on_a_narrow_screen(tab):
    tab.set_viewport_size({"width": 340, "height": 640})
    search(tab, COLD_WAR)
    expect(tab.locator("#ours")).to_contain_text("Paths to the Present")
    tab.get_by_text("All books").click()
    tab.get_by_label("The Modern World").check()
    expect(tab.locator(".orders")).not_to_contain_text(re.compile("Paths to the|Citizens and"))
    expect(tab.locator("#ours")).to_contain_text("The Modern World")
    assert fits(tab)


def test_markup_stays_text(tab):
    search(tab, "zeppelin airship")
    tab.locator("#ours").get_by_role("button", name=f"{MARKUP_BOOK}, p. <u>i</u>").click()
    expect(tab.locator("#reader")).to_contain_text(MARKUP)
    tab.keyboard.press("Escape")
    upload(tab, "units.txt", f"{MARKUP} zeppelin".encode())
    tab.locator(".heat-map button").first.click()
    expect(tab.locator("#finding blockquote")).to_contain_text(MARKUP)
    expect(tab.locator("body").locator("img, script, b, i, u")).to_have_count(0)


def test_a_topic_leads_to_its_pages(tab):
    tab.get_by_role("link", name="Topics").click()
    tab.get_by_label("Filter topics").fill("soviet")
    topic = tab.locator("#topic-list details:visible").first
    topic.locator("summary").click()
    expect(topic.locator("summary")).to_contain_text("Soviet")
    topic.get_by_role("button").first.click()
    expect(tab.locator("#reader")).to_contain_text(topic.locator("blockquote").first.text_content())


def test_the_heat_map_leads_to_pages_and_files(tab):
    tab.set_viewport_size({"width": 340, "height": 640})
    upload(tab, "units.pdf", b"%PDF")
    expect(tab.locator("#coverage-view [role=status]")).to_contain_text("units.pdf: units cannot be read")
    upload(tab, "units.csv", (SAMPLE / "en" / "units.csv").read_bytes())
    expect(tab.get_by_role("row", name="Maya").get_by_role("button")).to_contain_text(
        ["not assessable", *["not found"] * 3]  # markup is no running text
    )
    assert fits(tab)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="coverage.csv").click()
    assert download.value.path().read_text("utf-8").startswith("unit,book,verdict,score")
    tab.get_by_role("row", name="Ancient Rome").get_by_role("button", name="covered").first.click()
    tab.locator("#finding .link").first.click()
    expect(tab.locator("#reader .page-text")).to_contain_text("Rom")
