// What the editors share: a dialog that no refresh touches, and that keeps typing when a save fails.
//
// A subclass has `isEdited()` and `write(consent)`, which resolves to true to keep the dialog open.
// One that edits a file also has its `memory` and `file` as they were read, and `reload()`:
// {revision, content, replaced}, or null if it is gone.

import { post } from "./api.js";
import { ask, openDialog } from "./dialogs.js";
import { el, redraw } from "./dom.js";
import { button, notice, withCode } from "./parts.js";
import { COMMAND_KEY } from "./shortcuts.js";

export class EditorDialog {
  #dialog;
  #error = el("div", { role: "alert" });
  #isSaving = false;

  open(title, content, extraButton) {
    const onsubmit = (event) => {
      event.preventDefault();
      this.#save();
    };
    const onkeydown = (event) => {
      const isCommand = event.ctrlKey || event.metaKey;
      if (event.key === "Enter" && isCommand && !event.isComposing) onsubmit(event);
    };
    this.form = el(
      "form",
      { onsubmit, onkeydown },
      el("div.editor-body", {}, this.#error, content),
      el(
        "footer",
        {},
        el("span.note.keys", {}, el("kbd", {}, COMMAND_KEY), el("kbd", {}, "Enter"), " saves"),
        extraButton,
        button("Cancel", () => this.dismiss()),
        el("button.button.primary", { type: "submit" }, "Save"),
      ),
    );
    this.#dialog = openDialog("editor", title, this.form, () => this.dismiss());

    const warn = (event) => this.isEdited() && event.preventDefault();
    addEventListener("beforeunload", warn);
    this.#dialog.addEventListener("close", () => removeEventListener("beforeunload", warn));
  }

  /** Resolves to whether it closed. */
  async dismiss() {
    const isSure =
      !this.isEdited() ||
      (await ask("Discard what you typed?", "It has not been saved.", "Discard", "danger"));
    if (isSure) this.#dialog.close();
    return isSure;
  }

  /** `consent` holds what the user agreed to after a refusal. */
  async #save(consent = {}) {
    if (this.#isSaving) return;
    this.#isSaving = true;
    try {
      if (await this.#writeWhereverItIs(consent)) redraw(this.#error);
      else this.#dialog.close();
    } catch (error) {
      redraw(this.#error, await this.#errorNotice(error, consent));
      this.#error.scrollIntoView({ block: "nearest" });
    } finally {
      this.#isSaving = false;
    }
  }

  /** Follows a file that was renamed while the dialog was open. */
  async #writeWhereverItIs(consent) {
    try {
      return await this.write(consent);
    } catch (error) {
      if (error.kind !== "missing" || !this.file) throw error;
      const { content, revision } = this.file;
      const { address } = await post("moved", { id: this.memory.address, content, revision });
      if (!address) throw error;
      this.memory = { ...this.memory, address };
      return this.write(consent);
    }
  }

  async #errorNotice(error, consent) {
    const retry = (label, more) =>
      el(
        "div.buttons",
        {},
        button(label, () => this.#save({ ...consent, ...more })),
      );
    const message = el("p", {}, withCode(error.message));
    if (error.kind === "credential") {
      return notice("danger", message, retry("It is no secret: save", { allow_credentials: true }));
    }
    if (!this.reload || !["changed", "missing"].includes(error.kind))
      return notice("danger", message);

    const current = await this.reload();
    if (!current) {
      const gone =
        "The file was moved or deleted while you were editing. What you typed is still here.";
      return notice("warning", el("p", {}, gone), retry("Save as a new memory", { asNew: true }));
    }
    return notice(
      "warning",
      el(
        "p",
        {},
        el("strong", {}, "The file changed while you were editing,"),
        " so nothing was saved. It now says:",
      ),
      el("pre", {}, current.content),
      el("p", {}, "What you typed is still below. ", current.replaced),
      retry("Save my changes over it", { revision: current.revision }),
    );
  }
}
