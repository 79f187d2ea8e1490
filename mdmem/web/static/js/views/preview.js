// What an agent would be given for a prompt, and what would be left out.

import { coalesced, post } from "../api.js";
import { el, languageOf, redraw, whenChanged } from "../dom.js";
import { capitalised, number } from "../format.js";
import { badge, brief, heading, pageHeader } from "../parts.js";

export function previewView() {
  const oninput = (event) => event.isComposing || refresh();
  const typing = { oninput, oncompositionend: oninput };
  const prompt = el("textarea", {
    rows: 3,
    placeholder: "What you would ask your agent. Leave it empty to see how a conversation opens.",
    ...typing,
  });
  const paths = el("input", {
    placeholder: "Optional, separated by commas",
    autocomplete: "off",
    ...typing,
  });
  const result = el("div.preview-result", {});

  const draw = whenChanged((context, isOpening) =>
    redraw(result, block(context, isOpening), memories(context)),
  );
  const refresh = coalesced(async () => {
    const fields = { prompt: prompt.value, paths: paths.value };
    draw(await post("preview", fields), !(fields.prompt + fields.paths).trim());
  });

  const node = el(
    "div.page",
    {},
    pageHeader(
      "Preview",
      "Exactly what an agent would be given. Looking here does not count as use.",
    ),
    el(
      "div.preview-form",
      {},
      el("label.field", {}, el("span", {}, "Prompt"), prompt),
      el("label.field", {}, el("span", {}, "Files that the agent works on"), paths),
    ),
    result,
  );
  return { title: "Preview", node, refresh };
}

function block({ text, tokens, budget }, isOpening) {
  const nothing = isOpening
    ? "Nothing. Pin a memory to have it open every conversation."
    : "Nothing. No memory is relevant enough, so the prompt goes to the agent as it is.";
  return el(
    "section",
    { "aria-label": "The block" },
    heading(isOpening ? "A conversation opens with" : "The agent is given"),
    el(
      "div.box",
      {},
      el(
        "p.reason.budget",
        {},
        el("progress", { value: tokens, max: budget, "aria-label": "Share of the token budget" }),
        `About ${number(tokens)} of ${number(budget)} tokens`,
      ),
      text ? el("pre.block", { lang: languageOf(text) }, text) : el("p.nothing", {}, nothing),
    ),
  );
}

function memories(context) {
  const group = (title, count, briefs) =>
    el(
      "section",
      { "aria-label": title },
      heading(title, number(count)),
      el("div.box", {}, briefs.length ? briefs : el("p.nothing", {}, "None")),
    );
  const leftOut = context.omitted.map((each) =>
    brief(each, badge(capitalised(each.reason), "warning")),
  );
  return el(
    "div.sections",
    {},
    group(
      "Included",
      context.memories.length,
      context.memories.map((memory) => brief(memory)),
    ),
    group("Left out", context.omitted_count, leftOut),
  );
}
