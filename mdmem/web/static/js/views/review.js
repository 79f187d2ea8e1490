// The queue of what needs a person, and the files that are broken.

import * as actions from "../actions.js";
import { coalesced, get } from "../api.js";
import { onOwnChange } from "../changes.js";
import { el, redraw, whenChanged } from "../dom.js";
import { capitalised, number } from "../format.js";
import { button, card, emptyState, heading, notice, pageHeader, withCode } from "../parts.js";
import { memoryLink } from "../route.js";
import { keepingPlace } from "./cards.js";

const PAGE = 20;
// Where the queue takes longer than this to build, an item that was acted on goes at once.
const SLOW_MILLISECONDS = 500;

// `settle` gives a card's first button. `remedy` and `dismissal` label the edits that are proposed.
const KINDS = {
  conflict: { title: "Likely conflicts", isPair: true, dismissal: "Both are true" },
  "broken-link": { title: "Broken links between memories", remedy: "Mend the link" },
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
  let limit = PAGE;
  let isSlow = false;
  let ownChanges = 0;

  const body = el(
    "div.sections",
    {},
    el("p.loading", { role: "status" }, "Comparing the memories…"),
  );
  const lead = "What needs a person. Each step can be undone, or asks first.";
  const node = el("div.page", {}, pageHeader("Review", lead), body);

  const draw = whenChanged((queue) =>
    keepingPlace(body, () => redraw(body, sections(queue, showMore))),
  );

  const load = coalesced(async () => {
    const [start, changesBefore] = [performance.now(), ownChanges];
    const built = await get("review", { limit });
    isSlow = performance.now() - start > SLOW_MILLISECONDS;
    // It would bring back what was settled meanwhile. That change has asked for a newer one.
    if (ownChanges !== changesBefore) return;
    body.ariaBusy = null;
    draw((queue = built));
  });

  /** Dims the list until it is rebuilt. */
  function loadVisibly() {
    body.ariaBusy = "true";
    load();
  }

  function showMore() {
    limit *= 3;
    loadVisibly();
  }

  onOwnChange((name, fields) => {
    if (!node.isConnected) return;
    ownChanges += 1;
    // Only the store knows what an undo, an addition or an edit does to the queue.
    if (["undo", "add"].includes(name) || fields.revision) return loadVisibly();
    const address = fields.id ?? fields.old ?? fields.edits[0].id;
    if (isSlow) draw((queue = without(queue, address)));
    load();
  });
  const refresh = ({ isArriving }) => (isArriving ? loadVisibly() : load());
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

function brokenFile(memory) {
  const { address, id, short_path, problems } = memory;
  const problem = ({ line, message }) =>
    el("li", {}, el("span.line", {}, `Line ${line}`), el("span", {}, withCode(`${message}.`)));
  return el(
    "article.box.broken",
    { tabindex: -1, "data-item": true, "data-focus": `broken ${address}`, "aria-label": id },
    el(
      "div.reason",
      {},
      el("a.id", { href: memoryLink(address) }, id),
      el("span.path", {}, short_path),
    ),
    el("ul.problems", {}, problems.map(problem)),
    el("div.buttons", {}, actions.edit(memory), actions.forget(memory)),
  );
}
