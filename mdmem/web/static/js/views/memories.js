// Searching and browsing: the list, and beside it the selected memory.

import { coalesced, get } from "../api.js";
import { onOwnChange } from "../changes.js";
import { el, icon, redraw, whenChanged } from "../dom.js";
import { addMemory } from "../editor.js";
import { counted, number } from "../format.js";
import { button, emptyState, labels, notice, snippet } from "../parts.js";
import { go, memoryLink, parameters, wantsNewTab, withParameters } from "../route.js";
import { onOverview, overview } from "../store.js";
import { createDetail } from "./detail.js";
import { FILTERS, clearFilters, createFilters } from "./filters.js";

const PAGE = 50;
const narrow = matchMedia("(max-width: 900px)");

export function memoriesView() {
  let rows = [];
  let listed = null; // the query and filters that the rows answer
  let limit = PAGE;
  let selected = null;
  let isOutdated = false; // a change made here has not reached the rows yet

  const search = searchBox(enterList);
  const filters = createFilters();
  const detail = createDetail();
  const summary = el("span.note", { role: "status" });
  const list = el("section.list", { "aria-label": "Memories" });
  const node = el(
    "div.browse",
    {},
    el("h1.unseen", {}, "Memories"),
    el("div.search", { role: "search" }, icon("search"), search, summary, el("kbd", {}, "/")),
    filters.node,
    el("div.panes", {}, list, detail.node),
    firstStep(),
  );
  const selectedRow = () => list.querySelector("[aria-current]");

  const load = coalesced(async () => {
    const wanted = listing();
    isOutdated = false;
    if (wanted !== listed) limit = PAGE;
    const answer = await get("memories", `${wanted}&limit=${limit}`).catch((error) => {
      if (error.kind !== "invalid") throw error;
      return { rows: [], total: 0, refusal: error.message };
    });
    if (!node.isConnected) return;
    const hadFocus = list.contains(document.activeElement);
    const next = wanted === listed ? successor(answer.rows) : answer.rows[0]?.address;
    if (wanted !== listed) list.scrollTop = 0;
    [rows, listed] = [answer.rows, wanted];
    drawList(answer, rows.length ? null : wanted);
    select(parameters().get("id") ?? next);
    if (hadFocus && !list.contains(document.activeElement)) selectedRow()?.focus();
  });

  /** Enter may come before the results. It waits, so that the next key acts on the right one. */
  async function enterList() {
    const query = search.value;
    if (listing() !== listed) await load();
    if (document.activeElement === search && search.value === query) selectedRow()?.focus();
  }

  /** The selection stays. If its memory has left the list, it passes to the next one. */
  function successor(newRows) {
    const place = rows.findIndex((row) => row.address === selected);
    const isKept = newRows.some((row) => row.address === selected);
    return isKept ? selected : newRows[Math.min(Math.max(place, 0), newRows.length - 1)]?.address;
  }

  const drawList = whenChanged(({ rows, total, more, refusal }) => {
    summary.textContent =
      total === null
        ? more
          ? `Best ${number(rows.length)}`
          : counted(rows.length, "result", "results")
        : counted(total);
    redraw(
      list,
      refusal && notice("danger", refusal),
      rows.length ? el("ul", {}, rows.map(rowLink)) : nothingFound(),
      more && el("div.more", {}, button("Show more", showMore)),
    );
  });

  function showMore() {
    limit *= 2;
    load();
  }

  function rowLink(row) {
    const address = () => withParameters({ id: row.address });
    const onclick = (event) => {
      if (wantsNewTab(event)) return;
      event.preventDefault();
      go(address(), { replace: !narrow.matches });
      if (narrow.matches || event.detail === 0) detail.node.focus();
    };
    // In a narrow window, an id in the address would cover the list with that memory.
    const onfocus = () => {
      if (row.address === selected) return;
      if (narrow.matches) select(row.address);
      else go(address(), { replace: true });
    };
    const attributes = {
      href: memoryLink(row.address),
      "data-item": true,
      "data-focus": row.address,
      onclick,
      onfocus,
    };
    return el("li", {}, el("a.row", attributes, snippet(row.snippet), labels(row)));
  }

  function select(address) {
    const hasMoved = address !== selected;
    selected = address;
    const wasReading = node.hasAttribute("data-reading");
    const isReading = node.toggleAttribute("data-reading", parameters().has("id"));
    const links = [...list.querySelectorAll("[data-item]")];
    const current = links.find((link) => link.dataset.focus === selected);
    for (const link of links) {
      link.ariaCurrent = link === current ? "true" : null;
      link.tabIndex = link === (current ?? links[0]) ? 0 : -1; // one stop for Tab; arrows do the rest
    }
    if (hasMoved) current?.scrollIntoView({ block: "nearest" });
    // In a narrow window, going back hides the pane that had the focus.
    if (narrow.matches && wasReading && !isReading && document.activeElement !== search)
      current?.focus();
    detail.show(
      selected,
      rows.find((row) => row.address === selected),
    );
  }

  function followAddress() {
    const query = parameters().get("q") ?? "";
    if (search.value !== query && !search.dataset.composing) search.value = query;
    filters.update();
  }

  function navigate() {
    followAddress();
    if (listing() === listed && !isOutdated) select(parameters().get("id") ?? successor(rows));
    else load();
  }

  function refresh({ isArriving }) {
    if (isArriving) followAddress();
    load();
  }

  onOverview(() => {
    node.toggleAttribute("data-empty", overview.total === 0);
    filters.update();
  });
  onOwnChange((name, fields, answer) => {
    if (!node.isConnected) return;
    const id = { add: answer.address, promote: answer.address, undo: fields.id, forget: null }[
      name
    ];
    if (id === undefined) return;
    isOutdated = true;
    go(withParameters({ id }), { replace: true });
  });
  return { title: "Memories", node, refresh, navigate };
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
  const publish = () => go(withParameters({ q: box.value, id: null }), { replace: true });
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
