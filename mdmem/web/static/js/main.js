// Starts the page, and shows the view that the address names.
//
// A view is {title, node, refresh}. `refresh` runs when it is shown and whenever it may be stale;
// `navigate`, if it has one, runs in its place when only the address has changed.

import { Refusal, signIn } from "./api.js";
import { watch } from "./live.js";
import { followLinks, go, onNavigation, restoreScroll } from "./route.js";
import { listenForKeys } from "./shortcuts.js";
import { setUpSidebar } from "./sidebar.js";
import { fetchOverview } from "./store.js";
import { report } from "./toasts.js";
import { memoriesView } from "./views/memories.js";
import { overviewView } from "./views/overview.js";
import { previewView } from "./views/preview.js";
import { recentView } from "./views/recent.js";
import { reviewView } from "./views/review.js";
import { trashView } from "./views/trash.js";

// Each is built once, so that what was typed in it is still there on coming back.
const views = {
  "/": memoriesView(),
  "/review": reviewView(),
  "/preview": previewView(),
  "/recent": recentView(),
  "/overview": overviewView(),
  "/trash": trashView(),
};
let current = null;
let isConnected = false;

function show() {
  const view = views[location.pathname];
  if (!view) return go(`/${location.search}`, { replace: true });
  if (view === current) return view.navigate?.();
  const main = document.getElementById("view");
  main.replaceChildren(view.node);
  restoreScroll(main);
  if (current) main.focus({ preventScroll: true });
  current = view;
  document.title = `${view.title} · mdmem`;
  if (isConnected) view.refresh({ isArriving: true });
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  report(event.reason);
});
setUpSidebar();
onNavigation(show);
await signIn();
followLinks();
listenForKeys();
go(location.href);
watch(() => {
  const isArriving = !isConnected;
  isConnected = true;
  return Promise.all([current.refresh({ isArriving }), fetchOverview()]);
});
