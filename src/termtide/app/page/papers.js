// All the papers that answer a query, and what can be made of them.

async function showPapers() {
  const { query = "", start = "", end = "", page = "0" } = here().state;
  const asked = { query, start, end };
  for (const [name, value] of Object.entries(asked)) byId("ask").elements[name].value = value;
  byId("answer").hidden = true;
  if (!query) return;
  const found = await get(own("papers"), { ...asked, page });
  if (here().state.query !== query) return;
  byId("found").replaceChildren(...paged(found, Number(page), (page) => go("papers", { ...asked, page }), paper));
  byId("curve").href = linkTo("results", { at: `#?${new URLSearchParams({ subject: `search:${query}` })}` });
  byId("answer").hidden = false;
}

function startPapers() {
  const asked = () => (({ query, start = "", end = "" }) => ({ query, start, end }))(here().state);
  byId("ask").onsubmit = (event) => {
    event.preventDefault();
    tell("problem", null);
    go("papers", Object.fromEntries(new FormData(event.target)));
  };
  for (const each of document.querySelectorAll("[data-format]")) {
    each.onclick = () => download(own("papers"), { ...asked(), format: each.dataset.format });
  }
  byId("subset").onclick = async () => {
    const name = await askText("A new project of these papers", "Analyse", "Its name", asked().query.replaceAll('"', ""));
    if (name) go("results", {}, await post(own("subset"), { ...asked(), name }));
  };
  byId("compare").onclick = async () => {
    const named = (reportHost.subjects?.() ?? []).filter(({ kind }) => kind !== "term");
    const offers = new Map(named.map(({ name, kind, subject }) => [`${name} (${kind})`, quotedQuery(subject)]));
    const other = await askText("Compare these papers", "Compare", "With a theme, a topic, an author, a venue or another query", `NOT (${asked().query})`, [...offers.keys()]);
    if (!other) return;
    await post(own("compare"), { ...asked(), other: offers.get(other) ?? other });
    go("comparison");
  };
}

async function showExport({ folder }) {
  byId("folder").textContent = folder;
  const rows = Object.entries(await get(own("figures"))).map(([name, title]) =>
    make("li", {}, make("span", { dir: "auto" }, title), ["pdf", "svg", "png"].map((format) => button(format.toUpperCase(), () => download(own("figure"), { name, format })))),
  );
  byId("figures").replaceChildren(...rows);
}

function startExport() {
  byId("save-report").onclick = () => download(own("report"), { download: true });
  byId("save-workbook").onclick = () => download(own("workbook"));
  byId("save-methods").onclick = async () => {
    const page = new DOMParser().parseFromString(await (await request(own("report"))).text(), "text/html");
    const parts = [...page.querySelectorAll("#methods-text :is(h3, h4, p, li)")].map(({ textContent }) => textContent.replace(/\s+/g, " ").trim());
    save(new Blob(["\ufeff", parts.join("\r\n\r\n")]), "methods.txt");
  };
}
