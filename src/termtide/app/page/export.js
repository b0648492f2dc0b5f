// What can be taken away.

const formats = (name, values) => ["pdf", "svg", "png"].map((format) => button(format.toUpperCase(), () => download(name, { ...values, format })));

async function showExport({ folder, is_saved, error }) {
  byId("folder").textContent = folder;
  if (!is_saved && !error) await request(own("save"), { method: "POST" });
  const figures = Object.entries(await get(own("figures")));
  byId("figures").replaceChildren(
    ...figures.map(([name, title]) => make("li", {}, make("span", { dir: "auto" }, title, " ", make("span", { className: "small" }, name)), formats("figure", { name }))),
    make("li", {}, make("span", {}, make("b", {}, "All of them,"), " with their captions and data, in one zip file"), formats("all_figures")),
  );
}

function startExport() {
  for (const each of all("[data-download]")) each.onclick = () => download(each.dataset.download, each.dataset.download.match(/report|comparison/) ? { download: true } : {});
  byId("save-methods").onclick = async () => {
    await during("Making the file", settled());
    const { DOMParser } = byId("results").firstChild.contentWindow;
    const page = new DOMParser().parseFromString(await (await request(own("report"))).text(), "text/html");
    const parts = all("#methods-text :is(h3, h4, p, li)", page).map(({ textContent }) => textContent.replace(/\s+/g, " ").trim());
    save(new Blob(["\ufeff", parts.join("\r\n\r\n")]), "methods.txt");
  };
}
