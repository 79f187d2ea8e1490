// The editor's controls. Values go to the server as typed; the store reads and checks them.

import { el, languageOf } from "./dom.js";
import { overview } from "./store.js";

const SCOPE_NAMES = {
  team: "Team: committed and shared",
  local: "Local: only me, this project",
  user: "User: only me, every project",
};
const NEW_MEMORY = { text: "", scope: "team", type: "fact" };

export function createFields(memory) {
  const values = memory ?? NEW_MEMORY;
  const controls = {};

  function control(name, node) {
    node.name = name;
    if (node.type === "checkbox") node.checked = Boolean(values[name]);
    else node.value = [values[name] ?? ""].flat().join(", ");
    return (controls[name] = node);
  }

  const labelled = (label, node) => el("label.field", {}, el("span", {}, label), node);
  const input = (name, label, placeholder) =>
    labelled(label, control(name, el("input", { placeholder, autocomplete: "off" })));
  const select = (name, label, options) => {
    const nodes = options.map(([value, text = value]) => el("option", { value }, text));
    return labelled(label, control(name, el("select", {}, nodes)));
  };

  const types = new Set([
    ...overview.types,
    values.type,
    ...Object.keys(overview.by_type).slice(0, 20),
  ]);
  const placeholder = "One fact, worded to stand alone. Markdown works.";
  const text = control(
    "text",
    el("textarea", { rows: 7, placeholder, lang: languageOf(values.text) }),
  );
  const nodes = [
    labelled("Text", text),
    el(
      "div.field-grid",
      {},
      select(
        "type",
        "Type",
        [...types].map((type) => [type]),
      ),
      input("tags", "Tags", "Separated by commas"),
      memory
        ? memory.type === "todo" && input("status", "Status", "open or done")
        : select(
            "scope",
            "Scope",
            overview.scopes.map((scope) => [scope, SCOPE_NAMES[scope]]),
          ),
      el(
        "label.tick",
        {},
        control("pinned", el("input", { type: "checkbox" })),
        "Pinned: opens every conversation",
      ),
    ),
    el(
      "details.more-keys",
      {
        open: Boolean(
          ["paths", "supersedes", "superseded_by", "problems"].some((key) => memory?.[key].length),
        ),
      },
      el("summary", {}, "More keys"),
      el(
        "div.field-grid",
        {},
        input("paths", "Paths", "Files or globs that it is about"),
        input("keywords", "Keywords", "Other words to find it by"),
        input("importance", "Importance", "0 to 1"),
        input("confidence", "Confidence", "0 to 1"),
        select(
          "layer",
          "Layer",
          [
            !memory && ["", "By its source"],
            ["long", "Long: lasts"],
            ["short", "Short: fades"],
          ].filter(Boolean),
        ),
        input("expires", "Expires", "Year-month-day"),
        input("source", "Source", "user, a link or a pull request"),
        memory && input("supersedes", "Supersedes", "Ids"),
        memory && input("superseded_by", "Superseded by", "Ids"),
      ),
    ),
  ];

  const read = () =>
    Object.entries(controls).map(([name, node]) => [
      name,
      node.type === "checkbox" ? node.checked : node.value,
    ]);
  // Read back from the controls, which may have changed line ends, so that only edits count.
  const initial = Object.fromEntries(read());

  return {
    nodes,
    text,
    all: () => Object.fromEntries(read()),
    edited: () => Object.fromEntries(read().filter(([name, value]) => value !== initial[name])),
  };
}
