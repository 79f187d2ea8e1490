// The whole store at a glance.

import { el, redraw, whenChanged } from "../dom.js";
import { counted, number } from "../format.js";
import { brief, pageHeader } from "../parts.js";
import { filterLink } from "../route.js";
import { fetchOverview, onOverview, overview } from "../store.js";
import { bars, columns } from "./charts.js";

export function overviewView() {
  const body = el("div.stack", {});
  const lead = "Charts count live memories. Use is counted on this machine only.";
  const node = el("div.page", {}, pageHeader("Overview", lead), body);
  const draw = whenChanged((stats) => redraw(body, figures(stats), charts(stats), use(stats)));
  onOverview(() => draw(overview));
  return { title: "Overview", node, refresh: ({ isArriving }) => isArriving && fetchOverview() };
}

const panel = (title, content) =>
  el("section.box", { "aria-label": title }, el("h2.reason", {}, title), content);

function figures(stats) {
  const tile = (label, count, href) =>
    el(
      href ? "a.box.tile" : "div.box.tile",
      { href },
      el("span.note", {}, label),
      el("strong", {}, number(count)),
    );
  return el(
    "div.tiles",
    {},
    tile("Live", stats.live, "/"),
    tile("Pinned", stats.pinned, filterLink({ pinned: 1 })),
    tile("Never used", stats.never_used),
    tile("Superseded", stats.superseded, filterLink({ retired: 1 })),
    tile("Expired", stats.expired, filterLink({ retired: 1 })),
    tile("Broken", stats.with_problems, "/review"),
  );
}

function charts(stats) {
  const by = (key) =>
    panel(
      `By ${key}`,
      bars(stats[`by_${key}`], (value) => filterLink({ [key]: value })),
    );
  return [
    panel("Memories by the month they were written", columns(stats.by_month)),
    el("div.grid", {}, ["type", "tag", "source", "scope"].map(by)),
  ];
}

function use(stats) {
  const listed = (memories, note, none) =>
    memories.length
      ? memories.map((memory) => brief(memory, note(memory)))
      : el("p.nothing", {}, none);
  return el(
    "div.grid.one-line",
    {},
    panel(
      "Most used",
      listed(
        stats.most_used,
        ({ uses }) => counted(uses, "use", "uses"),
        "No agent has been given a memory on this machine yet.",
      ),
    ),
    panel(
      "Never used, the oldest first",
      listed(stats.oldest_unused, ({ scope }) => scope, "None"),
    ),
  );
}
