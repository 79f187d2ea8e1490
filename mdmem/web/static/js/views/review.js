// The queue of what needs a person, and the files that are broken.

import * as actions from "../actions.js";
import { coalesced, get } from "../api.js";
import { onOwnChange } from "../changes.js";
import { el, redraw, whenChanged } from "../dom.js";
import { counted, number } from "../format.js";
import { button, card, emptyState, heading, notice, pageHeader, withCode } from "../parts.js";
import { memoryLink } from "../route.js";
import { keepingPlace } from "./cards.js";

const PAGE = 20;
// Where the queue takes longer than this to build, an item that was acted on goes at once.
const SLOW_MILLISECONDS = 500;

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
    const built = await get("review", queue ? { limit } : { limit, first: 1 });
    isSlow = built.unchecked > 0 || performance.now() - start > SLOW_MILLISECONDS;
    // It would bring back what was settled meanwhile. That change has asked for a newer one.
    if (ownChanges !== changesBefore) return;
    body.ariaBusy = null;
    draw((queue = built));
    if (built.unchecked > 0) load();
  });

  /** Dims the list until it is rebuilt. */
  function loadVisibly() {
    body.ariaBusy = "true";
    return load();
  }

  function showMore() {
    limit *= 3;
    loadVisibly();
  }

  onOwnChange((name, fields) => {
    if (!node.isConnected) return;
    ownChanges += 1;
    // Only the store knows what an undo, an addition, an edit or a batch does to the queue.
    const isOneItem = fields.each?.length === 1 || "proposal" in fields;
    const address = isOneItem ? fields.each[0].id : (fields.id ?? fields.old);
    if (!address || "text" in fields || "content" in fields) return loadVisibly();
    if (isSlow && queue) draw((queue = without(queue, address)));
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
  const section = (title, count, shown, forAll) =>
    count > 0 &&
    el(
      "section",
      { "aria-label": title },
      el("div.section-head", {}, heading(title, number(count)), forAll),
      shown,
      count > shown.length && el("div.more", {}, button("Show more", showMore, { focus: title })),
    );
  const all = [
    queue.unchecked > 0 &&
      el(
        "p.note",
        { role: "status" },
        `Still checking ${counted(queue.unchecked, "older memory", "older memories")}…`,
      ),
    section(
      "Settings",
      queue.settings_problems.length,
      queue.settings_problems.map((problem) => notice("danger", withCode(problem))),
    ),
    section("Broken files", queue.broken_count, queue.broken.map(brokenFile)),
    ...queue.titles.map(([kind, title]) => {
      const items = queue.items.filter((item) => item.kind === kind);
      return section(title, queue.counts[kind], items.map(reviewItem), buttonsForAll(items));
    }),
  ];
  if (all.some(Boolean)) return all;
  return emptyState(
    "check",
    "Nothing needs you",
    el("p", {}, "There are no conflicts, guesses, stale notes or broken files."),
  );
}

/** For the items shown, and never for those behind "Show more", which nobody has read. */
function buttonsForAll(items) {
  const buttons = Object.entries(Object.groupBy(items, (item) => item.action)).map(
    ([action, same]) => {
      const memories = same.map((item) => item.memories[0]);
      const all = (verb) => [memories, `${verb} these ${number(memories.length)}`, null];
      if (memories.length < 2 || same[0].is_pair) return null;
      if (action === "confirm") return actions.confirm(...all("Confirm"));
      if (action === "forget") return actions.forget(...all("Forget"));
      if (action === "promote") return actions.promote(...all("Promote"));
      return same[0].kind === "todo" && actions.finish(...all("Finish"));
    },
  );
  return el("div.buttons", {}, buttons);
}

/** What the queue suggests comes first. */
function buttonsFor(item, memory) {
  const { confirm } = item.buttons;
  const [first, second] = item.memories;
  const [, , selected] = item.at_fault[0] ?? [];
  // What fails the check may be in a comment, or under a key that the form lacks.
  const edit = actions.edit(memory, { asText: item.kind === "broken", selected });
  const forget = actions.forget(memory);
  if (item.is_pair) {
    const merge = item.kind === "duplicate";
    return [
      actions.keepInsteadOf(memory, memory === first ? second : first, { merge }),
      edit,
      forget,
    ];
  }
  if (item.kind === "copy")
    return [memory === first && actions.forget(memory, item.buttons.remedy[0]), edit];
  if (memory !== first) return [edit, forget];
  if (item.action === "forget") return [forget, edit];
  return [
    item.action === "verify" && actions.rewriteRenamed(memory),
    item.action === "promote" && actions.promote(memory),
    item.kind === "todo" && actions.finish(memory),
    item.kind === "outdated"
      ? [edit, actions.confirm(memory, confirm)]
      : [confirm && actions.confirm(memory, confirm), edit],
    item.kind === "dead-link" && actions.unlink(memory),
    forget,
  ];
}

function reviewItem(item) {
  const cards = item.memories.map((memory) => card(memory, buttonsFor(item, memory)));
  const proposals = ["remedy", "dismissal"]
    .filter((name) => item.buttons[name] && item[name].length)
    .map((name) =>
      actions.settle(item, { each: item[name], proposal: item.kind }, item.buttons[name]),
    );
  return el(
    "div.box",
    {
      "data-group": true,
      "data-focus": `${item.kind} ${item.memories.map((each) => each.address)}`,
    },
    el("div.reason.proposal", {}, el("span", {}, withCode(item.reason)), proposals),
    item.at_fault.length > 0 &&
      el(
        "ul.problems",
        {},
        item.at_fault.map(([line, before, fault, after]) =>
          onLine(line, [before, el("mark", {}, fault), after]),
        ),
      ),
    el("div.sides", {}, cards),
  );
}

const onLine = (line, content) =>
  el("li", {}, el("span.line", {}, `Line ${line}`), el("span", {}, content));

function brokenFile(memory) {
  const { address, id, short_path, problems } = memory;
  const problem = ({ line, message }) => onLine(line, withCode(`${message}.`));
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
