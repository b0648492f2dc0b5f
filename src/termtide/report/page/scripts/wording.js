// Numbers and dates as wording.py and timeline.py write them.

function amount(value, digits = 3) {
  const options = Math.abs(value) >= 10 ** (digits - 1) ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return value.toLocaleString("en", options);
}

const percent = (fraction) => (fraction >= 0.995 && fraction < 1 ? "over 99%" : `${amount(100 * fraction, 2)}%`);
const counted = (count, noun = contents.facts.unit.noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function shareText(share) {
  const { factor } = contents.facts.unit;
  return factor === 1 ? percent(share) : amount(share * factor, 2);
}

function dates(start, end = start) {
  const [from, to] = [periods[placeOf.get(start)].from, periods[placeOf.get(end)].to];
  if (from === to) return from;
  return /^\d+$/.test(from + to) ? `${from}–${to}` : `${from} to ${to}`;
}

const burstDates = ({ start, end, ongoing }) => (ongoing ? `since ${periods[placeOf.get(start)].from}` : dates(start, end));
