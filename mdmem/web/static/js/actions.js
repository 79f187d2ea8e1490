// The buttons that act on a memory. Each change can be undone, or asks first.

import { change } from "./changes.js";
import { ask } from "./dialogs.js";
import { editMemory } from "./editor.js";
import { button } from "./parts.js";

function action(memory, label, symbol, key, run) {
  let isRunning = false;
  async function runOnce({ detail: clicks }) {
    // A double click is one wish, though the next memory's button may be there for its second half.
    if (isRunning || clicks > 1) return;
    isRunning = true;
    await run({ id: memory.address }).finally(() => (isRunning = false));
  }
  return button(label, runOnce, { symbol, key, focus: key });
}

export const edit = (memory) => action(memory, "Edit", "pencil", "e", ({ id }) => editMemory(id));

export const pin = (memory) =>
  action(memory, memory.pinned ? "Unpin" : "Pin", "pin", "p", ({ id }) => {
    const said = `${memory.pinned ? "Unpinned" : "Pinned"} ${memory.id}.`;
    return change("update", { id, keys: { pinned: !memory.pinned } }, said);
  });

export const confirm = (memory, label = "Confirm") =>
  action(memory, label, "check", "c", (fields) =>
    change("confirm", fields, `Confirmed ${memory.id}.`),
  );

export const finish = (memory) =>
  action(memory, "Mark done", "check", "d", ({ id }) =>
    change("update", { id, keys: { status: "done" } }, `Marked ${memory.id} as done.`),
  );

export const forget = (memory) =>
  action(memory, "Forget", "trash", "x", (fields) =>
    change("forget", fields, `Moved ${memory.id} to the trash.`),
  );

export const restore = (memory) =>
  action(memory, "Restore", "undo", "r", (fields) =>
    change("restore", fields, `Restored ${memory.id}.`),
  );

export const keepInsteadOf = (memory, other) =>
  action(memory, "Keep this one", "check", "s", ({ id }) =>
    change("supersede", { old: other.address, new: id }, `${memory.id} now supersedes ${other.id}.`),
  );

/** Makes the edits that the review queue proposed for this item. */
export const settle = ({ memories: [memory] }, edits, label) =>
  action(memory, label, null, "a", () =>
    change("settle", { edits }, `${label}: changed ${edits.map((edit) => edit.id).join(" and ")}.`),
  );

export const promote = (memory) =>
  action(memory, "Promote", "up", "m", async (fields) => {
    const said = `Promoted ${memory.id} to the team.`;
    const consequence = `\`${memory.id}\` moves into the repository, where the whole team reads it once it is committed. Undo does not cover this.`;
    if (!(await ask("Promote to the team?", consequence, "Promote"))) return;
    try {
      await change("promote", fields, said);
    } catch (error) {
      if (error.kind !== "credential") throw error;
      if (await ask("Promote a credential?", error.message, "It is no secret", "danger")) {
        await change("promote", { ...fields, allow_credentials: true }, said);
      }
    }
  });
