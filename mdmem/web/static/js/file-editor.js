// Editing a memory's whole file as text, which repairs what the form cannot show.

import { get, nullIfMissing } from "./api.js";
import { change } from "./changes.js";
import { el, languageOf, redraw } from "./dom.js";
import { EditorDialog } from "./editor-dialog.js";
import { named } from "./format.js";
import { button, field, notice, withCode } from "./parts.js";

/** `typed` with each line of `before` that it still holds replaced by that line of `after`. */
function reread(typed, before, after) {
  const lines = after.split("\n");
  let [done, rest] = ["", typed];
  for (const [place, line] of before.split("\n").entries()) {
    const at = line === lines[place] ? -1 : rest.indexOf(line);
    if (at < 0) continue;
    done += rest.slice(0, at) + (lines[place] ?? "");
    rest = rest.slice(at + line.length);
  }
  return done + rest;
}

export class FileEditor extends EditorDialog {
  #saved = "";
  #problems = el("div.stack", {});
  #area = el("textarea.file", { rows: 18, spellcheck: "false" });

  constructor(memory, file) {
    super();
    Object.assign(this, { memory, file });
    this.#show(file.content);
    this.#showProblems(memory.problems);
    this.open(`Edit ${memory.id}`, [
      this.#problems,
      this.#encodingChoice(file),
      field("File", this.#area),
    ]);
    this.#goToLine(memory.problems[0]?.line ?? 1);
  }

  /** Shows another reading of the file, and keeps what was typed among its lines. */
  #show(content) {
    const saved = content.replace(/\r\n?/g, "\n"); // as a text field has it
    const value = this.isEdited() ? reread(this.#area.value, this.#saved, saved) : saved;
    Object.assign(this.#area, { value, lang: languageOf(value) ?? "" });
    this.#saved = saved;
  }

  #showProblems(problems, lead) {
    const line = ({ line, message }) =>
      el(
        "p",
        {},
        button(`Line ${line}`, () => this.#goToLine(line), { style: "link" }),
        ": ",
        withCode(`${message}.`),
      );
    redraw(
      this.#problems,
      problems.length > 0 &&
        notice("danger", lead && el("p", {}, el("strong", {}, lead)), problems.map(line)),
    );
  }

  /** For a file that is not UTF-8. The user can see which encoding gives the right letters. */
  #encodingChoice({ encodings, encoding }) {
    const onchange = async ({ target }) => {
      const { content } = await get("file", { id: this.memory.address, encoding: target.value });
      this.#show(content);
    };
    const options = encodings.map((each) => el("option", { selected: each === encoding }, each));
    return (
      options.length > 0 &&
      field("Read it as (it is saved as UTF-8)", el("select", { onchange }, options))
    );
  }

  #goToLine(line) {
    const area = this.#area;
    const start = area.value.split("\n", line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    area.blur(); // focusing scrolls to the caret
    area.setSelectionRange(start, start);
    area.focus();
  }

  isEdited() {
    return this.#area.value !== this.#saved;
  }

  async write({ asNew, ...consent }) {
    const { address, scope } = this.memory;
    const content = this.#area.value;
    const sentence = (saved) =>
      `Saved ${named(saved)}${saved.problems.length ? ", which is still broken" : ""}.`;
    const saved = await (asNew
      ? change("recreate", { scope, content, ...consent }, sentence)
      : change(
          "overwrite",
          { id: address, revision: this.file.revision, content, ...consent },
          sentence,
        ));
    [this.memory, this.file, this.#saved] = [saved, { content, revision: saved.revision }, content];
    this.#showProblems(
      saved.problems,
      `${saved.is_changed ? "Saved, but it" : "It"} is still broken.`,
    );
    return saved.problems.length > 0;
  }

  async reload() {
    const file = await get("file", { id: this.memory.address }).catch(nullIfMissing);
    return file && { ...file, replaced: "Saving it replaces the whole file." };
  }
}
