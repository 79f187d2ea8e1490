// The row of filters. Their values live in the address.

import { el, icon, redraw, whenChanged } from "../dom.js";
import { months, ranked } from "../format.js";
import { button } from "../parts.js";
import { go, parameters, withParameters } from "../route.js";
import { overview } from "../store.js";

export const FILTERS = [
  "type",
  "scope",
  "layer",
  "tag",
  "source",
  "exact_source",
  "since",
  "month",
  "figure",
  "pinned",
  "retired",
];
export const FIGURES = {
  never_used: "Never used",
  superseded: "Superseded",
  expired: "Expired",
  archived: "Archived",
  with_problems: "Broken",
};

const MOST_OPTIONS = 300;
const PERIODS = {
  "1d": "past day",
  "7d": "past week",
  "30d": "past month",
  "90d": "past 3 months",
  "1y": "past year",
};
// The filters that no menu shows. Each is a chip that removes it.
const CHIP_TEXTS = {
  tag: (tag) => `#${tag}`,
  figure: (figure) => FIGURES[figure] ?? figure,
  month: months,
  source: (start) => `Source: ${start}…`,
};

const apply = (changes) => go(withParameters({ ...changes, id: null, rows: null }));
const names = (counts = {}) =>
  ranked(counts)
    .slice(0, MOST_OPTIONS)
    .map(([name]) => name);

export const clearFilters = () => apply(Object.fromEntries(FILTERS.map((name) => [name, null])));

export function createFilters() {
  const node = el("div.filters", { role: "group", "aria-label": "Filters" });
  const draw = whenChanged((chosen, options) => {
    const menus = [
      choice("type", "Type", options.type, chosen.type),
      choice("scope", "Scope", options.scope, chosen.scope),
      choice("layer", "Layer", ["long", "short"], chosen.layer),
      sourceChoice(options.source, chosen.exact_source),
      choice("since", "Time", Object.keys(PERIODS), chosen.since, PERIODS),
      tagChoice(options.tag, chosen.tag),
      toggle("pinned", "Pinned", chosen.pinned),
      toggle(
        "retired",
        "With retired",
        chosen.retired,
        "Also expired, superseded and archived ones",
      ),
    ];
    const chips = Object.keys(CHIP_TEXTS).flatMap((name) =>
      chosen[name].map((value) => removal(name, value, chosen[name])),
    );
    const isFiltered = Object.values(chosen).flat().length > 0;
    redraw(
      node,
      el("div.menus", {}, menus),
      isFiltered && el("div.chosen", {}, chips, button("Clear", clearFilters, { style: "quiet" })),
    );
  });

  function update() {
    const given = parameters();
    const options = {
      type: names(overview?.by_type),
      scope: [...(overview?.scopes ?? []), ...(overview?.has_shared ? ["shared"] : [])],
      source: names(overview?.by_source),
      tag: names(overview?.by_tag).sort(),
    };
    draw(Object.fromEntries(FILTERS.map((name) => [name, given.getAll(name)])), options);
  }

  return { node, update };
}

function menu(label, shown, options, onpick, onkeydown) {
  const onchange = ({ target }) => onpick(target.value, target.selectedOptions[0]);
  const select = el(
    "select",
    { "aria-label": label, "data-focus": label, onchange, onkeydown },
    options,
  );
  // The select lies invisibly over the chip, which is then as wide as its own text.
  const text = el("span.clipped", { "aria-hidden": "true" }, shown ? `${label}: ${shown}` : label);
  return el("span.chip.menu", { "data-active": Boolean(shown) }, text, select);
}

const optionsOf = (label, values, chosen, worded = String) => [
  el("option", { value: "" }, `Any ${label.toLowerCase()}`),
  [...new Set([...values, chosen].filter(Boolean))].map((value) =>
    el("option", { value, selected: value === chosen }, worded(value)),
  ),
];

function choice(name, label, values, [chosen], wording = {}) {
  const worded = (value) => (Object.hasOwn(wording, value) ? wording[value] : value);
  return menu(label, chosen && worded(chosen), optionsOf(label, values, chosen, worded), (value) =>
    apply({ [name]: value }),
  );
}

/** A named source is matched whole. "Any agent" matches the start. */
function sourceChoice(sources, [chosen]) {
  const [any, named] = optionsOf("Source", sources, chosen);
  const anyAgent = el("option", { value: "agent" }, "Any agent");
  return menu("Source", chosen, [any, anyAgent, named], (value, option) =>
    apply(
      option === anyAgent
        ? { source: value, exact_source: null }
        : { source: null, exact_source: value },
    ),
  );
}

function tagChoice(tags, chosen) {
  const options = tags
    .filter((tag) => !chosen.includes(tag))
    .map((value) => el("option", { value }, value));
  const first = el("option", { value: "" }, "Require a tag");
  return menu("Tag", null, [first, options], (tag) => apply({ tag: [...chosen, tag] }), openFirst);
}

/** On a closed menu these keys pick an option, and here each pick would add a filter. */
function openFirst(event) {
  const picks = /^(Arrow\w+|Page\w+|Home|End|\S)$/u.test(event.key);
  if (!picks || event.target.tagName !== "SELECT" || event.ctrlKey || event.metaKey || event.altKey)
    return;
  event.preventDefault();
  event.target.showPicker?.();
}

function removal(name, value, all) {
  const onclick = () => apply({ [name]: all.filter((each) => each !== value) });
  const attributes = {
    type: "button",
    "data-active": true,
    "aria-label": `Remove the ${name} filter ${value}`,
    onclick,
  };
  return el(
    "button.chip",
    attributes,
    el("span.clipped", {}, CHIP_TEXTS[name](value)),
    icon("close"),
  );
}

function toggle(name, label, [isOn], title) {
  const onclick = () => apply({ [name]: isOn ? null : "1" });
  const state = { "aria-pressed": String(Boolean(isOn)), "data-active": Boolean(isOn) };
  return el("button.chip", { type: "button", title, onclick, "data-focus": name, ...state }, label);
}
