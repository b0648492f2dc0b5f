// How the records were read, and what became of them.

const REASONS = {
  duplicate: "copies of another record",
  undated: "without a date",
  filtered: "outside your choice of years, venues or types",
  "not-article": "not articles, such as errata and front matter",
  "no-text": "without text",
  language: "in another language",
};
const CAN_BE_RESTORED = ["duplicate", "not-article", "language"];
const FIELDS = ["date", "title", "abstract", "keywords", "venue"];
const NOTHING_READ = { summary: "Records", periods: [], excluded: {}, files: [], warnings: [], languages: [], text: ["title", "abstract"] };

// The page of each list of excluded records that is open.
const openPages = {};

function exclusions([reason, count]) {
  const [list, key] = [make("div"), own(reason)];
  const restore = ({ id }) => CAN_BE_RESTORED.includes(reason) && button("Restore", () => post(own("restore"), { id }));
  async function turn(page) {
    const found = await get(own("excluded"), { reason, page: (openPages[key] = page) });
    list.replaceChildren(...paged(found, page, turn, documents(found.rows, (row) => paper(row, restore(row)))));
  }
  const ontoggle = ({ target }) => (target.open ? turn(openPages[key] ?? 0) : delete openPages[key]);
  return make("details", { ontoggle, open: key in openPages }, make("summary", {}, `${amount(count)} left out: ${REASONS[reason] ?? reason}`), list);
}

function periodBars(periods) {
  const most = periods.reduce((most, [, count]) => Math.max(most, count), 1);
  const every = Math.ceil(periods.length / 9);
  return periods.map(([period, count, isPartial], place) => {
    const title = `${period}: ${amount(count)}${isPartial ? ", unfinished" : ""}`;
    const bar = make("div", { title, className: isPartial ? "partial" : "" }, place % every === 0 && make("span", {}, period));
    bar.style.height = `${(100 * count) / most}%`;
    return bar;
  });
}

function fileRow(file) {
  const name = make("td", { dir: "auto" }, file.file, make("span", { className: "small" }, file.format));
  return make("tr", {}, name, make("td", { className: "number" }, amount(file.records)), FIELDS.map((field) => make("td", { dir: "auto" }, file[field] ?? "–")));
}

async function showRecords(status) {
  const remove = (name) => Object.assign(button("×", () => post(own("remove"), { name })), { ariaLabel: `Stop reading ${name}` });
  byId("inputs").replaceChildren(...status.inputs.map((name) => make("li", { className: "chip" }, name.split(/[\\/]/).at(-1), remove(name))));
  byId("usual").querySelector("[data-analyse]").disabled = !status.inputs.length && !status.revision;
  const isLatest = takeTurn("records");
  const found = await get(own("reading"));
  if (!isLatest()) return;
  // While the same project is read again, its last reading stays in sight.
  const isAwaited = !found && Boolean(status.step) && byId("records").dataset.project === here().id;
  for (const id of ["summary", "periods", "excluded", "read"]) byId(id).ariaBusy = String(isAwaited);
  if (isAwaited) return;
  const read = found ?? NOTHING_READ;
  if (byId("records").dataset.project !== here().id) {
    for (const each of all("#records details")) each.open = each.id === "harvesting" && "fetch" in here().state;
    byId("records").dataset.project = here().id;
  }
  byId("summary").textContent = read.summary;
  byId("periods").replaceChildren(...periodBars(read.periods));
  byId("warnings").replaceChildren(...read.warnings.map((warning) => make("li", { dir: "auto" }, plainly(warning))));
  const kept = status.options.keep?.length ?? 0;
  const restored = make("p", { className: "controls small", hidden: !kept }, `You restored ${amount(kept)}.`, button("Leave them out again", () => configure("keep", [])));
  byId("excluded").replaceChildren(...Object.entries(read.excluded).map(exclusions), restored);
  byId("read").hidden = !found;
  byId("correcting").hidden = !status.inputs.length;
  if (/_column`/.test(status.error)) byId("correcting").open = true;
  byId("files").replaceChildren(...read.files.map(fileRow));
  showSettings(status.options, read);
}
