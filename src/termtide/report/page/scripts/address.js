// The address holds what the page shows, as in #bursts?subject=term:lasso&from=2010&to=2010.

function address() {
  const [, section, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { section, state: new URLSearchParams(query) };
}

// `changes` has a value or a list for each name, or null to drop it.
function go(changes, { section = address().section, replace = false } = {}) {
  const { state } = address();
  for (const [name, value] of Object.entries(changes)) {
    state.delete(name);
    for (const each of [value ?? []].flat()) state.append(name, each);
  }
  const panels = state.has("subject") ? (history.state?.panels ?? 0) + !replace : 0;
  history[replace ? "replaceState" : "pushState"]({ panels }, "", `#${section}${String(state) && "?"}${state}`);
  showAddress();
}

function openSubject(subject, { from = null, to = null } = {}) {
  go({ subject, from, to }, { replace: subject === address().state.get("subject") });
}

function showAddress() {
  const { state } = address();
  for (const show of [showPartition, showChosen, showProfile, showCompared]) show(state);
}

// Figures change their height as they are drawn, so the page stays with the section that was asked
// for until the reader moves.
let heldSection = null;

function holdSection(id) {
  heldSection = byId(id);
  heldSection?.scrollIntoView();
}

function followLink(link) {
  const [, section, query] = link.hash.match(/^#?([^?]*)\??(.*)$/);
  const { subject, term, ...when } = Object.fromEntries(new URLSearchParams(query));
  if (subject) return openSubject(subject, when);
  if (term) return openCompared(term);
  go({ subject: null, from: null, to: null }, { section });
  holdSection(section);
  if (heldSection) Object.assign(heldSection, { tabIndex: -1 }).focus({ preventScroll: true });
}

function startAddress() {
  addEventListener("popstate", showAddress);
  for (const name of ["wheel", "touchstart", "keydown", "pointerdown"]) {
    addEventListener(name, () => (heldSection = null), { capture: true, passive: true });
  }
  new ResizeObserver(() => heldSection?.scrollIntoView()).observe(document.body);
  holdSection(address().section);
}
