// Working down a column of cards.

/** If `draw` removes the card that has the focus, the card now in its place takes it. */
export function keepingPlace(container, draw) {
  const cards = () => [...container.querySelectorAll("[data-item]")];
  const place = cards().indexOf(document.activeElement.closest("[data-item]"));
  draw();
  if (place >= 0 && !container.contains(document.activeElement)) {
    (cards()[place] ?? cards().at(-1))?.focus({ preventScroll: true });
  }
}
