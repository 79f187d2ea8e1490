// Sending a change, telling of it, and taking it back.

import { post } from "./api.js";
import { lookForChanges } from "./live.js";
import { button } from "./parts.js";
import { toast } from "./toasts.js";

const undoable = []; // `id` is the memory to return to
const listeners = [];

/** The listener is told of each change made on this page: its call's name, fields and answer. */
export const onOwnChange = (listener) => listeners.push(listener);

/** `sentence` may be a function of the answer. */
export async function change(name, fields, sentence) {
  const answer = await post(name, fields);
  const said = typeof sentence === "function" ? sentence(answer) : sentence;
  if (answer.undo)
    undoable.push({ ticket: answer.undo, said, id: name === "add" ? null : answer.address });
  const action = answer.undo && button("Undo", undo, { symbol: "undo" });
  toast([said, ...(answer.notes ?? [])].join(" "), { action });
  for (const listener of listeners) listener(name, fields, answer);
  lookForChanges();
  return answer;
}

export async function undo() {
  const last = undoable.pop();
  if (last) await change("undo", { ticket: last.ticket, id: last.id }, `Undone: ${last.said}`);
  else toast("There is nothing to undo.");
}
