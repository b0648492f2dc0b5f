// Takes a host's new results into the open page. Only what differs is touched, so the reader keeps
// the place, the open parts, the choices in forms and the panel.

const FILLED_BY_SCRIPTS = "noscript, #panel, .chart, .browser .cards, .finder, #chosen, #search-status";
const STATE = ["open", "hidden", "aria-current", "tabindex"];
const likeness = (node) => [node.nodeName, ...["id", "class", "value", "data-figure"].map((name) => node.getAttribute?.(name))].join();

function patch(old, fresh) {
  if (!old.tagName) return old.data !== fresh.data && (old.data = fresh.data);
  if (old.matches(FILLED_BY_SCRIPTS) || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (!STATE.includes(name)) fresh.hasAttribute(name) ? old.setAttribute(name, fresh.getAttribute(name)) : old.removeAttribute(name);
  }
  const spare = grouped(old.childNodes, likeness);
  const pairs = [...fresh.childNodes].map((child) => [spare.get(likeness(child))?.shift(), child]);
  for (const child of [...spare.values()].flat()) child.remove();
  // Moving an element would close or reset it, so those around it move.
  let next = null;
  for (const [kept, child] of pairs.reverse()) {
    if (kept) patch(kept, child);
    const isInOrder = kept?.tagName && (!next || kept.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (!isInOrder && (!kept || kept.nextSibling !== next)) old.insertBefore(kept ?? child, next);
    next = kept ?? child;
  }
}

// The id that a subject has in the new results, where numbers and keys may have changed.
async function idNow(id, before) {
  const old = before.get(id);
  if (!old || !["term", "topic", "theme", "emerging", "search"].includes(old.kind)) return id;
  const others = subjects().filter(({ kind }) => kind === old.kind);
  const named = others.find(({ name }) => name === old.name);
  if (named || !["term", "search"].includes(old.kind)) {
    return (named ?? others.find(({ keys, start }) => keys[0] === old.keys[0] && start === old.start))?.subject ?? null;
  }
  const [found] = await askHost("profile", id);
  return found?.subject ?? null;
}

function figureText({ figures, lines }, name) {
  return figures[name] && JSON.stringify(figures[name].spec) + Object.values(figures[name].tables).map((line) => lines[line]);
}

async function update(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const [before, earlier, wasEdited] = [new Map(subjectsById), contents, edits.size > 0];
  await load(fresh.getElementById("payload").textContent);
  for (const part of ["nav", "main"]) patch(document.querySelector(part), fresh.querySelector(part));
  const isChanged = (name) => wasEdited || figureText(earlier, name) !== figureText(contents, name);
  drawLazily(packedCharts().filter((element) => isChanged(element.closest("figure").dataset.figure)));
  startCards();
  const { section, state } = address();
  const ids = async (name) => (await Promise.all(state.getAll(name).map((id) => idNow(id, before)))).filter((id) => id !== null);
  const [subject, chart] = await Promise.all([ids("subject"), ids("chart")]);
  // The reader may have moved on meanwhile.
  if (String(state) === String(address().state)) {
    for (const [name, values] of Object.entries({ subject, chart })) {
      state.delete(name);
      values.forEach((value) => state.append(name, value));
    }
    history.replaceState(history.state, "", `#${section}${String(state) && "?"}${state}`);
    shownSubject &&= { subject: subject[0], isStale: true };
  }
  startContent();
}

const openForHost = (subject) => go({ subject, from: null, to: null }, { replace: true });
