// Small pieces that several views share.

import { el, icon, languageOf, markdown } from "./dom.js";
import { day } from "./format.js";
import { memoryLink } from "./route.js";

/** `key` is the shortcut that presses it. */
export function button(label, onclick, { symbol, key, style, focus = label } = {}) {
  const title = key && `${label} (${key.toUpperCase()})`;
  const attributes = { type: "button", onclick, title, "data-key": key, "data-focus": focus };
  return el(
    style ? `button.button.${style}` : "button.button",
    attributes,
    symbol && icon(symbol),
    label,
  );
}

export const iconButton = (label, symbol, onclick) =>
  el(
    "button.button.quiet.square",
    { type: "button", onclick, title: label, "aria-label": label, "data-focus": label },
    icon(symbol),
  );

export const field = (label, control) => el("label.field", {}, el("span", {}, label), control);

export const badge = (text, tone) => el("span.badge", { "data-tone": tone }, text);

/** A message in which `backticks` mark a command. */
export const withCode = (message) =>
  message.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part));

export const notice = (tone, ...content) =>
  el("div.notice", { "data-tone": tone }, icon("alert"), el("div", {}, content));

export const problems = (memory) =>
  memory.problems.map(({ line, message }) =>
    notice("danger", el("strong", {}, `Line ${line}: `), withCode(`${message}.`)),
  );

export const emptyState = (symbol, title, ...content) =>
  el("div.empty", {}, icon(symbol), el("h2", {}, title), content);

export const pageHeader = (title, lead) =>
  el("header.page-header", {}, el("h1", {}, title), el("p", {}, lead));

export const heading = (title, count) =>
  el("h2.heading", {}, title, count !== undefined && el("span.count", {}, count));

const marked = (pieces) =>
  pieces.map(([text, isMatch, isCode]) => {
    const node = isMatch ? el("mark", {}, text) : text;
    return isCode ? el("code", {}, node) : node;
  });

/** A memory's title, if it has one of its own, and the start or the matching part of its text. */
export function summary({ title_line: title = [], snippet }) {
  const line = (style, pieces) => el(style, { lang: languageOf(pieces.join("")) }, marked(pieces));
  if (title.length + snippet.length === 0) return el("span.snippet", {}, el("em", {}, "No text"));
  return [
    title.length > 0 && line("span.snippet.title", title),
    snippet.length > 0 && line("span.snippet", snippet),
  ];
}

function placeOf({ scope, origin, line }) {
  if (line) return `${origin}:${line}`;
  return origin ? `shared: ${origin}` : scope;
}

/** The type, and whatever sets a memory apart from an ordinary one of the team. */
export const badges = (memory) => [
  el("span.type", { "data-type": memory.type }, memory.type),
  memory.pinned && el("span.pinned", {}, icon("pin"), "pinned"),
  memory.scope !== "team" && badge(placeOf(memory), "accent"),
  memory.is_guess && badge("guess", "warning"),
  memory.type === "todo" && memory.status === "done" && badge("done", "good"),
  memory.retired && badge("retired"),
  memory.broken && badge("broken", "danger"),
];

export const labels = (memory) =>
  el(
    "span.labels",
    {},
    badges(memory),
    el("span.tag-names", {}, marked(memory.tag_line)),
    el("span.date", {}, day(memory.created)),
  );

/** A memory in brief that leads to the whole of it. */
export function brief(memory, note, attributes = {}) {
  const href = memory.address && memoryLink(memory.address);
  return el(
    "a.brief",
    { href, "data-focus": memory.address, ...attributes },
    el("span.summary", {}, summary(memory)),
    note ? el("span.note", {}, note) : labels(memory),
  );
}

/** Above the text, unless the text opens with it. */
export const title = ({ heading }) =>
  heading.length > 0 && el("h3.title", { lang: languageOf(heading.join("")) }, marked(heading));

/** A memory with its buttons. J and K move between cards, and keys press the focused one's. */
export const card = (memory, buttons, { linked = true, note = `from ${memory.source}` } = {}) =>
  el(
    "article.card",
    { tabindex: -1, "data-item": true, "data-focus": memory.address, "aria-label": memory.id },
    el(
      "div.card-head",
      {},
      el(linked ? "a.id" : "span.id", { href: linked && memoryLink(memory.address) }, memory.id),
      el("span.note", { title: note }, note),
    ),
    title(memory),
    markdown(memory.html),
    (memory.paths.length + memory.triggers.length > 0 || memory.expires) &&
      el(
        "p.note.applies",
        {},
        memory.paths.length > 0 && ["About", memory.paths.map((path) => el("code", {}, path))],
        memory.triggers.length > 0 && ["On", memory.triggers.map((each) => el("code", {}, each))],
        memory.expires && el("span", {}, `Expires ${day(memory.expires)}`),
      ),
    labels(memory),
    el("div.buttons", {}, buttons),
  );
