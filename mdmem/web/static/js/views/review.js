// The queue of what needs a person, and the files that are broken.

import * as actions from "../actions.js";
import { coalesced, get } from "../api.js";
import { onOwnChange } from "../changes.js";
import { el, redraw, whenChanged } from "../dom.js";
import { capitalised, number } from "../format.js";
import { onChange } from "../live.js";
import { button, card, emptyState, heading, notice, pageHeader, withCode } from "../parts.js";
import { memoryLink } from "../route.js";
import { keepingPlace } from "./cards.js";

const PAGE = 20;
// The store answers nothing else while it builds the queue. So a slow one is rebuilt only on
// request, and until then the page itself takes out the items that were acted on.
const SLOW_MILLISECONDS = 1500;

// `settle` gives a card's first button. `remedy` and `dismissal` label the edits that are proposed.
const KINDS = {
  conflict: { title: "Likely conflicts", isPair: true, dismissal: "Both are true" },
  "broken-link": { title: "Broken links between memories", remedy: "Remove the link" },
  duplicate: { title: "Likely duplicates", isPair: true, dismissal: "They differ" },
  "stale-path": { title: "About files that are gone", remedy: "Remove these paths" },
  guess: { title: "Guesses to confirm", settle: actions.confirm },
  idle: { title: "Long unused", settle: (memory) => actions.confirm(memory, "Still true") },
  todo: { title: "Open todos", settle: actions.finish },
  promote: {
    title: "Worth sharing with the team",
    settle: actions.promote,
    dismissal: "Keep it private",
  },
};

export function reviewView() {
  let queue = null;
  let beforeChanges = []; // the queue as it was before each undoable change
  let limit = PAGE;
  let isSlow = false;

  const outdated = el(
    "div.outdated",
    { hidden: true },
    "This list may be out of date.",
    button("Refresh", () => load()),
  );
  const body = el(
    "div.sections",
    {},
    el("p.loading", { role: "status" }, "Comparing the memories…"),
  );
  const lead = "What needs a person. Each step can be undone, or asks first.";
  const node = el("div.page", {}, pageHeader("Review", lead), outdated, body);

  const draw = whenChanged((queue) =>
    keepingPlace(body, () => redraw(body, sections(queue, showMore))),
  );

  const load = coalesced(async () => {
    const start = performance.now();
    outdated.hidden = true;
    body.ariaBusy = "true";
    queue = await get("review", { limit }).finally(() => (body.ariaBusy = null));
    beforeChanges = [];
    isSlow = performance.now() - start > SLOW_MILLISECONDS;
    draw(queue);
  });

  function showMore() {
    limit *= 3;
    load();
  }

  const refresh = () => isSlow || load();
  onChange(() => (outdated.hidden = !isSlow));
  onOwnChange((name, fields, answer) => {
    if (!isSlow) return;
    if (name === "undo") queue = beforeChanges.pop() ?? queue;
    else {
      if (answer.undo) beforeChanges.push(queue);
      queue = without(queue, fields.id ?? fields.old ?? fields.edits?.[0].id);
    }
    draw(queue);
  });
  return { title: "Review", node, refresh };
}

function without(queue, address) {
  const isSettled = (item) => item.memories.some((memory) => memory.address === address);
  const counts = { ...queue.counts };
  for (const { kind } of queue.items.filter(isSettled)) counts[kind] -= 1;
  return { ...queue, counts, items: queue.items.filter((item) => !isSettled(item)) };
}

function sections(queue, showMore) {
  const section = (title, count, shown) =>
    count > 0 &&
    el(
      "section",
      { "aria-label": title },
      heading(title, number(count)),
      shown,
      count > shown.length && el("div.more", {}, button("Show more", showMore, { focus: title })),
    );
  const kinds = new Set([...Object.keys(KINDS), ...Object.keys(queue.counts)]);
  const all = [
    section(
      "Settings",
      queue.settings_problems.length,
      queue.settings_problems.map((problem) => notice("danger", withCode(problem))),
    ),
    section("Broken files", queue.broken_count, queue.broken.map(brokenFile)),
    ...[...kinds].map((kind) =>
      section(
        KINDS[kind]?.title ?? capitalised(kind),
        queue.counts[kind],
        queue.items.filter((item) => item.kind === kind).map(reviewItem),
      ),
    ),
  ];
  if (all.some(Boolean)) return all;
  return emptyState(
    "check",
    "Nothing needs you",
    el("p", {}, "There are no conflicts, guesses, stale notes or broken files."),
  );
}

function reviewItem(item) {
  const { isPair, settle, ...wording } = KINDS[item.kind] ?? {};
  const cards = item.memories.map((memory, place) => {
    const other = item.memories[1 - place];
    // Two scopes may share an id, and a memory cannot name its own id as replaced.
    const first = isPair
      ? memory.id !== other.id && actions.keepInsteadOf(memory, other)
      : place === 0 && settle?.(memory);
    return card(memory, [first, actions.edit(memory), actions.forget(memory)]);
  });
  const proposals = ["remedy", "dismissal"]
    .filter((name) => wording[name] && item[name].length)
    .map((name) => actions.settle(item, item[name], wording[name]));
  return el(
    "div.box",
    {
      "data-group": true,
      "data-focus": `${item.kind} ${item.memories.map((each) => each.address)}`,
    },
    el("div.reason.proposal", {}, el("span", {}, withCode(capitalised(item.reason))), proposals),
    el("div.sides", {}, cards),
  );
}

function brokenFile({ address, id, short_path, problems }) {
  const problem = ({ line, message }) =>
    el("li", {}, el("span.line", {}, `Line ${line}`), el("span", {}, withCode(`${message}.`)));
  return el(
    "div.box",
    {},
    el(
      "p.reason",
      {},
      el("a.id", { href: memoryLink(address) }, id),
      el("span.path", {}, short_path),
    ),
    el("ul.problems", {}, problems.map(problem)),
  );
}
