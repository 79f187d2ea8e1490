// The address holds the view, the query, the filters and the open memory.

const listeners = [];

export const onNavigation = (listener) => listeners.push(listener);
export const parameters = () => new URLSearchParams(location.search);
export const memoryLink = (address) => `/?${new URLSearchParams({ id: address })}`;
export const filterLink = (filters) => `/?${new URLSearchParams(filters)}`.replace(/\?$/, "");

export function go(address, { replace = false } = {}) {
  if (new URL(address, location).href !== location.href) {
    const { previous } = history.state ?? {};
    if (replace) history.replaceState({ previous }, "", address);
    else {
      const panes = [...document.querySelectorAll("[data-pane]")];
      const scroll = Object.fromEntries(panes.map((pane) => [pane.dataset.pane, pane.scrollTop]));
      history.replaceState({ previous, scroll }, "");
      history.pushState({ previous: location.href }, "", address);
    }
  }
  announce();
}

/** To where the reader was on leaving this entry of the history, or else to the top. */
export function restoreScroll(pane) {
  pane.scrollTop = history.state?.scroll?.[pane.dataset.pane] ?? 0;
}

/** Goes back if the page came from that address, and otherwise takes this entry's place. */
export function returnTo(address) {
  if (history.state?.previous === new URL(address, location).href) history.back();
  else go(address, { replace: true });
}

/** The present address with these parameters changed. An empty value removes one. */
export function withParameters(changes) {
  const changed = parameters();
  for (const [name, values] of Object.entries(changes)) {
    changed.delete(name);
    for (const value of [values].flat().filter(Boolean)) changed.append(name, value);
  }
  return location.pathname + (changed.size ? `?${changed}` : "");
}

function announce() {
  for (const listener of listeners) listener();
}

export function followLinks() {
  addEventListener("popstate", announce);
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="/"]:not([target])');
    if (!link || event.defaultPrevented || wantsNewTab(event)) return;
    event.preventDefault();
    go(link.href);
  });
}

export const wantsNewTab = (event) => event.ctrlKey || event.metaKey || event.shiftKey;
