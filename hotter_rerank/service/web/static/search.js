import { flowPicture } from "./flow.js";
import { ask, chosenBooks, citation, element, link, load, quotation, showPage } from "./parts.js";

const [SHOWN, COMPARED] = [10, 50];
const view = document.getElementById("search-view");
const form = view.querySelector("form");

const hitsFor = (request) =>
  ask("search", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query: form.query.value, books: chosenBooks(), ...request }),
  });

const excerpt = (hit, tone) => element("p", { class: `excerpt ${tone}` }, hit.text.slice(0, 500));

function explanationOf({ explanation }) {
  if (!explanation) return element("p", { class: "faint" }, "No other page explains this one.");
  const source = ["Like ", citation(explanation), " on ", element("strong", {}, explanation.keyword)];
  return element("div", {}, element("span", { class: "faint" }, source), quotation(explanation.passage, explanation.keyword));
}

function card(hit, baseline) {
  const rank = baseline.findIndex((other) => other.id === hit.id) + 1;
  const before = element("span", { class: "faint" }, rank ? `BM25: ${rank}` : `not in BM25's top ${COMPARED}`);
  return element(
    "li",
    { class: "card" },
    element("div", { class: "heading" }, link(citation(hit), () => showPage(hit)), before),
    excerpt(hit, ""),
    element("div", { class: "reasons" }, explanationOf(hit), flowPicture(hit.flows)),
  );
}

function show([ours, baseline]) {
  const line = (hit) => element("li", {}, link(citation(hit), () => showPage(hit)), excerpt(hit, "faint"));
  document.getElementById("ours").replaceChildren(...ours.map((hit) => card(hit, baseline)));
  document.getElementById("bm25").replaceChildren(...baseline.slice(0, SHOWN).map(line));
  view.querySelector(".orders").hidden = !ours.length;
  return ours.length ? `The best ${ours.length === 1 ? "page" : `${ours.length} pages`}.` : "No page matches.";
}

export function search() {
  if (!form.query.value.trim()) return;
  const both = [hitsFor({ top: SHOWN }), hitsFor({ top: COMPARED, ranker: "bm25", explainer: null })];
  load(view, "Searching…", Promise.all(both), show);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
form.query.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
