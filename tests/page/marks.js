// Clicks one of each kind of mark in every figure, and one of each kind of link. Gives a row for
// each: where it stands, what it was to open, and what the panel then said.
() => {
  // Drawing the panel's curve at every click would take most of the time.
  document.getElementById("panel-chart").style.display = "none";
  const [seen, results] = [new Set(), []];
  function click(where, element, names, period) {
    if (seen.has(where)) return;
    seen.add(where);
    element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    const panel = document.getElementById("panel");
    const opened = panel.open ? panel.querySelector("h2").textContent : null;
    const chosen = panel.open ? (panel.querySelector("select")?.value ?? null) : null;
    results.push({ where, names, opened, period: period ?? null, chosen });
    if (panel.open) document.getElementById("panel-close").click();
  }
  for (const element of document.querySelectorAll("figure .role-mark > *")) {
    const { datum, mark } = element.__data__ ?? {};
    if (!datum?.subject && !datum?.key) continue;
    const names = [datum.term, datum.label, datum.name, datum.venue].filter(Boolean);
    const where = [element.closest("figure").dataset.figure, mark.marktype, mark.name.replace(/concat_\d+_/, "")];
    click(where.join(" "), element, names, mark.marktype === "symbol" ? datum.period : null);
  }
  for (const link of document.querySelectorAll("main > section a[href*='subject=']")) {
    const kind = new URLSearchParams(link.hash.slice(2)).get("subject").split(":")[0];
    const where = [link.closest("section").id, link.parentElement.tagName, link.className, kind];
    click(where.join(" "), link, link.matches(".more, :has(svg)") ? [] : [link.textContent]);
  }
  return results;
}
