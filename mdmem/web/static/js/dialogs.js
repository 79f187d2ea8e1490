// Modal dialogs. The browser traps focus in them, and gives it back afterwards.

import { el } from "./dom.js";
import { button, iconButton, withCode } from "./parts.js";

/** `onDismiss`, if given, decides what Escape and the close button do. */
export function openDialog(style, title, content, onDismiss) {
  const dismiss = () => (onDismiss ? onDismiss() : dialog.close());
  const dialog = el(
    `dialog.${style}`,
    { "aria-label": title, onclose: () => dialog.remove(), onkeydown: dismissOnEscape },
    el("header", {}, el("h2", {}, title), iconButton("Close", "close", dismiss)),
    content,
  );

  // Not the cancel event: browsers let a second Escape close the dialog in spite of it.
  function dismissOnEscape(event) {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    dismiss();
  }

  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to whether the person agreed. */
export function ask(title, explanation, agreement, style = "primary") {
  const cancel = button("Cancel", () => dialog.close());
  const agree = button(agreement, () => dialog.close("agreed"), { style });
  const dialog = openDialog("question", title, [
    el("p", {}, withCode(explanation)),
    el("footer", {}, cancel, agree),
  ]);
  cancel.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "agreed"));
  });
}
