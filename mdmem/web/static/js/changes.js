// Sending a change, reporting it, and undoing it.

import { post } from "./api.js";
import { lookForChanges } from "./live.js";
import { button } from "./parts.js";
import { toast } from "./toasts.js";

export const NOTHING_CHANGED = "Nothing changed.";
const MOST_NOTES = 3;

// Every change made in this tab, the latest last. One with no ticket cannot be undone. It is
// listed all the same, so that U does not reach past it to an earlier change.
const history = [];
const listeners = [];
let queue = Promise.resolve();
let isUndoing = false;

/** The listener is told of each change made on this page: its call's name, fields and answer. */
export const onOwnChange = (listener) => listeners.push(listener);

/** Changes run in the order in which they were asked for, however slow the server is. */
function inTurn(task) {
  const result = queue.then(task);
  queue = result.catch(() => {});
  return result;
}

/** `sentence` may be a function of the answer. */
export const change = (name, fields, sentence) =>
  inTurn(async () => {
    const answer = await post(name, fields);
    const said = typeof sentence === "function" ? sentence(answer) : sentence;
    const entry = { ticket: answer.undo, address: answer.address, said };
    if (answer.is_changed) history.push(entry);
    const action = answer.undo && button("Undo", () => undo(entry), { symbol: "undo" });
    // A restatement changes no file, but counts as use.
    const outcome = answer.is_changed || name === "add" ? said : NOTHING_CHANGED;
    toast(withNotes(outcome, answer), { action, stays: answer.notes.length > 0 });
    announce(name, fields, answer);
    return answer;
  });

/** Without `entry`, the latest change. A request made while one is running is the same request. */
export async function undo(entry) {
  if (isUndoing) return;
  isUndoing = true;
  await inTurn(() => undoEntry(entry ?? history.at(-1))).finally(() => (isUndoing = false));
}

async function undoEntry(entry) {
  if (!history.includes(entry)) return toast("There is nothing to undo.");
  const drop = () => history.splice(history.indexOf(entry), 1);
  function refuse(reason) {
    function skip() {
      drop();
      toast(history.length ? `The next undo is for: ${history.at(-1).said}` : "Left as it is.");
    }
    toast(reason, { action: button("Skip it", skip), isError: true });
  }

  if (!entry.ticket) return refuse(`The last change cannot be undone: ${entry.said}`);
  const fields = { ticket: entry.ticket };
  const answer = await post("undo", fields).catch((error) => void refuse(error.message));
  if (!answer) return;
  drop();
  toast(withNotes(`Undone: ${entry.said}`, answer));
  announce("undo", fields, { ...answer, address: entry.address });
}

function withNotes(sentence, { notes }) {
  const more = notes.length > MOST_NOTES && `And ${notes.length - MOST_NOTES} more.`;
  return [sentence, ...notes.slice(0, MOST_NOTES), more].filter(Boolean).join(" ");
}

function announce(name, fields, answer) {
  for (const listener of listeners) listener(name, fields, answer);
  lookForChanges();
}
