// Choosing what to analyse. The usual settings have controls of their own, and the rest are listed.

const isColumn = (name) => /_column$|^(date_order|encoding)$/.test(name);
let offered;

// A change is sent when its box is left, so that Analyse must wait for it.
let configuring = Promise.resolve();

// After a refusal, the form shows the values that are in force again.
async function configure(name, value) {
  configuring = post(own("configure"), { options: { [name]: value } });
  await configuring.finally(() => (shown.view = null));
}

function field(name, choices = offered[name].choices) {
  const { meaning, repeats, default: usual } = offered[name];
  const options = [option("", usual ? `${usual} (usual)` : "termtide's choice"), ...choices.map((value) => option(value))];
  const control = choices.length && !repeats ? make("select", { name }, options) : make("input", { name, placeholder: usual });
  const help = !name.endsWith("_column") && plainly(meaning).replace(/ Repeatable[.:]/, " Put ; between several.");
  return make("label", {}, name[0].toUpperCase() + name.slice(1).replaceAll("_", " "), control, make("small", {}, help));
}

function showValue(control, value) {
  const isList = Array.isArray(value);
  const typed = isList ? value.join(offered[control.name].repeats ? "; " : value.length === 2 ? ":" : ",") : { true: "on", false: "off" }[value] ?? String(value);
  if (control.options && ![...control.options].some((each) => each.value === typed)) control.append(option(typed));
  control.value = typed;
}

function showSettings(options, { files, languages, periods, text }) {
  const columns = [...new Set(files.flatMap((file) => [...FIELDS.map((name) => file[name]), ...(file.other_columns ?? [])]))].filter(Boolean);
  const names = Object.keys(offered).filter(isColumn);
  byId("columns").replaceChildren(...names.map((name) => (name.endsWith("_column") ? field(name, columns.sort()) : field(name))));
  const { years, language, venues, types } = byId("usual").elements;
  const spoken = new Intl.DisplayNames("en", { type: "language" });
  const only = languages.filter((code) => /^[a-z]{2}$/.test(code)).map((code) => option(code, `Only ${spoken.of(code)}`));
  language.replaceChildren(option("", "That of most records"), option("all", "All languages"), ...only);
  for (const control of all("[data-settings] :is(select, input:not([type]))")) {
    if (control.options || control !== document.activeElement) showValue(control, options[control.name] ?? "");
  }
  const span = Array.isArray(options.years) ? options.years : String(options.years ?? "").split(":");
  years.forEach((box, end) => {
    box.placeholder = periods.at(-end)?.[0].match(end ? /\d{4}(?!.*\d{4})/ : /\d{4}/) ?? "";
    if (box !== document.activeElement) box.value = span[end] ?? "";
  });
  for (const box of all("#texts input")) box.checked = (options.text ?? text).includes(box.value);
  for (const each of [venues, types]) each.textContent = options[each.name]?.join("; ") || "All";
  const changed = [...byId("rare").elements].filter(({ name }) => name in options && name !== "keep").length;
  byId("rare-count").textContent = `All other settings${changed ? ` (${changed} changed)` : ""}`;
}

async function chooseValues({ name, dataset: { column } }) {
  const [counted, ticked] = [await during("Counting", get(own("values"), { column })), shown.status.options[name] ?? []];
  if (!counted.length && !ticked.length) return tell("news", `No record that was read has a ${column}.`);
  // A comma would part a type in two.
  const choices = counted.map(([value, count]) => [name === "types" ? value.replaceAll(",", "") : value, count]);
  const others = ticked.filter((value) => !choices.some(([known]) => known === value)).map((value) => [value]);
  const chosen = await askAmong(`Keep only some ${name}`, "Keep these", "With none ticked, all are kept.", [...others, ...choices], { ticked });
  if (chosen) await configure(name, chosen.length === choices.length + others.length && counted.length > 1 ? [] : chosen);
}

function valueOf({ name, form }) {
  const values = new FormData(form).getAll(name).map((value) => value.trim());
  if (name === "years") return values.some(Boolean) ? values.join(":") : "";
  if (name === "text") return values;
  return offered[name].repeats ? values[0].split(";").map((each) => each.trim()).filter(Boolean) : values[0];
}

function startSettings(settings) {
  offered = settings;
  const rare = Object.keys(offered).filter((name) => !byId("usual").elements[name] && !isColumn(name));
  for (const heading of new Set(rare.map((name) => offered[name].heading))) {
    const fields = rare.filter((name) => offered[name].heading === heading).map((name) => field(name));
    byId("rare").append(make("h3", {}, heading), make("div", { className: "fields" }, fields));
  }
  for (const form of all("[data-settings]")) {
    form.onchange = ({ target }) => configure(target.name, valueOf(target));
    form.onsubmit = (event) => event.preventDefault();
  }
  for (const each of all("[data-column]")) each.onclick = () => chooseValues(each);
}
