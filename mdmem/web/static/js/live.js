// Noticing that files changed, by asking for the store's version once a second.

import { coalesced, get } from "./api.js";
import { redraw } from "./dom.js";
import { withCode } from "./parts.js";

const POLL_MILLISECONDS = 1000;
const STATES = { locked: "Locked", offline: "Offline" };
const listeners = [];
let version = null;

export const onChange = (listener) => listeners.push(listener);

export const lookForChanges = coalesced(async () => {
  const before = version;
  try {
    ({ version } = await get("version"));
    showTrouble(null);
  } catch (error) {
    version = null;
    showTrouble(error);
  }
  if (version !== null && version !== before) for (const listener of listeners) listener();
});

export function watch() {
  lookForChanges();
  setInterval(() => document.hidden || lookForChanges(), POLL_MILLISECONDS);
  // A commit or an agent's recall changes what is shown, but no memory's file.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    version = null;
    lookForChanges();
  });
}

function showTrouble(error) {
  const state = error ? (STATES[error.kind] ?? "Failing") : "Live";
  if (document.body.dataset.state === state) return;
  document.body.dataset.state = document.getElementById("status").textContent = state;
  const trouble = document.getElementById("trouble");
  trouble.hidden = !error;
  redraw(trouble, error && withCode(error.message));
}
