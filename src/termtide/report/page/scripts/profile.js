// The side panel, with the profile of the subject that the address names.

const SHOWN_PAPERS = 6;
let shownSubject = null;
let drawnCurve = null;

function part(heading, note, ...content) {
  if (!content.flat().some(Boolean)) return null;
  return make("section", {}, make("h3", {}, heading), note && make("p", { className: "small" }, note), ...content);
}

// The text, with its first whole `mention` marked.
function marked(text, mention) {
  if (!mention) return [text];
  const literal = mention.replace(/[^\p{L}\p{N}\p{M}]+/gu, "[^\\p{L}\\p{N}]+");
  const found = text.match(new RegExp(`(?<!\\p{Lu}|\\p{Ll})${literal}(?!\\p{Ll})`, "u"));
  if (!found) return [text];
  return [text.slice(0, found.index), make("mark", {}, found[0]), text.slice(found.index + found[0].length)];
}

function paper({ date, title, authors, venue, doi, citations, mention, passage }) {
  const href = doi && `https://doi.org/${encodeURIComponent(doi).replaceAll("%2F", "/")}`;
  const source = [authors, venue, citations && counted(citations, "citation")].filter(Boolean).join(" · ");
  const link = doi && make("a", { href, target: "_blank", rel: "noopener" }, `doi:${doi}`);
  const about = make(
    "div",
    {},
    title && make("cite", { dir: "auto" }, marked(title, !passage && mention)),
    passage && make("blockquote", { dir: "auto" }, marked(passage, mention)),
    make("p", { className: "small" }, source, source && link && " · ", link),
  );
  return make("li", {}, make("time", {}, date), about);
}

const papers = (examples) => examples.length > 0 && make("ol", { className: "documents" }, examples.map(paper));
const inRole = (subject, wanted) => examplesOf(subject).filter(({ role }) => role === wanted);
const timeOf = (example) => placeOf.get(example.period);
const inOrderOfTime = (examples) => [...examples].sort((a, b) => timeOf(a) - timeOf(b));

function evenly(items, most) {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, turn) => items[Math.round((turn * (items.length - 1)) / (most - 1))]);
}

// The papers from one period to another, or else the nearest in time, and a sentence on them.
function papersOf(subject, from, to) {
  const held = inOrderOfTime(new Map(examplesOf(subject).map((each) => [each.document, each])).values());
  if (from === null) {
    const telling = inOrderOfTime(inRole(subject, "telling"));
    if (telling.length) return [telling, "Those that are most about it."];
    return [evenly(inRole(subject, "period"), SHOWN_PAPERS), "From its first to its latest."];
  }
  const [first, last] = [from, to].map((label) => placeOf.get(label));
  const distance = (example) => Math.max(first - timeOf(example), timeOf(example) - last, 0);
  const count = curveOf(subject).slice(first, last + 1).reduce((sum, { documents }) => sum + documents, 0);
  const found = `It has ${counted(count)} in ${dates(from, to)}.`;
  const within = held.filter((example) => !distance(example));
  if (within.length || !count) return [evenly(within, SHOWN_PAPERS), found];
  const nearest = inOrderOfTime(held.sort((a, b) => distance(a) - distance(b)).slice(0, 2));
  return [nearest, `${found} This page has no room for those, so here are the nearest in time.`];
}

function periodChooser(subject, from, to) {
  const used = curveOf(subject).filter(({ documents, period }) => documents || (period === from && from === to));
  const options = used.map(({ period }) => make("option", { value: period, selected: period === from && from === to }, period));
  const span = from !== to && make("option", { selected: true, disabled: true }, dates(from, to));
  const select = make("select", { id: "panel-period" }, make("option", { value: "" }, "any time"), span, options);
  select.onchange = () => openSubject(subject.subject, select.value ? { from: select.value, to: select.value } : {});
  return make("label", { className: "small" }, "From ", select, ", or click a point of the curve.");
}

function showPapers(subject, from, to) {
  const [examples, note] = papersOf(subject, from, to);
  const none = contents.facts.has_documents
    ? `This page holds no documents of it.${host.profile ? "" : " The command “termtide term” finds them."}`
    : "This run began from a table of counts, so it has no documents to show.";
  const holds = examplesOf(subject).length > 0;
  const hadFocus = document.activeElement?.id === "panel-period";
  const content = [holds && hasCurve(subject) && periodChooser(subject, from, to), make("p", { className: "small" }, holds ? note : none)];
  byId("panel-papers").replaceChildren(part("Documents", "", content, papers(examples)));
  if (hadFocus) byId("panel-period").focus();
}

function inRelation(subject, wanted) {
  return relatedOf(subject).filter(({ relation }) => relation === wanted);
}

// What the other analyses say of it, a line each.
function facts(subject) {
  const lines = [...burstsOf(subject)].sort((a, b) => placeOf.get(a.start) - placeOf.get(b.start)).map((burst) => {
    const times = burst.ratio ? `, at ${amount(burst.ratio, 2)} times its usual share` : "";
    const when = subjectLink(burstDates(burst), subject.subject, "link", { from: burst.start, to: burst.end });
    return ["Burst ", when, `${times}, with a peak in ${dates(burst.peak)}.`];
  });
  const wholes = grouped(inRelation(subject, "part of"), ({ other }) => kindOf(other));
  for (const [kind, rows] of wholes) {
    const opening = { era: "Sets apart the era ", emerging: "Part of the emerging subject " }[kind] ?? `Part of the ${kind} `;
    if (kind !== "cluster") lines.push([opening, ...withCommas(rows.map(({ name, other }) => subjectLink(name, other))), "."]);
  }
  const k = document.querySelector("[data-partition]:not([hidden])")?.dataset.partition;
  if (k && subject.kind === "term") {
    const cluster = wholes.get("cluster")?.find(({ other }) => other.startsWith(`cluster:${k}:`));
    const none = `It is not among the ${byId("lifecycles").dataset.clustered} whose life cycles were clustered.`;
    lines.push(cluster ? ["Its life cycle is in ", subjectLink(cluster.name, cluster.other), "."] : [none]);
  }
  return make("ul", { id: "panel-facts" }, lines.map((line) => make("li", {}, line)));
}

function company(subject) {
  const spans = [...grouped(inRelation(subject, "companion"), ({ start }) => start).values()];
  const rows = spans.map((terms) => {
    const when = { from: terms[0].start, to: terms[0].end };
    const links = terms.map(({ name, other }) => subjectLink(name, other, "chip", when));
    return make("div", {}, make("dt", {}, subjectLink(dates(when.from, when.to), subject.subject, "link", when)), make("dd", {}, chips(links)));
  });
  return rows.length > 0 && make("dl", { className: "company" }, rows);
}

function succession(subject) {
  const lines = [["predecessor", "It rose past ", " as they fell."], ["successor", "It fell, and was passed by ", "."]];
  return lines.map(([relation, opening, closing]) => {
    const links = inRelation(subject, relation).map(({ name, other, start }) => make("span", {}, subjectLink(name, other), ` (${dates(start)})`));
    return links.length > 0 && make("p", {}, opening, withCommas(links), links.length > 1 ? closing : closing.replace("they", "that"));
  });
}

function suppliers(subject) {
  const lines = [...grouped(actorsOf(subject), ({ kind }) => kind)].map(([kind, actors]) => {
    const named = actors.map(({ name, label, documents, expected, earlier, later }) => {
      const shift = earlier !== null && later !== null && `; ${percent(earlier)} of its earlier half, ${percent(later)} of its later`;
      const numbers = make("span", { className: "small" }, ` ${amount(documents)} against ${amount(expected, 2)}`, shift);
      return make("li", {}, subjectLink(label, `${kind}:${name}`), numbers);
    });
    return make("div", {}, make("dt", {}, capitalised(kind)), make("dd", {}, make("ul", {}, named)));
  });
  return lines.length > 0 && make("dl", { className: "company" }, lines);
}

function story(subject) {
  const when = subject.kind === "era" ? { from: subject.start, to: subject.end } : {};
  const members = (subject.keys ?? []).map((key, at) => subjectLink(subject.terms[at], `term:${key}`, "chip", when));
  const similar = inRelation(subject, "similar").map(({ name, other }) => subjectLink(name, other, "chip"));
  const isBrief = contents.facts.has_documents && hasCurve(subject) && !subject.in_full && !host.profile;
  return [
    part("How it began", "The earliest documents that are about it, in the sense that it usually has.", papers(inRole(subject, "first"))),
    part("Most cited", "", papers(inRole(subject, "cited"))),
    part(subject.keys?.length === 0 ? "What it writes about" : "The company it keeps", "Terms that its documents hold far more often than others of their time.", company(subject)),
    part("Used in like contexts", "", similar.length > 0 && chips(similar), succession(subject)),
    part("Who writes on it", "Those with more documents on it than their size would lead one to expect, and their part of its documents.", suppliers(subject)),
    part("Its terms", "The most telling come first.", members.length > 0 && chips(members)),
    isBrief && make("p", { className: "small" }, "For its first and most cited documents and its company, use the command “termtide term”."),
  ];
}

function fillProfile(subject) {
  byId("panel-kind").textContent = subject.kind === "emerging" ? "emerging subject" : subject.kind;
  byId("panel-name").textContent = subject.name;
  const first = subject.first && ` First in ${dates(subject.first)}.`;
  const variants = subject.variants && ` Counted with it: ${subject.variants}.`;
  const about = make("p", {}, stateBadge(subject), " ", subject.about, first, variants);
  byId("panel-about").replaceChildren(about, hasCurve(subject) ? measures(subject) : "");
  const compare = make("button", { type: "button", onclick: () => compareSubject(subject) }, "Compare with others");
  byId("panel-notes").replaceChildren(facts(subject), hasCurve(subject) ? compare : "");
  host.decorate?.(byId("panel-notes"), subject);
  byId("panel-story").replaceChildren(...story(subject).filter(Boolean));
  byId("panel-chart").hidden = !hasCurve(subject);
  const curve = hasCurve(subject) && JSON.stringify([subject.subject, packedCurveOf(subject)[0].value]);
  if (curve === drawnCurve) return;
  byId("panel-chart").replaceChildren();
  if (!(drawnCurve = curve)) return;
  const { spec, rows } = curveFigure([subject]);
  draw(byId("panel-chart"), { spec: { ...spec, height: 170, config: { ...spec.config, legend: { disable: true } } }, rows });
}

// While a host looks for the documents, the panel shows what the page knows.
async function showProfile(state) {
  if (!byId("panel")) return;
  const id = state.get("subject");
  if (!host.profile || !id || (id === shownSubject?.subject && !shownSubject.isStale)) return showPanel(state);
  const [coming, isBrief] = [askHost("profile", id), id !== shownSubject?.subject && subjectsById.has(id)];
  if (isBrief) showPanel(state);
  byId("panel").ariaBusy = String(isBrief);
  await coming;
  if (id !== address().state.get("subject")) return;
  byId("panel").ariaBusy = "false";
  showPanel(address().state);
}

function showPanel(state) {
  const [panel, subject] = [byId("panel"), subjectsById.get(state.get("subject"))];
  const isOther = state.get("subject") !== shownSubject?.subject;
  // A modal dialog covers all that is outside it.
  (subject ? panel : document.body).append(byId("vg-tooltip-element"));
  byId("vg-tooltip-element").classList.remove("visible");
  if (!subject) {
    shownSubject = null;
    return panel.close();
  }
  const isDated = hasCurve(subject) && ["from", "to"].every((name) => placeOf.has(state.get(name)));
  const isNew = subject !== shownSubject;
  shownSubject = subject;
  if (!panel.open) panel.showModal();
  byId("panel-back").hidden = (history.state?.panels ?? 0) < 2;
  if (isNew) fillProfile(subject);
  showPapers(subject, ...(isDated ? [state.get("from"), state.get("to")] : [null, null]));
  if (isOther) byId("panel-name").focus();
  if (isOther) panel.scrollTop = 0;
  else if (isDated && !isNew) byId("panel-papers").scrollIntoView({ block: "nearest" });
}

function startProfile() {
  const close = () => go({ subject: null, from: null, to: null });
  byId("panel-close").onclick = close;
  byId("panel").onclick = ({ target }) => target === byId("panel") && close();
  byId("panel").onclose = () => shownSubject && !byId("panel").open && close();
  byId("panel-back").onclick = () => history.back();
}
