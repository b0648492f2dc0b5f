// The page of two corpora: a table of terms to search, and the curves of the one in the address.

const LISTED_TERMS = 100;
const compared = once(() => contents.rowsAt(contents.tables.compared).map((term, row) => ({ ...term, row })));
const comparedByKey = once(() => new Map(compared().map((term) => [term.key, term])));
const comparedEntries = once(() =>
  compared().map((term) => ({
    term,
    subject: { name: term.term },
    names: [term.term, term.key].map(folded),
    weight: term.documents_a + term.documents_b,
  })),
);

function comparedRow(term) {
  const { key, more_in, share_a, share_b, documents_a, documents_b, ratio, q_value, uptake_a, uptake_b } = term;
  const link = make("a", { className: "link", dir: "auto", href: `#?${new URLSearchParams({ term: key })}` }, term.term);
  const numbers = [shareText(share_a), shareText(share_b), amount(ratio, 2), q_value < 0.001 ? "< 0.001" : amount(q_value, 2)];
  numbers.push(amount(documents_a), amount(documents_b), uptake_a ?? "–", uptake_b ?? "–");
  return make("tr", {}, make("td", {}, link), make("td", {}, more_in ?? "neither"), numbers.map((text) => make("td", { className: "number" }, text)));
}

function listCompared() {
  const typed = byId("compared-query").value;
  const found = typed.trim() ? matchesOf(typed, comparedEntries()) : comparedEntries();
  byId("compared").querySelector("tbody").replaceChildren(...found.slice(0, LISTED_TERMS).map(({ term }) => comparedRow(term)));
  byId("compared-status").textContent = found.length
    ? `${amount(Math.min(found.length, LISTED_TERMS))} of ${counted(found.length, "term")}`
    : "This page does not hold it. All terms are in tables/comparison.csv.";
  return found;
}

function openCompared(key) {
  go({ term: key }, { section: "compared" });
  holdSection("compared");
}

function showCompared(state) {
  if (!byId("compared")) return;
  const term = comparedByKey().get(state.get("term")) ?? compared()[0];
  const curves = () =>
    Object.entries(contents.facts.sides).flatMap(([side, corpus]) => {
      const [curves, periods] = ["curves", "periods"].map((name) => contents.rowsAt(contents.tables[`${name}_${side}`]));
      return curveRows(curves[term.row], periods, { term: term.term, corpus });
    });
  const file = folded(term.term).replaceAll(" ", "-") || "curves";
  draw(byId("compared").querySelector(".chart"), { ...packedFigure("search"), rows: { curves }, file });
}

function startComparison() {
  byId("compared-query").oninput = listCompared;
  byId("compared-query").onkeydown = ({ key, isComposing }) => {
    const [best] = key === "Enter" && !isComposing ? listCompared() : [];
    if (best?.distance <= SAME) openCompared(best.term.key);
  };
  listCompared();
}
