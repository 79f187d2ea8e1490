// The buttons that act on one memory, or on several. Each change can be undone, or asks first.

import { change } from "./changes.js";
import { ask } from "./dialogs.js";
import { el } from "./dom.js";
import { EditorDialog } from "./editor-dialog.js";
import { editMemory, replaceMemory } from "./editor.js";
import { counted, named } from "./format.js";
import { parseList } from "./lists.js";
import { refreshNow } from "./live.js";
import { button, field } from "./parts.js";

/** With the revision that was shown, so that the server refuses a file that has changed since. */
const shown = ({ address, revision, version }) => ({ id: address, revision, version });
const subject = (memories) =>
  memories.length === 1 ? named(memories[0]) : counted(memories.length);

/** `target` is a memory or a list of them. Those of other stores are read-only, and left out. */
function action(target, label, symbol, key, run) {
  const memories = [target].flat().filter((memory) => memory.scope !== "shared");
  return memories.length > 0 && singleClickButton(label, symbol, key, () => run(memories));
}

function singleClickButton(label, symbol, key, run) {
  let isRunning = false;
  async function runOnce({ detail: clicks }) {
    // The next memory's button may be in this place for the second half of a double click.
    if (isRunning || clicks > 1) return;
    isRunning = true;
    await run().finally(() => (isRunning = false));
  }
  return button(label, runOnce, { symbol, key, focus: key ?? label });
}

/** One change, however many memories. `sentence` is given the words that name them. */
function changeAll(name, memories, sentence, fields = {}, consent = {}) {
  const each = memories.map((memory) => ({ ...shown(memory), ...fields }));
  return change("batch", { name, each, ...consent }, sentence(subject(memories)));
}

/** A key that is pressed twice finds its memory gone. An error would displace the Undo notice. */
function moveAll(name, memories, sentence) {
  return changeAll(name, memories, sentence).catch((error) => {
    if (error.kind !== "missing" || memories.length > 1) throw error;
    refreshNow();
  });
}

export const edit = (memory, options) =>
  action(memory, "Edit", "pencil", "e", () => editMemory(memory.address, options));

export const replace = (memory) =>
  action(memory, "Replace", "replace", "r", () => replaceMemory(memory.address));

export function pin(target) {
  const pinned = ![target].flat().every((memory) => memory.pinned);
  const sentence = (words) => `${pinned ? "Pinned" : "Unpinned"} ${words}.`;
  return action(target, pinned ? "Pin" : "Unpin", "pin", "p", (memories) =>
    changeAll("set", memories, sentence, { keys: { pinned } }),
  );
}

export const confirm = (target, label = "Confirm", key = "c") =>
  action(target, label, "check", key, (memories) =>
    changeAll("confirm", memories, (words) => `Confirmed ${words}.`),
  );

export const finish = (target, label = "Mark done", key = "d") =>
  action(target, label, "check", key, (memories) =>
    changeAll("set", memories, (words) => `Marked ${words} as done.`, { keys: { status: "done" } }),
  );

export const forget = (target, label = "Forget", key = "x") =>
  action(target, label, "trash", key, (memories) =>
    moveAll("forget", memories, (words) => `Moved ${words} to the trash.`),
  );

export const restore = (target) =>
  action(target, "Restore", "undo", "r", (memories) =>
    moveAll("restore", memories, (words) => `Restored ${words}.`),
  );

export const tag = (target) =>
  action(target, "Tags", "tag", null, async (memories) => new TagsDialog(memories));

class TagsDialog extends EditorDialog {
  constructor(memories) {
    super();
    const input = () => el("input", { placeholder: "Separated by commas", autocomplete: "off" });
    Object.assign(this, { memories, inputs: { "tags+": input(), "tags-": input() } });
    const [add, remove] = Object.values(this.inputs);
    this.open(`Tags of ${subject(memories)}`, [field("Add", add), field("Remove", remove)]);
    add.focus();
  }

  #keys() {
    const lists = Object.entries(this.inputs).map(([key, { value }]) => [key, parseList(value)]);
    return lists.filter(([, tags]) => tags.length > 0);
  }

  isEdited() {
    return this.#keys().length > 0;
  }

  /** With no revision: adding or removing a tag loses no other edit. */
  async write(consent) {
    const fields = { keys: Object.fromEntries(this.#keys()), revision: null };
    const sentence = (words) => `Changed the tags of ${words}.`;
    await changeAll("set", this.memories, sentence, fields, consent);
  }
}

export const keepInsteadOf = (memory, other, { merge }) =>
  action(memory, "Keep this one", "check", "s", () =>
    change(
      "supersede",
      {
        old: other.address,
        old_revision: other.revision,
        new: memory.address,
        new_revision: memory.revision,
        merge,
      },
      `${named(memory)} now supersedes ${named(other)}.`,
    ),
  );

/** Makes the edits that the review queue proposed for this item. */
export const settle = ({ memories }, fields, [label, sentence]) => {
  const [first, second] = memories.map(named);
  const said = sentence.replace(/\{(first|second)\}/g, (_, which) => ({ first, second })[which]);
  return singleClickButton(label, null, "a", () =>
    change("batch", { name: "set", ...fields }, said),
  );
};

export const rewriteRenamed = (memory) =>
  action(memory, "Use the new names", "pencil", "a", () =>
    change("rewrite-renamed", shown(memory), `Updated the names in ${named(memory)}.`),
  );

export const unlink = (memory) =>
  action(memory, "Make it plain text", null, "a", (memories) =>
    changeAll("unlink", memories, (words) => `Removed the dead links from ${words}.`),
  );

export function promote(target, label = "Promote", key = "m") {
  const notInTeam = [target].flat().filter((memory) => memory.scope !== "team");
  return action(notInTeam, label, "up", key, async (memories) => {
    const consequence = `This moves ${subject(memories)} into the repository, for the whole team to read after the next commit. Undo does not cover it.`;
    if (!(await ask("Promote to the team?", consequence, "Promote"))) return;
    const send = (consent) =>
      changeAll("promote", memories, (words) => `Promoted ${words} to the team.`, {}, consent);
    try {
      await send({});
    } catch (error) {
      if (error.kind !== "credential" || memories.length > 1) throw error;
      if (await ask("Promote a credential?", error.message, "It is no secret", "danger")) {
        await send({ allow_credentials: true });
      }
    }
  });
}
