// Keeps the keyboard working while views come and go, and the panel is written anew.

/** What had the focus last in each view. @type {Map<string, HTMLElement>} */
const latest = new Map();

/** @param {Element | null | undefined} element */
const isShown = (element) => element !== document.body && (element?.getClientRects().length ?? 0) > 0;

/**
 * Notes where the focus is. The result puts it back if it has been lost since: on the link
 * that has taken the old one's place, or where it last was in the view, or else on the view's picture.
 * @returns {(view: string, picture: HTMLElement | undefined) => void}
 */
export function holdFocus() {
  const held = /** @type {HTMLElement} */ (document.activeElement);
  const home = held === document.body ? null : held.parentElement?.closest("[id]:not(#found)");
  latest.set(held.closest(".view")?.id ?? "", held);
  return (view, picture) => {
    if (isShown(document.activeElement)) return;
    const twin = held.isConnected ? undefined : [...(home?.querySelectorAll("a") ?? [])].find((a) => a.textContent === held.textContent);
    [twin, picture, latest.get(view)].find(isShown)?.focus({ preventScroll: true });
  };
}

/**
 * Gives a picture the keys that nothing else has a use for.
 * @param {() => HTMLElement | undefined} pictureInSight
 */
export function forwardKeys(pictureInSight) {
  addEventListener("keydown", (event) => {
    const isTaken = event.key === "Enter" || /** @type {Element} */ (event.target).matches("input, canvas");
    if (!isTaken) pictureInSight()?.onkeydown?.(event);
  });
}
