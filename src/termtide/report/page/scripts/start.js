// Starts the page, and answers the controls that stand all over it.

function showPartition(state) {
  const choices = [...document.querySelectorAll("input[name=k]")];
  const chosen = choices.find(({ value }) => value === state.get("k")) ?? choices.find((each) => each.defaultChecked);
  if (!chosen) return;
  chosen.checked = true;
  for (const partition of document.querySelectorAll("[data-partition]")) {
    partition.hidden = partition.dataset.partition !== chosen.value;
  }
}

async function copyText(button) {
  await navigator.clipboard.writeText(byId(button.dataset.copy).innerText);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

const passing = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      for (const link of document.querySelectorAll('nav [href^="#"]')) link.ariaCurrent = String(link.hash === `#${target.id}`);
    }
  },
  { rootMargin: "-30% 0px -69% 0px" },
);

// Takes a payload in place of any earlier one. Its first line has the figures, and in a report a
// second has most of the profiles.
async function load(payload) {
  const parts = await Promise.all(payload.split("\n").map(unpack));
  [contents] = parts;
  [subjectsById, edits].forEach((known) => known.clear());
  periods = contents.tables.periods ? contents.rowsAt(contents.tables.periods) : [];
  placeOf = new Map(periods.map(({ period }, place) => [period, place]));
  parts.reverse().filter(({ tables }) => tables.subjects).forEach(addSubjects);
}

// Brings the sections to life. A host that has replaced some of them calls it again.
function startContent() {
  passing.disconnect();
  document.querySelectorAll("main > section").forEach((section) => passing.observe(section));
  drawLazily();
  drawnChoice = null;
  if (byId("search")) [startCards, startProfile, startSearch].forEach((begin) => begin());
  if (byId("compared")) startComparison();
  showAddress();
}

async function start() {
  await load(byId("payload").textContent);
  for (const id of address().state.getAll("chart")) if (id && !subjectsById.has(id)) await askHost("profile", id);
  addEventListener("click", (event) => {
    const control = event.target.closest?.("a[href^='#'], [data-save], [data-copy], [data-list]");
    if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (control.dataset.save) saveFigure(control);
    else if (control.dataset.copy) copyText(control);
    else if (control.hash) followLink(control);
    else listSubjects(control);
  });
  addEventListener("change", ({ target }) => target.name === "k" && go({ k: target.value }, { replace: true }));
  addEventListener("beforeprint", drawForPrint);
  addEventListener("afterprint", () => document.body.classList.remove("printing"));
  startContent();
  startAddress();
  document.body.dataset.ready = "";
  host.started?.();
}
