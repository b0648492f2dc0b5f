// Getting records in, seeing how they were read, and choosing what to analyse.

const USUAL = ["years", "text", "period", "venues", "types", "language", "preset", "title"];
const REASONS = {
  duplicate: "copies of another record",
  undated: "without a date",
  filtered: "outside your choice of years, venues or types",
  "not-article": "not articles, such as errata and front matter",
  "no-text": "without text",
  language: "in another language",
};
const CAN_BE_RESTORED = ["duplicate", "not-article", "language"];
let offered;

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((found, failed) => entry.file(found, failed))]];
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await new Promise((found, failed) => reader.readEntries(found, failed))).length; ) {
    for (const each of some) files.push(...(await filesIn(each)));
  }
  return files;
}

// `files` are pairs of a path and a file. Without a project, they begin one.
async function upload(files) {
  files = files.filter(([path]) => !/(^|\/)\./.test(path));
  if (!files.length) return;
  const id = here().id || (await post("create", { name: files[0][0].split("/")[0].replace(/\.[^.]*$/, "") }));
  const names = new Set();
  go("records", {}, id);
  try {
    for (const [place, [name, body]] of files.entries()) {
      tell("news", `Copying file ${amount(place + 1)} of ${amount(files.length)} into the project.`);
      names.add(await (await request(`${id}/upload?${new URLSearchParams({ name })}`, { method: "PUT", body })).json());
    }
  } finally {
    tell("news", null);
    if (names.size) await post(`${id}/add`, { names: [...names] });
  }
}

function dropZone() {
  const zone = byId("drop").content.firstElementChild.cloneNode(true);
  zone.onchange = async ({ target }) => {
    const files = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
    target.value = "";
    await upload(files);
  };
  zone.ondragenter = zone.ondragleave = ({ type }) => zone.classList.toggle("over", type === "dragenter");
  zone.ondrop = async ({ dataTransfer }) => {
    zone.classList.remove("over");
    const entries = [...dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    await upload((await Promise.all(entries.map(filesIn))).flat());
  };
  return zone;
}

function field(name) {
  const { meaning, choices, repeats, default: usual } = offered[name];
  const options = ["", ...choices].map((value) => make("option", { value }, value || usual));
  const control = choices.length && !repeats ? make("select", { name }, options) : make("input", { name, placeholder: usual });
  if (name.endsWith("_column")) control.setAttribute("list", "column-names");
  const help = meaning.replace(/ Repeatable[.:]/, " Put ; between several.");
  return make("label", {}, name[0].toUpperCase() + name.slice(1).replaceAll("_", " "), control, make("small", {}, help));
}

function showSettings({ options }) {
  for (const control of byId("settings").elements) {
    const value = options[control.name] ?? "";
    const typed = Array.isArray(value) ? value.join(offered[control.name].repeats ? "; " : value.length === 2 ? ":" : ",") : value;
    if (control !== document.activeElement) control.value = typeof typed === "boolean" ? (typed ? "on" : "off") : typed;
  }
}

function exclusions([reason, count]) {
  const list = make("div");
  const restore = ({ id }) => CAN_BE_RESTORED.includes(reason) && button("Restore", () => post(own("restore"), { id }));
  async function turn(page) {
    list.replaceChildren(...paged(await get(own("excluded"), { reason, page }), page, turn, (row) => paper(row, restore(row))));
  }
  const summary = make("summary", {}, `${amount(count)} left out: ${REASONS[reason] ?? reason}`);
  return make("details", { ontoggle: ({ target }) => target.open && turn(0) }, summary, list);
}

async function showRecords(status) {
  const remove = (name) => Object.assign(button("×", () => post(own("remove"), { name })), { ariaLabel: `Stop reading ${name}` });
  byId("inputs").replaceChildren(...status.inputs.map((name) => make("li", { className: "chip" }, name.split(/[\\/]/).at(-1), remove(name))));
  byId("records").querySelector("[data-analyse]").disabled = !status.inputs.length && !status.has_results;
  showSettings(status);
  const read = await get(own("reading"));
  byId("read").hidden = !read;
  if (!read) return;
  const shown = ["file", "format", "records", "date", "title", "abstract", "keywords", "venue"];
  byId("summary").textContent = read.summary;
  byId("files").replaceChildren(...read.files.map((file) => make("tr", {}, shown.map((name) => make("td", { dir: "auto" }, String(file[name] ?? "–"))))));
  const columns = new Set(read.files.flatMap((file) => [...shown.slice(3).map((name) => file[name]), ...(file.other_columns ?? [])]));
  byId("column-names").replaceChildren(...[...columns].filter(Boolean).map((value) => make("option", { value })));
  byId("warnings").replaceChildren(...read.warnings.map((warning) => make("li", { dir: "auto" }, warning)));
  byId("excluded").replaceChildren(...Object.entries(read.excluded).map(exclusions));
}

// A change is sent when its box is left, so that Analyse must wait for it.
let configuring = Promise.resolve();

function startRecords(settings) {
  offered = settings;
  for (const id of ["start-drop", "records-drop"]) byId(id).replaceChildren(dropZone());
  for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
  const others = Object.keys(offered).filter((name) => !USUAL.includes(name));
  const isColumn = (name) => /_column$|^(date_order|encoding)$/.test(name);
  byId("usual").replaceChildren(...USUAL.map(field));
  byId("columns").replaceChildren(...others.filter(isColumn).map(field));
  for (const heading of new Set(others.map((name) => offered[name].heading))) {
    const names = others.filter((name) => !isColumn(name) && offered[name].heading === heading);
    byId("rare").append(make("h3", {}, heading), make("div", { className: "fields" }, names.map(field)));
  }
  byId("settings").onchange = ({ target: { name, value } }) => {
    const given = offered[name].repeats ? value.split(";").map((each) => each.trim()).filter(Boolean) : value.trim();
    configuring = post(own("configure"), { options: { [name]: given } });
  };
  byId("settings").onsubmit = (event) => event.preventDefault();
  byId("harvest").onsubmit = async (event) => {
    event.preventDefault();
    await post(own("harvest"), Object.fromEntries(new FormData(event.target)));
  };
}
