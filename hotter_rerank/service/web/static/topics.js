import { ask, citation, element, fetchPage, link, load, quotation } from "./parts.js";

const view = document.getElementById("topics-view");
const list = document.getElementById("topic-list");
const filter = view.querySelector("input");

function card({ number, words, examples }) {
  const summary = element("summary", {}, element("span", { class: "faint" }, `${number} `), words.join(", "));
  const passages = examples.flatMap((example) => [
    element("p", {}, link(citation({ ...example, id: example.ref[0] }), () => fetchPage(example.ref))),
    quotation(example.passage, example.keyword),
  ]);
  return element("details", { class: "card" }, summary, passages);
}

function applyFilter() {
  const cards = [...list.children];
  const wanted = filter.value.trim().toLowerCase();
  for (const one of cards) one.hidden = !one.firstChild.textContent.toLowerCase().includes(wanted);
  return `${cards.filter((one) => !one.hidden).length} of ${cards.length} topics.`;
}

export function showTopics() {
  if (list.children.length) return;
  load(view, "Loading topics…", ask("topics"), (topics) => {
    list.replaceChildren(...topics.map(card));
    return applyFilter();
  });
}

filter.addEventListener("input", () => {
  view.querySelector("[role=status]").textContent = applyFilter();
});
