// What all views share. Strings only ever become text nodes or attribute values.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.addEventListener("click", value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const link = (text, onclick) => element("button", { type: "button", class: "link", onclick }, text);

export async function ask(route, options) {
  // Built from the origin, since fetch refuses an address with a password in it.
  const response = await fetch(new URL(route, location.origin + location.pathname), options);
  if (response.ok) return response.json();
  const failure = await response.json().catch(() => ({}));
  throw new Error(failure.message ?? `The service answered ${response.status}.`);
}

const latest = new WeakMap();

// `show` returns the view's new status. An answer that a later request has overtaken is dropped.
export async function load(view, waiting, request, show) {
  const status = view.querySelector("[role=status]");
  latest.set(view, request);
  status.className = "";
  status.textContent = waiting;
  try {
    const answer = await request;
    if (latest.get(view) === request) status.textContent = show(answer);
  } catch (error) {
    if (latest.get(view) !== request) return;
    status.className = "failed";
    status.textContent = error.message;
  }
}

export const chosenBooks = () => [...document.querySelectorAll("#books :checked")].map((box) => box.value);

export function citation({ id, book, page, label }) {
  const number = label ?? page;
  if (!book) return id;
  return number === null ? `${book}, ${id}` : `${book}, p. ${number}`;
}

export function quotation(passage, keyword) {
  const start = passage.toLowerCase().indexOf(keyword.toLowerCase());
  if (start < 0) return element("blockquote", {}, passage);
  const end = start + keyword.length;
  const marked = element("mark", {}, passage.slice(start, end));
  return element("blockquote", {}, passage.slice(0, start), marked, passage.slice(end));
}

export function openDialog(name, ...children) {
  const dialog = document.getElementById(name);
  dialog.querySelector("div").replaceChildren(...children.filter(Boolean));
  dialog.showModal();
}

export const showPage = (page) =>
  openDialog("reader", element("h2", {}, citation(page)), element("p", { class: "page-text" }, page.text));

export async function fetchPage([id, index, routing]) {
  try {
    showPage(await ask(`page?${new URLSearchParams({ id, index, ...(routing && { routing }) })}`));
  } catch (error) {
    openDialog("reader", element("p", { class: "failed" }, error.message));
  }
}
