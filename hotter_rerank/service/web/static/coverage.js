import { ask, chosenBooks, element, fetchPage, link, load, openDialog } from "./parts.js";

const MOST_LINKS = 500;
const view = document.getElementById("coverage-view");
const form = view.querySelector("form");
const output = document.getElementById("assessment");

const nameOf = (unit) => (unit.title || unit.text).slice(0, 100);
const pageLink = ([ref, , label]) => link(label, () => fetchPage(ref));
const pageLinks = (heading, places) =>
  element("p", { class: "links" }, element("span", { class: "faint" }, heading), places.map(pageLink));

const badge = (tag, { verdict, score }, attributes) =>
  element(tag, { class: "verdict", "data-verdict": verdict, ...attributes }, `${verdict} ${score.toFixed(2)}`);

function showFinding(unit, finding) {
  const { pages, best, uncovered } = finding;
  const missing = pages.length > 0 && uncovered.length > 0;
  openDialog(
    "finding",
    element("h2", {}, nameOf(unit)),
    element("p", {}, badge("span", finding), ` ${finding.book}. ${finding.note}`),
    element("p", { class: "faint" }, unit.text),
    pages.length > 0 && pageLinks("Pages:", pages),
    best && pageLinks(pages.length ? "Best page:" : "Nearest miss:", [best]),
    best && element("blockquote", {}, finding.passage),
    missing && element("p", { class: "faint" }, "Not covered:"),
    missing && element("ul", {}, uncovered.map((sentence) => element("li", {}, sentence))),
  );
}

function heatMap({ units, books, findings }) {
  const row = (unit, number) => {
    const own = findings.slice(number * books.length, (number + 1) * books.length);
    const cells = own.map((one) => element("td", {}, badge("button", one, { onclick: () => showFinding(unit, one) })));
    return element("tr", {}, element("th", { scope: "row" }, nameOf(unit)), cells);
  };
  const head = element("tr", {}, element("td"), books.map((book) => element("th", { scope: "col" }, book.name)));
  const table = element("table", { class: "heat-map" }, element("thead", {}, head), element("tbody", {}, units.map(row)));
  return element("div", { class: "scroll" }, table);
}

function surplus({ name, pages, unmatched }) {
  const summary = element("summary", {}, `${name}: ${unmatched.length} of ${pages} pages match no unit`);
  const heading = unmatched.length > MOST_LINKS ? `The first ${MOST_LINKS}:` : "Pages:";
  return element("details", {}, summary, pageLinks(heading, unmatched.slice(0, MOST_LINKS)));
}

function download([name, content]) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  return element("a", { href, download: name }, name);
}

function show(coverage) {
  const files = element("p", { class: "links" }, "Download:", Object.entries(coverage.files).map(download));
  output.replaceChildren(heatMap(coverage), files, ...coverage.books.map(surplus));
  return `Scores: ${coverage.settings.Thresholds}. Choose a cell for its pages.`;
}

function assess() {
  const [file] = form.units.files;
  if (!file) return;
  for (const old of output.querySelectorAll("a")) URL.revokeObjectURL(old.href);
  output.replaceChildren();
  const parameters = new URLSearchParams([["name", file.name], ...chosenBooks().map((book) => ["books", book])]);
  const upload = { method: "POST", headers: { "content-type": "application/octet-stream" }, body: file };
  load(view, "Reading every page…", ask(`coverage?${parameters}`, upload), show);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  assess();
});
