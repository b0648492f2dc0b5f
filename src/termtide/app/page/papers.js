// All the papers that answer a query, and what can be made of them.

const asked = ({ query = "", start = "", end = "" } = here().state) => ({ query, start, end });
const namedQueries = (report) => report.subjects().filter(({ kind }) => !["term", "search"].includes(kind)).map(queryOf);

async function showPapers() {
  const [isLatest, page, { elements }] = [takeTurn("papers"), Number(here().state.page ?? 0), byId("ask")];
  const { query, start, end } = asked();
  // New results must not wipe what is being typed.
  if (byId("ask").dataset.address !== location.hash) {
    [byId("ask").dataset.address, elements.query.value, byId("answer").hidden] = [location.hash, query, true];
    if (!query) elements.query.focus();
  }
  frame.ready?.then((report) => byId("named").replaceChildren(...namedQueries(report).map((query) => option(query))));
  const [periods, found] = await Promise.all([get(own("periods")), query && during("Finding the papers", get(own("papers"), { query, start, end, page }))]);
  if (!isLatest()) return;
  for (const [name, value] of Object.entries({ start, end })) {
    elements[name].replaceChildren(option("", `the ${name}`), ...periods.map((period) => option(period)));
    elements[name].value = value;
  }
  if (!found) return;
  byId("found").replaceChildren(...paged(found, page, (page) => go("papers", { ...asked(), page }), documents(found.rows, paper)));
  byId("answer").firstElementChild.hidden = !found.total;
  byId("answer").hidden = false;
}

// The folder holds one comparison, which may be another tab's or from before an edit.
function showComparison({ step, compared }) {
  const { query, start, end } = asked();
  const { other } = here().state;
  const isMade = JSON.stringify(compared) === JSON.stringify([query, other, start, end]);
  const holder = byId("comparison").lastElementChild;
  byId("comparison-back").href = linkTo("papers", asked());
  byId("comparison").querySelector("button").hidden = !isMade;
  const again = button("Compare them again", () => post(own("compare"), { ...asked(), other }));
  holder.replaceChildren(isMade ? make("iframe", { src: own("comparison"), title: "The comparison" }) : make("p", { className: "strip", hidden: Boolean(step) }, again));
}

function startPapers() {
  byId("ask").onsubmit = (event) => {
    event.preventDefault();
    go("papers", Object.fromEntries(new FormData(event.target)));
  };
  byId("ask").onchange = ({ target }) => target.options && target.form.elements.query.value && target.form.requestSubmit();
  for (const each of all("[data-format]")) each.onclick = () => download("papers", { ...asked(), format: each.dataset.format });
  byId("curve").onclick = () => peek(`search:${asked().query}`);
  byId("subset").onclick = async () => {
    const name = await askText("A new project of these papers", "Analyse", "Its name", asked().query.replace(/^"\w+:|"/g, ""));
    if (name) go("results", {}, await during("Copying the papers", settled().then(() => post(own("subset"), { ...asked(), name }))));
  };
  byId("compare").onclick = async () => {
    const note = "With all the others, as here; or with another query. Type a name to find a theme, a topic, an author, a country or a venue.";
    const other = await askText("Compare these papers", "Compare", note, `NOT (${asked().query})`, namedQueries(await frame.ready));
    if (!other) return;
    await settled();
    await post(own("compare"), { ...asked(), other });
    go("comparison", { ...asked(), other });
  };
}
