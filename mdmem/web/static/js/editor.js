// Adding and editing. It is a dialog of its own, which no refresh of the page touches.

import { coalesced, get, nullIfMissing, post } from "./api.js";
import { change } from "./changes.js";
import { ask, openDialog } from "./dialogs.js";
import { el, redraw } from "./dom.js";
import { createFields } from "./fields.js";
import { capitalised } from "./format.js";
import { badge, brief, button, notice, problems, withCode } from "./parts.js";
import { COMMAND_KEY } from "./shortcuts.js";
import { fetchOverview, overview } from "./store.js";

const RELATION_TONES = { conflict: "danger", duplicate: "warning" };
const PAUSE_MILLISECONDS = 200;

export const addMemory = (draft = "") => openEditor(null, draft);
export const editMemory = async (id) => openEditor(await get("memory", { id }));

async function openEditor(memory, draft) {
  if (!overview) await fetchOverview(); // it lists the types
  new Editor(memory, draft);
}

class Editor {
  #memory; // as it was when editing began; null for a new one
  #fields;
  #dialog;
  #trouble = el("div", { role: "alert" });
  #similar = el("section.similar", { "aria-label": "Similar memories" });
  #superseded = null;
  #isSaving = false;

  constructor(memory, draft) {
    this.#memory = memory;
    this.#fields = createFields(memory);
    const title = memory ? `Edit ${memory.id}` : "New memory";
    this.#dialog = openDialog("editor", title, this.#form(), () => this.#dismiss());
    this.#fields.text.focus();
    if (!memory) this.#showSimilarWhileTyping(draft);

    const warn = (event) => this.#isEdited() && event.preventDefault();
    addEventListener("beforeunload", warn);
    this.#dialog.addEventListener("close", () => removeEventListener("beforeunload", warn));
  }

  #form() {
    const onsubmit = (event) => {
      event.preventDefault();
      this.#save();
    };
    const onkeydown = (event) => {
      const isCommand = event.ctrlKey || event.metaKey;
      if (event.key === "Enter" && isCommand && !event.isComposing) onsubmit(event);
    };
    const [text, ...keys] = this.#fields.nodes;
    const faults = this.#memory && problems(this.#memory);
    return el(
      "form",
      { onsubmit, onkeydown },
      el("div.editor-body", {}, this.#trouble, faults, text, this.#similar, keys),
      el(
        "footer",
        {},
        el("span.note.keys", {}, el("kbd", {}, COMMAND_KEY), el("kbd", {}, "Enter"), " saves"),
        button("Cancel", () => this.#dismiss()),
        el("button.button.primary", { type: "submit" }, "Save"),
      ),
    );
  }

  #isEdited() {
    return Object.keys(this.#fields.edited()).length > 0;
  }

  async #dismiss() {
    const isSure =
      !this.#isEdited() ||
      (await ask("Discard what you typed?", "It has not been saved.", "Discard", "danger"));
    if (isSure) this.#dialog.close();
  }

  /** `consent` holds what the person agreed to after a refusal. */
  async #save(consent = {}) {
    if (this.#isSaving) return;
    this.#isSaving = true;
    try {
      await (this.#memory && !consent.asNew ? this.#update(consent) : this.#add(consent));
      this.#dialog.close();
    } catch (error) {
      redraw(this.#trouble, await this.#wayForward(error, consent));
      this.#trouble.scrollIntoView({ block: "nearest" });
    } finally {
      this.#isSaving = false;
    }
  }

  async #update(consent) {
    if (!this.#isEdited()) return;
    const { address, id, revision } = this.#memory;
    const { text, ...keys } = this.#fields.edited();
    await change("update", { id: address, text, keys, revision, ...consent }, `Saved ${id}.`);
  }

  async #add(consent) {
    const {
      text,
      scope = this.#memory.scope,
      supersedes,
      superseded_by,
      ...keys
    } = this.#fields.all();
    const fields = { text, scope, keys, supersedes: this.#superseded, ...consent };
    await change("add", fields, ({ action }) =>
      action === "created"
        ? "Saved the new memory."
        : "A memory already says that, and was reinforced.",
    );
  }

  async #wayForward(error, consent) {
    const retry = (label, more) =>
      el(
        "div.buttons",
        {},
        button(label, () => this.#save({ ...consent, ...more })),
      );
    const said = el("p", {}, withCode(capitalised(error.message)));
    if (error.kind === "credential") {
      return notice("danger", said, retry("It is no secret: save", { allow_credentials: true }));
    }
    if (!this.#memory || !["changed", "missing"].includes(error.kind))
      return notice("danger", said);

    const current = await get("memory", { id: this.#memory.address }).catch(nullIfMissing);
    if (!current) {
      const gone = el(
        "p",
        {},
        "The file was moved or deleted while you were editing. What you typed is still here.",
      );
      return notice("warning", gone, retry("Save as a new memory", { asNew: true }));
    }
    const edited = Object.keys(this.#fields.edited());
    return notice(
      "warning",
      el(
        "p",
        {},
        el("strong", {}, "The file changed while you were editing,"),
        " so nothing was saved. It now says:",
      ),
      el("pre", {}, [current.text, ...this.#changedKeys(current)].join("\n")),
      el("p", {}, `What you typed is still below. Saving it replaces only: ${edited.join(", ")}.`),
      retry("Save my changes over it", { revision: current.revision }),
    );
  }

  #changedKeys(current) {
    return Object.keys(this.#fields.all())
      .filter((key) => key !== "text" && String(current[key]) !== String(this.#memory[key]))
      .map((key) => `${key}: ${current[key] ?? ""}`);
  }

  #showSimilarWhileTyping(draft) {
    const { text } = this.#fields;
    const load = coalesced(async () => {
      // Only advice: saving reports whatever is wrong.
      const { rows } = await post("similar", { text: text.value }).catch(() => ({ rows: [] }));
      if (!rows.some((row) => row.address === this.#superseded)) this.#superseded = null;
      redraw(
        this.#similar,
        rows.length > 0 && el("h3", {}, "Similar memories"),
        rows.map((row) => this.#neighbour(row)),
      );
    });
    let pause;
    text.addEventListener("input", () => {
      clearTimeout(pause);
      pause = setTimeout(load, PAUSE_MILLISECONDS);
    });
    text.value = draft;
    if (draft) load();
  }

  #neighbour(row) {
    const onchange = ({ target }) => {
      this.#superseded = target.checked ? row.address : null;
      for (const other of this.#similar.querySelectorAll("input"))
        other.checked &&= other === target;
    };
    const checked = row.address === this.#superseded;
    const tick = el("input", {
      type: "checkbox",
      checked,
      onchange,
      "aria-label": `Supersede ${row.id}`,
      "data-focus": `supersede ${row.address}`,
    });
    const note = [badge(row.relation, RELATION_TONES[row.relation]), " ", row.reason];
    return el(
      "div.neighbour",
      {},
      brief(row, note, { target: "_blank" }),
      el("label.tick", {}, tick, "Supersede"),
    );
  }
}
