// What all views share. Elements are built from nodes and strings, so that users' text stays text.

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const amount = (number) => number.toLocaleString("en");

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const button = (text, onclick, title = "") => make("button", { type: "button", onclick, title }, text);
const option = (value, text = value) => make("option", { value }, text);

// The address holds the project, the view and its state, as in #id/papers?query=coffee.
function here() {
  const [, id, view, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)$/);
  return { id, view, state: Object.fromEntries(new URLSearchParams(query)) };
}

const linkTo = (view, state = {}, id = here().id) => `#${id}/${view}?${new URLSearchParams(state)}`;
const go = (...where) => (location.hash = linkTo(...where));
const own = (name) => `${here().id}/${name}`;

// Messages name a setting in backticks, as Python spells it.
const plainly = (text) => text.replace(/`(\w+)([^`]*)`/g, (_, name, value) => `“${name.replaceAll("_", " ")}${value}”`);

function tell(strip, text) {
  byId(strip).hidden = !text;
  byId(strip).firstElementChild.textContent = plainly(text ?? "");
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

// Sends a change. The views follow it in their own time.
async function post(path, values = {}, options = { method: "POST", body: JSON.stringify(values) }) {
  tell("problem", (shown.error = null));
  const answer = await (await request(path, options)).json();
  setTimeout(refresh);
  return answer;
}

const put = (path, values, body) => post(`${path}?${new URLSearchParams(values)}`, null, { method: "PUT", body });

// The requests that the user is waiting for, by what the page says of them.
const awaited = [];

async function during(label, work) {
  awaited.push(label);
  showWork();
  try {
    return await work;
  } finally {
    awaited.splice(awaited.indexOf(label), 1);
    showWork();
  }
}

// Gives a function that tells whether this is still the latest turn of its name.
const turns = {};
function takeTurn(name) {
  const turn = (turns[name] = {});
  return () => turns[name] === turn;
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// What is taken away must not lack the latest edit.
async function settled() {
  while ((await get(own("status"), { wait: true })).is_updating);
}

async function download(name, values = {}) {
  const response = await during("Making the file", settled().then(() => request(`${own(name)}?${new URLSearchParams(values)}`)));
  save(await response.blob(), decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]));
}

// Gives the form's values, or null if the user cancels.
function ask(title, verb, note, ...fields) {
  const [dialog, form] = [byId("question"), byId("question").firstElementChild];
  const [accept, cancel] = all(":scope > .controls button", form);
  [byId("question-title").textContent, accept.textContent] = [title, verb];
  form.children[1].replaceChildren(make("p", { className: "small" }, note), ...fields);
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

async function askText(title, verb, note, value = "", offers = []) {
  const input = make("input", { name: "text", value, required: true, maxLength: 500, ariaLabel: note, dir: "auto", autocomplete: "off" });
  input.setAttribute("list", "offers");
  const list = make("datalist", { id: "offers" }, offers.map((offer) => option(offer)));
  return (await ask(title, verb, note, input, list))?.get("text").trim();
}

// `choices` are names, each with its count if it has one. Gives the ticked names, or null.
async function askAmong(title, verb, note, choices, { ticked = [], type = "checkbox" } = {}) {
  const labels = choices.map(([value, count]) => {
    const box = make("input", { type, name: "chosen", value, checked: ticked.includes(value), required: type === "radio" });
    return make("label", {}, box, make("span", { dir: "auto" }, value), count && make("span", { className: "small" }, amount(count)));
  });
  const filter = make("input", { type: "search", placeholder: "Find in this list", ariaLabel: "Find in this list", hidden: labels.length < 12 });
  filter.oninput = () => labels.forEach((label) => (label.hidden = !label.firstChild.value.toLowerCase().includes(filter.value.toLowerCase())));
  const tick = (checked) => () => labels.forEach((label) => label.hidden || (label.firstChild.checked = checked));
  const tickers = type === "radio" ? [] : [button("Tick all", tick(true)), button("Untick all", tick(false))];
  for (const each of tickers) each.className = "link";
  return (await ask(title, verb, note, filter, ...tickers, make("div", { className: "choices" }, labels)))?.getAll("chosen");
}

function paper({ year, period, title, authors, venue, doi, id, mention, passage, abstract }, ...more) {
  function marked(text) {
    const start = mention ? text.indexOf(mention) : -1;
    return start < 0 ? text : [text.slice(0, start), make("mark", {}, mention), text.slice(start + mention.length)];
  }
  const href = doi && `https://doi.org/${encodeURIComponent(doi).replaceAll("%2F", "/")}`;
  const source = [authors?.slice(0, 3).join("; ").concat(authors.length > 3 ? " et al." : ""), venue].filter(Boolean).join(" · ");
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

// One page of rows, with the way to the others above and below it.
function paged({ total, size, rows }, page, turn, content) {
  if (!rows.length) return [make("p", {}, "There are none. ", page > 0 && button("To the first page", () => turn(0)))];
  const range = total > size ? `${amount(page * size + 1)} to ${amount(page * size + rows.length)} of ${amount(total)}` : `${amount(total)} in all`;
  const turners = () => [page > 0 && button("Previous", () => turn(page - 1)), (page + 1) * size < total && button("Next", () => turn(page + 1))];
  return [make("p", { className: "controls" }, make("b", {}, range), turners()), content, make("p", { className: "controls" }, turners())];
}

const documents = (rows, draw) => make("ol", { className: "documents" }, rows.map((row) => draw(row)));
