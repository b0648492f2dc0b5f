// What the page knows of each subject, from the tables of subjects.py.

let periods, placeOf;
const kindOf = (id) => id.slice(0, id.indexOf(":"));
const subjectsById = new Map();
const subjects = () => [...subjectsById.values()];

// A host that can reach the corpus sets these. Each gives `page.subjects.pack_profiles`, or null:
// `profile` of a subject's id, and `search` of what was typed.
const host = Object.assign((window.termtide ??= {}), { subjects, rename, hide, update, open: openForHost });

// Each subject keeps the way to its rows in the payload that brought it.
function addSubjects({ tables, rowsAt }) {
  const byRow = (line) => once(() => grouped(rowsAt(line), ({ row }) => row));
  const source = Object.fromEntries(Object.entries(tables).map(([name, line]) => [name, byRow(line)]));
  source.documents = once(() => rowsAt(tables.documents));
  return rowsAt(tables.subjects).map((own, row) => {
    const rank = subjectsById.get(own.subject)?.rank ?? subjectsById.size;
    subjectsById.set(own.subject, { ...own, row, rank, source, kind: kindOf(own.subject) });
    return subjectsById.get(own.subject);
  });
}

async function askHost(name, argument) {
  const packed = await host[name]?.(argument);
  return packed ? addSubjects(await unpack(packed)) : [];
}

const [packedCurveOf, burstsOf, outlooksOf, relatedOf, actorsOf] = ["curves", "bursts", "outlook", "related", "actors"].map(
  (name) => ({ row, source }) => source[name]?.().get(row) ?? [],
);
const examplesOf = ({ row, source }) => (source.examples?.().get(row) ?? []).map((each) => ({ ...each, ...source.documents()[each.document] }));
const hasCurve = (subject) => subject.documents !== null;
const outlookOf = (subject) => outlooksOf(subject)[0];
const growthOf = ({ growth, state }) => (["past", "too few"].includes(state) ? null : growth);
const nameWithKind = ({ name, kind }) => (kind === "term" ? name : `${name} (${kind})`);

// A row per period, as the figures of curves draw them, each with these `labels`.
function curveRows(curve, periods, labels) {
  const levels = { smooth: 0, low: 0, high: 0 };
  return periods.map(({ period, time, partial }, at) => {
    const row = { ...labels, period, time, partial, documents: curve.counts[at], value: curve.value[at] };
    for (const [name, steps] of Object.entries(contents.facts.steps)) {
      levels[name] += curve[name][at];
      row[name] = row.value === null ? null : +((levels[name] * curve.top) / steps).toPrecision(3);
    }
    return row;
  });
}

function curveOf(subject, panel = 0) {
  return curveRows(packedCurveOf(subject)[0], periods, { panel, subject: subject.subject, term: nameWithKind(subject) });
}
