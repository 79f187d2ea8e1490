// One memory in full: its text, keys, use, review state and history.

import * as actions from "../actions.js";
import { coalesced, get, nullIfMissing } from "../api.js";
import { el, markdown, redraw, whenChanged } from "../dom.js";
import { counted, day, percent } from "../format.js";
import {
  badge,
  badges,
  brief,
  button,
  emptyState,
  heading,
  iconButton,
  notice,
  problems,
} from "../parts.js";
import { filterLink, go, withParameters } from "../route.js";
import { toast } from "../toasts.js";
import { why } from "./why.js";

const LAYERS = { long: "Long: lasts", short: "Short: fades" };
const SCOPES = {
  team: "Team",
  local: "Local: only you, this project",
  user: "User: only you, every project",
};
const REVIEW_STATES = {
  merged: ["Merged", "good"],
  branch: ["On this branch only", "accent"],
  uncommitted: ["Not committed", "warning"],
};

export function createDetail() {
  const node = el("section.detail", { tabindex: -1, "aria-label": "Selected memory" });
  const reviewState = el("span", {});
  let wanted = {};
  let shown = null;

  const draw = whenChanged((memory, explanation, address) => {
    if (address !== shown?.address) {
      node.scrollTop = 0;
      redraw(reviewState);
    }
    shown = memory;
    redraw(node, memory ? described(memory, explanation, reviewState) : address && missing());
  });

  const load = coalesced(async () => {
    const { address, row } = wanted;
    const terms = (row?.terms ?? []).map((term) => ["term", term]);
    const memory =
      address && (await get("memory", [["id", address], ...terms]).catch(nullIfMissing));
    if (address !== wanted.address) return;
    draw(memory, row?.why, address);
    if (memory?.scope === "team") loadReviewState();
  });

  const loadReviewState = coalesced(async () => {
    const id = shown?.address;
    const answer = id && (await get("review-state", { id }).catch(nullIfMissing));
    if (!answer || id !== shown?.address) return;
    redraw(reviewState, answer.state ? badge(...REVIEW_STATES[answer.state]) : "Not in git");
  });

  function show(address, row) {
    wanted = { address, row };
    // Until the new one is drawn, a key must not press the buttons of the old one.
    node.querySelector(".toolbar")?.toggleAttribute("data-stale", address !== shown?.address);
    load();
  }

  return { node, show };
}

const backToList = () => go(withParameters({ id: null }));

const missing = () =>
  emptyState(
    "trash",
    "This memory is not here",
    el("p", {}, "Its file was moved, deleted or forgotten."),
    button("Back to the list", backToList),
  );

function described(memory, explanation, reviewState) {
  const title = memory.extra.title ?? memory.extra.name;
  return [
    el(
      "div.toolbar",
      {},
      button("Back", backToList, { symbol: "back", style: "back", key: "Escape" }),
      actions.edit(memory),
      actions.pin(memory),
      actions.confirm(memory),
      memory.type === "todo" && memory.status === "open" && actions.finish(memory),
      memory.scope !== "team" && actions.promote(memory),
      actions.forget(memory),
    ),
    el(
      "div.detail-body",
      {},
      el("header", {}, el("h2.id", {}, memory.id), el("span.labels", {}, badges(memory))),
      warnings(memory),
      typeof title === "string" && el("h3.title", {}, title),
      markdown(memory.html),
      explanation && why(explanation),
      related("Superseded by", memory.successors),
      related("Supersedes", memory.predecessors),
      el("dl.facts", {}, facts(memory, reviewState)),
    ),
  ];
}

const warnings = (memory) => [
  memory.expired &&
    notice("warning", `It expired on ${day(memory.expires)}, so agents are not given it.`),
  memory.superseded && notice("warning", "It is superseded, so agents are not given it."),
  problems(memory),
];

const related = (title, memories) =>
  memories.length > 0 &&
  el(
    "section",
    {},
    heading(title),
    el(
      "div.box",
      {},
      memories.map((each) => brief(each)),
    ),
  );

function facts(memory, reviewState) {
  const tagLink = (tag) => el("a.chip", { href: filterLink({ tag }) }, `#${tag}`);
  const use = memory.uses
    ? `${counted(memory.uses, "time", "times")}, last on ${day(memory.last_used)}`
    : "Never";
  const own = Object.entries(memory.extra).map(([key, value]) => [
    key,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return [
    ["Tags", memory.tags.map(tagLink)],
    ["Paths", memory.paths.map((path) => el("code", {}, path))],
    ["Keywords", memory.keywords.join(", ")],
    ["Scope", SCOPES[memory.scope]],
    ["Review", memory.scope === "team" && [reviewState]],
    ["Source", memory.source],
    ["Layer", LAYERS[memory.layer]],
    ["Importance", gauge("Importance", memory.importance)],
    ["Confidence", gauge("Confidence", memory.confidence)],
    ["Status", memory.type === "todo" && memory.status],
    ["Created", day(memory.created)],
    ["Confirmed", day(memory.confirmed)],
    ["Expires", day(memory.expires)],
    ["Branch", memory.branch],
    ["Session", memory.session],
    ["Used here", use],
    ["Found by", memory.distinctive_words.join(", ")],
    ...own,
    [
      "File",
      [
        el("span.path", { title: memory.path }, memory.short_path),
        iconButton("Copy the full path", "copy", () => copy(memory.path)),
      ],
    ],
  ]
    .filter(([, value]) => value?.length)
    .map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
}

const gauge = (label, value) => [
  el("progress", { value, max: 1, "aria-label": label }),
  percent(value),
];

function copy(path) {
  navigator.clipboard.writeText(path).then(
    () => toast("Copied the path."),
    () => toast("The browser would not copy it. Select the path instead.", { isError: true }),
  );
}
