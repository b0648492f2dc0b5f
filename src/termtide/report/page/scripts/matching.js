// Finds the names that a reader may mean by what they type.

const SAME = 1;
const PLURALS = [
  [/s$/, ""], [/es$/, ""], [/ies$/, "y"], [/es$/, "is"], [/ices$/, "ix"], [/ices$/, "ex"], [/ves$/, "f"], [/ves$/, "fe"],
  [/a$/, "um"], [/a$/, "on"], [/i$/, "us"], [/ae$/, "a"], [/[eo]ra$/, "us"], [/mata$/, "ma"], [/men$/, "man"],
  [/ren$/, ""], [/ice$/, "ouse"], [/ee(th|t|se)$/, "oo$1"], [/aux$/, "al"], [/x$/, ""],
];

// Case, accents, quotes and other punctuation make no difference.
function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f'’]/g, "");
  return bare.replace(/[^\p{L}\p{N}\p{M}+#]+/gu, " ").trim();
}

const unspaced = (text) => text.replaceAll(" ", "");

// Whether so many slips of the hand, or fewer, turn one text into the other.
function isNear(one, other, slips) {
  if (one === other) return true;
  if (!slips || Math.abs(one.length - other.length) > slips) return false;
  let at = 0;
  while (one[at] === other[at]) at++;
  const isSwap = one[at] === other[at + 1] && one[at + 1] === other[at];
  const skips = [[1, 0], [0, 1], [1, 1], ...(isSwap ? [[2, 2]] : [])];
  return skips.some(([a, b]) => isNear(one.slice(at + a), other.slice(at + b), slips - 1));
}

// The `entries`, each with its folded `names` and `weight`, that fit. The closest come first, and
// only a `distance` up to SAME is the very thing that was typed.
function matchesOf(typed, entries) {
  const query = folded(typed);
  if (!query) return entries.filter(({ subject }) => subject.name === typed.trim()).map((entry) => ({ ...entry, distance: 0 }));
  // A name may be copied with its acronym or its dates: "large language models (LLMs)".
  const readings = [query, ...(typed.match(/^(.+)\((.+)\)\W*$/)?.slice(1).map(folded) ?? [])].map(unspaced);
  const singulars = readings.flatMap((text) => PLURALS.map(([ending, other]) => text.replace(ending, other)));
  const slips = query.length > 8 ? 2 : +(query.length > 3);
  const tests = [
    (name) => name === query,
    (name) => readings.includes(unspaced(name)) || (name.length > 2 && singulars.includes(unspaced(name))),
    (name) => name.startsWith(query),
    (name) => name.includes(` ${query}`),
    (name) => isNear(name, query, slips),
    (name) => name.includes(query),
  ];
  const closeness = ({ subject }) => (subject.name === typed.trim()) + 2 * (subject.kind === "term");
  return entries
    .map((entry) => ({ ...entry, distance: tests.findIndex((test) => entry.names.some(test)) }))
    .filter(({ distance }) => distance >= 0)
    .sort((a, b) => a.distance - b.distance || (a.distance <= SAME && closeness(b) - closeness(a)) || b.weight - a.weight);
}
