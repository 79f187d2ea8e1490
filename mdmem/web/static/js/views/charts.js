// Small charts. Each figure is also there as text.

import { el, svg } from "../dom.js";
import { counted, month, number, ranked } from "../format.js";

const MOST_BARS = 8;
const FEWEST_MONTHS = 12;
const MOST_MONTHS = 36;

/** One bar for each of the largest counts. `linkTo` gives a name's address. */
export function bars(counts, linkTo) {
  const entries = ranked(counts);
  if (!entries.length) return el("p.nothing", {}, "None");
  const bar = ([name, count]) =>
    el(
      "a.bar",
      { href: linkTo(name), title: name },
      el("span.clipped", {}, name),
      el("progress", { value: count, max: entries[0][1] || 1, "aria-hidden": "true" }),
      el("span.figure", {}, number(count)),
    );
  const rest = entries.length - MOST_BARS;
  return el(
    "div.bars",
    {},
    entries.slice(0, MOST_BARS).map(bar),
    rest > 0 && el("p.note", {}, `and ${number(rest)} more`),
  );
}

/** One column a month, quiet months included. */
export function columns(byMonth) {
  const known = Object.keys(byMonth).sort();
  if (!known.length) return el("p.nothing", {}, "No memory has a date.");
  const months = monthsUpTo(known.at(-1), known[0]);
  const largest = Math.max(...months.map((each) => byMonth[each] ?? 0));
  const earlier = known
    .filter((each) => each < months[0])
    .reduce((sum, each) => sum + byMonth[each], 0);
  return el(
    "div.timeline",
    {},
    el(
      "ol",
      {},
      months.map((each, place) => column(each, byMonth[each] ?? 0, largest, place === 0)),
    ),
    earlier > 0 && el("p.note", {}, `and ${number(earlier)} from before ${month(months[0])}`),
  );
}

function column(yearAndMonth, count, largest, isFirst) {
  const [name, year] = month(yearAndMonth).split(" ");
  const label = `${month(yearAndMonth)}: ${counted(count)}`;
  const height = count && Math.max((84 * count) / largest, 1.5);
  return el(
    "li",
    { title: label },
    svg(
      "svg",
      { role: "img", "aria-label": label },
      svg("rect", { y: `${100 - height}%`, height: `${height}%`, width: "100%", rx: 2 }),
      count > 0 && svg("text", { x: "50%", y: `${96 - height}%` }, number(count)),
    ),
    el("span.month", { "aria-hidden": "true" }, name),
    (name === "Jan" || isFirst) && el("span.year", { "aria-hidden": "true" }, year),
  );
}

function monthsUpTo(last, first) {
  const ordinal = (text) => 12 * Number(text.slice(0, 4)) + Number(text.slice(5)) - 1;
  const padded = (value, width) => String(value).padStart(width, "0");
  const end = ordinal(last);
  const length = Math.min(Math.max(end - ordinal(first) + 1, FEWEST_MONTHS), MOST_MONTHS);
  return Array.from({ length }, (_, place) => {
    const at = end - length + 1 + place;
    return `${padded(Math.floor(at / 12), 4)}-${padded((at % 12) + 1, 2)}`;
  });
}
