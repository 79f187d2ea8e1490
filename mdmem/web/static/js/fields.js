// The editor's controls. Lists go to the server as lists, and other values as they were typed.

import { el, languageOf } from "./dom.js";
import { formatList, parseLines, parseList } from "./lists.js";
import { field } from "./parts.js";
import { overview } from "./store.js";

const SCOPE_NAMES = {
  team: "Team: committed and shared",
  local: "Local: only me, this project",
  user: "User: only me, every project",
};
const CHOICE_LABELS = { long: "Long: lasts", short: "Short: fades" };
// These stand above "More keys", which holds every other key that the server lists.
const MAIN_KEYS = ["type", "tags", "status", "pinned"];

const keyNamed = (name) => overview.keys.find((key) => key.name === name);
const kindOf = (name) => keyNamed(name)?.kind;
const isList = (name) => ["list", "ids"].includes(kindOf(name));

/** The keys whose bad values the form can correct. Other faults need the file's text. */
export const CORRECTABLE = ["importance", "confidence", "layer", "expires", "pinned"];

const TITLE_KEYS = ["title", "description"];

/** The key under which this file has its title. */
const titleKeyOf = ({ extra }) =>
  TITLE_KEYS.find((key) => typeof extra?.[key] === "string") ?? "title";

/** `memory.title` may be derived from the text, so the form reads the header's own. */
export const valueIn = (memory, name) =>
  TITLE_KEYS.includes(name) ? memory.extra?.[name] : memory[name];

/** `values` is a memory, or what a new one starts with. */
export function createFields(values, { isNew }) {
  const controls = {};
  const initial = {}; // read back from the controls, which may change line ends
  // The form shows the default of a key with a bad value, so saving must write it in any case.
  const invalid = (values.problems ?? []).map((problem) => problem.key);

  const state = (node) => (node.type === "checkbox" ? node.checked : node.value);
  const isEdited = (name) => state(controls[name]) !== initial[name];

  function fill(name, value) {
    const node = controls[name];
    if (node.type === "checkbox") node.checked = Boolean(value);
    else if (kindOf(name) === "lines") node.value = (value ?? []).join("\n");
    else node.value = isList(name) ? formatList(value ?? []) : (value ?? "");
    initial[name] = state(node);
  }

  function read(name) {
    const value = state(controls[name]);
    if (kindOf(name) === "lines") return parseLines(value);
    return isList(name) ? parseList(value) : value;
  }

  function control(name, node) {
    controls[name] = Object.assign(node, { name, ariaInvalid: invalid.includes(name) || null });
    fill(name, valueIn(values, name));
    return node;
  }

  const input = (name, label, placeholder) =>
    field(label, control(name, el("input", { placeholder, autocomplete: "off" })));
  const area = (name, label, attributes) => field(label, control(name, el("textarea", attributes)));
  const select = (name, label, options) => {
    const nodes = options.map(([value, text]) => el("option", { value }, text));
    return field(label, control(name, el("select", {}, nodes)));
  };

  const tick = (name, label) =>
    el("label.tick", {}, control(name, el("input", { type: "checkbox" })), label);

  function keyField({ name, kind, meaning, choices }) {
    const label = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
    const hint = meaning.split(". ")[0].replaceAll("`", "");
    if (kind === "flag") return tick(name, `${label}: ${hint.toLowerCase()}`);
    if (kind === "lines") {
      const placeholder = `${hint}, one a line`;
      return area(name, label, { rows: 2, placeholder, spellcheck: "false" });
    }
    if (kind !== "choice") return input(name, label, kind === "date" ? "Year-month-day" : hint);
    const options = choices.map((choice) => [choice, CHOICE_LABELS[choice] ?? choice]);
    return select(name, label, isNew ? [["", "Default"], ...options] : options);
  }

  // A new memory's form has its own control for what it supersedes.
  const moreKeys = overview.keys
    .filter(({ name, kind }) => !MAIN_KEYS.includes(name) && !(isNew && kind === "ids"))
    .sort((one, other) => (other.kind === "list") - (one.kind === "list"));
  // What changes when, or whether, agents are given it is not hidden.
  const hasFoldedItems =
    values.expires ||
    values.is_guess ||
    moreKeys.some(
      ({ name }) => name !== "keywords" && Array.isArray(values[name]) && values[name].length > 0,
    );
  const types = new Set([
    ...keyNamed("type").choices,
    values.type,
    ...Object.keys(overview.by_type).slice(0, 20),
  ]);
  const placeholder = "One fact, worded to stand alone. Markdown works.";
  const titleKey = titleKeyOf(values);
  const nodes = [
    input(titleKey, "Title", "Optional: one line that leads a long text"),
    area("text", "Text", {
      rows: values.text.length > 800 ? 14 : 7,
      placeholder,
      lang: languageOf(values.text),
    }),
    el(
      "div.field-grid",
      {},
      select(
        "type",
        "Type",
        [...types].map((type) => [type, type]),
      ),
      input("tags", "Tags", "Separated by commas"),
      isNew
        ? select("scope", "Scope", [
            ["", "That of what it supersedes"],
            ...Object.entries(SCOPE_NAMES),
          ])
        : values.type === "todo" && input("status", "Status", "open or done"),
      keyField(keyNamed("pinned")),
    ),
    el(
      "details.more-keys",
      { open: invalid.length > 0 || Boolean(hasFoldedItems) },
      el("summary", {}, "More keys"),
      el("div.field-grid", {}, moreKeys.filter(({ kind }) => kind !== "lines").map(keyField)),
      moreKeys.filter(({ kind }) => kind === "lines").map(keyField),
    ),
  ];

  const names = Object.keys(controls);
  const valuesOf = (chosen) => Object.fromEntries(chosen.map((name) => [name, read(name)]));
  let isScopeChosen = false;
  controls.scope?.addEventListener("change", () => (isScopeChosen = controls.scope.value !== ""));

  return {
    nodes,
    text: controls.text,
    all: () => valuesOf(names),
    isEdited: () => names.some(isEdited),
    toWrite: () => valuesOf(names.filter((name) => isEdited(name) || invalid.includes(name))),

    /** Fields that were not edited take the file's present values, so a later edit starts there. */
    follow(memory) {
      for (const name of names) if (!isEdited(name)) fill(name, valueIn(memory, name));
    },

    /** Unless the user chose a scope, a successor is sent with none, and the store chooses.
     * A copy of a private memory's words keeps that memory's scope. */
    setSuperseding(isSuperseding) {
      controls.scope.options[0].hidden = !isSuperseding;
      if (!isScopeChosen) fill("scope", isSuperseding ? "" : (values.scope ?? "team"));
    },
  };
}
