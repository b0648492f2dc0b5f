// Starts the app, and keeps the view that the address names in step with the server.

const [BUSY_MS, IDLE_MS] = [60, 1000];
const shown = { view: null, report: null, error: null, news: null };
let timer;

// The new page is laid out behind the old one, and takes its place where the reader was.
function showReport({ revision }) {
  const [section, version] = [byId("results"), own(revision)];
  const old = section.firstElementChild;
  const isSame = old?.dataset.project === here().id;
  const at = here().state.at ?? (isSame ? old.contentWindow.location.hash : "");
  if (here().state.at) history.replaceState(null, "", linkTo("results"));
  if (shown.report === version) return at !== old.contentWindow.location.hash && old.contentWindow.location.replace(own("report") + at);
  shown.report = version;
  // The numbers of topics and themes change with an edit, so an open profile could be another's.
  const address = isSame ? at.replace(/([?&])subject=(topic|theme|emerging|cluster|era)[^&]*/, "$1") : at;
  const frame = make("iframe", { src: own("report") + address, title: "The report" });
  frame.dataset.project = here().id;
  frame.onload = () => {
    frame.contentDocument.querySelector(".brand")?.remove();
    const top = isSame && old.contentWindow?.scrollY;
    while (frame.previousElementSibling) frame.previousElementSibling.remove();
    if (top) frame.contentWindow.scrollTo(0, top);
  };
  if (!isSame) section.replaceChildren();
  section.append(frame);
}

async function showStart() {
  const { recent } = await get("start");
  byId("recent").hidden = !recent.length;
  byId("recent").lastElementChild.replaceChildren(
    ...recent.map(({ id, name, folder }) => make("li", {}, make("a", { href: `#${id}`, dir: "auto" }, name), make("span", { className: "small" }, folder))),
  );
}

function showComparison({ step }) {
  byId("comparison").replaceChildren(step || shown.error ? "" : make("iframe", { src: own("comparison"), title: "The comparison" }));
}

const VIEWS = { start: showStart, records: showRecords, results: showReport, papers: showPapers, merges: showMerges, export: showExport, comparison: showComparison };

function showStatus(status, view) {
  document.title = `${status?.name ?? "Start"} · termtide`;
  byId("project-name").textContent = status?.name ?? "termtide";
  byId("tabs").hidden = !status;
  for (const tab of byId("tabs").children) {
    tab.ariaCurrent = String(tab.dataset.view === view);
    if (status?.has_results || tab.dataset.view === "records") tab.href = linkTo(tab.dataset.view);
    else tab.removeAttribute("href");
  }
  byId("undo").hidden = !status?.undo;
  byId("undo").textContent = `Undo: ${status?.undo}`;
  byId("work").hidden = !status?.step;
  byId("step").textContent = status?.step;
  status?.fraction ? (byId("fraction").value = status.fraction) : byId("fraction").removeAttribute("value");
  byId("stale").hidden = !status?.has_results || status.is_done || Boolean(status.step) || view === "records";
  for (const [name, strip, text] of [["error", "problem", status?.error], ["news", "news", status?.news.join("\n")]]) {
    if ((text || null) !== shown[name]) tell(strip, (shown[name] = text || null));
  }
}

async function refresh() {
  clearTimeout(timer);
  timer = setTimeout(refresh, IDLE_MS);
  const { id } = here();
  const status = id ? await get(own("status")) : null;
  if (id !== here().id) return;
  if (status?.step) {
    clearTimeout(timer);
    timer = setTimeout(refresh, BUSY_MS);
  }
  const asked = here().view in VIEWS ? here().view : "results";
  const view = !status ? "start" : status.has_results ? asked : "records";
  showStatus(status, view);
  const isRead = ["records", "comparison"].includes(view) && [Boolean(status.step), status.inputs, status.options];
  const content = JSON.stringify([location.hash, view, status?.revision, isRead]);
  if (content === shown.view) return;
  shown.view = content;
  for (const name of Object.keys(VIEWS)) byId(name).hidden = name !== view;
  await VIEWS[view](status);
}

async function start() {
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    tell("problem", event.reason.message);
  });
  const { first, demo, settings } = await get("start");
  if (first && !location.hash) history.replaceState(null, "", `#${first}`);
  startRecords(settings);
  startPapers();
  startExport();
  for (const each of document.querySelectorAll("[data-dismiss]")) each.onclick = () => (each.parentElement.hidden = true);
  for (const each of document.querySelectorAll("[data-analyse]")) {
    each.onclick = async () => {
      await configuring.finally(() => (configuring = Promise.resolve()));
      await post(own("analyse"));
      go("results");
    };
  }
  byId("undo").onclick = () => post(own("undo"));
  byId("cancel").onclick = () => post(own("cancel"));
  byId("demo").hidden = !demo;
  byId("demo").onclick = async () => go("results", {}, await post("demo"));
  byId("start-empty").onclick = async () => {
    const name = await askText("A new project", "Begin", "Its name");
    if (!name) return;
    byId("harvesting").open = true;
    go("records", {}, await post("create", { name }));
  };
  addEventListener("hashchange", refresh);
  await refresh();
}
