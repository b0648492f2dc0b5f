// Shows a host's edit on the open page at once, before the results have been worked out again.

// By a subject's id, its old and its new name. One that is hidden has no new name.
const edits = new Map();

// A figure's rows, after the edits.
function edited(rows) {
  if (!edits.size) return rows;
  return rows.flatMap((row) => {
    if (!edits.has(idOf(row))) return [row];
    const [old, name] = edits.get(idOf(row));
    const names = Object.keys(row).filter((field) => field === "_text" || (["term", "label", "name"].includes(field) && row[field] === old));
    return name ? [{ ...row, ...Object.fromEntries(names.map((field) => [field, name])) }] : [];
  });
}

function linksTo(id) {
  return [...document.querySelectorAll("main a[href*='subject=']")].filter(({ hash }) => new URLSearchParams(hash.slice(2)).get("subject") === id);
}

function showEdit(id) {
  const holds = ({ tables }) => Object.values(tables).some((line) => contents.lines[line].includes(JSON.stringify(id.replace(/^term:/, ""))));
  drawLazily(packedCharts().filter((element) => holds(contents.figures[element.closest("figure").dataset.figure])));
  document.querySelectorAll("form.browser").forEach((form) => form.oninput());
  if (!drawnChoice?.includes(JSON.stringify(id))) return;
  drawnChoice = null;
  requestAnimationFrame(() => setTimeout(() => showChosen(address().state)));
}

function rename(id, name) {
  const subject = subjectsById.get(id);
  if (!subject) return;
  edits.set(id, [edits.get(id)?.[0] ?? subject.name, name]);
  for (const link of linksTo(id)) if (link.textContent === subject.name) link.textContent = name;
  Object.assign(subject, { name, names: undefined });
  if (shownSubject?.subject === id) fillProfile(subject);
  showEdit(id);
}

// In a sentence the name is struck out, since the words around it depend on it.
function hide(id) {
  if (address().state.get("subject") === id) go({ subject: null, from: null, to: null });
  edits.set(id, []);
  subjectsById.delete(id);
  for (const link of linksTo(id)) {
    link.closest("tr, .chips li")?.remove();
    link.replaceWith(make("s", {}, link.textContent));
  }
  showEdit(id);
}
