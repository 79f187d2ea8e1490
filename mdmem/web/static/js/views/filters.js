// The row of filters. Their values live in the address.

import { el, icon, redraw, whenChanged } from "../dom.js";
import { ranked } from "../format.js";
import { button } from "../parts.js";
import { go, parameters, withParameters } from "../route.js";
import { overview } from "../store.js";

export const FILTERS = ["type", "scope", "layer", "tag", "source", "since", "pinned", "retired"];

const MOST_OPTIONS = 300;
const PERIODS = {
  "1d": "past day",
  "7d": "past week",
  "30d": "past month",
  "90d": "past 3 months",
  "1y": "past year",
};

const apply = (changes) => go(withParameters({ ...changes, id: null }));
const names = (counts = {}) =>
  ranked(counts)
    .slice(0, MOST_OPTIONS)
    .map(([name]) => name);

export const clearFilters = () => apply(Object.fromEntries(FILTERS.map((name) => [name, null])));

export function createFilters() {
  const node = el("div.filters", { role: "group", "aria-label": "Filters" });
  const draw = whenChanged((chosen, options, isSearching) => {
    redraw(
      node,
      choice("type", "Type", options.type, chosen.type),
      choice("scope", "Scope", options.scope, chosen.scope),
      choice("layer", "Layer", ["long", "short"], chosen.layer),
      choice("source", "Source", options.source, chosen.source),
      choice("since", "Time", Object.keys(PERIODS), chosen.since, PERIODS),
      tagChoice(options.tag, chosen.tag),
      toggle("pinned", "Pinned", chosen.pinned),
      // A search hands over from a retired memory to what replaced it.
      !isSearching &&
        toggle(
          "retired",
          "With retired",
          chosen.retired,
          "Also list expired and superseded memories",
        ),
      Object.values(chosen).flat().length > 0 && button("Clear", clearFilters, { style: "quiet" }),
    );
  });

  function update() {
    const given = parameters();
    const options = {
      type: names(overview?.by_type),
      scope: overview?.scopes ?? [],
      source: [...new Set(["user", "agent", ...names(overview?.by_source)])],
      tag: names(overview?.by_tag).sort(),
    };
    draw(
      Object.fromEntries(FILTERS.map((name) => [name, given.getAll(name)])),
      options,
      given.has("q"),
    );
  }

  return { node, update };
}

function menu(label, shown, options, onpick) {
  const onchange = ({ target }) => onpick(target.value);
  const select = el("select", { "aria-label": label, "data-focus": label, onchange }, options);
  // The select lies unseen over the chip, which is then as wide as its own text.
  const text = el("span.clipped", { "aria-hidden": "true" }, shown ? `${label}: ${shown}` : label);
  return el("span.chip.menu", { "data-active": Boolean(shown) }, text, select);
}

function choice(name, label, values, [chosen], wording = {}) {
  const worded = (value) => (Object.hasOwn(wording, value) ? wording[value] : value);
  const options = [...new Set([...values, chosen].filter(Boolean))].map((value) =>
    el("option", { value, selected: value === chosen }, worded(value)),
  );
  const any = el("option", { value: "" }, `Any ${label.toLowerCase()}`);
  return menu(label, chosen && worded(chosen), [any, options], (value) => apply({ [name]: value }));
}

function tagChoice(tags, chosen) {
  const options = tags
    .filter((tag) => !chosen.includes(tag))
    .map((value) => el("option", { value }, value));
  const removal = (tag) => {
    const onclick = () => apply({ tag: chosen.filter((each) => each !== tag) });
    const attributes = {
      type: "button",
      "data-active": true,
      "aria-label": `Remove the tag filter ${tag}`,
      onclick,
    };
    return el("button.chip", attributes, el("span.clipped", {}, `#${tag}`), icon("close"));
  };
  const first = el("option", { value: "" }, "Require a tag");
  return [
    menu("Tag", null, [first, options], (tag) => apply({ tag: [...chosen, tag] })),
    chosen.map(removal),
  ];
}

function toggle(name, label, [isOn], title) {
  const onclick = () => apply({ [name]: isOn ? null : "1" });
  const state = { "aria-pressed": String(Boolean(isOn)), "data-active": Boolean(isOn) };
  return el("button.chip", { type: "button", title, onclick, "data-focus": name, ...state }, label);
}
