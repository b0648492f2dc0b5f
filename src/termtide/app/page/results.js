// The report in its frame, and the buttons that the app adds to it. It is loaded once for a project.

const quotedQuery = (text) => `"${text.replaceAll('"', '""')}"`;
const frame = { project: null, ready: null, report: null, revision: 0, isUpdating: false, edits: 0 };

function loadReport() {
  const element = make("iframe", { src: own("report"), title: "The report" });
  byId("results").replaceChildren(element);
  return new Promise((ready) => (reportHost.started = ready)).then(() => {
    const { contentWindow: within } = element;
    takeDrops(within);
    within.document.getElementById("panel").addEventListener("close", () => peek(null));
    return (frame.report = within.termtide);
  });
}

// Results that an edit has overtaken are passed over, lest they take it back for a moment.
async function followResults(status) {
  const project = status?.revision ? here().id : null;
  if (project !== frame.project) {
    byId("results").replaceChildren();
    Object.assign(frame, { project, report: null, revision: status?.revision, ready: project && loadReport() });
  }
  if (!frame.report || frame.isUpdating || frame.revision === status.revision || (status.step && !status.is_current)) return;
  const { edits, report } = frame;
  frame.isUpdating = true;
  try {
    const page = await (await request(own("report"))).text();
    if (edits !== frame.edits || report !== frame.report) return;
    frame.revision = status.revision;
    await report.update(page);
    byId("results").dataset.revision = status.revision;
  } finally {
    frame.isUpdating = false;
  }
}

// Lays a subject's panel over another view. With null, takes it away.
async function peek(subject) {
  const section = byId("results");
  if (!subject && !section.classList.contains("over")) return;
  const report = await frame.ready;
  for (const each of [section, section.firstChild.contentDocument.body]) each.classList.toggle("over", Boolean(subject));
  report.open(subject);
}

async function edit(kind, action, names, targets = []) {
  await post(own("edit"), { edit: { kind, action, names, targets } });
  frame.edits++;
  shown.status.step ||= "Working";
  showWork();
}

async function split({ kind, name, terms, variants }) {
  const parts = kind === "topic" ? terms : variants.split("; ");
  const note = kind === "topic" ? "The ticked terms become a topic of their own." : "The ticked variants are counted apart again.";
  const chosen = await askAmong(`Split “${name}”`, "Split off", note, parts.map((part) => [part]));
  if (chosen?.length) await (kind === "topic" ? edit(kind, "split", [name], chosen) : edit(kind, "split", chosen));
}

async function askTarget({ kind, name }) {
  const others = frame.report.subjects().filter((other) => other.kind === kind && other.name !== name);
  const question = [`Merge “${name}”`, "Merge", `The ${kind} to count it under`];
  if (kind === "term") return askText(...question, "", others.map((other) => other.name));
  return (await askAmong(...question, others.map((other) => [other.name, other.documents]), { type: "radio" }))?.[0];
}

// A new name or a hiding shows as soon as it is on disk. All that follows from it comes after.
function editButtons(subject) {
  const { kind, name, terms, variants } = subject;
  async function give(action, target) {
    if (!target || target === name) return;
    await edit(kind, action, [name], [target]);
    if (action === "rename" || kind !== "term") frame.report.rename(subject.subject, target);
  }
  async function leaveOut(action) {
    await edit(kind, action, [name]);
    frame.report.hide(subject.subject);
  }
  const note = kind === "term" ? "The new name. If the records hold that phrase too, both count as one." : "The new name";
  const canSplit = kind === "topic" ? terms.length > 1 : kind === "term" && variants;
  return [
    button("Rename", async () => give("rename", await askText(`Rename “${name}”`, "Rename", note, name))),
    button("Merge", async () => give("merge", await askTarget(subject)), `Count it under another ${kind}`),
    canSplit && button("Split", () => split(subject), "Count some of its terms apart"),
    kind === "theme" && button("Split", () => splitTheme(name), "Take its merges back, or find more themes"),
    button("Hide", () => leaveOut("hide"), "Leave it out of the results"),
    kind === "term" && button("Stop", () => leaveOut("stop"), "Leave it out, with every phrase that holds it"),
  ];
}

// Themes are found all together, so one that was not merged parts only when there are more of them.
async function splitTheme(name) {
  const { found, parts } = await get(own("theme"), { name });
  if (parts.length > 1) {
    const form = await ask(`Split “${name}”`, "Split", `It parts again into the themes that you merged: ${parts.join("; ")}.`);
    return form && edit("theme", "reset", [name]);
  }
  const note = `Themes are found all together, and there are ${found} now. With more of them, the broad ones part first. How many should there be?`;
  const count = await askText("Find more themes", "Find them", note, String(found + 2));
  if (!count) return;
  await configure("themes", count);
  await post(own("analyse"));
}

const isNamed = (kind) => ["topic", "theme"].includes(kind);

// Topics and themes go by their names, since an edit changes their numbers.
function queryOf({ kind, name, subject }) {
  return kind === "search" ? name : quotedQuery(kind === "term" ? name : isNamed(kind) || kind === "country" ? `${kind}:${name}` : subject);
}

async function profile(values) {
  const found = await during("Finding its documents", get(own("profile"), values)).catch(({ message }) => tell("problem", message));
  if (!found) peek(null);
  return found;
}

// The report calls these.
const reportHost = (window.reportHost = {
  profile: (subject) => profile({ subject }),
  search: (search) => profile({ search }),
  decorate(element, subject) {
    const page = element.ownerDocument;
    function papers() {
      const when = new URLSearchParams(page.location.hash.split("?")[1]);
      go("papers", { query: queryOf(subject), start: when.get("from") ?? "", end: when.get("to") ?? "" });
    }
    const listing = button("All papers", papers, "List or save them, analyse them alone, or compare them with others");
    const buttons = make("div", { className: "edits" }, listing, (subject.kind === "term" || isNamed(subject.kind)) && editButtons(subject));
    element.closest("#panel") ? page.getElementById("panel-about").prepend(buttons) : element.append(buttons);
  },
});
