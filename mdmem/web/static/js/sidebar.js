// The frame around the views: navigation, the most used tags, and the theme.

import { el, redraw, whenChanged } from "./dom.js";
import { addMemory } from "./editor.js";
import { number, ranked } from "./format.js";
import { filterLink, onNavigation } from "./route.js";
import { showHelp } from "./shortcuts.js";
import { onOverview, overview } from "./store.js";

const MOST_TAGS = 12;
const byId = (id) => document.getElementById(id);

export function setUpSidebar() {
  applyTheme();
  byId("theme").addEventListener("click", switchTheme);
  byId("help").addEventListener("click", showHelp);
  byId("new").addEventListener("click", () => addMemory());
  onNavigation(markCurrentView);
  onOverview(() => {
    byId("project").textContent = overview.project;
    byId("count").textContent = number(overview.live);
    drawTags(ranked(overview.by_tag).slice(0, MOST_TAGS));
  });
}

function markCurrentView() {
  for (const link of document.querySelectorAll("nav a[data-key]")) {
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
}

const drawTags = whenChanged((tags) => {
  const link = ([tag, count]) =>
    el(
      "a",
      { href: filterLink({ tag }), "data-focus": tag },
      el("span.hash", { "aria-hidden": "true" }, "#"),
      el("span.clipped", {}, tag),
      el("span.count", {}, number(count)),
    );
  redraw(byId("tags"), tags.length > 0 && el("h2", {}, "Tags"), tags.map(link));
});

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
}

/** Switching back forgets the choice, so that the page follows the system again. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (localStorage.getItem("theme") ?? system) === "dark" ? "light" : "dark";
  if (wanted === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", wanted);
  applyTheme();
}
