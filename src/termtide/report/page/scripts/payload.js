// The data that payload.py packed. Each table is parsed when it is first needed.

let contents;

// Gives the first line, the text of all `lines`, and `rowsAt` for the others.
async function unpack(packed) {
  const bytes = Uint8Array.fromBase64?.(packed) ?? Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const lines = (await new Response(stream).text()).split("\n");
  const parsed = lines.map((line) => once(() => Object.entries(JSON.parse(line)[0])));
  // New objects every time, since Vega writes on the rows that it is given.
  function rowsAt(line) {
    const columns = parsed[line]();
    return columns[0][1].map((_, row) => Object.fromEntries(columns.map(([name, values]) => [name, values[row]])));
  }
  return { ...JSON.parse(lines[0]), lines, rowsAt };
}

function once(make) {
  let value;
  return () => (value ??= make());
}

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) groups.get(keyOf(row))?.push(row) ?? groups.set(keyOf(row), [row]);
  return groups;
}
