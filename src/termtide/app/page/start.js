// Starts the app, and keeps the view that the address names in step with the server.

const IDLE_MS = 1000;
const shown = { status: null, view: null, error: null, news: null };
let timer;

async function showStart() {
  const { recent } = await get("start");
  byId("recent").hidden = !recent.length;
  byId("recent").lastElementChild.replaceChildren(
    ...recent.map(({ id, name, folder }) => make("li", {}, make("a", { href: `#${id}`, dir: "auto" }, name), make("span", { className: "small" }, folder))),
  );
}

const VIEWS = { start: showStart, records: showRecords, waiting() {}, results() {}, terms: showTerms, papers: showPapers, comparison: showComparison, export: showExport };

function showWork() {
  const { step, fraction } = shown.status ?? {};
  byId("work").hidden = !step && !awaited.length;
  byId("step").textContent = awaited.at(-1) ?? step;
  byId("cancel").hidden = !step;
  fraction && !awaited.length ? (byId("fraction").value = fraction) : byId("fraction").removeAttribute("value");
}

function withAdvice(status) {
  const isOfInput = status?.inputs.some((name) => status.error?.startsWith(name.split("/").at(-1)));
  return isOfInput ? `${status.error} To do without that file, press × beside its name.` : status?.error;
}

function showStatus(status, view) {
  document.title = status ? `${status.name} · termtide` : "termtide";
  byId("project-name").textContent = status?.name;
  byId("tabs").hidden = !status;
  for (const tab of byId("tabs").children) {
    tab.ariaCurrent = String(tab.dataset.view === ({ waiting: "results", comparison: "papers" }[view] ?? view));
    if (status?.revision || tab.dataset.view === "records") tab.href = linkTo(tab.dataset.view, lastStates[own(tab.dataset.view)]);
    else tab.removeAttribute("href");
  }
  byId("undo").hidden = !status?.undo;
  byId("undo").textContent = `Undo: ${status?.undo}`;
  byId("stale").hidden = !status?.revision || status.is_current || Boolean(status.step) || view === "records";
  byId("save-again").hidden = !status?.error || status.is_saved;
  for (const [name, strip, text] of [["error", "problem", withAdvice(status)], ["news", "news", status?.news.join("\n")]]) {
    if ((text || null) !== shown[name]) tell(strip, (shown[name] = text || null));
  }
  showWork();
}

// A tab leads back to its list or query.
const lastStates = {};

// While the server works, it holds each answer back until it is done or has progress to tell.
async function refresh(wait) {
  clearTimeout(timer);
  const [isLatest, { id }] = [takeTurn("status"), here()];
  const status = await (id ? get(own("status"), { wait: wait === true }) : Promise.resolve(null)).catch((error) => {
    if (isLatest()) timer = setTimeout(refresh, 5 * IDLE_MS);
    shown.status = null;
    showWork();
    throw error;
  });
  if (!isLatest()) return;
  timer = setTimeout(refresh, status?.step ? 0 : IDLE_MS, true);
  const asked = Object.hasOwn(VIEWS, here().view) ? here().view : "results";
  const view = !status ? "start" : status.revision ? asked : status.step && asked !== "records" ? "waiting" : "records";
  shown.status = status;
  lastStates[own(view)] = here().state;
  showStatus(status, view);
  const follows = { records: [Boolean(status?.step), status?.inputs, status?.options], comparison: [Boolean(status?.step), status?.compared] };
  const content = JSON.stringify([location.hash, view, status?.revision, follows[view]]);
  const isNew = content !== shown.view;
  shown.view = content;
  for (const name of Object.keys(VIEWS)) byId(name).hidden = name !== view;
  await Promise.all([followResults(status), isNew && VIEWS[view](status)]);
}

async function start() {
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    tell("problem", event.reason.message);
  });
  const { first, settings } = await get("start");
  if (first && !location.hash) history.replaceState(null, "", `#${first}`);
  startSettings(settings);
  [startUploads, startTerms, startPapers, startExport].forEach((begin) => begin());
  for (const each of all("[data-dismiss]")) each.onclick = () => (each.parentElement.hidden = true);
  for (const each of all("[data-analyse]")) {
    each.onclick = async () => {
      await configuring.finally(() => (configuring = Promise.resolve()));
      await post(own("analyse"));
      go("results");
    };
  }
  for (const [id, action] of Object.entries({ undo: "undo", cancel: "cancel", "save-again": "save" })) byId(id).onclick = () => post(own(action));
  byId("demo").onclick = async () => go("results", {}, await during("Fetching the speeches", post("demo")));
  byId("start-empty").onclick = async () => {
    const name = await askText("A new project", "Begin", "Its name");
    if (name) go("records", { fetch: "yes" }, await post("create", { name }));
  };
  addEventListener("hashchange", () => {
    tell("problem", shown.error);
    peek(null);
    refresh();
  });
  await refresh();
}
