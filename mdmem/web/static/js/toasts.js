// Short reports of what happened, at the foot of the window.

import { el } from "./dom.js";
import { iconButton, withCode } from "./parts.js";

const SHOWN_MILLISECONDS = 9000;

/** It takes the last one's place. An error or a warning stays until it is dismissed. */
export function toast(message, { action, isError = false, stays = isError } = {}) {
  const node = el(
    "div.toast",
    { "data-tone": isError && "danger" },
    el("span", {}, withCode(message)),
    action,
    iconButton("Dismiss", "close", () => node.remove()),
  );
  document.getElementById("toasts").replaceChildren(node);
  if (!stays)
    setTimeout(() => node.matches(":hover, :focus-within") || node.remove(), SHOWN_MILLISECONDS);
}

export function report(error) {
  // The page's banner already explains these.
  const isInBanner = ["locked", "elsewhere", "offline"].includes(error.kind);
  toast(isInBanner ? "Not done: there is no connection to the store." : error.message, {
    isError: true,
  });
}
