// Sending a change, reporting it, and undoing it.

import { post } from "./api.js";
import { lookForChanges } from "./live.js";
import { button } from "./parts.js";
import { toast } from "./toasts.js";

const MOST_NOTES = 3;

// Every change made in this tab, the latest last. One with no ticket cannot be undone. It is
// listed all the same, so that U does not reach past it to an earlier change.
const history = [];
const listeners = [];
const ownRevisions = new Map(); // "address revision" to the revision that this tab made of it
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
    const answer = await send(name, fields);
    const said = typeof sentence === "function" ? sentence(answer) : sentence;
    const entry = { ticket: answer.undo, address: answer.address, said };
    history.push(entry);
    const action = answer.undo && button("Undo", () => undo(entry), { symbol: "undo" });
    toast([said, ...(answer.notes ?? []).slice(0, MOST_NOTES)].join(" "), { action });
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
  const answer = await send("undo", fields).catch((error) => void refuse(error.message));
  if (!answer) return;
  drop();
  toast(`Undone: ${entry.said}`);
  announce("undo", fields, { ...answer, address: entry.address });
}

async function send(name, fields) {
  const answer = await post(name, withOwnRevisions(fields));
  for (const [address, before, after] of answer.revised ?? []) {
    ownRevisions.set(`${address} ${before}`, after);
    ownRevisions.delete(`${address} ${after}`);
  }
  return answer;
}

/** A memory that is still drawn as it was before this tab's own edit has not changed unseen. */
function withOwnRevisions(fields) {
  if ("recheck" in fields) return fields; // a proposal holds only for the revision that it saw
  if (fields.each) return { ...fields, each: fields.each.map(withOwnRevisions) };
  const revision = ownRevisions.get(`${fields.id} ${fields.revision}`);
  return revision ? withOwnRevisions({ ...fields, revision }) : fields;
}

function announce(name, fields, answer) {
  for (const listener of listeners) listener(name, fields, answer);
  lookForChanges();
}
