// What hooks gave agents lately, and what brought each memory.

import { coalesced, get } from "../api.js";
import { el, redraw, whenChanged } from "../dom.js";
import { capitalised, counted, moment } from "../format.js";
import { badge, brief, button, emptyState, pageHeader, withCode } from "../parts.js";

export function recentView() {
  let limit = 50;
  const body = el("div.stack", {});
  const lead =
    "What agents were given on this machine, and why. Of a prompt, only the words that matched are kept.";
  const draw = whenChanged(({ blocks, more }) => {
    const unfolded = [...body.querySelectorAll("[open]")].map((each) => each.dataset.focus);
    redraw(
      body,
      blocks.length ? blocks.map((each) => block(each, unfolded)) : nothingGiven(),
      more && el("div.more", {}, button("Show more", showMore)),
    );
  });
  const refresh = coalesced(async () => draw(await get("recent", { limit })));

  function showMore() {
    limit *= 2;
    refresh();
  }

  return { title: "Recent", node: el("div.page", {}, pageHeader("Recent", lead), body), refresh };
}

/** Openings are all alike, so each is folded to a line. */
function block({ time, agent, is_held, is_opening, rows }, unfolded) {
  const head = [
    el("strong", {}, agent),
    is_opening && el("span", {}, `opened a conversation with ${counted(rows.length)}`),
    is_held && badge("held a call", "warning"),
    el("span.note", {}, moment(time)),
  ];
  if (!is_opening) return el("section.box", {}, el("h2.reason.given", {}, head), rows.map(given));
  const key = `${time} ${agent}`;
  return el(
    "details.box",
    { open: unfolded.includes(key), "data-focus": key },
    el("summary.reason.given", { "data-focus": "opening" }, head),
    rows.map(given),
  );
}

const given = (row) =>
  brief(row, [
    row.is_pointer ? badge("pointer") : badge("in full", "good"),
    row.since && badge(`${row.since} since`, "warning"),
    capitalised(row.reason),
  ]);

const nothingGiven = () =>
  emptyState(
    "clock",
    "No agent has been given a memory yet",
    el("p", {}, withCode("Connect one with `mdmem install claude`, or the name of yours.")),
  );
