// The buttons that the app adds to the report, and the lists of merges.

const edit = (kind, action, names, targets = []) => post(own("edit"), { edit: { kind, action, names, targets } });
const quotedQuery = (text) => `"${text.replaceAll('"', '""')}"`;

async function split({ kind, name, terms }) {
  if (kind === "theme") return edit(kind, "split", [name]);
  const parts = kind === "topic" ? terms : (await get(own("merges"), { term: name })).made.map(([variant]) => variant);
  if (!parts.length) return tell("news", `Nothing is merged into “${name}”.`);
  const form = await ask(`Split “${name}”`, "Split off", checkboxes(parts));
  const chosen = form ? chosenOf(form, parts) : [];
  if (chosen.length) await (kind === "topic" ? edit(kind, "split", [name], chosen) : edit(kind, "split", chosen));
}

function editButtons(subject) {
  const { kind, name } = subject;
  async function named(action, ...question) {
    const target = await askText(...question);
    if (target && target !== name) await edit(kind, action, [name], [target]);
  }
  const others = () => reportHost.subjects().filter((other) => other.kind === kind && other.name !== name).map((other) => other.name);
  return [
    button("Rename", () => named("rename", `Rename “${name}”`, "Rename", "The new name", name)),
    button("Merge", () => named("merge", `Merge “${name}”`, "Merge", `The ${kind} to count it under`, "", others())),
    button(kind === "theme" ? "Reset" : "Split", () => split(subject)),
    button("Hide", () => edit(kind, "hide", [name])),
    kind === "term" && Object.assign(button("Stop", () => edit(kind, "stop", [name])), { title: "Hide it, and every phrase that holds it" }),
  ];
}

// The report calls these. Its elements live in its frame, which has its own report of errors.
const told = (work) => (...values) => work(...values).catch(({ message }) => tell("problem", message));

const reportHost = (window.reportHost = {
  profile: told((subject) => get(own("profile"), { subject })),
  search: told((search) => get(own("profile"), { search })),
  decorate(element, subject) {
    function papers() {
      const when = new URLSearchParams(element.ownerDocument.location.hash.split("?")[1]);
      const query = subject.kind === "search" ? subject.name : quotedQuery(subject.kind === "term" ? subject.name : subject.subject);
      go("papers", { query, start: when.get("from") ?? "", end: when.get("to") ?? "" });
    }
    const isEditable = ["term", "topic", "theme"].includes(subject.kind);
    element.append(make("div", { className: "downloads edits" }, button("All papers", papers), isEditable && editButtons(subject)));
  },
});

function showPairs(form, pairs, actions) {
  const list = checkboxes(pairs.map(([variant, term]) => `${variant} → ${term}`));
  const all = button("Choose all", () => list.querySelectorAll("input").forEach((box) => (box.checked = true)));
  const buttons = Object.entries(actions).map(([text, action]) =>
    button(text, async () => {
      const chosen = chosenOf(new FormData(form), pairs);
      if (chosen.length) await edit("term", action, chosen.map(([variant]) => variant), chosen.map(([, term]) => term));
    }),
  );
  form.lastElementChild.replaceChildren(...(pairs.length ? [list, make("p", { className: "controls" }, all, buttons)] : ["There are none."]));
}

async function showMerges() {
  const { made, suggested } = await get(own("merges"));
  showPairs(byId("suggested"), suggested, { Accept: "merge", Reject: "split" });
  showPairs(byId("made"), made, { "Keep apart": "split" });
}
