// Saves a figure as an image, or its data as a table.

const DOTS_PER_INCH = 300;

// A spreadsheet would run text that starts like a formula; an apostrophe keeps it text.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^[=+\-@'\t\r]/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// `headings` names the columns to save. A packed curve becomes a line for each of its points.
function csvText(rows, headings) {
  const points = rows.flatMap((row) => {
    const cells = Object.keys(headings).map((column) => row[column]);
    const curve = cells.find(Array.isArray) ?? [null];
    return curve.map((_, at) => cells.map((cell) => (Array.isArray(cell) ? cell[at] : cell)));
  });
  const lines = [Object.values(headings), ...points].map((cells) => cells.map(csvCell).join(","));
  return `\ufeff${lines.join("\n")}\n`;
}

// A canvas does not record its resolution. This is the chunk that says 11,811 dots per metre, with
// its checksum, and it belongs after the 33 bytes with which every PNG starts.
function withResolution(png) {
  const chunk = "00000009 70485973 00002e23 00002e23 01 78a53f76".match(/\w\w/g).map((byte) => parseInt(byte, 16));
  return new Blob([png.slice(0, 33), new Uint8Array(chunk), png.slice(33)], { type: "image/png" });
}

async function imageOf(figure, format) {
  const { view, finalize } = await embed(document.createElement("div"), figure.spec, datasetsOf(figure));
  const image =
    format === "svg"
      ? new Blob([(await view.toSVG()).replace(/[\p{Cc}\ufffe\uffff]/gu, " ")], { type: "image/svg+xml" })
      : withResolution(await view.toCanvas(DOTS_PER_INCH / 72).then((canvas) => new Promise((done) => canvas.toBlob(done))));
  finalize();
  return image;
}

async function saveFigure(button) {
  const holder = button.closest("figure");
  const onDemand = holder.querySelector("[data-on-demand]");
  const figure = onDemand ? drawings.get(onDemand).figure : packedFigure(holder.dataset.figure);
  const { save: format, table } = button.dataset;
  const blob =
    format === "csv"
      ? new Blob([csvText(figure.rows[table](), figure.headings[table])], { type: "text/csv" })
      : await imageOf(figure, format);
  const isFirst = !table || table === Object.keys(figure.rows)[0];
  const href = URL.createObjectURL(blob);
  make("a", { href, download: `${figure.file}${isFirst ? "" : `-${table}`}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
