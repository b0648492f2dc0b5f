// The lists in which terms are cleaned many at a time.

const namesOf = (rows) => rows.map(({ name }) => name);
const onTerms = (action) => (rows) => edit("term", action, namesOf(rows), rows.map(({ target }) => target ?? ""));

async function mergeTerms(rows) {
  const title = rows.length > 1 ? `Merge ${amount(rows.length)} terms` : `Merge “${rows[0].name}”`;
  const [commonest] = [...rows].sort((a, b) => b.documents - a.documents);
  const target = await askText(title, "Merge", "The term to count them under", commonest.name, namesOf(rows));
  const names = namesOf(rows).filter((name) => name !== target);
  if (!target || !names.length) return false;
  await edit("term", "merge", names, names.map(() => target));
}

async function takeBack(rows) {
  for (const some of Map.groupBy(rows, ({ kind, action }) => kind + action).values()) await edit(some[0].kind, some[0].action, namesOf(some));
}

const termLink = (name, key) => (key ? Object.assign(button(name, () => peek(`term:${key}`)), { className: "link", dir: "auto" }) : name);
const pair = (row) => [termLink(row.name, row.key), row.documents, termLink(row.target, row.key_right), row.documents_right];

const LISTS = {
  terms: {
    about: "The commonest come first. Words of general prose, and those that most documents hold, show only when you search for them. Click a term to see its curve and papers.",
    headings: ["Term", "Documents", "Counted with it"],
    cells: (row) => [termLink(row.name, row.key), row.documents, row.target],
    actions: { Merge: mergeTerms, Hide: onTerms("hide"), Stop: onTerms("stop") },
  },
  suggested: {
    about: "These pairs may mean the same, but termtide was not sure enough to merge them.",
    headings: ["Term", "Documents", "Would count as", "Documents"],
    cells: pair,
    actions: { Accept: onTerms("merge"), Reject: onTerms("split") },
  },
  merged: {
    about: "Each of these counts as another term, by termtide's choice or by yours.",
    headings: ["Variant", "Counts as", "Documents"],
    cells: (row) => [row.name, ...pair(row).slice(2)],
    actions: { "Keep apart": onTerms("split") },
  },
  edits: {
    about: "All that you have changed in terms, topics and themes. Any of it can be taken back.",
    headings: ["Name", "Kind", "Edit"],
    cells: (row) => [row.name, row.kind, `${row.effect} ${row.target}`],
    actions: { "Take back": takeBack },
  },
};

// Ticks outlast new results, a search and a turn of the page, but not a change of list.
const ticks = { list: null, rows: new Map() };
const idOf = ({ kind, action, name }) => [kind, action, name].join();

function showTicks() {
  const { actions } = LISTS[here().state.list ?? "terms"];
  const buttons = Object.entries(actions).map(([text, act]) => {
    const each = button(text, async () => {
      if ((await act([...ticks.rows.values()])) === false) return;
      for (const box of all("#list td :checked")) box.closest("tr").className = "sent";
      clearTicks();
    }, text === "Stop" ? "Leave them out, with every phrase that holds them" : "");
    return Object.assign(each, { disabled: !ticks.rows.size });
  });
  const count = ticks.rows.size ? [`${amount(ticks.rows.size)} ticked `, button("Untick", clearTicks)] : "Tick some first.";
  byId("list-actions").replaceChildren(...buttons, make("span", { className: "small" }, count));
}

function clearTicks() {
  ticks.rows.clear();
  for (const box of all("#list :checked")) box.checked = false;
  showTicks();
}

function listTable({ headings, cells }, rows) {
  const boxes = rows.map((row) => {
    const box = make("input", { type: "checkbox", checked: ticks.rows.has(idOf(row)), ariaLabel: row.name });
    box.oninput = () => (box.checked ? ticks.rows.set(idOf(row), row) : ticks.rows.delete(idOf(row)));
    return box;
  });
  const every = make("input", { type: "checkbox", ariaLabel: "Tick all on this page", title: "Tick all on this page" });
  every.oninput = () => boxes.forEach((box) => Object.assign(box, { checked: every.checked }).oninput());
  const cell = (value) => (typeof value === "number" ? make("td", { className: "number" }, amount(value)) : make("td", { dir: "auto" }, value));
  const head = make("tr", {}, make("th", {}, every), headings.map((text) => make("th", { className: text === "Documents" ? "number" : "" }, text)));
  const body = rows.map((row, place) => make("tr", {}, make("td", {}, boxes[place]), cells(row).map(cell)));
  return make("div", { className: "table", oninput: showTicks }, make("table", {}, make("thead", {}, head), make("tbody", {}, body)));
}

async function showTerms() {
  const { list = "terms", holding = "", page = "0" } = here().state;
  if (ticks.list !== own(list)) {
    Object.assign(ticks, { list: own(list), rows: new Map() });
    byId("list").replaceChildren();
  }
  for (const link of byId("lists").children) Object.assign(link, { href: linkTo("terms", { list: link.dataset.list }), ariaCurrent: String(link.dataset.list === list) });
  if (byId("holding") !== document.activeElement) byId("holding").value = holding;
  byId("list-about").textContent = LISTS[list].about;
  byId("own-lists").hidden = list !== "edits";
  showTicks();
  const isLatest = takeTurn("terms");
  const found = await get(own("terms"), { list, holding, page });
  function turn(page) {
    go("terms", { list, holding, page });
    byId("terms").scrollTop = 0;
  }
  if (isLatest()) byId("list").replaceChildren(...paged(found, Number(page), turn, listTable(LISTS[list], found.rows)));
}

function startTerms() {
  byId("holding").oninput = ({ target }) => location.replace(linkTo("terms", { ...here().state, holding: target.value, page: 0 }));
  for (const input of all("#own-lists input")) {
    input.onchange = async () => {
      const [file] = input.files;
      input.value = "";
      await put(own("upload"), { name: file.name, list: input.dataset.list }, file);
    };
  }
}
