// The data that payload.py packed.

let contents, lines;
const parsedTables = new Map();

async function unpack() {
  const text = atob(document.getElementById("payload").textContent);
  const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  lines = (await new Response(stream).text()).split("\n");
  contents = JSON.parse(lines[0]);
}

// New objects every time, since Vega writes on the rows that it is given.
function rowsAt(line) {
  if (!parsedTables.has(line)) parsedTables.set(line, Object.entries(JSON.parse(lines[line])));
  const columns = parsedTables.get(line);
  return columns[0][1].map((_, row) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[row]])),
  );
}

function once(make) {
  let value;
  return () => (value ??= make());
}

const table = (name) => once(() => rowsAt(contents.tables[name]));
const indexed = (rows, column) => once(() => new Map(rows().map((row) => [row[column], row])));

const periods = table("periods");
const terms = table("terms");
const topics = table("topics");
const documents = table("documents");
const notes = table("notes");
const termsByKey = indexed(terms, "key");
const groupsById = indexed(table("groups"), "subject");

// The rows that the search figures draw, for terms or topics.
function curveRows(curves) {
  return curves.flatMap(({ key, term, documents, value, steps, rise }, panel) =>
    periods().map((period, at) => ({
      panel,
      key,
      term,
      ...period,
      documents: documents[at],
      value: value[at],
      smooth: value[at] === null ? null : +(steps[at] * rise).toPrecision(3),
    })),
  );
}
