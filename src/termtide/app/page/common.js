// What all views share. Elements are built from nodes and strings, so that users' text stays text.

const byId = (id) => document.getElementById(id);
const amount = (number) => number.toLocaleString("en");

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const button = (text, onclick) => make("button", { type: "button", onclick }, text);

// The address holds the project, the view and its state, as in #id/papers?query=coffee.
function here() {
  const [, id, view, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)$/);
  return { id, view, state: Object.fromEntries(new URLSearchParams(query)) };
}

const linkTo = (view, state = {}, id = here().id) => `#${id}/${view}?${new URLSearchParams(state)}`;
const go = (...where) => (location.hash = linkTo(...where));
const own = (name) => `${here().id}/${name}`;

// Messages name a setting in backticks, as Python spells it.
function tell(strip, text) {
  byId(strip).hidden = !text;
  byId(strip).firstElementChild.textContent = (text ?? "").replace(/`(\w+)([^`]*)`/g, (_, name, value) => `“${name.replaceAll("_", " ")}${value}”`);
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (!response || response.status === 403) {
    throw new Error("termtide has stopped. Your work is saved: start it again, and open the address that it prints.");
  }
  if (!response.ok) throw new Error((await response.json().catch(() => null))?.error ?? "termtide did not understand that. Load the page again.");
  return response;
}

const get = async (path, values = {}) => (await request(`${path}?${new URLSearchParams(values)}`)).json();

async function post(path, values = {}) {
  tell("problem", null);
  const answer = await (await request(path, { method: "POST", body: JSON.stringify(values) })).json();
  await refresh();
  return answer;
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function download(path, values = {}) {
  const response = await request(`${path}?${new URLSearchParams(values)}`);
  save(await response.blob(), decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]));
}

// Gives the form's values, or null if the user cancels.
function ask(title, verb, ...fields) {
  const [dialog, form] = [byId("question"), byId("question").firstElementChild];
  const [accept, cancel] = form.querySelectorAll(":scope > .controls button");
  [byId("question-title").textContent, accept.textContent] = [title, verb];
  form.children[1].replaceChildren(...fields);
  dialog.showModal();
  form.querySelector("input:not([type])")?.select();
  return new Promise((resolve) => {
    cancel.onclick = () => dialog.close();
    dialog.onclose = () => dialog.open || resolve(null);
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(new FormData(form));
      dialog.close();
    };
  });
}

async function askText(title, verb, label, value = "", offers = []) {
  const input = make("input", { name: "text", value, required: true, maxLength: 500, ariaLabel: label, dir: "auto", autocomplete: "off" });
  input.setAttribute("list", "offers");
  const list = make("datalist", { id: "offers" }, offers.map((value) => make("option", { value })));
  return (await ask(title, verb, make("p", { className: "small" }, label), input, list))?.get("text");
}

function checkboxes(labels) {
  const box = (label, value) => make("label", { dir: "auto" }, make("input", { type: "checkbox", name: "chosen", value }), " ", label);
  return make("div", { className: "choices" }, labels.map(box));
}

const chosenOf = (form, items) => form.getAll("chosen").map((place) => items[place]);

function paper({ year, period, title, authors, venue, doi, id, mention, passage, abstract }, ...more) {
  function marked(text) {
    const start = mention ? text.indexOf(mention) : -1;
    return start < 0 ? text : [text.slice(0, start), make("mark", {}, mention), text.slice(start + mention.length)];
  }
  const href = doi && `https://doi.org/${encodeURIComponent(doi).replaceAll("%2F", "/")}`;
  const source = [authors.slice(0, 3).join("; ") + (authors.length > 3 ? " et al." : ""), venue].filter(Boolean).join(" · ");
  const text = passage ?? (title ? null : abstract);
  const about = make(
    "div",
    {},
    make("cite", { dir: "auto" }, marked(title ?? id ?? "")),
    text && make("blockquote", { dir: "auto" }, marked(text)),
    make("p", { className: "small" }, source, " ", doi && make("a", { href, target: "_blank", rel: "noreferrer" }, `doi:${doi}`)),
  );
  return make("li", {}, make("time", {}, String(year ?? period ?? "")), about, more);
}

function paged({ total, size, rows }, page, turn, draw) {
  const range = total ? `${amount(page * size + 1)} to ${amount(page * size + rows.length)} of ${amount(total)}` : "No document.";
  const turners = [page > 0 && button("Previous", () => turn(page - 1)), (page + 1) * size < total && button("Next", () => turn(page + 1))];
  return [make("p", { className: "controls" }, make("b", {}, range), turners), make("ol", { className: "documents" }, rows.map((row) => draw(row)))];
}
