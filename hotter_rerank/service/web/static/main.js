import "./coverage.js";
import { ask, chosenBooks, element } from "./parts.js";
import { search } from "./search.js";
import { showTopics } from "./topics.js";

const filter = document.getElementById("books");
const summary = filter.querySelector("summary");

function showView() {
  const tabs = [...document.querySelectorAll("nav a")];
  const current = tabs.find((tab) => tab.hash === location.hash) ?? tabs[0];
  for (const tab of tabs) {
    tab.ariaCurrent = tab === current ? "page" : null;
    document.querySelector(`${tab.hash}-view`).hidden = tab !== current;
  }
  filter.hidden = current.hash === "#topics";
  if (current.hash === "#topics") showTopics();
}

async function listBooks() {
  const box = (name) => element("label", {}, element("input", { type: "checkbox", value: name }), ` ${name}`);
  try {
    filter.querySelector("div").replaceChildren(...(await ask("books")).map(box));
  } catch (error) {
    filter.querySelector("div").replaceChildren(element("span", { class: "failed" }, error.message));
  }
}

filter.addEventListener("change", () => {
  const count = chosenBooks().length;
  summary.textContent = count ? `${count} of ${filter.querySelectorAll("input").length} books` : "All books";
  search();
});
addEventListener("hashchange", showView);
showView();
listBooks();
