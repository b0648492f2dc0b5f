// The search box: finds subjects as they are typed, and draws the chosen ones.

const MOST_MATCHES = 8;
// As many as there are colours.
const MOST_CHOSEN = 8;
let matches = [];
let active = -1;
let drawnChoice = null;

function searchable() {
  return subjects().filter(hasCurve).map((subject) => {
    const key = subject.kind === "term" ? subject.subject.slice("term:".length) : nameWithKind(subject);
    subject.names ??= [subject.name, key, ...(subject.variants?.split("; ") ?? [])].map(folded);
    return { subject, names: subject.names, weight: subject.documents };
  });
}

function curveFigure(chosen, ownScales = false) {
  const { spec, headings } = contents.figures[ownScales ? "search-panels" : "search"];
  return {
    spec,
    rows: { curves: () => chosen.flatMap(curveOf) },
    headings,
    file: chosen.map(({ name }) => folded(name).replaceAll(" ", "-")).join("_").slice(0, 80) || "curves",
  };
}

// Until the reader chooses, the page shows a sample.
function chosenIn(state) {
  const ids = state.has("chart") ? state.getAll("chart") : JSON.parse(byId("search").dataset.sample);
  return [...new Set(ids)].flatMap((id) => subjectsById.get(id) ?? []).filter(hasCurve).slice(0, MOST_CHOSEN);
}

const chart = (chosen, options) => go({ chart: chosen.length ? chosen.map(({ subject }) => subject) : "" }, options);

function showChosen(state) {
  if (!byId("search")) return;
  const chosen = chosenIn(state);
  const choice = JSON.stringify([chosen.map(({ subject }) => subject), state.has("own")]);
  if (choice === drawnChoice) return;
  drawnChoice = choice;
  byId("own-scales").checked = state.has("own");
  byId("chosen").replaceChildren(
    ...chosen.map((subject) => {
      const remove = make("button", { type: "button", ariaLabel: `Remove ${nameWithKind(subject)}` }, "×");
      remove.onclick = () => {
        chart(chosen.filter((other) => other !== subject), { replace: true });
        byId("search-status").textContent = "";
        byId("query").focus();
      };
      return make("li", { className: "chip" }, subjectLink(nameWithKind(subject), subject.subject, ""), remove);
    }),
  );
  const figure = byId("search").querySelector("figure");
  figure.hidden = !chosen.length;
  if (chosen.length) draw(figure.querySelector(".chart"), curveFigure(chosen, state.has("own")));
}

// Adds to the chart, or replaces an untouched sample. Gives a sentence if there was no room.
function choose(picked) {
  const { state } = address();
  const wanted = [...new Set([...(state.has("chart") ? chosenIn(state) : []), ...picked])];
  if (picked.length) chart(wanted.slice(0, MOST_CHOSEN), { section: "search", replace: true });
  const left = wanted.slice(MOST_CHOSEN).map(({ name }) => name);
  return left.length ? `The chart holds ${MOST_CHOSEN} at most. Remove one to add ${quoted(left)}.` : "";
}

function compareSubject(subject) {
  go({ subject: null, from: null, to: null }, { section: "search" });
  byId("search-status").textContent = choose([subject]);
  holdSection("search");
  byId("query").focus({ preventScroll: true });
}

function showMatches(found = matches) {
  matches = found;
  byId("matches").hidden = !matches.length;
  byId("matches").replaceChildren(
    ...matches.map(({ subject }, place) => {
      const properties = { id: `match-${place}`, role: "option", ariaSelected: String(place === active) };
      const option = make("li", properties, make("span", { dir: "auto" }, nameWithKind(subject)), make("small", {}, counted(subject.documents)));
      option.onmousedown = (event) => {
        event.preventDefault();
        active = place;
        accept();
      };
      return option;
    }),
  );
  byId("query").ariaExpanded = String(matches.length > 0);
  byId("query").setAttribute("aria-activedescendant", matches[active] ? `match-${active}` : "");
}

const quoted = (phrases) => phrases.map((phrase) => `“${phrase.trim()}”`).join(", ");
const sameAs = (phrase) => matchesOf(phrase, searchable()).find(({ distance }) => distance <= SAME);

// Commas part the phrases, unless they belong to one name.
function typedPhrases() {
  const typed = byId("query").value;
  return (sameAs(typed) ? [typed] : typed.split(/[,;，；]/)).filter((phrase) => phrase.trim());
}

function suggest() {
  const found = matchesOf(typedPhrases().at(-1) ?? "", searchable()).slice(0, MOST_MATCHES);
  active = found[0]?.distance <= SAME ? 0 : -1;
  showMatches(found);
}

// The last phrase takes the match that is marked. Nothing else is charted in place of what was typed.
async function accept() {
  const [phrases, marked] = [typedPhrases(), matches[active]];
  const found = phrases.map(sameAs);
  if (marked) found[found.length - 1] = marked;
  for (const [place, phrase] of phrases.entries()) {
    if (!found[place] && host.search) found[place] = (await askHost("search", phrase)).map((subject) => ({ subject }))[0];
  }
  const missing = phrases.filter((_, place) => !found[place]);
  const noRoom = choose(found.filter(Boolean).map(({ subject }) => subject));
  byId("query").value = missing.join(",").trim();
  suggest();
  const advice = [matches.length > 0 && "Choose from the list.", !host.search && "The command “termtide term” finds any phrase."];
  const opening = host.search ? "No document holds" : "This page does not hold";
  byId("search-status").textContent = noRoom || (missing.length ? [`${opening} ${quoted(missing)}.`, ...advice].filter(Boolean).join(" ") : "");
}

function startSearch() {
  const query = byId("query");
  query.oninput = () => {
    byId("search-status").textContent = "";
    suggest();
  };
  query.onblur = () => showMatches([]);
  query.onkeydown = (event) => {
    const next = { ArrowDown: active + 1, ArrowUp: Math.max(active, 0) - 1 + matches.length }[event.key];
    if (event.isComposing) return;
    if (event.key === "Enter") accept();
    else if (event.key === "Escape") showMatches([]);
    else if (next !== undefined && matches.length) {
      event.preventDefault();
      active = next % matches.length;
      showMatches();
    }
  };
  byId("own-scales").onchange = ({ target }) => go({ own: target.checked ? "1" : null }, { replace: true });
  const held = subjects().filter(({ kind }) => kind === "term").length;
  byId("held-terms").textContent = held < byId("held-terms").dataset.counted ? amount(held) : "all";
}
