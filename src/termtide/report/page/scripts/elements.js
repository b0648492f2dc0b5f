// Builds elements from nodes and strings, never from markup, so that the corpus's text stays text.

const byId = (id) => document.getElementById(id);

// A child that is false, null or empty is left out.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

// A link to a profile, which `when` opens at the papers of its `from` and `to`.
function subjectLink(text, subject, className = "link", when = {}) {
  if (!subjectsById.has(subject) && !host.profile) return make("span", { className: className.replace("link", ""), dir: "auto" }, text);
  const href = `#?${new URLSearchParams({ subject, ...when })}`;
  return make("a", { href, className, dir: "auto" }, text);
}

const chips = (links) => make("ul", { className: "chips" }, links.map((link) => make("li", {}, link)));
const withCommas = (items) => items.flatMap((item, place) => (place ? [", ", item] : item));

const stateBadge = ({ state }) => byId("states").querySelector(`[data-state="${state}"]`)?.cloneNode(true);

// The numbers that a card and a profile both show. What is past has too little left to grow.
function measures(subject) {
  const { size, growth, state } = subject;
  const outlook = state === "past" ? null : outlookOf(subject);
  const turn = () => (outlook.turning ? `: its recent ${outlook.p_rise < 0.5 ? "rise" : "fall"} may well end` : "");
  const forecast = () => `${percent(outlook.share)} (${percent(outlook.low)} to ${percent(outlook.high)})`;
  const shown = [
    [size === null ? "In its time" : "In all", counted(subject.documents)],
    size !== null && ["Of late", size ? `${shareText(size)} ${contents.facts.unit.phrase}` : "out of use"],
    size > 0 && growthOf(subject) !== null && ["Growth", `×${amount(growth, 2)}`],
    outlook?.share != null && [`Forecast for ${outlook.period}`, outlook.unclear ? "cannot tell" : forecast()],
    outlook?.p_rise != null && [`Higher by ${outlook.period}`, `${percent(outlook.p_rise)} chance${turn()}`],
  ];
  const pairs = shown.filter(Boolean).map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value)));
  return make("dl", { className: "measures" }, pairs);
}
