// The keyboard. A key presses the control that names it in data-key.

import { undo } from "./changes.js";
import { openDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { go } from "./route.js";

export const COMMAND_KEY = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

const HELP = {
  Anywhere: [
    ["Search", "/"],
    ["New memory", "N"],
    ["Next, previous", "J", "K"],
    ["Undo the last change", "U"],
    ["Light or dark", "T"],
    ["This list", "?"],
  ],
  "Go to": [
    ["Memories", "G", "M"],
    ["Review", "G", "R"],
    ["Preview", "G", "P"],
    ["Recent", "G", "E"],
    ["Overview", "G", "O"],
    ["Trash", "G", "T"],
  ],
  "On a memory": [
    ["Edit", "E"],
    ["Replace", "R"],
    ["Pin or unpin", "P"],
    ["Confirm", "C"],
    ["Promote to the team", "M"],
    ["Forget", "X"],
    ["Why this result", "W"],
    ["Select it, to act on several", "Space"],
    ["Select all up to it", "Shift", "Space"],
  ],
  "Where it applies": [
    ["Keep this one of a pair", "S"],
    ["Press the button above a card", "A"],
    ["Mark a todo done", "D"],
    ["Restore from the trash", "R"],
    ["Save in the editor", COMMAND_KEY, "Enter"],
    ["Leave a field or dialog", "Esc"],
  ],
};

export function showHelp() {
  const line = ([meaning, ...keys]) =>
    el(
      "div",
      {},
      el("dt", {}, meaning),
      el(
        "dd",
        {},
        keys.map((key) => el("kbd", {}, key)),
      ),
    );
  const groups = Object.entries(HELP).map(([title, lines]) =>
    el("section", {}, el("h3", {}, title), el("dl", {}, lines.map(line))),
  );
  openDialog("help", "Keyboard shortcuts", el("div.help-groups", {}, groups));
}

export function listenForKeys() {
  let prefix = "";
  document.addEventListener("keydown", (event) => {
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (isModified || event.isComposing || event.defaultPrevented) return;
    if (document.querySelector('dialog[open], body[data-state="Locked"]')) return;
    if (event.target.matches('textarea, select, input:not([type="checkbox"])')) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const key = prefix + event.key;
    prefix = key === "g" ? "g " : "";
    const command = commandFor(key, event);
    if (!command) return;
    event.preventDefault();
    command();
  });
}

function commandFor(key, { repeat: isHeld, shiftKey }) {
  const isOnItem = document.activeElement.matches("[data-item]");
  if (key === "j" || (key === "ArrowDown" && isOnItem)) return () => move(1);
  if (key === "k" || (key === "ArrowUp" && isOnItem)) return () => move(-1);
  if (isHeld) return null; // or holding X would forget one memory after another
  if (key === "/") return focusSearch;
  if (key === "u") return () => undo();
  if (key === " " && !isOnItem) return null; // it presses the focused button, or scrolls
  if (key === "?") return showHelp;
  const control = controlFor(key);
  const click = new MouseEvent("click", { bubbles: true, cancelable: true, shiftKey });
  return control && (() => control.dispatchEvent(click));
}

/** The controls of a row or card answer only while the focus is in it. */
function controlFor(key) {
  return [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)].find(
    (control) =>
      control.checkVisibility({ visibilityProperty: true }) &&
      (control.closest("[data-item], [data-group]")?.matches(":focus-within") ?? true),
  );
}

function move(step) {
  const items = [...document.querySelectorAll("[data-item]")];
  const current =
    document.activeElement.closest("[data-item]") ??
    document.querySelector("[data-item][aria-current]");
  (items[current ? items.indexOf(current) + step : 0] ?? current)?.focus();
}

function focusSearch() {
  if (location.pathname !== "/") go("/");
  const search = document.getElementById("search");
  search?.focus();
  search?.select();
}
