// What an agent would be given for a prompt, a file, a command or an error, and what is left out.

import { coalesced, post } from "../api.js";
import { el, languageOf, redraw, whenChanged } from "../dom.js";
import { capitalised, number } from "../format.js";
import { parseList } from "../lists.js";
import { badge, brief, button, field, heading, pageHeader } from "../parts.js";

const PAGE = 50;

export function previewView() {
  let limit = PAGE;

  // Kept for this tab, and out of the address: a prompt may hold a secret.
  function control(name, tag, attributes) {
    function oninput(event) {
      sessionStorage.setItem(`preview ${name}`, node.value);
      if (!event.isComposing) refresh();
    }
    const node = el(tag, {
      oninput,
      oncompositionend: oninput,
      autocomplete: "off",
      ...attributes,
    });
    node.value = sessionStorage.getItem(`preview ${name}`) ?? "";
    return node;
  }

  const prompt = control("prompt", "textarea", {
    rows: 3,
    placeholder:
      "What you would ask your agent. Leave everything empty to see how a conversation opens.",
  });
  const paths = control("paths", "input", { placeholder: "src/cart.py, src/app.ts" });
  const command = control("command", "textarea", { rows: 2, placeholder: "npm test" });
  const error = control("error", "textarea", { rows: 2, placeholder: "ECONNREFUSED 5432" });
  const result = el("div.preview-result", {});

  const draw = whenChanged((context, isOpening) =>
    redraw(result, block(context, isOpening), memories(context, showAll)),
  );
  const refresh = coalesced(async () => {
    const fields = {
      prompt: prompt.value,
      paths: parseList(paths.value),
      command: command.value,
      error: error.value,
    };
    const isOpening = !Object.values(fields).join("").trim();
    draw(await post("preview", { ...fields, limit }), isOpening);
  });

  function showAll(count) {
    limit = count;
    refresh();
  }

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
      field("Prompt", prompt),
      field("Files that the agent works on", paths),
      field("A command that it runs", command),
      field("An error that it hits", error),
    ),
    result,
  );
  return { title: "Preview", node, refresh };
}

function block({ text, tokens, budget, save_hint, omitted }, isOpening) {
  const cause = omitted.some((memory) => memory.is_withheld)
    ? "What matches is withheld, for the reasons under Left out."
    : "No memory is relevant enough, so the prompt goes to the agent as it is.";
  const nothing = isOpening ? "Pin a memory to have it open every conversation." : cause;
  return el(
    "div.sections",
    {},
    el(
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
          tokens > budget && ". What paths or triggers ask for may pass the budget.",
        ),
        text
          ? el("pre.block", { lang: languageOf(text) }, text)
          : el("p.nothing", {}, `Nothing. ${nothing}`),
      ),
    ),
    save_hint &&
      el(
        "section",
        { "aria-label": "Hint to save" },
        heading("Hooks add a hint to save"),
        el("div.box", {}, el("pre.block", {}, save_hint)),
      ),
  );
}

function memories(
  { memories, pointers, contents, contents_count, omitted, omitted_count },
  showAll,
) {
  const group = (title, count, briefs) =>
    el(
      "section",
      { "aria-label": title },
      heading(title, number(count)),
      el("div.box", {}, briefs.length ? briefs : el("p.nothing", {}, "None")),
      count > briefs.length &&
        el(
          "div.more",
          {},
          button(`Show all ${number(count)}`, () => showAll(count)),
        ),
    );
  const plain = (memory) => brief(memory);
  const leftOut = (memory) => brief(memory, badge(capitalised(memory.reason), "warning"));
  return el(
    "div.sections",
    {},
    group("Included", memories.length, memories.map(plain)),
    pointers.length > 0 && group("Pointed to in one line", pointers.length, pointers.map(plain)),
    group("Left out", omitted_count, omitted.map(leftOut)),
    contents_count > 0 && group("Listed in the contents", contents_count, contents.map(plain)),
  );
}
