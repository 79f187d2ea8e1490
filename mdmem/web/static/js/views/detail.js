// One memory in full: its text, keys, links, references, use and history.

import * as actions from "../actions.js";
import { coalesced, get, nullIfMissing } from "../api.js";
import { el, markdown, redraw, whenChanged } from "../dom.js";
import { capitalised, counted, day, number, percent } from "../format.js";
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
  title,
  withCode,
} from "../parts.js";
import { filterLink, go, restoreScroll, returnTo, wantsNewTab, withParameters } from "../route.js";
import { fetchOverview, overview } from "../store.js";
import { toast } from "../toasts.js";
import { why } from "./why.js";

const LAYERS = { long: "Long: lasts", short: "Short: fades" };
const SCOPES = {
  team: "Team",
  local: "Local: only you, this project",
  user: "User: only you, every project",
  shared: "Shared: read-only here",
};
const REVIEW_STATES = {
  merged: ["Merged", "good"],
  branch: ["On this branch only", "accent"],
  uncommitted: ["Not committed", "warning"],
};

// A section of an instruction file has no header, so its other keys are only defaults.
const OF_SECTIONS = ["Paths", "Keywords", "Found by", "File"];

const MOST_UNFOLDED = 5;
const PAUSE_MILLISECONDS = 150;

export function createDetail() {
  const toolbar = el("div.toolbar", {});
  const body = el("div.detail-body", {});
  const node = el(
    "section.detail",
    { tabindex: -1, "aria-label": "Selected memory", "data-pane": "detail", onclick: followLink },
    toolbar,
    body,
  );
  // These wait for git, so they are filled in after the rest.
  const slots = {
    reviewState: el("span", {}),
    outdated: el("div", {}),
    references: el("div", {}),
    history: el("div", {}),
  };
  let wanted = {};
  let shown = null;
  let loading = null;
  let arrivedAt = null; // the scroll position, until the parts from git have lengthened the pane

  /** A link keeps the query and the filters. Back returns to a memory that opened by itself too. */
  function followLink(event) {
    const link = event.target.closest('a[href^="/?id="]');
    if (!link || wantsNewTab(event)) return;
    event.preventDefault();
    go(withParameters({ id: wanted.address }), { replace: true });
    go(withParameters({ id: new URL(link.href).searchParams.get("id") }));
  }

  function arrive() {
    restoreScroll(node);
    arrivedAt = node.scrollTop;
  }

  const drawToolbar = whenChanged((memory) => redraw(toolbar, memory && buttons(memory)));
  const drawBody = whenChanged((memory, explanation, address) => {
    const isAnother = address !== shown?.address;
    if (isAnother) drawFromGit(null, address);
    shown = memory;
    redraw(body, memory ? described(memory, explanation, slots) : address && missing());
    if (isAnother) arrive();
  });
  const drawFromGit = whenChanged((known) => {
    const { state, references = [], history = [] } = known ?? {};
    const gone = references.filter((reference) => reference.is_gone);
    redraw(slots.reviewState, known && (state ? badge(...REVIEW_STATES[state]) : "Not in git"));
    redraw(slots.outdated, known?.warning && notice("warning", capitalised(known.warning)));
    redraw(
      slots.references,
      folded("Code that it names", [...new Set([...gone, ...references])].map(referenceLine)),
    );
    redraw(slots.history, folded("History", history.map(commitLine)));
  });

  const load = coalesced(async () => {
    const { address, row } = wanted;
    const terms = (row?.terms ?? []).map((term) => ["term", term]);
    const memory =
      address && (await get("memory", [["id", address], ...terms]).catch(nullIfMissing));
    if (!overview) await fetchOverview(); // it lists the keys
    if (address !== wanted.address) return;
    drawToolbar(memory);
    drawBody(memory, row?.why, address);
  });

  const loadFromGit = coalesced(async () => {
    const id = wanted.address;
    // Git is not asked about each memory that the user types or scrolls past.
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
    if (id !== wanted.address) return;
    const known = id && (await get("in-git", { id }).catch(nullIfMissing));
    if (!known || id !== shown?.address) return;
    const hasScrolled = node.scrollTop !== arrivedAt;
    drawFromGit(known, id);
    if (!hasScrolled) restoreScroll(node);
    arrivedAt = null;
  });

  function show(address, row) {
    // At once, so that a key pressed while the memory loads acts on it and not on the last one.
    if (address !== wanted.address) drawToolbar(row);
    wanted = { address, row };
    node.hidden = !address;
    loading = load().then(loadFromGit);
  }

  return { node, show, arrive, loaded: () => loading };
}

const backToList = () => returnTo(withParameters({ id: null }));

const missing = () =>
  emptyState(
    "trash",
    "This memory is not here",
    el("p", {}, "Its file was moved, deleted or forgotten."),
    button("Back to the list", backToList),
  );

const buttons = (memory) => [
  button("Back", backToList, { symbol: "back", style: "back", key: "Escape" }),
  actions.edit(memory),
  actions.replace(memory),
  actions.pin(memory),
  actions.confirm(memory),
  memory.type === "todo" && memory.status === "open" && actions.finish(memory),
  actions.promote(memory),
  actions.forget(memory),
];

const described = (memory, explanation, slots) => [
  el("header", {}, el("h2.id", {}, memory.id), el("span.labels", {}, badges(memory))),
  warnings(memory),
  slots.outdated,
  title(memory),
  markdown(memory.html),
  explanation && why(explanation),
  related("Superseded by", memory.successors),
  related("Supersedes", memory.predecessors),
  related("Links to", memory.links),
  related("Linked from", memory.backlinks),
  slots.references,
  slots.history,
  el("dl.facts", {}, facts(memory, slots.reviewState)),
];

const warnings = (memory) => [
  memory.expired &&
    notice("warning", `It expired on ${day(memory.expires)}, so agents are not given it.`),
  (memory.superseded || memory.retirement) &&
    notice("warning", `It is ${memory.retirement ?? "superseded"}, so agents are not given it.`),
  memory.scope === "shared" && notice("accent", whereFrom(memory)),
  problems(memory),
];

function whereFrom({ origin, line, is_instruction }) {
  if (!line) return `It comes from ${origin}, and is read-only here.`;
  const loaded = is_instruction ? " Agents load that file themselves, so hooks never give it." : "";
  return `It is read in place from ${origin}, line ${line}, and is read-only here.${loaded}`;
}

const related = (name, memories) =>
  folded(
    name,
    memories.map((each) => brief(each)),
  );

/** A section that shows its first few lines, and the others on request. */
function folded(name, lines) {
  const rest = lines.slice(MOST_UNFOLDED);
  const more =
    rest.length > 0 &&
    el("details", {}, el("summary.note", {}, `and ${number(rest.length)} more`), rest);
  return (
    lines.length > 0 &&
    el(
      "section",
      { "aria-label": name },
      heading(name),
      el("div.box", {}, lines.slice(0, MOST_UNFOLDED), more),
    )
  );
}

const referenceLine = ({ name, path, is_gone, moved_to }) =>
  el(
    "p.line",
    {},
    el("code", {}, name),
    is_gone && badge(moved_to ? "renamed" : "gone", "warning"),
    el("span.path", {}, moved_to ?? (path !== name && path)),
  );

const commitLine = ({ commit, date, author, subject }) =>
  el(
    "p.line",
    {},
    el("span", {}, withCode(subject)),
    el("span.note", {}, `${author}, ${day(date)}, `, el("span.id", {}, commit.slice(0, 7))),
  );

function facts(memory, reviewState) {
  const tagLink = (tag) => el("a.chip", { href: filterLink({ tag }) }, `#${tag}`);
  const use = memory.uses
    ? `${counted(memory.uses, "time", "times")}, last on ${day(memory.last_used)}`
    : "Never";
  const own = Object.entries(memory.extra)
    .filter(([, value]) => value !== memory.title)
    .map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]);
  const all = [
    ["Tags", memory.tags.map(tagLink)],
    ["Paths", memory.paths.map((path) => el("code", {}, path))],
    ["Triggers", memory.triggers.map((trigger) => el("code", {}, trigger))],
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
  ];
  // Any other key that the server lists. Ids, the type and the pin are shown above the facts.
  const shown = ["type", "pinned", ...all.map(([name]) => name.toLowerCase())];
  const others = (overview?.keys ?? [])
    .filter(({ name, kind }) => kind !== "ids" && !shown.includes(name))
    .map(({ name }) => [capitalised(name), [memory[name] ?? []].flat().join(", ")]);
  all.push(
    ...others,
    ["Used here", use],
    ["Found by", memory.distinctive_words.join(", ")],
    ...own,
    [
      "File",
      [
        el(
          "span.path",
          { title: memory.path },
          memory.short_path,
          memory.line > 0 && `:${memory.line}`,
        ),
        iconButton("Copy the full path", "copy", () => copy(memory.path)),
      ],
    ],
  );
  return all
    .filter(
      ([name, value]) => value?.length && (!memory.is_instruction || OF_SECTIONS.includes(name)),
    )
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
