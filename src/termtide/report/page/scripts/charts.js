// Draws each figure when it nears the screen, at the width that it has there.

const NARROW = 520;
const LEAST_PLOT = 130;
const drawings = new WeakMap();

// A figure as payload.py packed it, with functions that give its tables' rows.
function packedFigure(name) {
  const [{ spec, tables, headings }, { rowsAt }] = [contents.figures[name], contents];
  const rows = Object.entries(tables).map(([table, line]) => [table, () => edited(rowsAt(line))]);
  return { spec, rows: Object.fromEntries(rows), headings, file: name };
}

// One plot of a grid. The card around it takes the place of its headings.
function onePanel({ spec: { concat, columns, align, ...shared }, rows }, index) {
  const { title, layer, ...panel } = concat[index];
  const marks = layer.filter(({ description }) => description !== "heading");
  return { spec: { ...shared, ...panel, layer: marks }, rows };
}

const datasetsOf = ({ rows }) => Object.fromEntries(Object.entries(rows).map(([name, get]) => [name, get()]));

// With `ast`, Vega interprets expressions, so that the page can forbid eval.
const embed = (element, spec, datasets) => vegaEmbed(element, { ...spec, datasets }, { actions: false, ast: true, renderer: "svg" });

// The subject that a row of a figure stands for, if it has a profile here.
const idOf = (row) => row.subject ?? (row.key && `term:${row.key}`);
function subjectOf(row) {
  const id = row && idOf(row);
  return subjectsById.get(id) ?? (id && host.profile && { subject: id, name: row.term ?? row.label ?? row.name });
}

// A point opens the profile at its period, and a span of time at that span.
function openMark({ datum, mark }) {
  if (byId("compared")) return openCompared(datum.key);
  const point = mark.marktype === "symbol" ? datum.period : undefined;
  const [from, to] = [datum._from ?? point, datum._to ?? point];
  openSubject(subjectOf(datum).subject, placeOf.has(from) && placeOf.has(to) ? { from, to } : {});
}

// The way to a figure's subjects without a mouse.
function listSubjects(button) {
  const holder = button.closest("figure");
  const shown = holder.querySelector(":scope > .chips");
  button.ariaExpanded = String(!shown);
  if (shown) return shown.remove();
  const rows = Object.values(packedFigure(holder.dataset.figure).rows).flatMap((get) => get());
  const named = [...new Map(rows.map(subjectOf).filter(Boolean).map((each) => [each.subject, each])).values()];
  holder.querySelector("header").after(chips(named.map(({ name, subject }) => subjectLink(name, subject, "chip"))));
}

async function drawNow(element, figure) {
  const room = element.clientWidth;
  if (!room) return;
  const spec = { ...figure.spec };
  spec.params = spec.params.map((p) => (p.name === "narrow" ? { ...p, value: room < NARROW } : p));
  const datasets = datasetsOf(figure);
  if (spec.columns) {
    const count = spec.concat?.length ?? new Set(datasets[spec.data.name].map(({ panel }) => panel)).size;
    const fitting = Math.floor(room / ((spec.spec ?? spec.concat[0]).width + 70));
    spec.columns = Math.max(1, Math.min(spec.columns === 3 ? 4 : spec.columns, fitting, count));
  }
  // Only a drawn chart tells how much of its width goes to labels and axes, so a grid starts from a guess.
  const least = spec.usermeta?.least_width ?? LEAST_PLOT;
  if (spec.spec) spec.spec = { ...spec.spec, width: Math.max(least, Math.floor(room / spec.columns) - 68) };
  if (spec.layer && room > 3 * least) Object.assign(spec, { width: room, autosize: { type: "fit-x", contains: "padding" } });
  const stage = document.createElement("div");
  const { view, vgSpec, finalize } = await embed(stage, spec, datasets);
  const width = vgSpec.signals.find(({ name }) => /^child_?width$/i.test(name))?.name ?? "width";
  for (let pass = 0; pass < 2 && !spec.autosize; pass++) {
    const spare = room - stage.querySelector("svg").getAttribute("width");
    const fitted = Math.max(least, Math.floor(view.signal(width) + spare / (spec.columns ?? 1)));
    if (Math.abs(spare) > 0.03 * room && fitted !== view.signal(width)) await view.signal(width, fitted).resize().runAsync();
  }
  element.classList.toggle("wide", least > room);
  const leadsOn = (item) => (byId("compared") ? item?.datum?.key : subjectOf(item?.datum));
  view.addEventListener("click", (_, item) => leadsOn(item) && openMark(item));
  view.addEventListener("pointerover", (_, item) => (element.style.cursor = leadsOn(item) ? "pointer" : ""));

  const drawing = drawings.get(element);
  drawing.finalize?.();
  Object.assign(drawing, { finalize, room });
  element.replaceChildren(stage);
}

// Drawings of one element wait their turn, so that the last one asked for is the one that stays.
function draw(element, figure) {
  if (!drawings.has(element)) {
    drawings.set(element, { turn: Promise.resolve() });
    resizing.observe(element);
  }
  const drawing = drawings.get(element);
  drawing.figure = figure;
  element.ariaBusy = "true";
  drawing.turn = drawing.turn.then(async () => {
    if (drawing.figure !== figure) return;
    await drawNow(element, figure).catch(reportError);
    element.ariaBusy = String(drawing.figure !== figure);
  });
  return drawing.turn;
}

const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const { room, figure } = drawings.get(target);
    const changed = target.clientWidth && Math.abs(target.clientWidth - room) > 20;
    if (changed) draw(target, { ...figure });
  }
});

function drawPacked(element) {
  const figure = packedFigure(element.closest("figure").dataset.figure);
  const { panel } = element.dataset;
  nearing.unobserve(element);
  return draw(element, panel === undefined ? figure : onePanel(figure, panel));
}

const nearing = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && drawPacked(target)),
  { rootMargin: "500px" },
);
const packedCharts = () => [...document.querySelectorAll("figure .chart:not([data-on-demand])")];
const undrawn = () => packedCharts().filter((element) => !drawings.has(element));

// Every chart is drawn at the paper's width, or its letters would shrink with it.
function drawForPrint() {
  document.body.classList.add("printing");
  for (const element of document.querySelectorAll("figure .chart")) {
    if (!element.checkVisibility()) continue;
    if (drawings.has(element)) draw(element, { ...drawings.get(element).figure });
    else if (!("onDemand" in element.dataset)) drawPacked(element);
  }
}

const drawLazily = (elements = undrawn()) => elements.forEach((element) => nearing.observe(element));
