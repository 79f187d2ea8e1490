// What hooks gave agents lately, and what brought each memory.

import { coalesced, get } from "../api.js";
import { el, redraw, whenChanged } from "../dom.js";
import { capitalised, moment } from "../format.js";
import { badge, brief, emptyState, heading, pageHeader, withCode } from "../parts.js";

export function recentView() {
  const body = el("div.sections", {});
  const lead =
    "What agents were given on this machine, and why. Of a prompt, only the words that matched are kept.";
  const draw = whenChanged((rows) => {
    const byTime = Map.groupBy(rows, (row) => moment(row.time));
    const group = ([time, rows]) =>
      el("section", {}, heading(time), el("div.box", {}, rows.map(given)));
    redraw(body, rows.length ? [...byTime].map(group) : nothingGiven());
  });
  const refresh = coalesced(async () => draw((await get("recent")).rows));
  return { title: "Recent", node: el("div.page", {}, pageHeader("Recent", lead), body), refresh };
}

const given = (row) =>
  brief(row, [
    row.is_pointer ? badge("pointer") : badge("in full", "good"),
    ...(row.is_held ? [badge("held a call", "warning")] : []),
    capitalised(row.reason),
  ]);

const nothingGiven = () =>
  emptyState(
    "clock",
    "No agent has been given a memory yet",
    el("p", {}, withCode("Connect one with `mdmem install claude`, or the name of yours.")),
  );
