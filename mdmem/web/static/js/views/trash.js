// Forgotten memories, the latest first.

import * as actions from "../actions.js";
import { coalesced, get } from "../api.js";
import { el, redraw, whenChanged } from "../dom.js";
import { button, card, emptyState, pageHeader } from "../parts.js";
import { keepingPlace } from "./cards.js";

export function trashView() {
  let limit = 50;
  const body = el("div.stack", {});
  const lead = "Forgotten memories stay here, on this machine only. Agents are not given them.";

  const draw = whenChanged(({ rows, more }) => {
    const cards = rows.map((memory) =>
      el("div.box", {}, card(memory, actions.restore(memory), { linked: false })),
    );
    const empty = emptyState(
      "trash",
      "The trash is empty",
      el("p", {}, "A memory that you forget can be restored from here."),
    );
    keepingPlace(body, () =>
      redraw(
        body,
        rows.length ? cards : empty,
        more && el("div.more", {}, button("Show more", showMore)),
      ),
    );
  });
  const refresh = coalesced(async () => draw(await get("trash", { limit })));

  function showMore() {
    limit *= 2;
    refresh();
  }

  return { title: "Trash", node: el("div.page", {}, pageHeader("Trash", lead), body), refresh };
}
