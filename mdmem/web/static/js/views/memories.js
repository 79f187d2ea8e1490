// Searching and browsing: the list, and beside it the selected memory.

import * as actions from "../actions.js";
import { MOST_ROWS, coalesced, get } from "../api.js";
import { onOwnChange } from "../changes.js";
import { el, icon, redraw, whenChanged } from "../dom.js";
import { addMemory } from "../editor.js";
import { counted, number } from "../format.js";
import { button, emptyState, labels, notice, summary } from "../parts.js";
import {
  go,
  memoryLink,
  parameters,
  restoreScroll,
  wantsNewTab,
  withParameters,
} from "../route.js";
import { onOverview, overview } from "../store.js";
import { createDetail } from "./detail.js";
import { FILTERS, clearFilters, createFilters } from "./filters.js";
import { createSelection } from "./selection.js";

const PAGE = 50;
const narrow = matchMedia("(max-width: 900px)");

export function memoriesView() {
  let rows = [];
  let listed = null; // the query and filters that the rows answer
  let current = null; // the address of the memory in the detail pane
  let undone = null; // the address of a memory to return to, if the next rows have it
  let isOutdated = false; // a change made here has not reached the rows yet
  let isDrawing = false;

  const search = searchBox(enterList);
  const filters = createFilters();
  const detail = createDetail();
  const count = el("span.note", { role: "status" });
  const list = el("section.list", { "aria-label": "Memories", "data-pane": "list" });
  const selection = createSelection(
    list,
    () => showUpTo(MOST_ROWS),
    (selected) =>
      [actions.pin, actions.confirm, actions.tag, actions.promote, actions.forget].map((action) =>
        action(selected),
      ),
  );
  const node = el(
    "div.browse",
    {},
    el("h1.visually-hidden", {}, "Memories"),
    el("div.search", { role: "search" }, icon("search"), search, count, el("kbd", {}, "/")),
    filters.node,
    selection.node,
    el("div.panes", {}, list, detail.node),
    firstStep(),
  );
  const currentRow = () => list.querySelector("[aria-current]");
  const rowOf = (address) => rows.find((row) => row.address === address);

  const load = coalesced(async () => {
    const [wanted, returning] = [listing(), undone];
    [isOutdated, undone] = [false, null];
    const answer = await get("memories", `${wanted}&limit=${limit()}`).catch((error) => {
      if (error.kind !== "invalid") throw error;
      return { rows: [], total: 0, refusal: error.message };
    });
    if (!node.isConnected || isOutdated) return;
    const hadFocus = list.contains(document.activeElement);
    const isSameList = wanted === listed;
    if (isSameList) answer.rows = inSameOrder(answer.rows, rows);
    else selection.clear();
    const next = isSameList ? successor(answer.rows) : answer.rows[0]?.address;
    [rows, listed] = [answer.rows, wanted];
    isDrawing = true;
    drawList(answer, rows.length ? null : wanted);
    isDrawing = false;
    if (!isSameList) restoreScroll(list);
    if (rowOf(returning) && !narrow.matches)
      go(withParameters({ id: returning }), { replace: true });
    open(parameters().get("id") ?? next, hadFocus);
  });

  /** Enter may come before the results. It waits, so that the next key acts on the right one. */
  async function enterList() {
    const query = search.value;
    if (listing() !== listed) await load();
    if (document.activeElement === search && search.value === query) currentRow()?.focus();
  }

  /** The open memory stays open. If it has left the list, the next one takes its place. */
  function successor(newRows) {
    const remaining = new Set(newRows.map((row) => row.address));
    const place = Math.max(rows.indexOf(rowOf(current)), 0);
    const nearestFirst = [...rows.slice(place), ...rows.slice(0, place).reverse(), ...newRows];
    return nearestFirst.find((row) => remaining.has(row.address))?.address;
  }

  const drawList = whenChanged((answer) => {
    const { rows, total, more, refusal, undated } = answer;
    const results = more
      ? `Best ${number(rows.length)}`
      : counted(rows.length, "result", "results");
    count.textContent = total === null ? results : counted(total);
    redraw(
      list,
      refusal && notice("danger", refusal),
      undated > 0 &&
        notice("accent", `The time filter leaves out ${counted(undated)} with no date.`),
      rows.length ? el("ul", {}, rows.map(listItem)) : nothingFound(),
      more &&
        el(
          "div.more",
          {},
          button("Show more", () => showUpTo(2 * limit())),
        ),
      !more && total > rows.length && el("p.more.note", {}, "Search or filter to reach the rest."),
    );
    selection.update(answer);
  });

  /** The length is in the address, so that a reload shows the same rows. */
  function showUpTo(length) {
    go(withParameters({ rows: String(length) }), { replace: true });
    return load();
  }

  function listItem(row) {
    const address = () => withParameters({ id: row.address });
    const onclick = (event) => {
      if (wantsNewTab(event)) return;
      event.preventDefault();
      go(address(), { replace: !narrow.matches });
      if (narrow.matches || event.detail === 0) detail.node.focus();
    };
    // In a narrow window, an id in the address would cover the list with that memory.
    const onfocus = () => {
      if (isDrawing || row.address === current) return;
      if (narrow.matches) open(row.address);
      else go(address(), { replace: true });
    };
    const attributes = {
      href: memoryLink(row.address),
      "data-item": true,
      "data-focus": row.address,
      onclick,
      onfocus,
    };
    return el(
      "li.selectable",
      { "data-group": true },
      selection.checkbox(row),
      el("a.row", attributes, el("span.summary", {}, summary(row)), labels(row)),
    );
  }

  function open(address, hadFocus = false) {
    const hasMoved = address !== current;
    current = address;
    const wasReading = node.hasAttribute("data-reading");
    const isReading = node.toggleAttribute("data-reading", parameters().has("id"));
    const links = [...list.querySelectorAll("[data-item]")];
    const link = links.find((each) => each.dataset.focus === current);
    for (const each of links) {
      each.ariaCurrent = each === link ? "true" : null;
      each.tabIndex = each === (link ?? links[0]) ? 0 : -1; // one stop for Tab; arrows do the rest
    }
    if (hasMoved) link?.scrollIntoView({ block: "nearest" });
    detail.show(current, rowOf(current));

    // Keys act on the open memory, so no other row may keep the focus.
    const focused = document.activeElement;
    const isLost = hadFocus && !list.contains(focused);
    // In a narrow window, going back hides the pane that had the focus.
    const isBack = narrow.matches && wasReading && !isReading && focused !== search;
    if (isLost || isBack || (links.includes(focused) && focused !== link)) {
      (link?.checkVisibility() ? link : detail.node).focus();
    }
  }

  function followAddress() {
    const query = parameters().get("q") ?? "";
    if (search.value !== query && !search.dataset.composing) search.value = query;
    filters.update();
  }

  function navigate() {
    followAddress();
    if (listing() === listed && !isOutdated) open(parameters().get("id") ?? successor(rows));
    else load();
  }

  function refresh({ isArriving }) {
    if (isArriving) {
      followAddress();
      detail.arrive();
      listed = null;
    }
    return load().then(detail.loaded);
  }

  onOverview(() => {
    node.toggleAttribute("data-empty", overview.total === 0 && !overview.has_shared);
    filters.update();
  });
  onOwnChange((name, fields, answer) => {
    if (!node.isConnected) return;
    let id = parameters().get("id");
    if (name === "undo") undone = answer.address;
    const isPromoted = fields.name === "promote" && fields.each.length === 1;
    if (isPromoted || ["add", "recreate"].includes(name)) id = answer.address;
    if (id && ["update", "overwrite"].includes(name)) id = answer.address; // it may have moved
    if (answer.removed.includes(id)) id = null;
    isOutdated = true;
    go(withParameters({ id }), { replace: true });
  });
  return { title: "Memories", node, refresh, navigate };
}

const limit = () => Math.max(Number.parseInt(parameters().get("rows")) || 0, PAGE);

/** Confirming or pinning changes a memory's rank, but its row must not move under the user. */
function inSameOrder(newRows, oldRows) {
  const places = new Map(oldRows.map((row, place) => [row.address, place]));
  const known = newRows.filter((row) => places.has(row.address));
  known.sort((a, b) => places.get(a.address) - places.get(b.address));
  return newRows.map((row) => (places.has(row.address) ? known.shift() : row));
}

function listing() {
  return String(
    new URLSearchParams(
      [...parameters()].filter(([name]) => name === "q" || FILTERS.includes(name)),
    ),
  );
}

function searchBox(enterList) {
  const box = el("input", {
    id: "search",
    type: "text",
    role: "searchbox",
    placeholder: "Search memories",
    "aria-label": "Search memories",
    autocomplete: "off",
    spellcheck: "false",
    maxlength: 2000,
    // Pinyin that is not yet turned into characters is no query.
    oninput: (event) => event.isComposing || publish(),
    oncompositionstart: () => (box.dataset.composing = "true"),
    oncompositionend: () => {
      delete box.dataset.composing;
      publish();
    },
    onkeydown: (event) => {
      if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      enterList();
    },
  });
  const publish = () =>
    go(withParameters({ q: box.value, id: null, rows: null }), { replace: true });
  return box;
}

function nothingFound() {
  const query = parameters().get("q")?.trim();
  const isFiltered = FILTERS.some((name) => parameters().has(name));
  return emptyState(
    "search",
    "No memory matches",
    el("p", {}, isFiltered ? "Try other words, or fewer filters." : "Try other words."),
    el(
      "div.buttons",
      {},
      isFiltered && button("Clear the filters", clearFilters),
      query && button("Save it as a memory", () => addMemory(query), { symbol: "plus" }),
    ),
  );
}

function firstStep() {
  const way = (title, command) => el("li", {}, el("span", {}, title), el("code", {}, command));
  return el(
    "div.first-step",
    {},
    emptyState(
      "list",
      "Nothing is remembered yet",
      el(
        "p",
        {},
        "A memory is one fact in one Markdown file. Start with something that you keep telling your coding agent.",
      ),
      button("Add the first memory", () => addMemory(), { symbol: "plus", style: "primary" }),
      el(
        "ul.ways",
        {},
        way("Or, from a terminal", 'mdmem add "Tests run on Vitest."'),
        way("Take in notes that you have", "mdmem import CLAUDE.md"),
        way("Then connect an agent", "mdmem install claude"),
      ),
    ),
  );
}
