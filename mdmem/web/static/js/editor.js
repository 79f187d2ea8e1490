// Adding, replacing and editing a memory in a form.

import { get, nullIfMissing } from "./api.js";
import { NOTHING_CHANGED, change } from "./changes.js";
import { el } from "./dom.js";
import { EditorDialog } from "./editor-dialog.js";
import { CORRECTABLE, createFields, valueIn } from "./fields.js";
import { FileEditor } from "./file-editor.js";
import { counted, named } from "./format.js";
import { button, problems } from "./parts.js";
import { fetchOverview, overview } from "./store.js";
import { createSuperseding } from "./superseding.js";
import { toast } from "./toasts.js";

export async function addMemory(text = "") {
  if (!overview) await fetchOverview(); // it lists the keys
  new NewMemory({ text, type: "fact" });
}

export async function replaceMemory(id) {
  const [memory] = await Promise.all([get("memory", { id }), overview ?? fetchOverview()]);
  // With its date, the successor of an expired memory would be retired at once.
  new NewMemory(
    { ...memory, problems: [], expires: memory.expired ? null : memory.expires },
    memory,
  );
}

/** The form opens with the words `selected`, if its text has them. */
export async function editMemory(id, { asText, selected } = {}) {
  const [memory, file] = await Promise.all([
    get("memory", { id }),
    get("file", { id }),
    overview ?? fetchOverview(),
  ]);
  const fitsForm = memory.problems.every((problem) => CORRECTABLE.includes(problem.key));
  if (fitsForm && !asText) new MemoryEditor(memory, file, selected);
  else new FileEditor(memory, file);
}

class NewMemory extends EditorDialog {
  /** `original` is the memory that it starts as a copy of, if any. */
  constructor(values, original) {
    super();
    this.original = original;
    const superseded = original ? [original] : [];
    this.fields = createFields(values, { isNew: true });
    this.superseding = createSuperseding(this.fields.text, superseded, this.fields.setSuperseding);
    const [title, text, ...keys] = this.fields.nodes;
    this.open(original ? `Replace ${original.id}` : "New memory", [
      title,
      text,
      this.superseding.nodes,
      keys,
    ]);
    this.fields.text.focus();
  }

  isEdited() {
    return this.fields.isEdited();
  }

  async write(consent) {
    const { text, scope, ...keys } = this.fields.all();
    const ticked = this.superseding.ticked();
    const original = this.original?.address;
    if (!this.isEdited() && ticked.length === 1 && ticked[0].address === original) {
      return toast(NOTHING_CHANGED);
    }
    const fields = {
      original,
      text,
      scope: scope || null,
      keys,
      supersedes: ticked.map((row) => row.address),
    };
    await change("add", { ...fields, ...consent }, (answer) => {
      const retired = ticked.filter((row) => row.address !== answer.address);
      const names = retired.length > 2 ? counted(retired.length) : retired.map(named).join(" and ");
      return [addedSentence(answer), names && `It supersedes ${names}.`].join(" ").trim();
    });
  }
}

function addedSentence({ action, address }) {
  if (action !== "created") return "A memory already says that, and was reinforced.";
  return address.startsWith("team:")
    ? "Saved the new memory."
    : "Saved the new memory, for you only.";
}

class MemoryEditor extends EditorDialog {
  constructor(memory, file, selected) {
    super();
    Object.assign(this, { memory, file, fields: createFields(memory, { isNew: false }) });
    const asText = button("Edit as text", () => this.#editAsText(), { style: "quiet" });
    this.open(`Edit ${memory.id}`, [problems(memory), this.fields.nodes], asText);
    const { text } = this.fields;
    const start = selected ? text.value.indexOf(selected) : -1;
    // On focus, Chromium scrolls to a caret but not to a range.
    if (start >= 0) text.setSelectionRange(start, start);
    text.focus();
    if (start >= 0) text.selectionEnd += selected.length;
  }

  async #editAsText() {
    if (await this.dismiss()) new FileEditor(this.memory, this.file);
  }

  isEdited() {
    return this.fields.isEdited();
  }

  async write({ asNew, ...consent }) {
    const { address, scope, revision } = this.memory;
    const { text, ...keys } = this.fields.toWrite();
    if (asNew) {
      await change(
        "recreate",
        { scope, content: this.file.content, text, keys, ...consent },
        `Saved ${named(this.memory)} again.`,
      );
    } else {
      await change(
        "update",
        { id: address, revision, text, keys, ...consent },
        (saved) => `Saved ${named(saved)}.`,
      );
    }
  }

  async reload() {
    const current = await get("memory", { id: this.memory.address }).catch(nullIfMissing);
    if (!current) return null;
    const changedKeys = Object.keys(this.fields.all())
      .filter(
        (key) =>
          key !== "text" && String(valueIn(current, key)) !== String(valueIn(this.memory, key)),
      )
      .map((key) => `${key}: ${valueIn(current, key) ?? ""}`);
    this.fields.follow(current);
    const replaced = el("span", {});
    const listEdits = () => {
      replaced.textContent = `Saving it replaces only: ${Object.keys(this.fields.toWrite()).join(", ") || "nothing"}.`;
    };
    this.form.oninput = listEdits;
    listEdits();
    return {
      revision: current.revision,
      content: [current.text, ...changedKeys].join("\n"),
      replaced,
    };
  }
}
