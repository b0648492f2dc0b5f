// Subjects of one kind as cards, to be sorted, filtered and searched.

const CARDS_AT_ONCE = 12;
const ORDERS = {
  rank: ({ rank }) => -rank,
  size: ({ size }) => size,
  growth: (subject) => growthOf(subject),
  chance: (subject) => outlookOf(subject)?.p_rise,
  newest: (subject) => placeOf.get(subject.start ?? subject.first),
  documents: ({ documents }) => documents,
};

// In a square of side 100, with the peak at its top and the bursts shaded.
function sparkline(subject) {
  const curve = curveOf(subject);
  const [first, last] = [curve[0].time, curve.at(-1).time];
  const half = (last - first) / (curve.length - 1) / 2 || 0.5;
  const across = (time) => (100 * (time - first + half)) / (last - first + 2 * half);
  const known = curve.filter(({ value }) => value !== null);
  const top = Math.max(...known.map(({ smooth }) => smooth)) || 1;
  const points = (name) => known.map((row) => `${across(row.time)},${Math.max(100 - (88 * row[name]) / top, 0)}`);
  const svg = byId("sparkline").content.firstElementChild.cloneNode(true);
  const [shade, band, line] = svg.children;
  line.setAttribute("points", points("smooth").join(" "));
  band.setAttribute("points", [...points("high"), ...points("low").reverse()].join(" "));
  const edges = burstsOf(subject).map(({ start, end }) => [start, end].map((label) => curve[placeOf.get(label)].time));
  shade.setAttribute("d", edges.map(([from, to]) => `M${across(from - half)} 0H${across(to + half)}V100H${across(from - half)}Z`).join(""));
  return svg;
}

function card(subject) {
  const [burst] = burstsOf(subject);
  const members = (subject.keys ?? []).slice(0, 6).map((key, at) => subjectLink(subject.terms[at], `term:${key}`));
  const curve = subjectLink("", subject.subject, "");
  Object.assign(curve, { tabIndex: -1, ariaHidden: "true" }).append(sparkline(subject));
  const element = make(
    "article",
    { className: "card subject" },
    make("h4", {}, subjectLink(subject.name, subject.subject, "name"), stateBadge(subject)),
    burst && make("p", { className: "small" }, `Burst ${burstDates(burst)}`),
    curve,
    measures(subject),
    members.length > 1 && make("p", { className: "members" }, withCommas(members), subject.keys.length > 6 && " …"),
  );
  host.decorate?.(element, subject);
  return element;
}

function showCards(form, most = CARDS_AT_ONCE) {
  const { kind, state, order, words } = Object.fromEntries(new FormData(form));
  const names = ({ name, terms }) => folded([name, ...(terms ?? [])].join(" "));
  const found = subjects()
    .filter((each) => each.kind === kind && (!state || state.split(",").includes(each.state)))
    .filter((each) => !folded(words) || names(each).includes(folded(words)))
    .map((each) => [ORDERS[order](each) ?? -Infinity, each])
    .sort(([a], [b]) => (a < b) - (a > b));
  const [cards, status, more] = [".cards", "[role=status]", ".show-more"].map((name) => form.querySelector(name));
  cards.replaceChildren(...found.slice(0, most).map(([, each]) => card(each)));
  status.textContent = found.length ? `${amount(cards.children.length)} of ${amount(found.length)}` : "None fits.";
  more.hidden = found.length <= most;
  more.onclick = () => {
    showCards(form, most + 3 * CARDS_AT_ONCE);
    cards.children[most].querySelector("a").focus();
  };
}

function startCards() {
  const kinds = new Set(subjects().map(({ kind }) => kind));
  for (const form of document.querySelectorAll("form.browser")) {
    form.querySelectorAll("select[name=kind] option").forEach((option) => kinds.has(option.value) || option.remove());
    // After an edit, as many cards stay open as were.
    form.oninput = (event) => showCards(form, Math.max(CARDS_AT_ONCE, event ? 0 : form.querySelector(".cards").children.length));
    form.onsubmit = (event) => event.preventDefault();
    form.oninput();
  }
}
